"""One version of a changed file as the rules query it: its rows, their blocks, and which of them changed."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, islice

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.alignment import row_key
from outrider.engine.check.reading.lines import GAP
from outrider.engine.check.reading.long_rows import ELLIPSIS, MAX_ROW_LENGTH, abridge
from outrider.engine.check.reading.rows import ParsedVersion

__all__ = ["Source"]

_CONTEXT_ROWS = 3
_MAX_STATEMENT_ROWS = 40
_LAST_STATEMENT_ROWS = 3
_MAX_DECORATOR_ROWS = 200
_MAX_COMMENT_ROWS = 8
_MAX_DIRECTIVE_REACH = 5
_CONTINUES_HEADER = Regex(r"^(?:[)\]].*[:{]|\{|where\b.*|\}[,)].*[{(]|\}:.*\{|\}\{)$")
_CLOSER = Regex(r"^(?:[)\]}]|end\b|</)")


class Source:
    """A row is named by its index. `changes` are the ranges of rows that this version does not share."""

    def __init__(self, version: ParsedVersion, changes: Sequence[range]) -> None:
        self.version = version
        self.is_whole = version.lines.is_whole
        self.rows = range(len(version.rows))
        self.code = [abridge(row.code) for row in version.rows]
        """Without comments, and with each string masked as `"` and up to three `·`."""
        self.bare = [abridge(row.bare) for row in version.rows]
        """Without comments."""
        self.comments = {index: abridge(row.comment) for index, row in enumerate(version.rows) if row.comment}
        self.changed = [row for change in changes for row in change]
        self.changed_rows = frozenset(self.changed)
        self._changes = changes
        self._edit_starts = {change.start for change in changes}

    @cached_property
    def text(self) -> list[str]:
        """Each row with its comments."""
        texts = list(self.bare)
        for row, comment in self.comments.items():
            texts[row] = f"{texts[row]} {comment}".lstrip()
        return texts

    @cached_property
    def shown(self) -> Sequence[int]:
        """The changed rows, and those around them."""
        if not self.is_whole:
            return self.rows
        near: set[int] = set()
        for change in self._changes:
            near.update(self.rows[max(0, change.start - _CONTEXT_ROWS) : change.stop + _CONTEXT_ROWS])
        return sorted(near)

    @cached_property
    def numbers(self) -> list[int]:
        """For each row, the number in the new file of its first line, or of the place where that stood."""
        return [self.version.lines.numbers[row.first_line] for row in self.version.rows]

    def is_edited(self, rows: range) -> bool:
        """Return whether one of these rows changed, or the other version has more rows between them."""
        return not self.changed_rows.isdisjoint(rows) or not self._edit_starts.isdisjoint(rows[1:])

    def key(self, row: int) -> str:
        return row_key(self.version.rows[row])

    def evidence(self, row: int) -> tuple[int, str]:
        """Return the number of a row's first changed line, and the row's text."""
        lines, found = self.version.lines, self.version.rows[row]
        position = bisect_left(lines.changed, found.first_line)
        line = found.first_line
        if position < len(lines.changed) and lines.changed[position] <= found.last_line:
            line = lines.changed[position]
        if found.first_line == found.last_line and len(lines.texts[line]) <= MAX_ROW_LENGTH:
            return lines.numbers[line], lines.texts[line]
        return lines.numbers[line], f"{found.bare} {found.comment}"

    def find(self, pattern: Regex, rows: Sequence[int] | None = None, *, view: list[str] | None = None) -> list[int]:
        """Return the rows, by default the changed ones, in whose code or other view the pattern is found."""
        if rows is None:
            rows = self.changed
        if view is None:
            view = self.code
        if not rows:
            return []
        return list(compress(rows, map(pattern.compiled.search, map(view.__getitem__, rows))))

    def level(self, row: int) -> int:
        """Return how deep a row lies, in no fixed unit. The top level is 0."""
        return self.version.rows[row].level

    def parent(self, row: int) -> int | None:
        """Return the row that opens the block which holds this one, if it is at hand."""
        parent = self._blocks.parents[row]
        if parent < 0 or self.code[parent] == GAP:
            return None
        return parent

    def ancestors(self, row: int) -> Iterator[int]:
        parent = self.parent(row)
        while parent is not None:
            yield parent
            parent = self.parent(parent)

    def enclosing(self, row: int) -> list[str]:
        """Return the rows that open the blocks around a row, innermost first, down to git's heading for the hunk."""
        ancestors = list(self.ancestors(row))
        headers = [self.bare[ancestor] for ancestor in ancestors]
        outermost = ancestors[-1] if ancestors else row
        gap = self._blocks.parents[outermost]
        if gap >= 0 and self.level(outermost) > 0:
            heading = self.version.lines.headings[self.version.rows[gap].first_line]
            headers += filter(None, [abridge(heading)])
        return headers

    def conditions(self, row: int) -> list[str]:
        """Return what `enclosing` does, after any `#if` of the preprocessor that stands shortly above the row."""
        for above in islice(self.preceding(row), _MAX_DIRECTIVE_REACH):
            if self.code[above].startswith("#endif"):
                break
            if self.code[above].startswith(("#if", "#el")):
                return [self.bare[above], *self.enclosing(row)]
        return self.enclosing(row)

    def block(self, row: int) -> range:
        """Return a row, with all that lies under it and the row that closes it."""
        return range(row, self._blocks.ends[row] + 1)

    def is_closed(self, row: int) -> bool:
        """Return whether the end of this row's block is at hand."""
        last = self.block(row)[-1]
        if self.is_whole or last in self.changed_rows or (last > row and _CLOSER.search(self.code[last])):
            return True
        return next(self.following(last), None) is not None

    def body(self, row: int) -> list[int]:
        """Return the rows of code inside a block, without its header and its closing row."""
        rows = [inner for inner in self.block(row)[1:] if _is_code(self.code[inner])]
        body: list[int] = []
        for inner in rows:
            if self.level(inner) > self.level(row):
                body.append(inner)
            elif inner != rows[-1]:
                body.clear()  # What came so far was part of the header.
        return body

    def statement(self, row: int) -> range:
        """Return the rows of the statement that starts here, without any block that it governs."""
        if self.code[row].endswith((":", " do")):
            return range(row, row + 1)
        return self.block(row)[:_MAX_STATEMENT_ROWS]

    def statement_text(self, rows: range, *, masked: bool = False) -> str:
        """Return the text of a `statement`. One with very many rows loses its middle, and keeps its end."""
        return self.join([*rows, *self.statement_end(rows)], masked=masked)

    def statement_end(self, rows: range) -> range:
        """Return the last rows of a `statement` that has too many for its range, or else none."""
        if len(rows) < _MAX_STATEMENT_ROWS:
            return range(0)
        return self.block(rows[0])[len(rows) :][-_LAST_STATEMENT_ROWS:]

    def whole_row(self, row: int) -> int:
        """Return the long row of which this is a piece, or else the row itself."""
        parent = self.parent(row)
        return parent if parent is not None and self.version.rows[row].is_piece else row

    def preceding(self, row: int) -> Iterator[int]:
        """Yield the rows of code above, nearest first, as far as they are at hand."""
        return self._code_among(range(row - 1, -1, -1))

    def following(self, row: int) -> Iterator[int]:
        return self._code_among(range(row + 1, len(self.code)))

    def decorators(self, row: int) -> list[int]:
        """Return the rows of the decorators, annotations or attributes on a definition, nearest first."""
        found = []
        for above in self._code_among(range(row - 1, max(-1, row - _MAX_DECORATOR_ROWS), -1)):
            code = self.code[above]
            if self.level(above) > self.level(row) or code.startswith((")", "]", "})")):
                continue
            if self.level(above) < self.level(row) or not code.startswith(("@", "#[", "[")):
                break
            found.append(above)
        return found

    def remarks(self, rows: Sequence[int]) -> str:
        """Return the comments on these rows, and those that stand alone directly above them."""
        first = rows[0]
        while first - 1 in self.comments and not self.code[first - 1] and rows[0] - first < _MAX_COMMENT_ROWS:
            first -= 1
        return " ".join(self.comments[row] for row in (*range(first, rows[0]), *rows) if row in self.comments)

    def join(self, rows: Iterable[int], *, masked: bool = False) -> str:
        """Return the text of some rows. The pieces of a long one only repeat it, and are left out."""
        view = self.code if masked else self.bare
        texts: list[str] = []
        for row in rows:
            if view[row] and not (texts and self.version.rows[row].is_piece):
                texts.append(view[row])
        return " ".join(texts)

    def _code_among(self, rows: range) -> Iterator[int]:
        for row in rows:
            if self.code[row] == GAP:
                return
            if _is_code(self.code[row]):
                yield row

    @cached_property
    def _blocks(self) -> "_Blocks":
        blocks = _Blocks(len(self.rows))
        for index, row in enumerate(self.version.rows):
            blocks.add(index, self.code[index], row.level)
        blocks.close(level=-1)
        return blocks


class _Blocks:
    """For each row, the row that encloses it and the last row of its own block."""

    def __init__(self, size: int) -> None:
        self.parents = [-1] * size
        self.ends = list(range(size))
        self._open: list[tuple[int, int]] = []
        self._last = 0

    def add(self, row: int, code: str, level: int) -> None:
        starts_block = _is_code(code) and not _CONTINUES_HEADER.search(code)
        if starts_block:
            self.close(level, closer=row if _CLOSER.search(code) else None)
        elif _is_code(code):
            self.close(level + 1)
        if self._open:
            self.parents[row] = self._open[-1][0]
        if starts_block:
            self._open.append((row, level))
        if code:
            self._last = row

    def close(self, level: int, closer: int | None = None) -> None:
        """End the blocks at this level and deeper. A `closer` such as `}` is part of the block at its own level."""
        while self._open and self._open[-1][1] >= level:
            opener, opened_at = self._open.pop()
            self.ends[opener] = closer if closer is not None and opened_at == level else self._last


def _is_code(code: str) -> bool:
    """A comment is no code, nor is the rest of a string that was opened above, nor a piece of a long row."""
    return bool(code) and code[0] not in ("·", ELLIPSIS)
