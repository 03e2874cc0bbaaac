"""The rows of one version of a file. A row is a statement, a line that opens or closes a block, or a comment."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING

from msgspec import Struct

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.indentation import Extent, rows_by_indentation
from outrider.engine.check.reading.lines import VersionLines
from outrider.engine.check.reading.literals import FILL, STRING_START, TAIL_START, Masked, mask, scan_literals
from outrider.engine.check.reading.long_rows import ELLIPSIS, MAX_ROW_LENGTH, Fragment, fragments_of, middle_pieces
from outrider.engine.check.reading.spacing import respace
from outrider.engine.check.reading.tree import Outline, parse_text
from outrider.engine.toolchain.languages import Language
from outrider.engine.toolchain.syntax import ParseError

if TYPE_CHECKING:
    from tree_sitter import Tree

__all__ = ["ParsedVersion", "Row"]

_STRING = Regex(f"[{STRING_START}{TAIL_START}]{FILL}*")
_LONG_FILL = Regex(f"{FILL}{{4,}}")


class Row(Struct, gc=False):
    first_line: int
    last_line: int
    """Both are indexes into the version's lines."""
    level: int
    code: str
    """Without comments. A string is `"` and up to three `·`, so the empty one is `"·`."""
    bare: str
    """Without comments."""
    comment: str = ""

    @property
    def is_piece(self) -> bool:
        """Whether it repeats a part of a long row above."""
        return self.code.startswith(ELLIPSIS)


class ParsedVersion:
    """A version's lines, and what is read from them. Without a `grammar`, they are taken for hunks."""

    def __init__(self, lines: VersionLines, language: str, grammar: Language | None) -> None:
        self.lines = lines
        self.text = "\n".join(lines.texts)
        self.tree: Tree | None = None
        if grammar is not None and lines.is_whole and lines.texts:
            with suppress(ParseError):
                self.tree = parse_text(self.text, grammar)

        if self.tree is not None and grammar is not None:
            outline = Outline(self.text, self.tree, grammar)
            self.masked = mask(self.text, outline.literals())
            extents = outline.rows(self.masked.text)
        else:
            self.masked = mask(self.text, scan_literals(self.text, language))
            extents = rows_by_indentation(self.masked.text, language, 0, len(self.text))
        self._line_starts = array("q", accumulate((len(text) + 1 for text in lines.texts), initial=0))
        spelled = _spell(self.masked, extents, language)
        rows = self._with_comments(self._code_rows(extents, spelled), extents)
        self.rows = _with_pieces(rows, spelled, self.masked.strings)
        self.masked = self.masked._replace(strings=[], comments=[])  # The rows hold these.

    def line_at(self, offset: int) -> int:
        """Return the index of the line that holds an offset into `text`."""
        return bisect_right(self._line_starts, offset) - 1

    def masked_line(self, index: int) -> str:
        return self.masked.text[self._line_starts[index] : self._line_starts[index + 1] - 1]

    def _code_rows(self, extents: list[Extent], spelled: str) -> list[Row]:
        if not extents:
            return []
        strings = iter(self.masked.strings)
        bares = _STRING.compiled.sub(lambda _: _on_one_line(next(strings)), spelled).split("\n")
        codes = _as_code(spelled).split("\n")
        rows = []
        for (start, end, level), code, bare in zip(extents, codes, bares, strict=True):
            # Most rows hold no string, and one copy of their text will do.
            rows.append(Row(self.line_at(start), self.line_at(end - 1), level, code, code if bare == code else bare))
        return rows

    def _with_comments(self, rows: list[Row], extents: list[Extent]) -> list[Row]:
        """Attach each comment to the row whose lines it is on. Any other comment is a row of its own."""
        starts = [extent.start for extent in extents]
        merged: list[Row] = []
        done = 0
        for offset, comment in self.masked.comments:
            line = self.line_at(offset)
            rows_above = bisect_left(starts, offset)
            merged += rows[done:rows_above]
            done = rows_above
            if merged and merged[-1].last_line >= line:
                merged[-1].comment = f"{merged[-1].comment} {comment}".lstrip()
            else:
                merged.append(Row(line, line, 0, "", "", comment))
        return merged + rows[done:]


def _spell(masked: Masked, extents: list[Extent], language: str) -> str:
    """Return the rows of code, one a line, in their one spelling and with their strings still masked."""
    joined = "\n".join(" ".join(masked.text[start:end].split()) for start, end, _ in extents)
    return respace(_LONG_FILL.compiled.sub(FILL * 3, joined), language)


def _as_code(spelled: str) -> str:
    return spelled.replace(STRING_START, '"').replace(TAIL_START, "·").replace(FILL, "·")


def _on_one_line(string: str) -> str:
    return string.replace("\n", r"\n")


def _with_pieces(rows: list[Row], spelled: str, strings: list[str]) -> list[Row]:
    """Return the rows, each long one followed by its pieces."""
    if all(len(row.bare) <= MAX_ROW_LENGTH and len(row.comment) <= MAX_ROW_LENGTH for row in rows):
        return rows
    spellings, unused_strings = iter(spelled.split("\n")), iter(strings)
    result = []
    for row in rows:
        result.append(row)
        fragments = _fragments(next(spellings), unused_strings) if row.code else []
        if len(row.bare) > MAX_ROW_LENGTH and row.code[0] != "·":
            for piece in middle_pieces(fragments):
                result.append(Row(row.first_line, row.last_line, row.level, piece.code, piece.bare))
        if len(row.comment) > MAX_ROW_LENGTH:
            # A comment beside code must not seem to stand alone above the next row.
            code = ELLIPSIS if row.code else ""
            for piece in middle_pieces(fragments_of(row.comment)):
                result.append(Row(row.first_line, row.last_line, row.level, code, code, piece.bare))
    return result


def _fragments(spelled: str, strings: Iterator[str]) -> list[Fragment]:
    """Cut a row between its strings, and take as many from `strings` as it has."""
    fragments: list[Fragment] = []
    done = 0
    for found in _STRING.compiled.finditer(spelled):
        fragments += fragments_of(spelled[done : found.start()])
        fragments.append(Fragment(_as_code(found[0]), _on_one_line(next(strings))))
        done = found.end()
    return fragments + fragments_of(spelled[done:])
