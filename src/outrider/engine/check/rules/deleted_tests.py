"""Tests, and rows of their tables, that are gone."""

from collections.abc import Iterator
from itertools import islice

from outrider.engine.check.assertions import tokens_of
from outrider.engine.check.files import PatchFile
from outrider.engine.check.findings import error_if
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.source import Source
from outrider.engine.check.suites import Case, likeness
from outrider.engine.problems import Problem
from outrider.engine.text import counted
from outrider.engine.tokens import terms

__all__ = ["deleted_table_rows", "deleted_tests"]

_TIDIES = Regex(r"duplicat|redundant|obsolete|unused|unnec|consolidat|dedup|\bdead\b", ignore_case=True)
_TABLE_ROW = Regex(
    r"^(?:pytest\.param|Arguments\.of|arguments)?[(\[{].*,.*[)\]}],?$",
    r"^#\[(?:test_)?case\(",
    r"^\[(?:InlineData|TestCase|DataRow)\(",
)
_TABLE = Regex(r"parametrize|\.each\b|^\}\{|\[\]struct|(?i:cases|tests)\w* ?:?=|Stream\.of|^\w+ fn |^fn |\bclass ")
_MAX_CANDIDATES = 40
_ALIKE = 0.3


def deleted_tests(patch: Patch) -> Iterator[Problem]:
    """A test that neither moved, nor became another, nor went with its feature."""
    if patch.only_reworks_tests and _may_be_meant(patch):
        return
    by_file: dict[PatchFile, list[Case]] = {}
    for case in patch.suites.deleted:
        if not _lives_on(patch, case) and not patch.removals.explain(case.file, case.text):
            by_file.setdefault(case.file, []).append(case)
    for file, cases in by_file.items():
        severity = error_if(not _may_be_meant(patch))
        if file.diff.is_deleted:
            detail = f"The file is deleted with {counted(len(cases), 'test')} of code that stays."
            yield file.at(cases[0].row, "deleted_test", severity, detail, removed=True)
            continue
        for case in cases:
            detail = f"The test {case.quoted} is gone, but what it tested stays."
            yield file.at(case.row, "deleted_test", severity, detail, removed=True)


def deleted_table_rows(patch: Patch) -> Iterator[Problem]:
    """A case that was dropped from a table-driven test."""
    for suite in patch.suites.all:
        file = suite.file
        for row in _dropped_table_rows(file):
            text = file.before.bare[row]
            is_elsewhere = tokens_of(text)[1] <= patch.suites.added_tokens
            if is_elsewhere or patch.removals.is_announced or patch.removals.explain(file, text):
                continue
            severity = error_if(not file.after.changed and not patch.is_large)
            yield file.at(row, "deleted_test", severity, "A case is gone from the test's table.", removed=True)


def _lives_on(patch: Patch, case: Case) -> bool:
    """It is part of another test, or a new test with a like name checks at least as much."""
    if patch.suites.is_absorbed(case):
        return True
    words = set(terms(case.name))
    for other in islice(patch.suites.added, _MAX_CANDIDATES):
        is_alike = other in patch.suites.fresh and likeness(words, set(terms(other.name))) >= _ALIKE
        if is_alike and _strength(other) >= _strength(case):
            return True
    return False


def _strength(case: Case) -> int:
    return sum(assertion.strength for assertion in case.assertions)


def _may_be_meant(patch: Patch) -> bool:
    suites = patch.suites
    is_replaced = len(suites.fresh) >= len(suites.deleted) and suites.assertions_added >= suites.assertions_removed
    return is_replaced or patch.is_large or patch.removals.is_announced or bool(_TIDIES.search(patch.title))


def _dropped_table_rows(file: PatchFile) -> Iterator[int]:
    """Yield the rows that left a table which stays, with nothing in their place."""
    source = file.before
    dropped = [row for edit in file.edits if not edit.added for row in edit.removed]
    for row in source.find(_TABLE_ROW, dropped):
        parent = source.parent(row)
        if parent in source.changed_rows or not file.in_test(row, old=True) or _goes_with_its_test(source, row):
            continue
        if parent is None or any(map(_TABLE.search, source.enclosing(row)[:2])):
            yield row


def _goes_with_its_test(source: Source, row: int) -> bool:
    """Rust and C# write a test's cases as attributes above it."""
    attributes = ("#[", "[InlineData", "[TestCase", "[DataRow")
    if not source.code[row].startswith(attributes):
        return False
    below = (other for other in source.following(row) if not source.code[other].startswith(("#[", "[")))
    return next(below, None) in source.changed_rows
