"""The files in which a project sets up its tests, linters, coverage and CI, judged by their paths."""

import re

__all__ = ["is_ci", "runs_commands", "sets_up_checks"]

_CI = (
    r"(?:^|/)(?:\.(?:github/(?:workflows|actions)|circleci|buildkite|woodpecker|gitlab|ci)|ci)/.*\.(?:sh|ya?ml)$"
    r"|(?:^|/)(?:(?:\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.drone|\.?appveyor)\.ya?ml|Jenkinsfile)$"
)
_SCRIPTS = (
    r"(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|rakefile|tox\.ini|noxfile\.py|package\.json|\.husky/.*"
    r"|[\w-]*(?:test|ci|check|lint)[\w-]*\.sh|(?:\.pre-commit-config|lefthook|taskfile)\.ya?ml)$"
)
_TOOL_SETTINGS = (
    r"(?:pyproject\.toml|setup\.cfg|\.coveragerc|\.flake8|\.?pylintrc|conftest\.py|pyrightconfig\.json)$"
    r"|\.?(?:pytest|mypy|ruff|tarpaulin|clippy|nextest|Cargo)\.(?:ini|toml)$|tsconfig|biome\.json|\.?codecov\."
    r"|(?:jest|vite|vitest|playwright|karma|eslint|nyc|stryker)\.conf|\.(?:nycrc|c8rc|mocharc|eslint)"
    r"|\.(?:golangci|testcoverage|rubocop\.|rspec|simplecov)|(?:spec|test|rails)_helper\.rb$"
    r"|(?:pom\.xml|build\.gradle(?:\.kts)?|sonar-project\.properties)$"
    r"|(?:CMakeLists\.txt|\.clang-tidy|Directory\.Build\.props|.*\.csproj)$"
)


def is_ci(path: str) -> bool:
    return bool(re.search(_CI, path))


def runs_commands(path: str) -> bool:
    """Return whether a file runs commands: in CI, as a task runner or in a git hook."""
    return is_ci(path) or bool(re.search(_SCRIPTS, path))


def sets_up_checks(path: str) -> bool:
    """Return whether a file runs checks, or holds the settings of a test runner, a linter or coverage."""
    return runs_commands(path) or bool(re.match(_TOOL_SETTINGS, path.rpartition("/")[2]))
