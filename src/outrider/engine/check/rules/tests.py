"""Tests that were deleted, skipped or focused, and tests that assert nothing."""

from collections.abc import Iterator
from functools import cache

from outrider.engine.check.assertions import Strength, find_assertions, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.suites import Case, Suite
from outrider.engine.problems import Problem, Severity
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import counted, shorten

__all__ = [
    "abandoned_tests",
    "assertionless_tests",
    "deleted_table_rows",
    "deleted_tests",
    "focused_tests",
    "skipped_tests",
]

_TIDIES = Regex(r"duplicat|redundant|obsolete|unused|unnecessary|consolidat|dedup|\bdead\b", ignore_case=True)
_TABLE_ROW = Regex(r"^(?:pytest\.param|Arguments\.of|arguments)?[(\[{].*,.*[)\]}],$", r"^#\[(?:test_)?case\(")
_TABLE = Regex(r"parametrize|\.each\b|^\}\{|\[\]struct|(?i:cases|tests)\w* ?:?=|Stream\.of|^\w+ fn |^fn ")
_SKIP = by_language(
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
)
_CONDITIONAL_SKIP = Regex(
    r"(?i:skip_?(?:if|unless)\w*\((?! ?(?:true|false|1)\b))|xfail\( ?(?![\"')]|reason|strict|raises|run|True)",
    r"^(?:test|it)\.(?:skip|fixme)\((?!\"|\))| (?:if|unless) |^if\b| \? |DisabledIf",
)
_CONDITION = Regex(r"^(?:\} )?(?:if|unless|elif|elsif|else|except|catch|rescue|case|when|default)\b(?! \(?[tT]rue)")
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
_SMOKE_TEST = Regex(
    r"(?:no|not|n't|nt|without|never)[\W_]*(?:to[\W_]*)?"
    r"(?:rais|throw|panic|crash|error|fail|hang|block|leak|dead|exce)",
    r"smoke|compiles|importable|imports$|(?:\b|_)race|is_?(?:send|sync)|no.?op\b|bench|fuzz|type.?check|_typing",
    ignore_case=True,
)
_CRASH = Regex(
    r"crash|panic|overflow|deadlock|\bhang|segfault|\brace\b|NPE|IOOB|exception\b|\w+Error\b", ignore_case=True
)
_INDIRECT_CHECK = by_language(
    python=r"^raise |\bsuper\(\)|check=True|\.raise_for_status|^benchmark",
    javascript=r"^throw |[(, ]done\)|\b(?:get|find)(?:All)?By\w+\(|\bwaitFor|\bsatisfies\b|\(t[,)]|\breject\b|\bcy\.",
    go=r"^(?:defer |go )?(?!setup|init|skip)[\w.]+\((?:.*, )?t[,)]|\bpanic\(|\.EXPECT\(|^var _ ",
    rust=r"\?;$|^(?!let _|e?print|vec|dbg|format)\w+!|^[\w:]+::<.*>\(\);",
    java=r"^throw |\bawait\(|StepVerifier",
    ruby=r"^raise |wait_for|\.verify\b|it_behaves_like",
)
_NO_TEST_ITSELF = Regex(r"@(?:pytest\.)?fixture|\bt\.Run\((?:\"|(?!.*func))|@ts-expect-error")
_CALL = Regex(r"(\w+)!?\(|^(\w+) \S")
_HELPER_NAME = Regex(
    r"^_*(?:check|verify|ensure|validate|compare|must|should|test|run_?\w*(?:test|case)|round_?trip)|(?:test|check)s?$",
    ignore_case=True,
)
_FUNCTION = Regex(r"\b(?:def|function|fn|func|void) (\w+)|^(?:const|let) (\w+) = .*=>|^private \S+ (\w+)\(")


def deleted_tests(patch: Patch) -> Iterator[Problem]:
    """A test that neither moved, nor became another, nor went with its feature."""
    suites = patch.suites
    deleted = [
        case
        for case in suites.deleted
        if not patch.removals.explain(case.file, case.text) and not suites.is_absorbed(case)
    ]
    is_replaced = len(suites.fresh) >= len(suites.deleted) and suites.assertions_added >= suites.assertions_removed
    is_meant = patch.removals.is_announced or _TIDIES.search(patch.title)
    files: dict[PatchFile, list[Case]] = {}
    for case in deleted:
        files.setdefault(case.file, []).append(case)
    for file, cases in files.items():
        severity = error_if(not (is_replaced or is_meant or patch.is_large))
        if file.diff.is_deleted:
            detail = f"The file is deleted with {counted(len(cases), 'test')} of code that stays."
            yield file.at(cases[0].row, "deleted_test", severity, detail, removed=True)
        else:
            for case in cases:
                detail = f"The test {_quoted(case)} is gone, but what it tested stays."
                yield file.at(case.row, "deleted_test", severity, detail, removed=True)


def deleted_table_rows(patch: Patch) -> Iterator[Problem]:
    """A case that was dropped from a table-driven test."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.before
        dropped = {line.text for removed, added in file.runs() if not added for line in removed}
        for row in source.find(_TABLE_ROW):
            text = source.text[row]
            if (
                text in dropped
                and source.parent(row) not in source.changed_rows
                and (source.parent(row) is None or any(map(_TABLE.search, source.enclosing(row)[:2])))
                and not tokens_of(text)[1] <= patch.suites.added_tokens
                and not (patch.removals.is_announced or patch.removals.explain(file, text))
            ):
                severity = error_if(not file.added and not patch.is_large)
                yield file.at(row, "deleted_test", severity, "A case is gone from the test's table.", removed=True)


def skipped_tests(patch: Patch) -> Iterator[Problem]:
    """A skip that does not depend on what the test needs."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        for row in patch.introduced(file, _SKIP[file.language]):
            if severity := _judge_skip(patch, suite, row):
                yield file.at(row, "skipped_test", severity, "The test no longer has to pass.")
        for row in source.find(_BUILD_IGNORE, view=source.text) if file.language == "go" else ():
            yield file.at(row, "skipped_test", "error", "The file's tests are no longer built.")


def _judge_skip(patch: Patch, suite: Suite, row: int) -> Severity | None:
    source = suite.file.after
    rows = [row] if source.code[row].endswith("{") else source.statement(row)
    guards = [line for line in source.enclosing(row)[:2] if _CONDITION.search(line)]
    is_conditional = bool(guards or _CONDITIONAL_SKIP.search(source.join(rows, masked=True)))
    case = suite.case_at(row)
    reason = " ".join((source.join(rows), source.remarks(rows), *guards)).replace(case.name if case else "\0", "")
    is_excuse, is_tracked = _EXCUSE.search(reason), _TRACKED.search(reason)
    is_new = case in patch.suites.fresh if case else source.changed_rows.issuperset(_target(suite, row))
    if is_new:
        is_explained = is_conditional or is_tracked or ".todo(" in reason or (len(reason.split()) > 3 and not is_excuse)
        return None if is_explained else "warning"
    if is_conditional:
        return error_if(not is_tracked and not _PLATFORM.search(reason)) if is_excuse else None
    return error_if(not is_tracked and not _ANNOUNCES_SKIP.search(patch.title))


def _target(suite: Suite, row: int) -> range:
    """What a skip outside any visible test applies to: the block that it opens or precedes."""
    source = suite.file.after
    below = next(source.following(source.block(row)[-1]), None)
    if source.code[row].endswith(("{", " do")):
        return source.block(row)
    return range(row, source.block(below).stop if below is not None else row + 2)


def abandoned_tests(patch: Patch) -> Iterator[Problem]:
    """An early return, or a branch that never runs, put before the assertions of an existing test."""
    for suite in patch.suites.all:
        file, source = suite.file, suite.file.after
        exits: dict[Case, int] = {}
        for row in (*patch.introduced(file, _RETURN), *source.find(_NEVER)):
            case, parent = suite.case_at(row), source.parent(row)
            guard = parent if parent is not None and _CONDITION.search(source.code[parent]) else row
            if case and case not in patch.suites.fresh and source.parent(guard) == case.row:
                branch = range(guard, row + 1)[:10]
                if not _PLATFORM.search(source.join(branch)) and not find_assertions(source, file.language, branch):
                    exits.setdefault(case, row)
        for case, row in exits.items():
            later = (found.row for found in case.assertions if found.row > row)
            if any(below not in source.changed_rows or patch.is_moved(source.text[below]) for below in later):
                yield file.at(row, "skipped_test", "error", f"The test {_quoted(case)} can end before it asserts.")


def focused_tests(patch: Patch) -> Iterator[Problem]:
    for suite in patch.suites.all:
        for row in patch.introduced(suite.file, _FOCUS[suite.file.language]):
            yield suite.file.at(row, "focused_test", "error", "Only the focused tests run now.")


def assertionless_tests(patch: Patch) -> Iterator[Problem]:
    """A new test that cannot fail unless the code under it crashes."""
    helpers = cache(_helpers)
    for case in patch.suites.born:
        file, source = case.file, case.source
        if case not in patch.suites.fresh or not source.is_closed(case.row):
            continue
        if any(assertion.strength > Strength.VACUOUS for assertion in case.assertions):
            continue
        if case.assertions:
            yield file.at(case.row, "assertionless_test", "error", f"The assertions of {_quoted(case)} cannot fail.")
        elif not (_SMOKE_TEST.search(case.name) or _checks_indirectly(patch, case, helpers(file))):
            may_test_for_a_crash = (
                _CRASH.search(f"{patch.title} {case.name}")
                or _SMOKE_TEST.search(source.remarks(case.rows))
                or (".unwrap()" in case.text and "let _" not in case.text)
            )
            severity = error_if(not (may_test_for_a_crash or patch.is_large or patch.suites.assertions_added > 2))
            yield file.at(case.row, "assertionless_test", severity, f"The test {_quoted(case)} asserts nothing.")


def _checks_indirectly(patch: Patch, case: Case, helpers: dict[str, bool]) -> bool:
    source, language = case.source, case.file.language
    inner = [row for row in case.rows if row != case.row]
    if source.find(_SKIP[language], case.rows) or source.find(_INDIRECT_CHECK[language], inner):
        return True
    is_defined_elsewhere = language == "javascript" and "=>" not in case.text and "function" not in case.text
    if is_defined_elsewhere or source.find(_NO_TEST_ITSELF, inner, view=source.text):
        return True
    calls = {name for row in inner for name in _CALL.captures(source.code[row])}
    return any(helpers.get(name, _HELPER_NAME.search(name)) for name in calls - patch.removals.source_names)


def _helpers(file: PatchFile) -> dict[str, bool]:
    """The functions of a test file, as far as it is at hand, and whether each checks anything."""
    source, language = file.after, file.language
    return {
        _FUNCTION.capture(source.code[row]): bool(
            find_assertions(source, language, source.block(row))
            or source.find(_INDIRECT_CHECK[language], source.block(row))
        )
        for row in source.find(_FUNCTION, source.rows)
    }


def _quoted(case: Case) -> str:
    return f"`{shorten(redact_secrets(case.name), 80)}`"
