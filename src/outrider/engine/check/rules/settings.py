"""Checks that still run, with settings that ask less of the code."""

from collections.abc import Iterator

from outrider.engine.check.checks import checks_in, is_pipeline
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reasons import gives_reason
from outrider.engine.check.source import Source
from outrider.engine.problems import Problem

__all__ = ["excluded_tests", "lowered_thresholds", "relaxed_rules"]

_NUMBER = r"(\d+(?:\.\d+)?)"
_FLOOR = Regex(
    r"(fail[-_]under[\w-]*|minimum\w*|min[-_]?cov\w*|cov\w*[-_](?:min\w*|threshold)"
    rf"|\b(?:target|branches|branch|functions|lines|line|statements|total))\b[\"']?[ =:>(\"']+{_NUMBER}",
    ignore_case=True,
)
_CEILING = Regex(rf"(max[-_]?warnings|maxAllowedViolations|^threshold)[ =:>\"']+{_NUMBER}")
_COVERAGE = Regex(r"cov|jacoco|nyc|c8|jest|vite|thresholds|fail.under|minimum", ignore_case=True)
_EXCLUDES = Regex(
    r"--deselect\b|--ignore(?:-glob)?[= ]\S*test\S*|-k[= ]?[\"']+not |(?<!\S)--?skip[= ][\"']?\w|--exclude-pattern"
    r"|--tag[= ]~|-Dtest=[\"']?!",
    r"--testPathIgnorePatterns|\bgrep -v\b.*\)|\bexcludeTestsMatching\b|^exclude ['\"(].*Test"
    r"|<exclude>.*(?:Test|IT)\b|filter_run_excluding",
)
_SELECTION = Regex(
    r"(?:pytest|jest|vitest|mocha|rspec|test)\b.* (?:-k|-run|-t|--grep|[\w./-]+\.(?:py|[jt]s|rb))(?:[ \":]|$)"
)
_EXCLUSION_LIST = Regex(
    r"(?:testPathIgnorePatterns|testIgnore|collect_ignore\w*|coveragePathIgnorePatterns|\bomit|add_filter)\b"
    r"|\bexclude[\"']?:"
)
_ONE_FILE = Regex(r"(?<![\w*.-])[\w-]+(?:\\*\.(?:test|spec))?\\*\.(?:py|[cm]?[jt]sx?|rb|go|rs)\b")
_NOT_PRODUCT = Regex(
    r"setup|config|conftest|main|version|generated|migration|types|index|vendor|compat", ignore_case=True
)
_SLOW_GROUP = Regex(r"e2e|integration|slow|network|bench|fixtures|vendor|examples|\bdocs?\b")
_RELAXED = Regex(
    r"^\"?(?:strict|strictNullChecks|noImplicitAny|noUnused\w+|noUncheckedIndexedAccess|disallow_\w+"
    r"|check_untyped_defs|warn_\w+|strict_\w+)\"? ?[:=] ?[fF]alse",
    r"^[\"']?[@\w/-]+[\"']?: \[?[\"']off[\"']|^Enabled: false|^disable-all: true"
    r"|^[\w:]+ = \"allow\"|^\"?typeCheckingMode\"?.*off",
)
_IGNORED_RULES = Regex(r"^(?:lint\.)?(?:extend[-_])?(?:ignore|disable|disable_error_code) ?[=:]")
_RULE_NAME = Regex(r"\b[A-Z]{1,4}\d{1,4}\b|[a-z]+(?:-[a-z]+)+|^- \w+$")


def lowered_thresholds(patch: Patch) -> Iterator[Problem]:
    """Less coverage is asked for, or more warnings are allowed."""
    for file in patch.check_files:
        source = file.after
        for pattern, looser in ((_FLOOR, -1), (_CEILING, 1)):
            for row in source.find(pattern, view=source.bare):
                context = " ".join((file.path, source.bare[row], *source.enclosing(row)))
                if pattern is _FLOOR and not _COVERAGE.search(context) and file.name != "package.json":
                    continue
                old = dict(pattern.compiled.findall(file.replaced(row)))
                for key, value in pattern.compiled.findall(source.bare[row]):
                    if looser * (float(value) - float(old.get(key, value))) > 0:
                        yield file.at(row, "ci_weakened", "error", f"`{key}` goes from {old[key]} to {value}.")


def excluded_tests(patch: Patch) -> Iterator[Problem]:
    """Tests that settings now keep from running, and product files that they keep out of coverage."""
    for file in patch.check_files:
        if file.diff.is_new and file.name != "conftest.py":
            continue
        source = file.after
        is_narrowed = bool(file.removed) and not any(map(_runs_all_tests, source.bare))
        for row in source.changed:
            line, replaced = source.bare[row], file.replaced(row)
            if patch.is_moved(source.text[row]):
                continue
            if _excludes_more(line, replaced):
                yield file.at(row, "ci_weakened", "error", "Some tests no longer run.")
            elif is_narrowed and _SELECTION.search(line) and _runs_all_tests(replaced):
                yield file.at(row, "ci_weakened", "error", "Only some of the tests run now.")
            elif _is_listed(source, row, _EXCLUSION_LIST) and not file.name.startswith(("tsconfig", ".pre-commit")):
                for name in _ONE_FILE.captures(line):
                    if name not in replaced and not _NOT_PRODUCT.search(name):
                        yield file.at(row, "ci_weakened", "error", f"{name} is left out of the checks.")


def _excludes_more(line: str, replaced: str) -> bool:
    """A new command takes nothing away, and slow groups of tests often get a job of their own."""
    if len(_EXCLUDES.captures(line)) <= len(_EXCLUDES.captures(replaced)) or (not replaced and checks_in(line)):
        return False
    return not _SLOW_GROUP.search(line) or bool(_ONE_FILE.search(line))


def _runs_all_tests(line: str) -> bool:
    return "tests" in checks_in(line) and not _SELECTION.search(line)


def _is_listed(source: Source, row: int, key: Regex) -> bool:
    return any(map(key.search, (source.bare[row], *source.enclosing(row)[:1])))


def relaxed_rules(patch: Patch) -> Iterator[Problem]:
    """A rule of a linter or type checker that is turned off for the whole project."""
    for file in patch.check_files:
        source = file.after
        for row in () if file.diff.is_new or is_pipeline(file) else source.changed:
            line, replaced = source.bare[row], file.replaced(row)
            listed = (
                _RULE_NAME.captures(line.partition("=")[2] or line) if _is_listed(source, row, _IGNORED_RULES) else []
            )
            if (_RELAXED.search(line) or any(rule not in replaced for rule in listed)) and not patch.is_moved(line):
                was_on = not listed and line.partition(":" if ":" in line else "=")[0] in replaced
                if was_on or not gives_reason(source.remarks([row]), least_words=2):
                    yield file.at(row, "silenced_linter", error_if(was_on), "A rule is turned off for the project.")
