"""A paragraph as sentences, each without its markup and with its links."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

__all__ = ["MAX_SENTENCE_LENGTH", "Sentence", "split_sentences"]

MAX_SENTENCE_LENGTH = 1_000
"""A longer run of text is read in pieces."""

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
    r"""(?P<gap></?(?:br|p|td|th|div|li)\b[^<>]{0,500}>)
    | <!--+ | --+> | ~~[^~]{1,500}~~ | <(?:del|s)>[^<]{1,500}</(?:del|s)>
    | </?[a-zA-Z][a-zA-Z0-9]{0,9}(?:\s[^<>]{0,500})?/?>
    | ^(?:`{3,}|:{3,})(?:\{[\w-]+\}|[\w-]*) | ^(?:\.\.[ ])?[a-z]+:: | ^[!?]{3}[ ]\w+
    | [*`\\]+ | (?<!\w)_+ | (?<=[^\W_])_+(?!\w) | (?<!\S):[a-z_]{2,30}:(?!\S)""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\bA\.I)(?<!\bincl)(?<!\.\.)[.!?][\"”')]?\s+"
    r"|(?<=etc)\.\s+(?=[A-Z])|[。！？]"
)
_LINK_MARK = "\0"
# A line that ends in one of these is unfinished, whatever follows.
_OPEN_ENDING = re.compile(
    r"(?:[,:;(/&—–-]|\b(?:an?|the|of|by|with(?:out)?|to|for|in|on|from|at|as|and|n?or|but|if|that|which|when|because"
    r"|unless|like|including|via|any|all|no|not|our|your|other|such|some|is|are|be|was|were|has|have|will|may|must"
    r"|accept\w*ing|accept|allow|use|using|submit|send|contain(?:s|ing)?|include|merge|reject|generative|fully|purely"
    r"|entirely|mostly|unreviewed|undisclosed|github|e\.g\.|we|you|i|about|into|than|whether|their|its))$",
    re.IGNORECASE,
)
# A line that starts with one of these goes on with the sentence before it.
_CONTINUATION = re.compile(
    r"[(,;]|(?:and|or|but|unless|if|that|which|when|with(?:out)?|except|because|as|so|in|on|for|to|of|by|from|is|are"
    r"|will|must|may|should|can|provided|until|even|before|you|[a-z]+ed|written)\b"
)
_SENTENCE_OPENER = re.compile(r"(?:[A-Z][a-z]+ly|We|You|If|Please|Do|Don|No|The|This|All|Any|Pull|It|They|Use)\b")
_WRAP_WIDTH = 65
"""A line this long may have been broken by an editor."""


class Sentence(NamedTuple):
    line: int
    text: str
    links: tuple[str, ...]


def split_sentences(source: str, first_line: int, definitions: Mapping[str, str]) -> list[Sentence]:
    """`definitions` has the target of each named link of the document."""
    links: list[str] = []
    text = _LINK.sub(lambda found: _unlink(found, definitions, links), source.replace(_LINK_MARK, " "))
    text = _DECORATION.sub(_undecorate, text)
    sentences = []
    line, used_links = first_line, 0
    for part in _pieces(text):
        link_count = part.count(_LINK_MARK)
        if words := part.replace(_LINK_MARK, "").split() or [""] * bool(link_count):
            blank_lines = part[: len(part) - len(part.lstrip())].count("\n")
            own_links = tuple(links[used_links : used_links + link_count])
            sentences.append(Sentence(line + blank_lines, " ".join(words), own_links))
        line += part.count("\n")
        used_links += link_count
    return sentences


def _pieces(text: str) -> Iterator[str]:
    ends = {found.end() for found in _SENTENCE_END.finditer(text)}
    for start, end in pairwise(sorted({0, *ends, *_ends_without_stops(text), len(text)})):
        for cut in range(start, end, MAX_SENTENCE_LENGTH):
            yield text[cut : min(end, cut + MAX_SENTENCE_LENGTH)]


def _ends_without_stops(text: str) -> Iterator[int]:
    """The line breaks that end a sentence, for people who write one a line and no full stops."""
    has_stops = text.rstrip().endswith((".", "!"))
    offset = 0
    for line, following in pairwise(text.split("\n")):
        offset += len(line) + 1
        if _ends_sentence(line.rstrip(), following.lstrip(" " + _LINK_MARK), has_stops):
            yield offset


def _ends_sentence(line: str, following: str, has_stops: bool) -> bool:
    if not line or not following or _OPEN_ENDING.search(line[-20:]) or _CONTINUATION.match(following):
        return False
    if _SENTENCE_OPENER.match(following):
        return True
    if following[0].isupper():
        return not has_stops or len(line) < _WRAP_WIDTH
    return not has_stops and line[0].islower() and len(line) < _WRAP_WIDTH


def _undecorate(found: re.Match[str]) -> str:
    line_breaks = "\n" * found[0].count("\n")
    return " " + line_breaks if found["gap"] else line_breaks


def _unlink(found: re.Match[str], definitions: Mapping[str, str], links: list[str]) -> str:
    """The words of a link, behind a mark that keeps its target with its sentence. The target is added to `links`."""
    if found["unseen"] or _first(found, "label").startswith("!"):
        return "\n" * found[0].count("\n")
    name = _first(found, "name", "rest_name", "label")
    target = _first(found, "target", "rest_target", "href", "url", "file", "page") or definitions.get(name.lower())
    words = _first(found, "label", "rest_label", "rest_name", "url_label", "url", "file", "page").rstrip(" ")
    if not target or target.startswith(("#", "mailto:")):
        return words
    links.append(target)
    return _LINK_MARK + words


def _first(found: re.Match[str], *groups: str) -> str:
    return next(filter(None, map(found.group, groups)), "")
