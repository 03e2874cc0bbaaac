"""Comments and strings: finding them in a hunk, which has no syntax tree, and masking them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.check.reading.lines import GAP

__all__ = ["FILL", "STRING_START", "TAIL_START", "Masked", "Span", "mask", "scan_literals"]

STRING_START = "\1"
FILL = "\2"
TAIL_START = "\3"


class Span(NamedTuple):
    start: int
    end: int
    kind: Literal["comment", "string", "tail"]
    """A tail is a string that was opened on an earlier line: a heredoc, or one that began above its hunk."""


class Masked(NamedTuple):
    text: str
    """As long as the original. A comment is blanks, and a string is a start mark and then `FILL`, on one line."""
    strings: list[str]
    comments: list[tuple[int, str]]
    """The offset and the text of each line of each comment."""


def _quoted(quote: str) -> str:
    return rf"{quote}(?:[^{quote}\\\n]|\\[\s\S])*+{quote}?"


def _between(opening: str, closing: str) -> str:
    return rf"{opening}[\s\S]*?(?:{closing}|\Z)"


def _long_quoted(quote: str) -> str:
    return rf"{quote}(?:(?!{quote})[^\\]|\\[\s\S]?)*+(?:{quote})?"


_COMMENT_STARTS = ("#", "//", "/*", "=begin", "<!--")
_HASH = r"#[^\n]*"
_SLASHES = (r"//[^\n]*", _between(r"/\*", r"\*/"))
_QUOTES = (_quoted('"'), _quoted("'"))
# A lone `'` is a lifetime in Rust, and a separator of digits in C++.
_CHARACTER = r"'(?:[^'\\\n]|\\.[^'\n]{0,8})'"
_REGEX = (
    r"/(?:(?<=[(,=:~&|?] /)|(?<=[(!\[]/)|(?<=return /)|(?<=  /))(?:[^/\\\n\[]|\\.|\[(?:\\.|[^\]\n]){0,80}+\]){1,200}+/"
)
_LITERALS = by_language(
    python=(_HASH, _long_quoted('"""'), _long_quoted("'''"), *_QUOTES),
    javascript=(*_SLASHES, *_QUOTES, _long_quoted("`"), _REGEX),
    go=(*_SLASHES, *_QUOTES, _between("`", "`")),
    rust=(*_SLASHES, _between(r'r(?<![ac-z]r)(#{0,8})"', r'"\1'), _CHARACTER, _long_quoted('"')),
    java=(*_SLASHES, _long_quoted('"""'), *_QUOTES),
    ruby=(_HASH, _between(r"<<[~-]['\"]?([A-Z_]+)", r"\n *+\1\b"), _between("=begin", "\n=end"), *_QUOTES, _REGEX),
    c=(*_SLASHES, _between(r'R"(\w{0,16})\(', r'\)\1"'), _CHARACTER, _quoted('"')),
    csharp=(*_SLASHES, _between('"""', '"""'), r'@\$?"(?:[^"]|"")*+"?', _CHARACTER, _quoted('"')),
    other=(r"(?<!\S)#[^\n]*", r"(?<!\S)// [^\n]*", _between("<!--", "-->")),
)
_LONG_QUOTE = by_language(
    python="\"\"\"|'''",
    java='"""',
    csharp='"""',
    javascript="`",
    go="`",
    rust=r'#"|"#|(?<![\\\'])"',
    c=r'\)\w*"(?=[;,)])',
)
_COMMENT_TAIL = Regex(r"\A(?:[ \t]*+\*(?:[ /][^\n]*)?(?:\n|\Z))+", r"\A(?:(?!/\*|[;{}\"]).|\n){0,2000}?\*/")
_BEFORE_OPENING = Regex(r"(?:[=(,\[{:+?\\]|=>|\breturn|(?<![^\s(=])[rfbu]{1,2}|= \w+)\s*+\Z")
_AFTER_CLOSING = Regex(r"\A(?:[),;.]{1,3}(?:\s|\w+\()|\n|\Z)")


def scan_literals(text: str, language: str) -> list[Span]:
    """Return the comments and strings of a text in which a line of `GAP` stands above each hunk but the file's top."""
    spans: list[Span] = []
    offset = 0
    for hunk in text.split(GAP):
        # The line break after a gap is the gap's own.
        skipped = 1 if offset else 0
        spans += _scan_hunk(hunk[skipped:], language, offset + skipped)
        offset += len(hunk) + len(GAP)
    return spans


def mask(text: str, spans: Iterable[Span]) -> Masked:
    parts: list[str] = []
    strings: list[str] = []
    comments: list[tuple[int, str]] = []
    done = 0
    for start, end, kind in spans:
        parts.append(text[done:start])
        literal = text[start:end]
        done = end
        if kind != "comment":
            strings.append(literal)
            parts.append((STRING_START if kind == "string" else TAIL_START) + FILL * (end - start - 1))
            continue
        lines = literal.split("\n")
        parts.append("\n".join(" " * len(line) for line in lines))
        for line in lines:
            if line.strip():
                comments.append((start, line.strip()))
            start += len(line) + 1
    parts.append(text[done:])
    return Masked("".join(parts), strings, comments)


def _scan_hunk(hunk: str, language: str, offset: int) -> list[Span]:
    spans = []
    start = 0
    # Only the top of a file cannot lie inside a comment or a string.
    if offset and language not in ("python", "ruby", "other") and (comment := _COMMENT_TAIL.search(hunk)):
        start = comment.end()
        spans.append(Span(offset, offset + start, "comment"))
    elif offset and (start := _end_of_open_string(hunk, language)):
        spans.append(Span(offset, offset + start, "tail"))
    for found in _LITERALS[language].compiled.finditer(hunk, start):
        is_comment = found[0].startswith(_COMMENT_STARTS)
        end = found.start() + len(found[0].rstrip("\n"))
        spans.append(Span(offset + found.start(), offset + end, "comment" if is_comment else "string"))
    return spans


def _end_of_open_string(hunk: str, language: str) -> int:
    """Return where the first long quote ends if it seems to close a string that began above the hunk, or else 0."""
    quote = _LONG_QUOTE[language].search(hunk)
    if not quote or not _AFTER_CLOSING.search(hunk[quote.end() : quote.end() + 20]):
        return 0
    before = hunk[: quote.start()]
    if not before.strip():
        return quote.end() if hunk.count(quote[0]) % 2 else 0
    line_start = before.rpartition("\n")[2]
    if any(mark in line_start for mark in ("//", "'", '"', "# ")) or _BEFORE_OPENING.search(before[-200:]):
        return 0
    return quote.end()
