"""Cutting a file into pieces that are worth reading alone: its functions, parts of long ones, and what lies between."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from outrider.engine.map.digest import BRANCH
from outrider.engine.map.outline import Entry
from outrider.engine.map.symbols import Symbol

__all__ = ["ParsedFile", "Piece", "classify_lines", "cut_pieces"]

_LONGEST_PIECE = 30
_SHORTEST_PART = 10
_MOST_LINES_ABOVE = 200
_LONGEST_HANDWRITTEN_LINE = 1000

_ABOVE_DEFINITION = ("@", "#", "//", "/*", "*", "[", "template")
_COMMENT_STARTS = ("//", "/*", "* ", "*/", "# ")
_DOCSTRING_START = re.compile(r"[rRuU]?(\"\"\"|''')")
_IMPORT = re.compile(
    r"(?:import|from|use|pub use|using|require|require_relative|# *include|package)\b|.*= require\("
    r'|(?:\w+ )?"[\w./-]+"$'  # a line of Go's list
)
_BRANCH = re.compile(BRANCH)


class Piece(NamedTuple):
    line: int
    end_line: int
    symbol: int
    """The index of the innermost symbol that it belongs to, or -1."""
    code_lines: int
    """Its lines that are not blank, comments or imports."""
    branches: int


class ParsedFile(NamedTuple):
    entry: Entry
    pieces: list[Piece]
    """There are none in a generated file."""


def cut_pieces(symbols: Sequence[Symbol], text: str) -> list[Piece]:
    """Return pieces that cover the text without overlapping. Those with a minified line are left out."""
    lines = text.removesuffix("\n").split("\n") if text else []
    kinds = classify_lines(lines)
    owners = _owners(symbols, lines)
    starts = [index for index in range(len(lines)) if index == 0 or owners[index] != owners[index - 1]]
    pieces = []
    for first, after in pairwise([*starts, len(lines)]):
        for start, end in _parts(lines, kinds, first, after):
            own = kinds[start:end]
            if own.strip() and max(map(len, lines[start:end])) <= _LONGEST_HANDWRITTEN_LINE:
                branches = own.count("b")
                pieces.append(Piece(start + 1, end, owners[start], own.count("c") + branches, branches))
    return pieces


def classify_lines(lines: Sequence[str]) -> str:
    """Return a letter for each line: `c` is code, `b` a branch, `i` an import, `d` a comment, and a space is blank."""
    kinds = []
    closing = ""
    for line in map(str.strip, lines):
        if closing:
            closing = "" if closing in line else closing
            kinds.append("d")
        elif docstring := _DOCSTRING_START.match(line):
            closing = "" if docstring[1] in line[docstring.end() :] else docstring[1]
            kinds.append("d")
        else:
            # A string that starts within a line must end before a docstring can start.
            closing = '"""' if line.count('"""') == 1 else ""
            kinds.append(_kind_of(line))
    return "".join(kinds)


def _kind_of(line: str) -> str:
    if not line:
        return " "
    if line.startswith(_COMMENT_STARTS) or line in ("*", "#"):
        return "d"
    if _BRANCH.match(line):
        return "b"
    return "i" if _IMPORT.match(line[:200]) else "c"


def _owners(symbols: Sequence[Symbol], lines: Sequence[str]) -> list[int]:
    """Return each line's symbol. A symbol also owns the comments and decorators above it, and blank lines below."""
    owners = [-1] * len(lines)
    floor = 0
    for number, symbol in enumerate(symbols):
        start, end = min(symbol.line - 1, len(lines)), min(symbol.end_line, len(lines))
        highest = max(floor, start - _MOST_LINES_ABOVE)
        while start > highest and lines[start - 1].lstrip().startswith(_ABOVE_DEFINITION):
            start -= 1
        while end < len(lines) and not lines[end].strip():
            end += 1
        owners[start:end] = [number] * (end - start)
        floor = symbol.line
    return owners


def _parts(lines: Sequence[str], kinds: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a long stretch where a reader would: after a long comment, or before a little indented paragraph."""
    while end - start > _LONGEST_PIECE:
        last = min(start + _LONGEST_PIECE, end - _SHORTEST_PART)
        cut = min(range(last, start + _SHORTEST_PART - 1, -1), key=lambda index: _cost_of_cut(lines, kinds, index))
        yield start, cut
        start = cut
    yield start, end


def _cost_of_cut(lines: Sequence[str], kinds: str, index: int) -> int:
    line = lines[index]
    if kinds[index] == " " or line.lstrip().startswith(("}", ")", "]", "end", "else")):
        return 1000
    if kinds[index] != "d" and kinds[index - 8 : index].count("d") >= 7:
        return -1000
    indent = len(line.expandtabs(4)) - len(line.lstrip())
    return indent - 6 * (kinds[index - 1] == " ")
