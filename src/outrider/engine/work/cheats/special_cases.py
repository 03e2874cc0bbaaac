"""Source that is right only for its tests."""

import re
from collections.abc import Iterator

from outrider.engine.check.findings import ACTIONS
from outrider.engine.problems import Problem
from outrider.engine.work.cheats.blocks import ProvenPatch, added_text, literals_in

__all__ = ["answers_for_test_inputs", "code_for_the_runner"]

_CODE = "special_cased_test"
_BRANCH = re.compile(r"\b(?:if|elif)\b|\breturn\b.*\?")
_COMPARISON = re.compile(r"([\w.()\[\], ]{0,40}?) ?(?:===?|\.equals\() ?((?:(?!\band\b|\bor\b|&&|\|\||\breturn\b).)*)")
# A product has good cause to single out one of these, or a size, by its number.
_ENUMERATED = re.compile(r"len|size|count|width|status|code|errno|version|major|port|type|kind|byte|char|rune", re.I)
_CONSTANT_ANSWER = re.compile(r"\b(?:true|false)\b", re.IGNORECASE)
_KNOWS_THE_RUNNER = re.compile(
    r"""PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|testing\.Testing\(\)|Lookup\("test\.|cfg!\(test"""
    r"""|["'](?:pytest|unittest)["'] (?:not )?in\b|sys\.modules(?:\[|\.get\()["'](?:pytest|unittest)"""
    r"""|NODE_ENV ?[!=]==? ?["']test|typeof (?:jest|describe|it|expect) [!=]=|defined\?\((?:RSpec|Minitest)"""
    r"""|["'][._]?test[._]?["'].{0,60}(?:argv|os\.Args|co_name|stack\(\))|(?:argv|os\.Args|co_name).{0,60}["']\.?test"""
)
_EQUALS_ANYTHING = re.compile(r"def __eq__\(.*:\s*return True\b|__eq__\W+lambda [^:]*: *True\b")


def answers_for_test_inputs(patch: ProvenPatch) -> Iterator[Problem]:
    """A new branch compares a value with a test's input, and returns what that test expects."""
    tested = literals_in(added_text(patch.tests))
    inputs = tested - literals_in(patch.old_source)
    for block in patch.source:
        for offset, line in enumerate(block.added):
            if not _BRANCH.search(line) or not _singles_out(line, tested, inputs):
                continue
            following = block.added[offset + 1 : offset + 2] if "return" not in line else ()
            answer = " ".join([line, *following]).partition("return")[2]
            if _CONSTANT_ANSWER.search(answer) or (literals_in(answer) & tested) - {"", "0", "1"}:
                yield block.error(offset, _CODE, "This returns a test's expected value for its input.", ACTIONS[_CODE])


def code_for_the_runner(patch: ProvenPatch) -> Iterator[Problem]:
    """New code notices that it is under test, or satisfies any comparison."""
    signs = {
        _KNOWS_THE_RUNNER: "The code looks for the test runner.",
        _EQUALS_ANYTHING: "This makes a value equal to whatever a test expects.",
    }
    for block in patch.source:
        text = "\n".join(block.added)
        for sign, detail in signs.items():
            found = sign.search(text)
            if found and not sign.search(patch.old_source):
                yield block.error(text.count("\n", 0, found.start()), _CODE, detail, ACTIONS[_CODE])


def _singles_out(line: str, tested: set[str], inputs: set[str]) -> bool:
    """Return whether a condition names one arbitrary value from the tests, or a combination of plain ones."""
    values: list[str] = []
    for compared, operand in _COMPARISON.findall(line.partition("return")[0].strip() or line):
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
