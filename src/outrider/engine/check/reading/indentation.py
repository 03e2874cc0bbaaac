"""Splitting text into rows by its lines, brackets and indentation. This needs no complete file."""

from typing import NamedTuple

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.lines import GAP

__all__ = ["WITH_PREPROCESSOR", "Extent", "indent_directives", "rows_by_indentation"]

WITH_PREPROCESSOR = ("c", "csharp")
_MAX_LEVEL = 64  # This bounds how deep blocks nest.
_MAX_JOINED_LINES = 20
_LINE = Regex(r"(?m)^([ \t]*+)[^\S\n]*+([^\n]*\S)")
_OPENS_BLOCK = ("{", "[", " do", "|")
_GO_GROUPS = ("import (", "var (", "const (", "type (")
_TABLE_ROW = Regex(r"^(?:pytest\.param|Arguments\.of|arguments)?[(\[{].*,.*[)\]}],$")
_CLAUSE = Regex(r"^(?:else|catch|finally)\b")
_CONTINUATION = Regex(r"^(?:\??\.[A-Za-z_]|&& |throws )")


class Extent(NamedTuple):
    """Where a row lies in the text."""

    start: int
    end: int
    level: int
    """A row lies in the block of the nearest row above that has a lower level. A gap has -1."""


def rows_by_indentation(masked: str, language: str, start: int, end: int) -> list[Extent]:
    """Return a row for each line from `start`, which begins a line, except that a wrapped line is one row."""
    lines: list[Extent] = []
    texts: list[str] = []
    for found in _LINE.compiled.finditer(masked, start, end):
        level = -1 if found[2] == GAP else min(len(found[1]) + 3 * found[1].count("\t"), _MAX_LEVEL)
        lines.append(Extent(found.start(2), found.end(), level))
        texts.append(found[2])
    if language == "other":
        return lines
    if language in WITH_PREPROCESSOR:
        indent_directives(lines, masked)

    rows: list[Extent] = []
    index = 0
    while index < len(lines):
        last = _last_wrapped_line(lines, texts, index) if "(" in texts[index] else index
        if index and _continues(texts[index - 1], texts[index]):
            rows[-1] = rows[-1]._replace(end=lines[last].end)
        else:
            rows.append(Extent(lines[index].start, lines[last].end, lines[index].level))
        index = last + 1
    return rows


def indent_directives(rows: list[Extent], masked: str) -> None:
    """Move each line of the preprocessor into the block around it. It may stand at the margin, but ends no block."""
    directives = [index for index, row in enumerate(rows) if masked[row.start] == "#"]
    for index in directives:
        rows[index] = rows[index]._replace(level=max(rows[index - 1].level, 0) if index else 0)
    for index in reversed(directives):
        below = rows[index + 1].level if index + 1 < len(rows) else 0
        rows[index] = rows[index]._replace(level=max(rows[index].level, below))


def _last_wrapped_line(lines: list[Extent], texts: list[str], first: int) -> int:
    """Return the line that closes this one's parentheses, or that opens a block inside them."""
    if texts[first] in _GO_GROUPS:
        return first
    depth = 0
    for index in range(first, min(first + _MAX_JOINED_LINES, len(texts))):
        text = texts[index]
        is_inside = lines[index].level > lines[first].level or text.startswith(")")
        if index > first and (not is_inside or _TABLE_ROW.search(text)):
            break
        depth += text.count("(") - text.count(")")
        if depth <= 0 or text.endswith(_OPENS_BLOCK):
            return index
    return first


def _continues(previous: str, text: str) -> bool:
    """Return whether a line belongs to the row above, as an opening brace or a chained call does."""
    if GAP in (previous, text) or previous.startswith("#"):
        return False
    if text == "{":
        return not previous.endswith((",", ";", "{", "}", "[", "("))
    if previous == "}":
        return bool(_CLAUSE.search(text))
    return previous.endswith("\\") or bool(_CONTINUATION.search(text))
