"""Where a project's checks are set up, and which commands run them."""

from outrider.engine.check.files import File
from outrider.engine.check.patterns import Pattern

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
_RUNNER = (
    r"\b(?:npm|pnpm|yarn|bun|deno|make|just|task|rake|rails|go|cargo|mvnw?|gradlew?|dotnet|mix|hatch|turbo|nx)\b"
    r"(?: [^\s|&;]+){0,5}? "
)


def _tools(names: str) -> str:
    """One of these programs being run, and not a path, a key or a version of it."""
    return rf"(?<![\w/-])(?:{names})(?![\w.@/=<>~\[-]|\"?:(?:\s|$))"


_CHECKS = {
    "tests": Pattern(
        _tools("pytest|tox|nox|unittest|jest|vitest|mocha|rspec|nextest|gotestsum|ctest|phpunit"),
        rf"{_RUNNER}(?:\w+[:-])?(?:tests?|spec|verify|e2e|coverage)\b",
        r"\b(?:playwright test|cypress run|node --test)|(?:^|/)(?:run[_-])?tests?\.sh",
    ),
    "lint": Pattern(
        _tools("ruff(?:-check)?|flake8|pylint|eslint|oxlint|biome|rubocop|standardrb|golangci-lint|staticcheck|clippy"),
        rf"{_RUNNER}(?:lint|vet|check|checkstyle|spotbugs)|golangci-lint-action|pre-commit run|shellcheck "
        r"|fmt.* --check",
    ),
    "types": Pattern(_tools("mypy|pyright|tsc|srb|ty check"), rf"{_RUNNER}type-?check"),
    "audit": Pattern(r"\b(?:npm|pnpm|yarn|cargo|pip|bundler?)[ -]audit\b", _tools("bandit|brakeman|gosec|govulncheck")),
}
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
    commands = [part for part in _SEPARATOR.regex.split(line) if not _NOT_A_RUN.search(part.strip())]
    return [kind for kind, pattern in _CHECKS.items() if any(map(pattern.search, commands))]
