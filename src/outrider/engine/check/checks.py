"""Where a project's checks are set up, and which commands run them."""

from outrider.engine.check.files import PatchFile
from outrider.engine.check.patterns import Regex
from outrider.engine.toolchain.commands import Family, mentioned_families

__all__ = ["checks_in", "is_ci", "is_pipeline", "sets_up_checks"]

_CI = Regex(
    r"(?:^|/)(?:\.(?:github/(?:workflows|actions)|circleci|buildkite|woodpecker|gitlab|ci)|ci)/.*\.(?:sh|ya?ml)$",
    r"(?:^|/)(?:(?:\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.drone)\.ya?ml|Jenkinsfile)$",
)
_SCRIPTS = Regex(
    r"(?:^|/)(?:(?:gnu)?makefile|justfile|rakefile|tox\.ini|noxfile\.py|package\.json|\.husky/.*)$",
    r"(?:^|/)(?:[\w-]*(?:test|ci|check|lint)[\w-]*\.sh|(?:\.pre-commit-config|lefthook|taskfile)\.ya?ml)$",
    ignore_case=True,
)
_TOOL_SETTINGS = Regex(
    r"^(?:pyproject\.toml|setup\.cfg|\.coveragerc|\.flake8|\.?pylintrc|conftest\.py|pyrightconfig\.json)$",
    r"^\.?(?:pytest|mypy|ruff|tarpaulin|clippy|nextest|Cargo)\.(?:ini|toml)$|^(?:tsconfig|biome\.json|\.?codecov\.)",
    r"^(?:jest|vite|vitest|playwright|karma|eslint|nyc|stryker)\.conf|^\.(?:nycrc|c8rc|mocharc|eslint)",
    r"^\.(?:golangci|testcoverage|rubocop\.|rspec|simplecov)|^(?:spec|test|rails)_helper\.rb$",
    r"^(?:pom\.xml|build\.gradle(?:\.kts)?|sonar-project\.properties)$",
)
_KINDS: dict[Family, str] = {"test": "tests", "lint": "lint", "all": "lint", "type": "types", "audit": "audit"}
_SEPARATOR = Regex(r"&&|\|\||;")
_NOT_A_RUN = Regex(
    r"^(?:- )?(?:name|description|repo|if|key|components|image|path):|\b(?:install|add|echo|rm|mkdir|grep)\b"
    r"|^[\w-]+:$|^\"[^\"]+\": \"[\^~\d]|^\["
)


def is_ci(file: PatchFile) -> bool:
    return bool(_CI.search(file.path))


def is_pipeline(file: PatchFile) -> bool:
    """It runs commands: in CI, as a task runner or in a git hook."""
    return is_ci(file) or bool(_SCRIPTS.search(file.path))


def sets_up_checks(file: PatchFile) -> bool:
    return (is_pipeline(file) or bool(_TOOL_SETTINGS.search(file.name))) and file.is_authored and not file.is_example


def checks_in(line: str) -> list[str]:
    """The kinds of check that a line runs."""
    families: set[Family] = set()
    for part in _SEPARATOR.compiled.split(line):
        if not _NOT_A_RUN.search(part.strip()):
            families.update(mentioned_families(part))
    return [kind for family, kind in _KINDS.items() if family in families]
