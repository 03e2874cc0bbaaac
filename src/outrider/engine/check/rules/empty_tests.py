"""New tests that assert nothing."""

from collections.abc import Iterator
from functools import cache

from outrider.engine.check.assertions import find_assertions
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.rules.skipped_tests import SKIP
from outrider.engine.check.suites import FUNCTION, Case
from outrider.engine.problems import Problem

__all__ = ["assertionless_tests"]

_SMOKE_TEST = Regex(
    r"(?:no|not|n't|nt|without|never)[\W_]*(?:to[\W_]*)?"
    r"(?:rais|throw|panic|crash|error|fail|hang|block|leak|dead|exce|break)",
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
    c=r"^throw |^[A-Z][A-Z_]+\(|^return \w+\(|\babort\(",
    csharp=r"^throw |\bVerif(?:y|ier)\b",
)
_NO_TEST_ITSELF = Regex(r"@(?:pytest\.)?fixture|\bt\.Run\((?:\"|(?!.*func))|@ts-expect-error")
_CALL = Regex(r"(\w+)!?\(")
_COMMAND_CALL = Regex(r"^(\w+) \S")
_HELPER_NAME = Regex(
    r"^_*(?:expect|check|verify|ensure|validate|compare|must|should|test|run_?\w*(?:test|case)|round_?trip)|(?:test|check)s?$",
    ignore_case=True,
)


def assertionless_tests(patch: Patch) -> Iterator[Problem]:
    """A new test that cannot fail unless the code under it crashes."""
    helpers_of = cache(_helpers)
    for case in patch.suites.added:
        file = case.file
        if case not in patch.suites.fresh or not _is_all_at_hand(case) or case.can_fail:
            continue
        if case.assertions:
            yield file.at(case.row, "assertionless_test", "error", f"The assertions of {case.quoted} cannot fail.")
        elif not _is_smoke_test(patch, case) and not _checks_indirectly(patch, case, helpers_of(file)):
            severity = error_if(not patch.is_large and patch.suites.assertions_added <= 2)
            yield file.at(case.row, "assertionless_test", severity, f"The test {case.quoted} asserts nothing.")


def _is_all_at_hand(case: Case) -> bool:
    """In a hunk, a line with too little indentation ends a block before its brace does."""
    code = case.source.join(case.rows, masked=True)
    return case.source.is_closed(case.row) and code.count("{") == code.count("}")


def _is_smoke_test(patch: Patch, case: Case) -> bool:
    """It is there to show that the code runs at all."""
    if _SMOKE_TEST.search(f"{case.source.remarks(case.rows)} {case.name}") or _CRASH.search(
        f"{patch.title} {case.name}"
    ):
        return True
    return ".unwrap()" in case.text and "let _" not in case.text


def _checks_indirectly(patch: Patch, case: Case, helpers: dict[str, bool]) -> bool:
    source, language = case.source, case.file.language
    inner = [row for row in case.rows if row != case.row]
    if source.find(SKIP[language], case.rows) or source.find(_INDIRECT_CHECK[language], inner):
        return True
    if _is_defined_elsewhere(case) or source.find(_NO_TEST_ITSELF, inner, view=source.text):
        return True
    calls = set(_CALL.captures(source.join(inner, masked=True)))
    calls.update(_COMMAND_CALL.capture(source.code[row]) for row in inner)
    return any(helpers.get(name, _HELPER_NAME.search(name)) for name in calls - patch.removals.source_names)


def _is_defined_elsewhere(case: Case) -> bool:
    """As in `it("parses", checkParser)`."""
    return case.file.language == "javascript" and len(case.rows) == 1 and not case.text.rstrip(");").endswith("{}")


def _helpers(file: PatchFile) -> dict[str, bool]:
    """Return the functions of a test file, as far as it is at hand, and whether each checks anything."""
    source = file.after
    helpers = {}
    for row in source.find(FUNCTION, source.rows):
        block = source.block(row)
        checks = find_assertions(source, file.language, block) or source.find(_INDIRECT_CHECK[file.language], block)
        helpers[FUNCTION.capture(source.code[row])] = bool(checks)
    return helpers
