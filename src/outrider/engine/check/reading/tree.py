"""Splitting a whole file into rows by its syntax tree.

Each language has a file in `queries`, whose captures mean:

    @comment, @string   what is masked; @heredoc is a string that follows the line which opens it
    @statement          starts a row, and holds the statements inside it; the text after it starts another row
    @inline             takes a @statement capture back
    @clause             starts a row that is level with the statement around it, as `rescue` does
    @decorator          ends its row, if it starts one
    @list               makes each of its elements a statement, if it is too long for one row
    @opaque             is not parsed, so its rows come from its indentation
"""

from bisect import bisect_right
from collections import defaultdict
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.indentation import WITH_PREPROCESSOR, Extent, indent_directives, rows_by_indentation
from outrider.engine.check.reading.literals import FILL, Span
from outrider.engine.toolchain.languages import Language
from outrider.engine.toolchain.syntax import grammar_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node, Query, Tree

__all__ = ["Outline", "parse_text"]

_Range = tuple[int, int]

_LONGEST_LIST = 250
"""The most characters of code, without blanks, in a list that stays on one row."""

_MAX_DEPTH = 1000
"""A query takes quadratic time in the depth of a tree, and no program that people write is this deep."""

_NON_ASCII = Regex(r"[^\x00-\x7f]")
# A directive, or a macro without a semicolon, is one row whatever the parser makes of it.
_PREPROCESSOR_LINE = Regex(r"(?m)^[ \t]*+(?:#(?:.*\\\n)*.*|[A-Z][A-Z\d]*+_[A-Z\d_]*+$)")
_HOLDS_STATEMENTS = Regex(r"[{;]\s*\n|#endif")


def parse_text(text: str, language: Language) -> "Tree":
    """Return a tree whose offsets count characters. Raises `ParseError` if the parse stalls."""
    return parse(_NON_ASCII.compiled.sub("x", text).encode() + b"\n", language)


class Outline:
    """What a language's query finds in a tree."""

    def __init__(self, text: str, tree: "Tree", language: Language) -> None:
        from tree_sitter import QueryCursor

        self._text = text
        self._family = language.family
        cursor = QueryCursor(_query(language))
        cursor.set_max_start_depth(_MAX_DEPTH)
        self._nodes = defaultdict(list, cursor.captures(tree.root_node))

    def literals(self) -> list[Span]:
        spans = [Span(*node.byte_range, "comment") for node in self._nodes["comment"]]
        spans += (Span(*node.byte_range, "string") for node in self._nodes["string"])
        spans += (Span(*node.byte_range, "tail") for node in self._nodes["heredoc"])
        outermost: list[Span] = []
        done = 0
        for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
            # JSX text and heredocs take in the blanks around them.
            start, end = _trimmed(self._text, start, end)
            if done <= start < end:
                outermost.append(Span(start, end, kind))
                done = end
        return outermost

    def rows(self, masked: str) -> list[Extent]:
        """Return the rows of code. `masked` is the text without its `literals`."""
        statements = self._statements(masked)
        starts = sorted(start for start, _ in statements)
        ends = sorted(end for _, end in statements)
        opaque_starts = self._opaque_starts(masked)

        rows: list[Extent] = []
        for start, end in pairwise(self._breaks(masked, starts, ends)):
            start, end = _trimmed(masked, start, end)
            if start >= end:
                continue
            row = Extent(start, end, max(0, bisect_right(starts, start) - bisect_right(ends, start) - 1))
            if bisect_right(opaque_starts, start - 1) < bisect_right(opaque_starts, end - 1):
                rows += self._split_by_indentation(masked, row)
            else:
                rows.append(row)
        if self._family in WITH_PREPROCESSOR:
            indent_directives(rows, masked)
        return rows

    def _opaque_starts(self, masked: str) -> list[int]:
        ranges = (node.byte_range for node in self._nodes["opaque"])
        return sorted(start for start, end in ranges if _HOLDS_STATEMENTS.search(masked[start:end]))

    def _breaks(self, masked: str, starts: list[int], ends: list[int]) -> list[int]:
        """Return the offsets at which one row ends and the next begins."""
        breaks = {0, len(masked), *starts, *ends}
        breaks.update(node.start_byte for node in self._nodes["clause"])
        for node in self._nodes["heredoc"]:
            breaks.update(node.byte_range)
        self._break_after_decorators(masked, breaks)
        if self._family in WITH_PREPROCESSOR:
            for found in _PREPROCESSOR_LINE.compiled.finditer(masked):
                breaks.difference_update(range(*found.span()))
                breaks.update(found.span())
        return sorted(breaks)

    def _statements(self, masked: str) -> list[_Range]:
        ranges = {node.byte_range for node in self._nodes["statement"]}
        for node in self._nodes["list"]:
            if _is_long(masked, node):
                ranges.update(child.byte_range for child in node.named_children)
        ranges -= {
            node.byte_range for node in (*self._nodes["inline"], *self._nodes["clause"], *self._nodes["comment"])
        }
        # A separator stays with the statement before it.
        return [(start, end + masked.startswith((",", ";", ":"), end)) for start, end in ranges]

    def _break_after_decorators(self, masked: str, breaks: set[int]) -> None:
        previous_end = -1
        for start, end in sorted(node.byte_range for node in self._nodes["decorator"]):
            follows_another = previous_end >= 0 and not masked[previous_end:start].strip()
            previous_end = -1
            if start in breaks or follows_another:
                breaks.add(end)
                previous_end = end

    def _split_by_indentation(self, masked: str, row: Extent) -> list[Extent]:
        line_start = masked.rfind("\n", 0, row.start) + 1
        first, *rest = rows_by_indentation(masked, self._family, line_start, row.end)
        rest = [inner._replace(level=row.level + max(0, inner.level - first.level)) for inner in rest]
        return [row._replace(end=first.end), *rest]


def _is_long(masked: str, node: "Node") -> bool:
    start, end = node.byte_range
    if end - start <= _LONGEST_LIST or node.named_child_count < 2:
        return False
    # What lies in an element's own block is on rows of its own already.
    length = 0
    for child in node.named_children:
        code = masked[child.start_byte : min(child.end_byte, child.start_byte + 20 * _LONGEST_LIST)]
        length += len("".join(code.partition("{")[0].replace(FILL, "").split())) + 1
    return length > _LONGEST_LIST


def _trimmed(text: str, start: int, end: int) -> _Range:
    part = text[start:end]
    return start + len(part) - len(part.lstrip()), start + len(part.rstrip())


@cache
def _query(language: Language) -> "Query":
    from pkgutil import get_data  # `importlib.resources` takes ten times as long to import.

    from tree_sitter import Query

    names = language.queries.split()
    if language.name == "tsx":
        names.append("javascript")  # That file is about JSX.
    patterns = [(get_data(__name__, f"queries/{name}.scm") or b"").decode() for name in names]
    return Query(grammar_of(language), "\n".join([*patterns, "(ERROR) @opaque"]))
