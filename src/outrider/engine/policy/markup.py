"""Markdown, reST, AsciiDoc and plain text as blocks of prose, each within its headings and lists.

One lenient pass serves all four, because real files mix them and the file's name is a poor guide.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

__all__ = ["Block", "Sentence", "read_blocks"]

MAX_SENTENCE_LENGTH = 1_000
"""A longer run of text is read in pieces."""

_LINE_END = re.compile(r"\r\n?|\n")
_QUOTE_MARKS = re.compile(r"(?: {0,8}> ?)+")
_FENCE = re.compile(r"(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(r"([-=~^*#+\"'_.])\1{2,}")
_HEADING = re.compile(r"(#{1,6}|={1,6}(?= ))(?![!#]) *|<h([1-6])[^<>]*>")
_BOLD_LINE = re.compile(r"\*\*[^*.!]{1,60}\*\*:?|<summary>.{1,120}")
_CAPITALS = re.compile(r"[A-Z][A-Z /&-]{1,40}")
_ITEM = re.compile(r"(?:([-*+•]+|\.{1,3}(?= [^_])|\d{1,3}[.)]) +|(?=[|❌✅🚫⛔]|\[[ xX]?\] |<li>))(\[[ xX]?\] *)?")
_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|sourcecode|literalinclude|toctree|doctest)")
_DEFINITION = re.compile(r"^ {0,3}(?:\[([^\[\]^\n]{1,99})\]|\.\. _`?([^:`\n]{1,99})`?): +<?([^\s>]+)", re.MULTILINE)
_LINK = re.compile(
    r"""(?P<unseen>!\[[^\[\]]{0,200}\](?:\([^()]{0,500}\)|\[[^\[\]]{0,99}\])|\[\^\w{1,30}\]:?)
    | \[(?P<label>(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,300})\]
      (?:\(\s?<?(?P<target>[^\s()<>]{0,500})[^()]{0,200}\)|\[(?P<name>[^\[\]]{0,99})\])?
    | (?::(?:doc|ref):)?`(?P<rest_label>[^`<]{0,200})<(?P<rest_target>[^<>`\s]{1,500})>`_{0,2}
    | :doc:`(?P<page>[^`]{1,200})` | `(?P<rest_name>[^`]{1,99})`__?
    | <a\s[^<>]{0,200}?href=["'](?P<href>[^"'<>]{1,500})["'][^<>]{0,200}>
    | (?:link:|xref:|(?=https?://))(?P<url>[^\s<>\[\]()"`*]{0,500}[\w/])(?:\[(?P<url_label>[^\[\]]{0,200})\])?
    | (?<![\w./-])(?P<file>[\w./-]{1,200}\.(?:md|rst|adoc|txt))\b""",
    re.VERBOSE,
)
_DECORATION = re.compile(
    r"<!--+|--+>|</?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s[^<>]{0,500})?/?>|~~[^~]{1,500}~~|[*`\\]+|(?<!\w)_+|(?<=[^\W_])_+(?!\w)"
    r"|^(?:\.\. )?[a-z]+::|^!!! \w+|^:::\w*|&nbsp;|(?<!\S):[a-z_]{2,30}:(?!\S)"
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\bA\.I)(?<!\bincl)(?<!\.\.)[.!?][\"”')]?\s+|(?<=etc)\.\s+(?=[A-Z])|。"
)
_LINK_MARK = "\0"
_MINOR_HEADING = 7
"""The level of a line in bold or in capitals."""


class Sentence(NamedTuple):
    line: int
    text: str
    links: tuple[str, ...]


@dataclass(eq=False)
class Block:
    """A heading, paragraph, list item or table row."""

    line: int
    lines: list[str]
    definitions: dict[str, str]
    headings: tuple["Block", ...] = ()
    """From the outermost in. A heading is the last of its own."""
    lead: "Block | None" = None
    """The heading, question, paragraph or item that leads into this block."""
    level: int = 0
    """Of a heading, from 1."""
    indent: int | None = None
    """Of a list item."""
    checkbox: bool = False
    quoted: bool = False
    _links: list[str] = field(default_factory=list)

    @cached_property
    def source(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_item(self) -> bool:
        return self.indent is not None

    @cached_property
    def sentences(self) -> list[Sentence]:
        text = _DECORATION.sub(lambda found: "\n" * found[0].count("\n"), _LINK.sub(self._unlink, self.source))
        ends = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
        cuts = [*(cut for start, end in pairwise(ends) for cut in range(start, end, MAX_SENTENCE_LENGTH)), len(text)]
        parts = [text[start:end] for start, end in pairwise(cuts)]
        lines = accumulate((part.count("\n") for part in parts), initial=self.line)
        links = iter(self._links)
        return [
            Sentence(
                line + part[: len(part) - len(part.lstrip())].count("\n"),
                " ".join(part.replace(_LINK_MARK, "").split()),
                tuple(link for _, link in zip(range(part.count(_LINK_MARK)), links, strict=False)),
            )
            for line, part in zip(lines, parts, strict=False)
            if part.strip()
        ]

    def _unlink(self, found: re.Match[str]) -> str:
        """The words of a link, behind a mark that keeps its target with its sentence."""
        if found["unseen"] or (found["label"] or "").startswith("!"):
            return "\n" * found[0].count("\n")
        name = found["name"] or found["rest_name"] or found["label"] or ""
        bare = found["url"] or found["file"] or found["page"]
        target = found["target"] or found["rest_target"] or found["href"] or bare or self.definitions.get(name.lower())
        words = found["label"] or found["rest_label"] or found["rest_name"] or found["url_label"] or bare or ""
        words = words.rstrip(" ")
        if not target or target.startswith(("#", "mailto:")):
            return words
        self._links.append(target)
        return _LINK_MARK + words


def read_blocks(text: str) -> list[Block]:
    """The blocks of a document in order, without its code."""
    text = text.replace(_LINK_MARK, " ").removeprefix("\ufeff")
    definitions = {(name or rest).lower(): target for name, rest, target in _DEFINITION.findall(text)}
    blocks: list[Block] = []
    underlines: dict[str, int] = {}
    current: Block | None = None
    for number, indent, line, quoted in _prose_lines(text):
        if _RULE.fullmatch(line) and current and current.indent is None and len(current.lines) == 1:
            current.level = underlines.setdefault(line[0], len(underlines) + 1)
        if not line or _RULE.fullmatch(line) or _DEFINITION.match(line):
            current = None
            continue
        heading, item = _HEADING.match(line), _ITEM.match(line)
        if current and not heading and not item and quoted <= current.quoted:
            current.lines.append(line)
            continue
        current = Block(number, [line], definitions, quoted=quoted)
        blocks.append(current)
        if heading:
            current.lines = [line[heading.end() :].rstrip("#= ")]
            current.level, current = int(heading[2] or len(heading[1])), None
        elif item:
            current.lines = [line[item.end() :]]
            current.indent, current.checkbox = indent + len(item[1] or "") * (line[0] in "*."), bool(item[2])
        elif _BOLD_LINE.fullmatch(line):
            current.level, current = _MINOR_HEADING, None
    for block in blocks:
        if not (block.level or block.is_item) and _CAPITALS.fullmatch(block.source):
            block.level = _MINOR_HEADING
    _nest(blocks)
    return blocks


def _prose_lines(text: str) -> Iterator[tuple[int, int, str, bool]]:
    """Each line's number, indent and words, and whether it is quoted. Code comes as blank lines."""
    fence, code_indent, previous = "", None, ""
    for number, raw in enumerate(_LINE_END.split(text), 1):
        marks = _QUOTE_MARKS.match(raw)
        body = raw[marks.end() if marks else 0 :].expandtabs(4)
        line, indent = body.strip(), len(body) - len(body.lstrip())
        shown = ""
        if fence:
            fence = "" if line.startswith(fence) else fence
        elif line and (code_indent is None or indent <= code_indent):
            code_indent = indent if _CODE_DIRECTIVE.match(line) else None
            opening = _FENCE.match(line)
            if opening and not (line[0] == "~" and (previous or len(line) > 4)):  # tildes also underline reST titles
                fence = opening[0]
            elif previous.startswith("[source") and _RULE.fullmatch(line):
                fence = line
            elif code_indent is None and line not in ("<!--", "-->"):
                shown = line
        previous = line
        yield number, indent, shown, bool(marks)


def _asks(block: Block) -> bool:
    return block.lines[-1].rstrip("*_").endswith("?")


def _nest(blocks: list[Block]) -> None:
    headings: tuple[Block, ...] = ()
    leads: list[Block] = []
    for block in blocks:
        if block.level:
            headings, leads = (*(heading for heading in headings if heading.level < block.level), block), [block]
        elif block.indent is None:
            block.lead = leads[-1] if leads and (block.quoted or leads[-1].level or _asks(leads[-1])) else None
            leads = [block]
        else:
            while leads and leads[-1].indent is not None and leads[-1].indent >= block.indent:
                leads.pop()
            block.lead = leads[-1] if leads else None
            leads.append(block)
        block.headings = headings
