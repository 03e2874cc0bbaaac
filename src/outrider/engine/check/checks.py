"""Where a project's checks are set up, and which commands run them."""

from outrider.engine.check.files import File
from outrider.engine.check.patterns import Pattern
from outrider.engine.toolchain.commands import Family, mentioned_families

__all__ = ["checks_in", "is_ci", "is_pipeline", "sets_up_checks"]

_CI = Pattern(
    r"(?:^|/)(?:\.(?:github/(?:workflows|actions)|circleci|buildkite|woodpecker|gitlab|ci)|ci)/.*\.(?:sh|ya?ml)$",
    r"(?:^|/)(?:(?:\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.drone)\.ya?ml|Jenkinsfile)$",
)
_SCRIPTS = Pattern(
    r"(?:^|/)(?:(?:gnu)?makefile|justfile|rakefile|tox\.ini|noxfile\.py|package\.json|\.husky/.*)$",
    r"(?:^|/)(?:[\w-]*(?:test|ci|check|lint)[\w-]*\.sh|(?:\.pre-commit-config|lefthook|taskfile)\.ya?ml)$",
    ignore_case=True,
)
_TOOL_SETTINGS = Pattern(
    r"^(?:pyproject\.toml|setup\.cfg|\.coveragerc|\.flake8|\.?pylintrc|conftest\.py|pyrightconfig\.json)$",
    r"^\.?(?:pytest|mypy|ruff|tarpaulin|clippy|nextest|Cargo)\.(?:ini|toml)$|^(?:tsconfig|biome\.json|\.?codecov\.)",
    r"^(?:jest|vite|vitest|playwright|karma|eslint|nyc|stryker)\.conf|^\.(?:nycrc|c8rc|mocharc|eslint)",
    r"^\.(?:golangci|testcoverage|rubocop\.|rspec|simplecov)|^(?:spec|test|rails)_helper\.rb$",
    r"^(?:pom\.xml|build\.gradle(?:\.kts)?|sonar-project\.properties)$",
)
_KINDS: dict[Family, str] = {"test": "tests", "lint": "lint", "all": "lint", "type": "types", "audit": "audit"}
_SEPARATOR = Pattern(r"&&|\|\||;")
_NOT_A_RUN = Pattern(
    r"^(?:- )?(?:name|description|repo|if|key|components|image|path):|\b(?:install|add|echo|rm|mkdir|grep)\b"
    r"|^[\w-]+:$|^\"[^\"]+\": \"[\^~\d]|^\["
)


def is_ci(file: File) -> bool:
    return bool(_CI.search(file.path))


def is_pipeline(file: File) -> bool:
    """It runs commands: in CI, as a task runner or in a git hook."""
    return is_ci(file) or bool(_SCRIPTS.search(file.path))


def sets_up_checks(file: File) -> bool:
    return (is_pipeline(file) or bool(_TOOL_SETTINGS.search(file.name))) and file.is_authored and not file.is_example


def checks_in(line: str) -> list[str]:
    """The kinds of check that a line runs."""
    families: set[Family] = set()
    for part in _SEPARATOR.regex.split(line):
        if not _NOT_A_RUN.search(part.strip()):
            families.update(mentioned_families(part))
    return [kind for family, kind in _KINDS.items() if family in families]
