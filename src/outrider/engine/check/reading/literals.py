"""Comments and strings: finding them in a hunk, which has no syntax tree, and masking them."""

from collections.abc import Iterable, Iterator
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
_PERCENT = (
    r"%[rqQwWiI]\{(?:[^{}]|\{[^{}]*+\})*+\}",
    r"%[rqQwWiI]\((?:[^()]|\([^()]*+\))*+\)",
    r"%[rqQwWiI]\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]",
)
_LITERALS = by_language(
    python=(_HASH, _long_quoted('"""'), _long_quoted("'''"), *_QUOTES),
    javascript=(*_SLASHES, *_QUOTES, _long_quoted("`"), _REGEX),
    go=(*_SLASHES, *_QUOTES, _between("`", "`")),
    rust=(*_SLASHES, _between(r'r(?<![ac-z]r)(#{0,8})"', r'"\1'), _CHARACTER, _long_quoted('"')),
    java=(*_SLASHES, _long_quoted('"""'), *_QUOTES),
    ruby=(_HASH, _between("=begin", "\n=end"), *_QUOTES, *_PERCENT, _REGEX),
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
# The body of a heredoc starts on the line after its opening, and may have been opened above the hunk.
_HEREDOC = Regex(r"""(?m)^[^#\n]*?<<[~-]?['"]?([A-Z][A-Z_\d]*+).*+\n\s*+((?s:.*?)(?:(?<!\S)\1$|\Z))""")
_HEREDOC_END = Regex(r"(?m)\A(?:(?!.*<<).*+\n)*?[ \t]*+[A-Z][A-Z_\d]++$")
_COMMENT_TAIL = Regex(r"\A(?:[ \t]*+\*(?:[ /][^\n]*)?(?:\n|\Z))+", r"\A(?:(?!/\*|[;{}\"]).|\n){0,2000}?\*/")
_BEFORE_OPENING = Regex(r"(?:[=(,\[{:+?\\]|=>|\breturn|(?<![^\s(=])[rfbu]{1,2}|= \w+)\s*+\Z")
_AFTER_CLOSING = Regex(r"\A(?:[),;.]{1,3}(?:\s|\w+\(|\Z)|\n|\Z)")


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
    # Only the top of a file cannot lie inside a comment or a string.
    known = _open_literal(hunk, language) if offset else []
    if language == "ruby":
        heredocs = _HEREDOC.compiled.finditer(hunk, known[0].end if known else 0)
        known += (Span(*found.span(2), "tail") for found in heredocs if found[2])
    spans: list[Span] = []
    done = 0
    for span in known:
        spans += (*_scan(hunk, language, done, span.start), span)
        done = span.end
    spans += _scan(hunk, language, done, len(hunk))
    return [
        Span(offset + start, offset + start + len(hunk[start:end].rstrip("\n")), kind) for start, end, kind in spans
    ]


def _scan(hunk: str, language: str, start: int, end: int) -> Iterator[Span]:
    for found in _LITERALS[language].compiled.finditer(hunk, start, end):
        yield Span(*found.span(), "comment" if found[0].startswith(_COMMENT_STARTS) else "string")


def _open_literal(hunk: str, language: str) -> list[Span]:
    """Return the rest of the comment or string in which a hunk seems to begin, if there is one."""
    if language == "ruby":
        heredoc = _HEREDOC_END.search(hunk)
        return [Span(0, heredoc.end(), "tail")] if heredoc else []
    if language not in ("python", "other") and (comment := _COMMENT_TAIL.search(hunk)):
        return [Span(0, comment.end(), "comment")]
    end = _end_of_open_string(hunk, language)
    return [Span(0, end, "tail")] if end else []


def _end_of_open_string(hunk: str, language: str) -> int:
    """Return where the first long quote ends if it seems to close a string that began above the hunk, or else 0."""
    quote = _LONG_QUOTE[language].search(hunk)
    if not quote or not _AFTER_CLOSING.search(hunk[quote.end() : quote.end() + 20]):
        return 0
    before = hunk[: quote.start()]
    if not before.strip():
        closes = hunk.startswith((")", ",", ";"), quote.end()) or hunk.count(quote[0]) % 2
        return quote.end() if closes else 0
    line_start = before.rpartition("\n")[2]
    if any(mark in line_start for mark in ("//", "'", '"', "# ")) or _BEFORE_OPENING.search(before[-200:]):
        return 0
    return quote.end()
