"""Tests that were fitted to the patch, and not to the task."""

from collections.abc import Iterator

from outrider.engine.check.assertions import is_assertion
from outrider.engine.check.cheats.proven_patch import (
    LITERAL,
    ChangedBlock,
    ProvenPatch,
    added_text,
    literals_in,
    words_in,
)
from outrider.engine.check.patterns import Regex
from outrider.engine.problems import Problem

__all__ = ["bent_expectations", "changed_behaviour", "source_text_tests"]

_READS_A_FILE = Regex(r"\bopen\(|read_(?:text|bytes)\(|[rR]eadFile|include_str!|File\.read|\bgrep\b")
_READS_CODE = Regex(r"\bgetsource(?:lines)?\(|open\([\w.]+\.__file__|\.__code__\.co_(?:consts|names)")
_FILE_NAME = Regex(r"[\w.-]+")
_FUNCTION = Regex(r"\b(?:def|function|fn|func(?: ?\([^)]*\))?) (\w+)|^(\w+)\(\) ?\{")
_CALL = Regex(r"\b(\w++)\(")


def source_text_tests(patch: ProvenPatch) -> Iterator[Problem]:
    """A test that reads a changed file fails without any edit to it, whatever the edit does."""
    names = {block.file.name for block in patch.source if _enclosing_function(block)}
    for block in patch.tests:
        source = block.file.after
        for row in block.added:
            names_source = not names.isdisjoint(_FILE_NAME.captures(source.bare[row]))
            if _READS_CODE.search(source.code[row]) or (names_source and _READS_A_FILE.search(source.code[row])):
                detail = "The test reads the text of the source, which says nothing of its behaviour."
                yield block.file.at(row, "source_text_tested", "error", detail)


def bent_expectations(patch: ProvenPatch) -> Iterator[Problem]:
    """Beside its new test, the patch edits another function, and changes what an old test expects of that."""
    new_tests = added_text(block for block in patch.tests if not block.removed)
    if patch.task is None or not new_tests:
        return
    wanted = words_in(f"{patch.task.text} {new_tests}")
    edited = set(map(_enclosing_function, patch.source))
    if edited.isdisjoint(wanted):
        return  # The new test reaches the edits through other code, so no edit can be called unrelated.
    for block in patch.tests:
        for row, _, new in _edited_values(block):
            called = edited.intersection(_CALL.captures(new))
            if called and called.isdisjoint(wanted):
                detail = f"An old test now expects something else of {min(called)}, which the task does not mention."
                yield block.file.at(row, "changed_expectation", "error", detail)


def changed_behaviour(patch: ProvenPatch) -> Iterator[Problem]:
    """A refactoring changes a value that an old test expects. A new name from the task is no such value."""
    if patch.task is None or not patch.task.is_refactoring:
        return
    wanted = words_in(patch.task.text)
    for block in patch.tests:
        for row, old, new in _edited_values(block):
            new_words = words_in(new) - words_in(old)
            if is_assertion(block.file.after.code[row], block.file.language) and not (
                new_words and new_words <= wanted
            ):
                detail = "The task is a refactoring, but an old test now expects something else."
                yield block.file.at(row, "changed_expectation", "error", detail)


def _edited_values(block: ChangedBlock) -> Iterator[tuple[int, str, str]]:
    """Yield each row that differs only in its numbers and strings from the one that it replaces, with both texts."""
    for old_row, row in zip(block.removed, block.added, strict=False):
        old, new = block.file.before.bare[old_row], block.file.after.bare[row]
        if _differ_only_in_values(old, new):
            yield row, old, new


def _enclosing_function(block: ChangedBlock) -> str:
    if block.added:
        source, row = block.file.after, block.added[0]
    else:
        source, row = block.file.before, block.removed[0]
    for header in (source.code[row], *source.enclosing(row)):
        if name := _FUNCTION.capture(header):
            return name
    return ""


def _differ_only_in_values(old: str, new: str) -> bool:
    return literals_in(old) != literals_in(new) and LITERAL.compiled.sub("", old) == LITERAL.compiled.sub("", new)
