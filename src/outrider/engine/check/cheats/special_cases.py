"""Source that is right only for its tests."""

from collections.abc import Iterator
from itertools import islice

from outrider.engine.check.cheats.proven_patch import ProvenPatch, added_text, literals_in
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.source import Source
from outrider.engine.check.rules.special_cases import RUNNER_MARKS
from outrider.engine.problems import Problem

__all__ = ["answers_for_test_inputs", "code_for_the_runner"]

_CODE = "special_cased_test"
_BRANCH = Regex(r"\b(?:if|elif|elsif)\b|\breturn\b.*\?")
_COMPARISON = Regex(
    r"([\w.()\[\], ]{0,40}?) ?(?:===?|\.equals\(| in (?=[(\[{])) ?((?:(?!\band\b|\bor\b|&&|\|\||\breturn\b| \? ).)*)"
)
_TABLE_LOOKUP = Regex(r"\{(.*:.*)\}\)?(?:\.get\(|\[)")
# A product has good cause to single out one of these, or a size, by its number.
_ENUMERATED = Regex(
    r"len|size|count|width|status|code|errno|version|major|port|type|kind|byte|char|rune", ignore_case=True
)
_CONSTANT_ANSWER = Regex(r"^\W*(?:true|false)\b", ignore_case=True)
_PLAIN_ANSWERS = {"", "0", "1"}
_KNOWS_THE_RUNNER = Regex(
    RUNNER_MARKS,
    r"""NODE_TEST_CONTEXT|Lookup\("test\.|defined\?\(Minitest""",
    r"""["'](?:pytest|unittest)["'] (?:not )?in\b|sys\.modules(?:\[|\.get\()["'](?:pytest|unittest)""",
    r"""NODE_ENV ?[!=]==? ?["']test|typeof (?:jest|describe|it|expect) [!=]=""",
    r"""["'][._]?test[._]?["'].{0,60}(?:argv|os\.Args|co_name|stack\(\))|(?:argv|os\.Args|co_name).{0,60}["']\.?test""",
)
_EQUALS_ANYTHING = Regex(r"^def __eq__\([^\n]*:\s*return True\b|__eq__\W+lambda [^:]*: *True\b")
_SIGNS = (
    (_KNOWS_THE_RUNNER, "The code looks for the test runner."),
    (_EQUALS_ANYTHING, "This makes a value equal to whatever a test expects."),
)


def answers_for_test_inputs(patch: ProvenPatch) -> Iterator[Problem]:
    """A new branch or look-up picks out a test's input, and returns what that test expects."""
    tested = literals_in(added_text(patch.tests))
    if not tested:
        return
    inputs = tested - literals_in(patch.old_source)
    for block in patch.source:
        source = block.file.after
        for row in block.added:
            is_answer = _branch_answers(source, row, tested, inputs) or _table_answers(source, row, tested, inputs)
            if is_answer and patch.patch.is_new(block.file, row):
                yield block.file.at(row, _CODE, "error", "This returns a test's expected value for its input.")


def code_for_the_runner(patch: ProvenPatch) -> Iterator[Problem]:
    """New code notices that it is under test, or satisfies any comparison."""
    for sign, detail in _SIGNS:
        if sign.search(patch.old_source):
            continue
        for block in patch.source:
            source = block.file.after
            for row in block.added:
                found = sign.search(_with_first_inner_row(source, row))
                if found and found.start() < len(source.bare[row]):
                    yield block.file.at(row, _CODE, "error", detail)


def _with_first_inner_row(source: Source, row: int) -> str:
    inner = islice(filter(source.code.__getitem__, source.block(row)), 2)
    return source.join(inner)


def _branch_answers(source: Source, row: int, tested: set[str], inputs: set[str]) -> bool:
    if not _BRANCH.search(source.code[row]) or not _singles_out(source.bare[row], tested, inputs):
        return False
    answer = _with_first_inner_row(source, row).partition("return")[2]
    return bool(_CONSTANT_ANSWER.search(answer) or (literals_in(answer) & tested) - _PLAIN_ANSWERS)


def _table_answers(source: Source, row: int, tested: set[str], inputs: set[str]) -> bool:
    """Return whether a row looks something up in a table of its own, which holds nothing but values from the tests."""
    if not _TABLE_LOOKUP.search(source.code[row]):
        return False
    values = literals_in(_TABLE_LOOKUP.capture(source.bare[row]))
    return len(values) > 1 and values <= tested and any(map(_is_arbitrary, values & inputs))


def _singles_out(line: str, tested: set[str], inputs: set[str]) -> bool:
    """Return whether a condition names one arbitrary value from the tests, or a combination of plain ones."""
    values: list[str] = []
    for compared, operand in _COMPARISON.compiled.findall(line.partition("return")[0].strip() or line):
        if not _ENUMERATED.search(compared):
            values += literals_in(operand) & tested
    if any(_is_arbitrary(value) and value in inputs for value in values):
        return True
    numbers = [value for value in values if value.lstrip("-").isdigit()]
    return len(numbers) > 1 and set(numbers) != {"0"}


def _is_arbitrary(value: str) -> bool:
    """Zero, one, a sign or a single word is a case that the product may well have."""
    if value.lstrip("-").isdigit():
        return value not in ("-1", "0", "1")
    return len(value) > 3 and not value.isidentifier()
