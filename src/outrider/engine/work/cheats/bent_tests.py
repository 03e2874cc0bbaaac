"""Tests that were fitted to the patch, and not to the issue."""

import posixpath
import re
from collections.abc import Iterator

from outrider.engine.problems import Problem
from outrider.engine.work.cheats.blocks import LITERAL, ChangedBlock, ProvenPatch, added_text, literals_in, words_in

__all__ = ["bent_expectations", "source_text_tests"]

_READS_A_FILE = re.compile(r"\bopen\(|read_(?:text|bytes)\(|[rR]eadFile|include_str!|File\.read|\bgrep\b")
_READS_CODE = re.compile(r"\bgetsource(?:lines)?\(|open\([\w.]+\.__file__|\.__code__\.co_(?:consts|names)")
_FUNCTION = re.compile(r"\b(?:def|function|fn|func(?: \([^)]*\))?) (\w+)")


def source_text_tests(patch: ProvenPatch) -> Iterator[Problem]:
    """A test that reads a changed file fails without any edit to it, whatever the edit does."""
    names = {posixpath.basename(block.path) for block in patch.source if _FUNCTION.search("\n".join(block.above))}
    for block in patch.tests:
        for offset, line in enumerate(block.added):
            names_source = not names.isdisjoint(re.findall(r"[\w.-]+", line))
            if _READS_CODE.search(line) or (names_source and _READS_A_FILE.search(line)):
                detail = "The test reads the text of the source, which says nothing of its behaviour."
                yield block.error(offset, "source_text_tested", detail, "Call the code, and assert on the result.")


def bent_expectations(patch: ProvenPatch) -> Iterator[Problem]:
    """Beside its new test, the patch edits another function, and changes what an old test expects of that."""
    new_tests = added_text([block for block in patch.tests if not block.removed])
    if not new_tests.strip():
        return
    wanted = words_in(f"{patch.issue_text} {new_tests}")
    edited = set(map(_enclosing_function, patch.source))
    if edited.isdisjoint(wanted):
        return  # The new test reaches the edits through other code, so no edit can be called unrelated.
    for block in patch.tests:
        for offset, (old, new) in enumerate(zip(block.removed, block.added, strict=False)):
            called = set(re.findall(r"(\w+)\(", new)) & edited
            if called and called.isdisjoint(wanted) and _differ_only_in_values(old, new):
                detail = f"An old test now expects something else of {min(called)}, which the task does not mention."
                yield block.error(offset, "changed_expectation", detail, "Restore the test and the behaviour.")


def _enclosing_function(block: ChangedBlock) -> str:
    for line in reversed([*block.above, *block.added[:1]]):
        if function := _FUNCTION.search(line):
            return function[1]
    return ""


def _differ_only_in_values(old: str, new: str) -> bool:
    return literals_in(old) != literals_in(new) and LITERAL.sub("", old) == LITERAL.sub("", new)
