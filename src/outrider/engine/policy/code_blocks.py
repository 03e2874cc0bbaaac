"""Telling a document's prose from its code. In doubt a line is prose, since a ban that is taken for code is lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from outrider.engine.text import indent_of

__all__ = ["ProseLine", "prose_lines"]

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTE_MARKS = re.compile(r"(?: {0,8}> ?)+")
_FENCE = re.compile(r"(?:(?:[-*+]|\d{1,3}[.)]) +)*(?P<mark>`{3,}(?=[^`]*$)|~{3,}) *(?P<info>.*)")
# MyST, mdBook and Obsidian write notes and warnings as fences.
_PROSE_FENCE = re.compile(
    r"\{(?!code|sourcecode|literalinclude|toctree|doctest|math|mermaid|[r.]\b|python)|admonish|ad-"
)
_ASCIIDOC_FENCE = re.compile(r"-{4,}|\.{4,}")
_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|sourcecode|literalinclude|toctree|doctest)")


class ProseLine(NamedTuple):
    number: int
    indent: int
    text: str
    """Without the space around it. Empty for code."""
    quoted: bool


def prose_lines(text: str) -> list[ProseLine]:
    """Each line of a document, with its code blanked."""
    lines = [_split_line(number, raw) for number, raw in enumerate(_LINE_END.split(text), 1)]
    hidden = {*_fenced(lines), *_under_code_directives(lines)}
    for index, line in enumerate(lines):
        if index in hidden or line.text in ("<!--", "-->"):
            lines[index] = line._replace(text="")
    return lines


def _split_line(number: int, raw: str) -> ProseLine:
    marks = _QUOTE_MARKS.match(raw)
    body = raw[marks.end() if marks else 0 :].expandtabs(4)
    return ProseLine(number, indent_of(body), body.strip(), marks is not None)


def _fenced(lines: list[ProseLine]) -> list[int]:
    """The indexes of the fences and of the code between them. If the fences do not pair up, of the fences alone."""
    scan = _FenceScan()
    for index, line in enumerate(lines):
        scan.add(index, line.text, previous=lines[index - 1].text if index else "")
    if scan.is_paired and not _wraps_all(lines, scan.fences):
        return scan.fences + scan.code
    return scan.fences


class _FenceScan:
    def __init__(self) -> None:
        self.fences: list[int] = []
        self.code: list[int] = []
        self._open_code = ""
        self._open_notes: list[str] = []
        self._was_left_open = False

    @property
    def is_paired(self) -> bool:
        return not (self._open_code or self._was_left_open)

    def add(self, index: int, text: str, *, previous: str) -> None:
        if self._open_code:
            self._add_within_code(index, text)
        elif self._open_notes and text == self._open_notes[-1]:
            self._open_notes.pop()
            self.fences.append(index)
        elif opening := _opening(text, previous):
            mark, language = opening
            if _PROSE_FENCE.match(language):
                self._open_notes.append(mark)
            else:
                self._open_code = mark
                self.fences.append(index)

    def _add_within_code(self, index: int, text: str) -> None:
        if not text.startswith(self._open_code):
            self.code.append(index)
            return
        self.fences.append(index)
        if text.removeprefix(self._open_code).isalnum():  # It names a language, so it opens the next block.
            self._was_left_open = True
        else:
            self._open_code = ""


def _opening(text: str, previous: str) -> tuple[str, str] | None:
    """The mark and the language of the fence that this line opens."""
    if previous.startswith("[source") and _ASCIIDOC_FENCE.fullmatch(text):
        return text, ""
    fence = _FENCE.match(text) if "```" in text or "~~~" in text else None
    if fence is None:
        return None
    is_underline = fence["mark"][0] == "~" and not fence["info"] and (previous or len(text) > 4)  # of a reST title
    return None if is_underline else (fence["mark"], fence["info"])


def _wraps_all(lines: list[ProseLine], fences: list[int]) -> bool:
    """Whether one fence wraps the whole document, as it does when a file was pasted from a chat."""
    if not fences or not lines[fences[0]].text.endswith(("markdown", "md")):
        return False
    written = [index for index, line in enumerate(lines) if line.text]
    return fences == [written[0], written[-1]]


def _under_code_directives(lines: list[ProseLine]) -> Iterator[int]:
    """The indexes of reST's code blocks."""
    directive_indent = None
    for index, line in enumerate(lines):
        if line.text and (directive_indent is None or line.indent <= directive_indent):
            directive_indent = line.indent if _CODE_DIRECTIVE.match(line.text) else None
        if directive_indent is not None:
            yield index
