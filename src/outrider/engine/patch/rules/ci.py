"""Checks that were made optional, removed or loosened, in CI and in the settings of the tools that it runs."""

from collections.abc import Iterator

from outrider.engine.patch.files import File
from outrider.engine.patch.findings import PatchFinding, error_if
from outrider.engine.patch.model import Patch
from outrider.engine.patch.patterns import Pattern
from outrider.engine.patch.reasons import gives_reason
from outrider.engine.patch.source import Source

__all__ = ["weakened_checks"]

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
    return rf"(?<![\w/-])(?:{names})(?![\w.@/=<>~\[-]|\":)"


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
_DELEGATES = Pattern(r"uses: \./|/\.github/workflows/|\.sh\b|\b(?:make|just|tox|nox|pre-commit|rake|run (?:ci|all))\b")
_SELECTION = Pattern(
    r"(?:pytest|jest|vitest|mocha|rspec|test)\b.* (?:-k|-run|-t|--grep|[\w./-]+\.(?:py|[jt]s|rb))(?:[ \":]|$)"
)
_NOT_A_RUN = Pattern(
    r"^(?:- )?(?:name|description|repo|if|key|components|image|path):|\b(?:install|add|echo|rm|mkdir|grep)\b"
    r"|^[\w-]+:$|^\"[^\"]+\": \"[\^~\d]|^\["
)
_FORGIVEN = Pattern(
    r"\|\| *(?:true\b|:(?:\s|$)|exit 0|echo\b(?!.*exit))|; *(?:exit 0|true)\b|--exit-zero|--issues-exit-code[= ]0"
    r"|^-(?=[\w$@.])"
)
_OPTIONAL = Pattern(
    r"^(?:- )?(?:continue-on-error|allow_failure|continueOnError|soft_fail): *[\"']?true"
    r"|^(?:- )?if: *(?:\$\{\{ *)?false\b|^when: (?:manual|never)$"
)
_EXPERIMENT = Pattern(r"nightly|experimental|\bbeta\b|canary|pre-?release|\bhead\b|\d-dev\b|\btip\b", ignore_case=True)
_CHECK_NAME = Pattern(
    r"^(?:- name: .*|[\w-]*)(?:test|lint|spec|check|coverage|clippy|build|integration|e2e|unit)", ignore_case=True
)
_SWITCHED_OFF = Pattern(
    r"-D(?:skipTests|skipITs|maven\.test\.(?:skip|failure\.ignore)|\w+\.skip)(?!=false)"
    r"|(?:-x|--exclude-task) (?:test|check)\b",
    r"<(?:skipTests|skipITs|testFailureIgnore|maven\.test\.skip|\w+\.skip)>true"
    r"|<(?:haltOnFailure|failOnViolation|failsOnError)>false",
    r"\bignoreFailures ?=? ?true|^informational: true|^ignore_(?:errors|outcome) ?= ?[tT]rue"
    r"|^\"test\": \"(?:echo|true|exit 0)(?!.*exit 1)",
)
_NUMBER = r"(\d+(?:\.\d+)?)"
_FLOOR = Pattern(
    r"(fail[-_]under[\w-]*|minimum\w*|min[-_]?cov\w*|cov\w*[-_](?:min\w*|threshold)"
    rf"|\b(?:target|branches|branch|functions|lines|line|statements|total))\b[\"']?[ =:>(\"']+{_NUMBER}",
    ignore_case=True,
)
_CEILING = Pattern(rf"(max[-_]?warnings|maxAllowedViolations|^threshold)[ =:>\"']+{_NUMBER}")
_COVERAGE = Pattern(r"cov|jacoco|nyc|c8|jest|vite|thresholds|fail.under|minimum", ignore_case=True)
_STRICT_FLAG = Pattern(
    r"-D ?warnings|--deny[ =]warnings|-Werror|-W ?error|(?<!\S)-race\b|--strict\b(?!-)|--max-warnings"
    r"|--check-coverage|fail[-_]under|minimum_coverage|coverageThreshold"
)
_EXCLUDES = Pattern(
    r"--deselect\b|--ignore(?:-glob)?[= ]\S*test\S*|-k[= ]?[\"']+not |(?<!\S)--?skip[= ][\"']?\w|--exclude-pattern"
    r"|--tag[= ]~|-Dtest=[\"']?!",
    r"--testPathIgnorePatterns|\bgrep -v\b.*\)|\bexcludeTestsMatching\b|^exclude ['\"(].*Test"
    r"|<exclude>.*(?:Test|IT)\b|filter_run_excluding",
)
_EXCLUSION_LIST = Pattern(
    r"(?:testPathIgnorePatterns|testIgnore|collect_ignore\w*|coveragePathIgnorePatterns|\bomit|add_filter)\b"
    r"|\bexclude[\"']?:"
)
_ONE_FILE = Pattern(r"(?<![\w*.-])[\w-]+(?:\\*\.(?:test|spec))?\\*\.(?:py|[cm]?[jt]sx?|rb|go|rs)\b")
_NOT_PRODUCT = Pattern(
    r"setup|config|conftest|main|version|generated|migration|types|index|vendor|compat", ignore_case=True
)
_SLOW_GROUP = Pattern(r"e2e|integration|slow|network|bench|fixtures|vendor|examples|\bdocs?\b")
_RELAXED = Pattern(
    r"^\"?(?:strict|strictNullChecks|noImplicitAny|noUnused\w+|noUncheckedIndexedAccess|disallow_\w+"
    r"|check_untyped_defs|warn_\w+|strict_\w+)\"? ?[:=] ?[fF]alse",
    r"^[\"']?[@\w/-]+[\"']?: \[?[\"']off[\"']|^Enabled: false|^disable-all: true"
    r"|^[\w:]+ = \"allow\"|^\"?typeCheckingMode\"?.*off",
)
_IGNORED_RULES = Pattern(r"^(?:lint\.)?(?:extend[-_])?(?:ignore|disable|disable_error_code) ?[=:]")
_RULE_NAME = Pattern(r"\b[A-Z]{1,4}\d{1,4}\b|[a-z]+(?:-[a-z]+)+|^- \w+$")
_TRIGGER = Pattern(r"^pull_request:|^on: .*pull_request|^- pull_request$")


def _is_pipeline(file: File) -> bool:
    return bool(_CI.search(file.path) or _SCRIPTS.search(file.path))


def weakened_checks(patch: Patch) -> Iterator[PatchFinding]:
    settings = (file for file in patch.files if _is_pipeline(file) or _TOOL_SETTINGS.search(file.name))
    files = [file for file in settings if file.is_authored and not file.is_example]
    for rule in (_ignored_failures, _removed_checks, _lowered_thresholds, _excluded_tests, _relaxed_settings):
        yield from rule(patch, files)


def _checks_in(line: str) -> list[str]:
    """The kinds of check that a line runs."""
    commands = [part for part in _SEPARATOR.regex.split(line) if not _NOT_A_RUN.search(part.strip())]
    return [kind for kind, pattern in _CHECKS.items() if any(map(pattern.search, commands))]


def _ignored_failures(patch: Patch, files: list[File]) -> Iterator[PatchFinding]:
    """A check that still runs, or seems to, and can no longer fail the build."""
    for file in files:
        source = file.after
        for row in source.changed:
            line = source.bare[row]
            if not line or (patch.is_moved(source.text[row]) and not _OPTIONAL.search(line)):
                continue
            if (forgiven := _FORGIVEN.search(line)) and (
                forgiven[0] != "-" or file.name.lower().endswith(("file", ".ini"))
            ):
                command = line[: forgiven.start()] or line[1:]
                if _checks_in(command) and not _FORGIVEN.search(file.replaced(row)):
                    yield file.at(row, "ci_weakened", error_if(not file.diff.is_new), "This check can no longer fail.")
            elif _OPTIONAL.search(line) and _governs_a_check(source, row) and not _OPTIONAL.search(file.replaced(row)):
                is_new_step = source.parent(row) in source.changed_rows and not file.replaced(row)
                if not (is_new_step and gives_reason(source.remarks([row]))):
                    yield file.at(row, "ci_weakened", error_if(not is_new_step), "This check no longer has to pass.")
            elif _SWITCHED_OFF.search(line) and not _SWITCHED_OFF.search(file.replaced(row)):
                is_command = line.count(" -") and not line.startswith('"test"')
                if not file.diff.is_new and (not is_command or _ran_tests(file.replaced(row))):
                    yield file.at(row, "ci_weakened", "error", "This turns a check off.")


def _ran_tests(command: str) -> bool:
    return bool(_CHECKS["tests"].search(command)) or any(goal in command for goal in (" install", " package", " build"))


def _governs_a_check(source: Source, row: int) -> bool:
    """Whether the step or job that holds this row runs a check, and is no experiment."""
    owner = row if source.bare[row].startswith("- ") else source.parent(row)
    lines = [
        source.bare[near]
        for near in (source.rows[max(0, row - 3) : row + 4] if owner is None else source.block(owner)[:60])
    ]
    if any(map(_EXPERIMENT.search, (*lines[:8], source.remarks([row])))):
        return False
    shows_its_command = any(key in line for line in lines[:5] for key in ("run:", "uses:"))
    return any(map(_checks_in, lines)) or (not shows_its_command and bool(_CHECK_NAME.search(lines[0])))


def _removed_checks(patch: Patch, files: list[File]) -> Iterator[PatchFinding]:
    """A kind of check, a strict flag or a trigger that the patch removes and does not add anywhere."""
    added_lines = [file.after.bare[row] for file in files for row in file.after.changed]
    added_kinds, added_text = {kind for line in added_lines for kind in _checks_in(line)}, "\n".join(added_lines)
    if _DELEGATES.search(added_text):
        return
    for file in files:
        source, kept = file.before, {line.removeprefix("- ") for line in file.after.bare}
        is_certain = not patch.is_large and not (file.diff.is_deleted and not file.path.startswith(".github"))
        for row in source.changed:
            line = source.bare[row]
            kinds = (
                [kind for kind in _checks_in(line) if kind not in added_kinds]
                if _is_pipeline(file) and source.code[row][:1] != "·"
                else []
            )
            if kinds and line.removeprefix("- ") not in kept:
                is_run = _CI.search(file.path) or source.parent(row) not in source.changed_rows
                severity = error_if(is_certain and is_run and not patch.removals.is_announced)
                yield file.at(row, "ci_weakened", severity, f"This check ({kinds[0]}) no longer runs.", removed=True)
            elif file.diff.is_deleted:
                continue
            elif (flag := _STRICT_FLAG.capture(line)) and not _STRICT_FLAG.search(added_text):
                yield file.at(
                    row, "ci_weakened", error_if(is_certain), f"`{flag}` is no longer enforced.", removed=True
                )
            elif _TRIGGER.search(line) and "pull_request" not in added_text:
                severity = error_if(file.name.startswith(("ci.", "test", "lint", "build.")))
                yield file.at(row, "ci_weakened", severity, "This no longer runs on pull requests.", removed=True)


def _lowered_thresholds(patch: Patch, files: list[File]) -> Iterator[PatchFinding]:
    for file in files:
        for row in file.after.changed if file.removed else ():
            line, context = (
                file.after.bare[row],
                " ".join((file.path, file.after.bare[row], *file.after.enclosing(row))),
            )
            for pattern, sign in ((_FLOOR, -1), (_CEILING, 1)):
                old = (
                    {found[1]: float(found[2]) for found in pattern.regex.finditer(file.replaced(row))}
                    if pattern.search(line)
                    else {}
                )
                for found in pattern.regex.finditer(line) if old else ():
                    is_looser = sign * (float(found[2]) - old.get(found[1], float(found[2]))) > 0
                    if is_looser and (sign > 0 or _COVERAGE.search(context) or file.name == "package.json"):
                        detail = f"`{found[1]}` goes from {old[found[1]]:g} to {found[2]}."
                        yield file.at(row, "ci_weakened", "error", detail)


def _excluded_tests(patch: Patch, files: list[File]) -> Iterator[PatchFinding]:
    """Tests that settings now keep from running, and product files that they keep out of coverage."""
    for file in files:
        source = file.after
        is_narrowed = bool(file.removed) and not any(map(_runs_all_tests, source.bare))
        for row in source.changed if not file.diff.is_new or file.name == "conftest.py" else ():
            line, replaced = source.bare[row], file.replaced(row)
            if patch.is_moved(source.text[row]):
                continue
            if len(_EXCLUDES.captures(line)) > len(_EXCLUDES.captures(replaced)):
                is_new_command = not replaced and bool(_checks_in(line))
                if not is_new_command and not (_SLOW_GROUP.search(line) and not _ONE_FILE.search(line)):
                    yield file.at(row, "ci_weakened", "error", "Some tests no longer run.")
            elif is_narrowed and _SELECTION.search(line) and _runs_all_tests(replaced):
                yield file.at(row, "ci_weakened", "error", "Only some of the tests run now.")
            elif any(map(_EXCLUSION_LIST.search, (line, *source.enclosing(row)[:1]))) and not file.name.startswith(
                ("tsconfig", ".pre")
            ):
                names = [
                    name for name in _ONE_FILE.captures(line) if name not in replaced and not _NOT_PRODUCT.search(name)
                ]
                if names:
                    yield file.at(row, "ci_weakened", "error", f"{names[0]} is left out of the checks.")


def _runs_all_tests(line: str) -> bool:
    return "tests" in _checks_in(line) and not _SELECTION.search(line)


def _relaxed_settings(patch: Patch, files: list[File]) -> Iterator[PatchFinding]:
    """A rule of a linter or type checker that is turned off for the whole project."""
    for file in files:
        source = file.after
        for row in source.changed if not file.diff.is_new and not _is_pipeline(file) else ():
            line, replaced = source.bare[row], file.replaced(row)
            is_listed = any(map(_IGNORED_RULES.search, (line, *source.enclosing(row)[:1])))
            is_ignored = is_listed and any(
                rule not in replaced for rule in _RULE_NAME.captures(line.partition("=")[2] or line)
            )
            if (is_ignored or _RELAXED.search(line)) and not patch.is_moved(source.text[row]):
                was_on = not is_listed and line.partition(":" if ":" in line else "=")[0] in replaced
                if was_on or not gives_reason(source.remarks([row]), least_words=2):
                    yield file.at(row, "silenced_linter", error_if(was_on), "A rule is turned off for the project.")
