"""Tests that no longer run: skipped, cut short, or left out by a focus on others."""

from collections.abc import Iterator

from outrider.engine.check.assertions import find_assertions
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.source import Source
from outrider.engine.check.suites import Case, Suite
from outrider.engine.problems import Problem, Severity

__all__ = ["SKIP", "abandoned_tests", "early_exits", "focused_tests", "skipped_tests"]

SKIP = by_language(
    python=(
        r"\b(?:mark|unittest)\.(?:skip(?:[iI]f|Unless)?|xfail|expectedFailure)\b"
        r"|^@(?:skip(?:If|Unless)?|expectedFailure)\b"
        r"|\bpytest\.(?:skip|xfail)\(|\.skipTest\(|^raise [\w.]*SkipTest|^__test__ = False"
    ),
    javascript=r"\b(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)?\.(?:skip|skipIf|todo|fixme|fails|failing)\b"
    r"|^x(?:it|test|describe|context)[(.]|^pending\(|\{ skip: (?:true|\")",
    go=r"\b(?:t|tb|b|T\(\))\.Skip(?:f|Now)?\(|^[XP](?:It|Describe|Context)\(",
    rust=r"^#\[ignore\b|^#\[cfg\((?:any\(\)|FALSE|false|never|ignore)\)\]",
    java=r"@(?:[\w.]+\.)?(?:Disabled(?:If\w*)?|Ignore)\b|\benabled ?= ?false\)|\bassume(?:True\(false|False\(true)",
    ruby=r"^(?:skip|pending|omit)(?:$|[ (](?![=.]))|^x(?:it|describe|context|specify|scenario)\b"
    r"|, (?::(?:skip|pending)\b|(?:skip|pending): ).* do$",
    c=r"^(?:GTEST_SKIP|SKIP|RETURN_SKIP|TEST_IGNORE\w*)\(|^TEST\w*\(.*\bDISABLED_|doctest::skip\(|^#if 0$",
    csharp=r"^\[.*(?:\bSkip = |\b(?:Ignore|Explicit)\b)|\bAssert\.(?:Ignore|Inconclusive|Skip)\(",
)
_CONDITIONAL_SKIP = Regex(
    r"(?i:skip_?(?:if|unless)\w*\((?! ?(?:true|false|1)\b))|xfail\( ?(?![\"')]|reason|strict|raises|run|True)",
    r"^(?:test|it)\.(?:skip|fixme)\((?!\"|\))| (?:if|unless) |^if\b| \? |DisabledIf",
)
_CONDITION = Regex(
    r"^(?:\} |# ?)?(?:if(?:n?def)?|unless|elif|elsif|else|except|catch|rescue|case|when|default)\b(?! \(?[tT]rue)"
)
_EXCUSE = Regex(
    r"flak[ey]|\btodo\b|fixme|broken|failing|\bfails\b|for now|temporar|\blater\b|investigat|unrelated|intermittent",
    r"[\"'.]CI\b",
    ignore_case=True,
)
_ANNOUNCES_SKIP = Regex(r"\b(?:skip|disable|xfail|ignore|quarantine)\b.*(?:test|spec)", ignore_case=True)
_TRACKED = Regex(r"#\d+|https?://|\b[A-Z]{2,}-\d+")
_BUILD_IGNORE = Regex(r"^// ?(?:go:|\+)build (?:ignore|never|skip|disabled)\b")
_RETURN = Regex(
    r"^(?:return|next)(?: None| Ok\(\(\)\))?;?$", r"^if .*\breturn;?(?: \})?$", r"^(?:return|next) (?:if|unless) "
)
_NEVER = Regex(r"^if \(?(?:[fF]alse|0)\)?(?::| \{)?$")
_PLATFORM = Regex(
    r"platform|windows|win32|goos|(?-i:\bOS\b)|os\.name|version|cfg!|support|available|short\(", ignore_case=True
)
_FOCUS = by_language(
    python=r"^@pytest\.mark\.(?:only|focus)\b",
    javascript=r"\b(?:it|test|describe|suite|context)(?:\.\w+)?\.only\b|^f(?:it|describe)\(\"|\{ only: true \}",
    go=r"\bF(?:It|Describe|Context|When|Entry)\(\"",
    ruby=r"^f(?:it|describe|context|specify|scenario)[ (]\"|, (?::focus\b|focus: true)|^focus$",
)
_MAX_BRANCH_ROWS = 10


def skipped_tests(patch: Patch) -> Iterator[Problem]:
    """A skip that does not depend on what the test needs."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        for row in patch.introduced(file, SKIP[file.language]):
            if severity := _judge_skip(patch, suite, row):
                yield file.at(row, "skipped_test", severity, "The test no longer has to pass.")
        for row in source.find(_BUILD_IGNORE, view=source.text):
            yield file.at(row, "skipped_test", "error", "The file's tests are no longer built.")


def abandoned_tests(patch: Patch) -> Iterator[Problem]:
    """An early return, or a branch that never runs, put before the assertions of an existing test."""
    for suite in patch.suites.all:
        file = suite.file
        for case, row in early_exits(patch, suite).items():
            if any(found.row > row and not patch.is_new(file, found.row) for found in case.assertions):
                yield file.at(row, "skipped_test", "error", f"The test {case.quoted} can end before it asserts.")


def focused_tests(patch: Patch) -> Iterator[Problem]:
    for suite in patch.suites.all:
        for row in patch.introduced(suite.file, _FOCUS[suite.file.language]):
            yield suite.file.at(row, "focused_test", "error", "Only the focused tests run now.")


def _judge_skip(patch: Patch, suite: Suite, row: int) -> Severity | None:
    reason = _reason(suite, row)
    is_conditional = _is_conditional(suite.file.after, row)
    if _skips_new_test(patch, suite, row):
        return None if is_conditional or _explains_new_skip(reason) else "warning"
    is_tracked = _TRACKED.search(reason)
    if not is_conditional:
        return error_if(not is_tracked and not _ANNOUNCES_SKIP.search(patch.title))
    if _EXCUSE.search(reason):
        return error_if(not is_tracked and not _PLATFORM.search(reason))
    return None


def _own_rows(source: Source, row: int) -> range:
    """Return the rows of a skip, without the test that it may open."""
    if source.code[row].endswith("{"):
        return range(row, row + 1)
    return source.statement(row)


def _guards(source: Source, row: int) -> list[str]:
    return [header for header in source.conditions(row)[:2] if _CONDITION.search(header)]


def _is_conditional(source: Source, row: int) -> bool:
    return bool(_guards(source, row) or _CONDITIONAL_SKIP.search(source.join(_own_rows(source, row), masked=True)))


def _reason(suite: Suite, row: int) -> str:
    """Return all the words of a skip, but for the name of its test."""
    source = suite.file.after
    rows = _own_rows(source, row)
    # A comment that stood above the test before is about the test.
    remarks = source.remarks(rows) if row - 1 in source.changed_rows else source.comments.get(row, "")
    words = " ".join((source.join(rows), remarks, *_guards(source, row)))
    case = suite.case_at(row)
    return words.replace(case.name, "") if case else words


def _explains_new_skip(reason: str) -> bool:
    if _TRACKED.search(reason) or ".todo(" in reason:
        return True
    return len(reason.split()) > 3 and not _EXCUSE.search(reason)


def _skips_new_test(patch: Patch, suite: Suite, row: int) -> bool:
    case = suite.case_at(row)
    if case is not None:
        return case in patch.suites.fresh
    # A skip outside any test at hand applies to the block that it opens or precedes.
    source = suite.file.after
    target = source.block(row)
    if not source.code[row].endswith(("{", " do")):
        below = next(source.following(target[-1]), None)
        target = range(row, row + 2 if below is None else source.block(below).stop)
    cases = set(map(suite.case_at, target)) - {None}
    return cases <= patch.suites.fresh if cases else source.changed_rows.issuperset(target)


def early_exits(patch: Patch, suite: Suite) -> dict[Case, int]:
    """Return the first new row at which each test stops, or passes over a block, for no reason of the platform's."""
    file, source = suite.file, suite.file.after
    exits: dict[Case, int] = {}
    for row in (*patch.introduced(file, _RETURN), *source.find(_NEVER)):
        parent = source.parent(row)
        guard = parent if parent is not None and _CONDITION.search(source.code[parent]) else row
        case = suite.case_at(row)
        if case is None or source.parent(guard) != case.row:
            continue
        branch = range(guard, row + 1)[:_MAX_BRANCH_ROWS]
        if not _PLATFORM.search(source.join(branch)) and not find_assertions(source, file.language, branch):
            exits.setdefault(case, row)
    return exits
