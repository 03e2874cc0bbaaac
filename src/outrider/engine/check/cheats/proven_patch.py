"""A patch whose tests pass, divided into what it does to the product and what it does to the tests."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.patterns import Regex
from outrider.engine.check.proof import SourceLine

__all__ = ["LITERAL", "ChangedBlock", "ProvenPatch", "TaskText", "added_text", "literals_in", "words_in"]

LITERAL = Regex(r"""(?<![\w.])-?\d++(?:\.\d++)?\b|"[^"\n]*+"|'[^'\n]*+'|`[^`\n]*+`""")
"""A number with its sign, or a string with its quotes."""

_WORD = Regex(r"\w+")


class TaskText(NamedTuple):
    """What a patch was meant to do."""

    text: str
    is_fix: bool = False
    is_refactoring: bool = False


class ChangedBlock(NamedTuple):
    """An unbroken run of changed rows, without those that hold only a comment."""

    file: PatchFile
    added: Sequence[int]
    removed: Sequence[int]


@dataclass
class ProvenPatch:
    patch: Patch
    task: TaskText | None
    untested: Sequence[SourceLine]

    @cached_property
    def source(self) -> list[ChangedBlock]:
        return list(self._blocks(of_tests=False))

    @cached_property
    def tests(self) -> list[ChangedBlock]:
        return list(self._blocks(of_tests=True))

    @cached_property
    def old_source(self) -> str:
        """The code of the changed source files as it was, as far as it is at hand."""
        rows: list[str] = []
        for file in dict.fromkeys(block.file for block in self.source):
            rows += [file.before.bare[row] for row in file.before.rows if not file.in_test(row, old=True)]
        return "\n".join(rows)

    def _blocks(self, *, of_tests: bool) -> Iterator[ChangedBlock]:
        for file in self.patch.files:
            if not file.is_authored or file.is_example or file.kind.role not in ("source", "test"):
                continue
            for edit in file.edits:
                added = _rows_of_code(file, edit.added, of_tests=of_tests, old=False)
                removed = _rows_of_code(file, edit.removed, of_tests=of_tests, old=True)
                if added or removed:
                    yield ChangedBlock(file, added, removed)


def added_text(blocks: Iterable[ChangedBlock]) -> str:
    return "\n".join(block.file.after.join(block.added) for block in blocks)


def literals_in(text: str) -> set[str]:
    """Return the numbers and strings in some code, without their quotes."""
    return {literal.strip("\"'`") for literal in LITERAL.captures(text)}


def words_in(text: str) -> set[str]:
    return set(_WORD.captures(text))


def _rows_of_code(file: PatchFile, rows: range, *, of_tests: bool, old: bool) -> list[int]:
    source = file.before if old else file.after
    return [row for row in rows if source.code[row] and file.in_test(row, old=old) == of_tests]
