"""One version of a changed file, whole or as far as its hunks show it, with comments and strings told from code.

A row is an index into the lines at hand. Blocks are read from indentation, which needs no complete file.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress, takewhile

from outrider.engine.check.diff import FileDiff, split_lines
from outrider.engine.check.literals import Span, parse_literals, scan_literals
from outrider.engine.check.patterns import Regex
from outrider.engine.toolchain.languages import parsed_language_of
from outrider.engine.toolchain.syntax import ParseError

__all__ = ["MAX_LINE_LENGTH", "Source"]

MAX_LINE_LENGTH = 400
"""Rules that read code see this much of a line."""

_FILL = "·"
_GAP = "\0"
_MAX_STATEMENT_ROWS = 40
_MAX_INDENT = 64  # which bounds how deep blocks nest
_NOT_NEWLINE = Regex(r"[^\n]")
_CONTINUES_HEADER = Regex(r"^(?:[)\]].*[:{]|\{|where|\}[,)].*[{(]|\}:.*\{)$", r"^\}\{$")
_CLOSER = Regex(r"^(?:[)\]}]|end\b|</)")


class Source:
    def __init__(self, diff: FileDiff, language: str, *, after: bool) -> None:
        self.text: list[str] = []
        self.numbers: list[int] = []
        """For each row, its line in the new file; for a removed line, the place where it stood."""
        self.shown: list[int] = []
        """The rows that the diff shows."""
        self.changed: list[int] = []
        self.comments: dict[int, str] = {}
        self.is_whole = diff.versions is not None or diff.is_new or diff.is_deleted
        self._headings: dict[int, str] = {}
        self._lay_out(diff, after)
        text = "\n".join(self.text)
        self._masked, self._uncommented = self._mask(text, self._literals(text, diff, language))
        self.code = [line.strip()[:MAX_LINE_LENGTH] for line in self._masked]
        """Trimmed lines without comments, in which a string is `"` and then a `·` for each other character."""
        self.bare = [line.strip()[:MAX_LINE_LENGTH] for line in self._uncommented]
        """Trimmed lines without comments."""

    @property
    def rows(self) -> range:
        return range(len(self.text))

    @cached_property
    def changed_rows(self) -> frozenset[int]:
        return frozenset(self.changed)

    def find(self, pattern: Regex, rows: Sequence[int] | None = None, *, view: list[str] | None = None) -> list[int]:
        """The rows, by default the changed ones, in whose code or other view the pattern is found."""
        rows = self.changed if rows is None else rows
        lines = map((self.code if view is None else view).__getitem__, rows)
        return list(compress(rows, map(pattern.compiled.search, lines))) if rows else []

    def indent(self, row: int) -> int:
        line = self._masked[row]
        if line == _GAP:
            return -1
        blanks = len(line) - len(line.lstrip())
        width = blanks + 3 * line.count("\t", 0, blanks)
        return width if width < _MAX_INDENT else _MAX_INDENT

    def parent(self, row: int) -> int | None:
        """The row that opens the block which holds this one, if it is at hand."""
        parent = self._outline[0][row]
        return None if parent < 0 or self.code[parent] == _GAP else parent

    def ancestors(self, row: int) -> Iterator[int]:
        while (parent := self.parent(row)) is not None:
            yield (row := parent)

    def enclosing(self, row: int) -> list[str]:
        """The lines that open the blocks around a row, innermost first, down to git's heading for the hunk."""
        rows = [row, *self.ancestors(row)]
        heading = self._headings.get(self._outline[0][rows[-1]]) if self.indent(rows[-1]) else None
        return [self.bare[row] for row in rows[1:]] + ([heading] if heading else [])

    def block(self, row: int) -> range:
        """A row, with all that is indented under it and the line that closes it."""
        return range(row, self._outline[1][row] + 1)

    def is_closed(self, row: int) -> bool:
        """Whether the end of this row's block is at hand."""
        last = self.block(row)[-1]
        if self.is_whole or last in self.changed_rows or (last > row and _CLOSER.search(self.code[last])):
            return True
        return next(self.following(last), None) is not None

    def body(self, row: int) -> list[int]:
        """The rows of code inside a block, without its header and its closing line."""
        rows = [inner for inner in self.block(row)[1:] if self._starts_code(inner)]
        level = self.indent(row)
        header_end = max((i for i, inner in enumerate(rows[:-1]) if self.indent(inner) <= level), default=-1)
        return [inner for inner in rows[header_end + 1 :] if self.indent(inner) > level]

    def statement(self, row: int) -> range:
        """The rows of the statement that starts here, without any block that it governs."""
        return range(row, row + 1) if self.code[row].endswith((":", " do")) else self.block(row)[:_MAX_STATEMENT_ROWS]

    def preceding(self, row: int) -> Iterator[int]:
        """The rows of code above, nearest first, as far as they are at hand."""
        return self._walk(range(row - 1, -1, -1))

    def following(self, row: int) -> Iterator[int]:
        return self._walk(range(row + 1, len(self.code)))

    def decorators(self, row: int) -> list[int]:
        """The rows of the decorators, annotations or attributes on a definition, nearest first."""
        found, level = [], self.indent(row)
        for above in self._walk(range(row - 1, max(-1, row - 200), -1)):
            if self.code[above].startswith(("@", "#[")) and self.indent(above) == level:
                found.append(above)
            elif self.indent(above) <= level and not self.code[above].startswith((")", "]", "})")):
                break
        return found

    def remarks(self, rows: Sequence[int]) -> str:
        """The comments on these rows, and those that stand alone directly above them."""
        first = rows[0]
        while first - 1 in self.comments and not self.code[first - 1] and rows[0] - first < 8:
            first -= 1
        return " ".join(self.comments[row] for row in (*range(first, rows[0]), *rows) if row in self.comments)

    def join(self, rows: Iterable[int], *, masked: bool = False) -> str:
        return " ".join(filter(None, map((self.code if masked else self.bare).__getitem__, rows)))

    def _walk(self, rows: range) -> Iterator[int]:
        return filter(self._starts_code, takewhile(lambda row: self.code[row] != _GAP, rows))

    def _starts_code(self, row: int) -> bool:
        return bool(self.code[row]) and self.code[row][0] != _FILL

    @cached_property
    def _outline(self) -> tuple[list[int], list[int]]:
        """For each row, the row that encloses it and the last row of its own block."""
        parents, ends = [-1] * len(self.code), list(range(len(self.code)))
        stack: list[tuple[int, int]] = []
        last = 0
        for row, code in enumerate(self.code):
            if code and code[0] != _FILL:
                level = self.indent(row)
                continues = code[0] in ")]{}w" and bool(_CONTINUES_HEADER.search(code))
                closes = code[0] in ")]}e<" and bool(_CLOSER.search(code))
                while stack and stack[-1][1] >= level + continues:
                    opener, opened_at = stack.pop()
                    ends[opener] = row if closes and opened_at == level else last
                parents[row] = stack[-1][0] if stack else -1
                if not continues:
                    stack.append((row, level))
            elif stack:
                parents[row] = stack[-1][0]
            last = row if code else last
        for opener, _ in stack:
            ends[opener] = last
        return parents, ends

    def _lay_out(self, diff: FileDiff, after: bool) -> None:
        whole = split_lines(diff.versions[after]) if diff.versions else []
        other, expected = "-" if after else "+", 1
        for line in diff.lines:
            sign, old, new = line.sign, line.old, line.new
            number = new if after else old
            if number != expected and whole:
                self.text += whole[expected - 1 : number - 1]
                self.numbers += range(new - number + expected, new)
            elif number != expected:
                self._headings[len(self.text)] = diff.headings.get(old, "")[:MAX_LINE_LENGTH]
                self.text.append(_GAP)
                self.numbers.append(new)
            expected = number + (sign != other)
            if sign != other:
                self.shown.append(len(self.text))
                if sign != " ":
                    self.changed.append(len(self.text))
                self.text.append(line.text.replace(_GAP, " "))
                self.numbers.append(old if diff.is_deleted else new)
        rest, start = whole[expected - 1 :], self.numbers[-1] + 1 if self.numbers else 1
        self.text += rest
        self.numbers += range(start, start + len(rest))

    def _literals(self, text: str, diff: FileDiff, language: str) -> Iterable[Span]:
        grammar = parsed_language_of(diff.path)
        if diff.versions and grammar and language != "settings":
            with suppress(ParseError):
                return parse_literals(text, grammar)
        spans: list[Span] = []
        offset = 0
        for hunk in text.split(f"{_GAP}\n"):
            spans += scan_literals(hunk, language, offset)
            offset += len(hunk) + 2
        return spans

    def _mask(self, text: str, spans: Iterable[Span]) -> tuple[list[str], list[str]]:
        masked: list[str] = []
        uncommented: list[str] = []
        done = row = 0
        for start, end, is_comment in spans:
            between, literal = text[done:start], text[start:end]
            row += between.count("\n")
            breaks = literal.count("\n")
            if is_comment:
                for comment_row, comment in enumerate(literal.split("\n"), row):
                    self.comments[comment_row] = (self.comments.get(comment_row, "") + comment)[:MAX_LINE_LENGTH]
                literal = filled = "\n" * breaks
            else:
                inner = _NOT_NEWLINE.compiled.sub(_FILL, literal) if breaks else _FILL * len(literal)
                filled = inner if literal[0] == "\n" or (start and text[start - 2] == _GAP) else '"' + inner[1:]
            masked += (between, filled)
            uncommented += (between, literal)
            done, row = end, row + breaks
        if not self.text:
            return [], []
        masked_text, uncommented_text = "".join(masked) + text[done:], "".join(uncommented) + text[done:]
        return masked_text.split("\n"), uncommented_text.split("\n")
