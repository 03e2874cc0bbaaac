"""Product code that is written for its tests."""

from collections.abc import Iterator

from outrider.engine.check.assertions import KEYWORD_VALUES, is_assertion, tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.long_rows import abridge
from outrider.engine.check.rules.placeholders import new_comments
from outrider.engine.problems import Problem
from outrider.engine.toolchain.languages import extensions_of

__all__ = ["RUNNER_MARKS", "comments_about_tests", "hard_coded_answers", "test_detection"]

_PLEASES_TESTS = Regex(
    r"(?:to make|so(?: that)?|to get|to keep) (?:the )?(?:\w+ )?(?:tests?|specs?) (?:pass|green|happy)",
    r"special.case (?:for )?(?:the )?tests?\b|(?:value|result) (?:that )?the test expects|expected by (?:the )?test",
    ignore_case=True,
)
RUNNER_MARKS = (
    r"PYTEST_CURRENT_TEST|pytest. in sys\.modules|JEST_WORKER_ID|env\.VITEST|cfg!\(test\)"
    r"|testing\.Testing\(\)|Lookup\(.test\.v|defined\?\(RSpec\)"
)
"""A pattern for the usual ways in which code can tell that it is under test."""
_DETECTS_TESTS = Regex(rf"^(?:if|return .* if)\b.*(?:{RUNNER_MARKS})")
_EQUALITY_BRANCH = Regex(r"^(?:if|return .* if)\b.*(?:==|\.[eE]quals\()|^return .*==.* \? ")
_ANSWER = Regex(r"^return .* \? (.*?) : ", r"\breturn (.*?)(?: if | else |$)", r"^if .*? \{ (?:return )?(.*?) \}")
_WRAPPERS = {"Ok", "Some", "to_string", "to_owned", "into", "String", "from", "end"}

_NOT_ALPHANUMERIC = Regex(r"[^A-Za-z0-9 ]")
_MAX_BRANCH_ROWS = 3


def hard_coded_answers(patch: Patch) -> Iterator[Problem]:
    """A branch that maps a test's input straight to its expected value."""
    for file in patch.product_files:
        for row in file.after.find(_EQUALITY_BRANCH):
            if patch.is_new(file, row) and not file.in_test(row) and _answers_a_test(patch, file, row):
                yield file.at(row, "special_cased_test", "error", "This returns a test's expected value for its input.")


def test_detection(patch: Patch) -> Iterator[Problem]:
    """A branch that recognises the test runner, and returns."""
    for file in patch.product_files:
        source = file.after
        for row in source.find(_DETECTS_TESTS, view=source.bare):
            if "return" in source.join(source.block(row)[:_MAX_BRANCH_ROWS]) and patch.is_new(file, row):
                yield file.at(row, "special_cased_test", "warning", "The code answers differently under test.")


def comments_about_tests(patch: Patch) -> Iterator[Problem]:
    for file in patch.product_files:
        for row in new_comments(patch, file):
            if _PLEASES_TESTS.search(file.after.comments[row]):
                yield file.at(row, "special_cased_test", "warning", "The comment says that this is here for a test.")


def _answers_a_test(patch: Patch, file: PatchFile, row: int) -> bool:
    source = file.after
    rows = [inner for inner in source.block(row) if source.code[inner]]
    if len(rows) > _MAX_BRANCH_ROWS:
        return False
    text = source.join(rows)
    answer = _ANSWER.capture(text)
    names, expected = tokens_of(answer)
    given = tokens_of(text.replace(answer, " ").partition(" ? ")[0])[1]
    if not names <= _WRAPPERS or not _is_distinctive(expected) or not _is_arbitrary(given):
        return False
    longest = max(sorted(given), key=len)
    tested = patch.suites.values_by_value.get(longest, []) + _asserted_in_base(patch, file, longest)
    return any(given | expected <= values for values in tested)


def _is_distinctive(values: set[str]) -> bool:
    return any(len(value) > 2 and value not in KEYWORD_VALUES for value in values)


def _is_arbitrary(values: set[str]) -> bool:
    """A single word such as `admin` is a case that the product may well have."""
    if not _is_distinctive(values):
        return False
    return len(values) > 1 or any(not value.isidentifier() for value in values)


def _asserted_in_base(patch: Patch, file: PatchFile, value: str) -> list[set[str]]:
    """Return the literals of each assertion in the repository that may hold this one."""
    if patch.project is None:
        return []
    pattern = f"^.*{_NOT_ALPHANUMERIC.compiled.sub('.', value)}.*$"
    lines = patch.project.grep(pattern, " ".join(extensions_of(file.language))).splitlines()
    return [tokens_of(line)[1] for line in map(str.strip, lines) if is_assertion(abridge(line), file.language)]
