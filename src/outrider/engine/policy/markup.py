"""Markdown, reST, AsciiDoc and plain text as blocks of prose, each within its headings and lists.

One lenient pass serves all four, because real files mix them and the file's name is a poor guide. That is also why no
Markdown parser is used.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from outrider.engine.policy.code_blocks import ProseLine, prose_lines
from outrider.engine.policy.sentences import Sentence, split_sentences
from outrider.engine.policy.typography import visible_text

__all__ = ["Passage", "read_passages"]

_RULE = re.compile(r"([-=~^*#+\"'_.])\1{2,}")
_HEADING = re.compile(r"(#{1,6}|={1,6}(?= ))(?![!#]) *|<h([1-6])[^<>]*>")
_BOLD_LINE = re.compile(r"\*\*[^*.!]{1,60}\*\*:?|<summary>.{1,120}")
_ADMONITION_LINE = re.compile(r"(?:`{3,}|:{3,}|[!?]{3} ).*|\[![A-Za-z]+\]")
_CAPITALS = re.compile(r"[A-Z][A-Z /&-]{1,40}")
_ITEM = re.compile(r"(?:([-*+•]+|\.{1,3}(?= [^_])|\d{1,3}[.)]) +|(?=[|❌✅🚫⛔]|\[[ xX]?\] |<li>))(\[[ xX]?\] *)?")
_DEFINITION = re.compile(
    r"^ {0,3}(?:\[([^\[\]^\n]{1,99})\]|\.\. _`?([^:`\n]{1,99})`?): +<?([^\s>#][^\s>]*|#\S+)", re.MULTILINE
)
_MINOR_HEADING = 7
"""The level of a line in bold or in capitals."""


@dataclass(eq=False)
class Passage:
    """A heading, paragraph, list item or table row."""

    line: int
    lines: list[str]
    definitions: dict[str, str]
    headings: tuple["Passage", ...] = ()
    """From the outermost in. A heading is the last of its own."""
    lead: "Passage | None" = None
    """The heading, question, paragraph or item that leads into this passage."""
    level: int = 0
    """Of a heading, from 1."""
    indent: int | None = None
    """Of a list item."""
    checkbox: bool = False
    quoted: bool = False

    @cached_property
    def source(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_item(self) -> bool:
        return self.indent is not None

    @cached_property
    def sentences(self) -> list[Sentence]:
        return split_sentences(self.source, self.line, self.definitions)


def read_passages(text: str) -> list[Passage]:
    """The passages of a document in order, without its code."""
    text = visible_text(text)
    cutter = _Cutter({(name or rest).lower(): target for name, rest, target in _DEFINITION.findall(text)})
    for line in prose_lines(text):
        cutter.add(line)
    for passage in cutter.passages:
        if not (passage.level or passage.is_item) and _CAPITALS.fullmatch(passage.source):
            passage.level = _MINOR_HEADING
    _nest(cutter.passages)
    return cutter.passages


class _Cutter:
    """Gathers lines into passages."""

    def __init__(self, definitions: dict[str, str]) -> None:
        self.passages: list[Passage] = []
        self._definitions = definitions
        self._underline_levels: dict[str, int] = {}
        self._open: Passage | None = None

    def add(self, line: ProseLine) -> None:
        if not line.text or _DEFINITION.match(line.text):
            self._open = None
        elif _RULE.fullmatch(line.text):
            self._underline(line.text[0])
        elif heading := _HEADING.match(line.text):
            title = line.text[heading.end() :].rstrip("#= ")
            self._start(line, title).level = int(heading[2] or len(heading[1]))
            self._open = None
        elif item := _ITEM.match(line.text):
            self._add_item(line, item)
        else:
            self._add_prose(line)

    def _underline(self, mark: str) -> None:
        title, self._open = self._open, None
        if title and not title.is_item and len(title.lines) == 1:
            title.level = self._underline_levels.setdefault(mark, len(self._underline_levels) + 1)

    def _add_item(self, line: ProseLine, item: re.Match[str]) -> None:
        passage = self._start(line, line.text[item.end() :])
        depth = len(item[1] or "") if line.text[0] in "*." else 0  # AsciiDoc nests by repeating the mark.
        passage.indent = line.indent + depth
        passage.checkbox = bool(item[2])

    def _add_prose(self, line: ProseLine) -> None:
        if _ADMONITION_LINE.fullmatch(line.text):
            self._start(line, line.text.removeprefix("[!").removesuffix("]"))
            self._open = None
        elif self._open and line.quoted <= self._open.quoted:
            self._open.lines.append(line.text)
        elif _BOLD_LINE.fullmatch(line.text):
            self._start(line, line.text).level = _MINOR_HEADING
            self._open = None
        else:
            self._start(line, line.text)

    def _start(self, line: ProseLine, text: str) -> Passage:
        self._open = Passage(line.number, [text], self._definitions, quoted=line.quoted)
        self.passages.append(self._open)
        return self._open


def _nest(passages: list[Passage]) -> None:
    """Give each passage its headings and its lead."""
    headings: tuple[Passage, ...] = ()
    leads: list[Passage] = []
    for passage in passages:
        if passage.level:
            outer = [heading for heading in headings if heading.level < passage.level]
            headings = (*outer, passage)
            leads.clear()
        elif passage.is_item:
            _close_items(leads, passage)
            passage.lead = leads[-1] if leads else None
        else:
            passage.lead = leads[-1] if leads and _leads_into(leads[-1], passage) else None
            leads.clear()
        leads.append(passage)
        passage.headings = headings


def _close_items(leads: list[Passage], item: Passage) -> None:
    """Drop the items that are as deep as this one, or deeper."""
    while leads and leads[-1].indent is not None and leads[-1].indent >= (item.indent or 0):
        leads.pop()


def _leads_into(previous: Passage, paragraph: Passage) -> bool:
    return paragraph.quoted or bool(previous.level) or previous.lines[-1].rstrip("*_").endswith("?")
