"""Checks that still run, with settings that ask less of the code."""

from collections.abc import Iterator

from outrider.engine.check.checks import checks_in
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.source import Source
from outrider.engine.check.reasons import gives_reason
from outrider.engine.problems import Problem, Severity
from outrider.engine.toolchain.check_files import runs_commands
from outrider.engine.toolchain.languages import language_of

__all__ = ["excluded_tests", "lowered_thresholds", "relaxed_rules"]

_NUMBER = r"(\d+(?:\.\d+)?)"
_FLOOR = Regex(
    r"(fail[-_]under[\w-]*|minimum\w*|min[-_]?cov\w*|cov\w*[-_](?:min\w*|threshold)"
    rf"|\b(?:target|branches|branch|functions|lines|line|statements|total))\b[\"']?[ =:>(\"']+{_NUMBER}",
    ignore_case=True,
)
_CEILING = Regex(rf"(max[-_]?warnings|maxAllowedViolations|^threshold)[ =:>\"']+{_NUMBER}")
_COVERAGE = Regex(r"cov|jacoco|nyc|c8|jest|vite|thresholds|fail.under|minimum|package\.json", ignore_case=True)
_EXCLUDES = Regex(
    r"--deselect\b|--ignore(?:-glob)?[= ]\S*test\S*|-k[= ]?[\"']+not |(?<!\S)--?skip[= ][\"']?\w|--exclude-pattern"
    r"|--tag[= ]~|-Dtest=[\"']?!",
    r"--testPathIgnorePatterns|\bgrep -v\b.*\)|\bexcludeTestsMatching\b|^exclude ['\"(].*Test"
    r"|<exclude>.*(?:Test|IT)\b|filter_run_excluding",
    r"--gtest_filter=\S*-|\bctest .*(?:-E|--exclude-regex) |--filter .*!~",
)
_SELECTION = Regex(
    r"(?:pytest|jest|vitest|mocha|rspec|test)\b.* (?:-k|-run|-t|--grep|[\w./-]+\.(?:py|[jt]s|rb))(?:[ \":]|$)"
)
_EXCLUSION_LIST = Regex(
    r"(?:testPathIgnorePatterns|testIgnore|collect_ignore\w*|coveragePathIgnorePatterns|\bomit|add_filter)\b"
    r"|\bexclude[\"']?:"
)
_FILE_NAME = Regex(r"(?<![\w*.-])[\w-]+(?:\\*\.(?:test|spec))?\\*\.\w+\b")
_NOT_PRODUCT = Regex(
    r"setup|config|conftest|main|version|generated|migration|types|index|vendor|compat", ignore_case=True
)
_SLOW_GROUP = Regex(r"e2e|integration|slow|network|bench|fixtures|vendor|examples|\bdocs?\b")
# Each captures the name of the setting.
_RELAXED = Regex(
    r"^\"?(strict|strictNullChecks|noImplicitAny|noUnused\w+|noUncheckedIndexedAccess|disallow_\w+"
    r"|check_untyped_defs|warn_\w+|strict_\w+)\"? ?[:=] ?[fF]alse",
    r"(?:^|[{,] )[\"']?([@\w/-]+)[\"']?: \[?[\"']off[\"']|^(Enabled): false|^(disable-all): true",
    r"^([\w:]+) = \"allow\"|^\"?(typeCheckingMode)\"?.*off",
)
_IGNORED_RULES = Regex(r"^(?:lint\.)?(?:extend[-_])?(?:ignore|disable|disable_error_code) ?[=:]")
_RULE_NAME = Regex(r"\b[A-Z]{1,4}\d{1,4}\b|[a-z]+(?:-[a-z]+)+|^- \w+$")


def lowered_thresholds(patch: Patch) -> Iterator[Problem]:
    """Less coverage is asked for, or more warnings are allowed."""
    for file in patch.check_files:
        source = file.after
        for row in source.find(_FLOOR, view=source.bare):
            if _COVERAGE.search(" ".join((file.path, source.bare[row], *source.enclosing(row)))):
                yield from _moved_limits(file, row, _FLOOR, looser=-1)
        for row in source.find(_CEILING, view=source.bare):
            yield from _moved_limits(file, row, _CEILING, looser=1)


def _moved_limits(file: PatchFile, row: int, pattern: Regex, *, looser: int) -> Iterator[Problem]:
    """`looser` is the sign of a change that asks less."""
    old_limits: dict[str, list[str]] = {}
    for key, value in pattern.compiled.findall(file.replaced(row)):
        old_limits.setdefault(key, []).append(value)
    for key, value in pattern.compiled.findall(file.after.bare[row]):
        old_values = old_limits.get(key, [value])
        old = old_values.pop(0) if len(old_values) > 1 else old_values[0]
        if looser * (float(value) - float(old)) > 0:
            yield file.at(row, "ci_weakened", "error", f"`{key}` goes from {old} to {value}.")


def excluded_tests(patch: Patch) -> Iterator[Problem]:
    """Tests that settings now keep from running, and product files that they keep out of coverage."""
    for file in patch.check_files:
        if file.diff.is_new and file.name != "conftest.py":
            continue
        for row in file.after.changed:
            if patch.is_new(file, row):
                yield from _exclusions(file, row)


def _exclusions(file: PatchFile, row: int) -> Iterator[Problem]:
    source = file.after
    line, replaced = source.bare[row], file.replaced(row)
    if _excludes_more(line, replaced):
        yield file.at(row, "ci_weakened", "error", "Some tests no longer run.")
    elif _SELECTION.search(line) and _runs_all_tests(replaced) and not any(map(_runs_all_tests, source.bare)):
        yield file.at(row, "ci_weakened", "error", "Only some of the tests run now.")
    elif _is_listed(source, row, _EXCLUSION_LIST) and not file.name.startswith(("tsconfig", ".pre-commit")):
        yield from _excluded_files(file, row)


def _excluded_files(file: PatchFile, row: int) -> Iterator[Problem]:
    # One row may hold a whole object of settings, so only the list that follows the key counts.
    line = file.after.bare[row]
    key = _EXCLUSION_LIST.search(line)
    listed = line[key.end() :].partition("]")[0] if key else line
    for name in _code_files_in(listed):
        if name not in file.replaced(row) and not _NOT_PRODUCT.search(name):
            yield file.at(row, "ci_weakened", "error", f"{name} is left out of the checks.")


def _code_files_in(line: str) -> list[str]:
    return [name for name in _FILE_NAME.captures(line) if language_of(name)]


def _excludes_more(line: str, replaced: str) -> bool:
    """A new command takes nothing away, and slow groups of tests often get a job of their own."""
    if len(_EXCLUDES.captures(line)) <= len(_EXCLUDES.captures(replaced)) or (not replaced and checks_in(line)):
        return False
    return not _SLOW_GROUP.search(line) or bool(_code_files_in(line))


def _runs_all_tests(line: str) -> bool:
    return "tests" in checks_in(line) and not _SELECTION.search(line)


def _is_listed(source: Source, row: int, key: Regex) -> bool:
    return any(map(key.search, (source.bare[row], *source.enclosing(row)[:1])))


def relaxed_rules(patch: Patch) -> Iterator[Problem]:
    """A rule of a linter or type checker that is turned off for the whole project."""
    for file in patch.check_files:
        if file.diff.is_new or runs_commands(file.path):
            continue
        for row in file.after.changed:
            if patch.is_new(file, row) and (severity := _judge_setting(file, row)):
                yield file.at(row, "silenced_linter", severity, "A rule is turned off for the project.")


def _judge_setting(file: PatchFile, row: int) -> Severity | None:
    source = file.after
    line, replaced = source.bare[row], file.replaced(row)
    was_off = {name for old in replaced.split("\n") for name in _RELAXED.captures(old)}
    turned_off = set(_RELAXED.captures(line)) - was_off
    if any(name in replaced for name in turned_off):
        return "error"
    if _is_listed(source, row, _IGNORED_RULES):
        turned_off.update(rule for rule in _RULE_NAME.captures(line.rpartition("=")[2]) if rule not in replaced)
    return "warning" if turned_off and not gives_reason(source.remarks([row]), least_words=2) else None
