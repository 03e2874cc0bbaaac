"""Where a text's comments and strings are: from its syntax tree if it is whole, and by scanning if it is a hunk."""

from functools import cache
from typing import TYPE_CHECKING

from outrider.engine.check.patterns import Regex, by_language
from outrider.engine.toolchain.languages import Language
from outrider.engine.toolchain.syntax import grammar_of, parse

if TYPE_CHECKING:
    from tree_sitter import Query

__all__ = ["Span", "parse_literals", "scan_literals"]

Span = tuple[int, int, bool]
"""A start, an end, and whether it is a comment."""

_COMMENT_STARTS = ("#", "//", "/*", "=begin", "<!--", " #", "\t#")
_LITERAL_NODES = (
    *("comment", "line_comment", "block_comment", "string", "string_literal", "template_string", "heredoc_body"),
    *("raw_string_literal", "interpreted_string_literal", "char_literal", "character_literal", "rune_literal"),
    *("regex", "jsx_text"),
)


def _quoted(quote: str) -> str:
    return rf"{quote}(?:[^{quote}\\\n]|\\[\s\S])*+{quote}?"


def _between(opening: str, closing: str) -> str:
    return rf"{opening}[\s\S]*?(?:{closing}|\Z)"


_HASH = r"#[^\n]*"
_SLASHES = (r"//[^\n]*", _between(r"/\*", r"\*/"))
_QUOTES = (_quoted('"'), _quoted("'"))
_REGEX = r"/(?:(?<=[(,=:~&|] /)|(?<=[(!]/))(?:[^/\\\n\[]|\\.|\[[^\]\n]{0,80}\]){1,200}+/"
_LITERALS = by_language(
    python=(_HASH, _between('"""', '"""'), _between("'''", "'''"), *_QUOTES),
    javascript=(*_SLASHES, *_QUOTES, _between("`", r"(?<!\\)`"), _REGEX),
    go=(*_SLASHES, *_QUOTES, _between("`", "`")),
    rust=(*_SLASHES, _between(r'r(?<![ac-z]r)(#{0,8})"', r'"\1'), _quoted('"'), r"'(?:[^'\\\n]|\\.)'"),
    java=(*_SLASHES, _between('"""', '"""'), *_QUOTES),
    ruby=(_HASH, _between(r"<<[~-]['\"]?([A-Z_]+)", r"\n *+\1\b"), _between("=begin", "\n=end"), *_QUOTES, _REGEX),
    settings=(r"(?<!\S)#[^\n]*", r"(?<!\S)// [^\n]*", _between("<!--", "-->")),
)
_LONG_QUOTE = by_language(python='"""', java='"""', javascript="`", go="`", rust=r'#"|"#')
_COMMENT_TAIL = Regex(r"\A(?:[ \t]*+\*(?:[ /][^\n]*)?(?:\n|\Z))+")
_BEFORE_OPENING = Regex(r"(?:[=(,\[{:+?\\]|=>|\breturn|(?<![^\s(=])[rfbu]{1,2}|= \w+)\s*+\Z")
_AFTER_CLOSING = Regex(r"\A(?:[),;.]{1,3}(?:\s|\w+\()|\n|\Z)")
_NON_ASCII = Regex(r"[^\x00-\x7f]")


def scan_literals(text: str, language: str, offset: int) -> list[Span]:
    """The spans are moved by the text's `offset`. Unless that is 0, it may begin inside a comment or a string."""
    comment = _COMMENT_TAIL.search(text) if offset else None
    start = comment.end() if comment else _end_of_open_string(text, language) if offset else 0
    return [(offset, offset + start, bool(comment))] * bool(start) + [
        (offset + found.start(), offset + found.end(), found[0].startswith(_COMMENT_STARTS))
        for found in _LITERALS[language].compiled.finditer(text, start)
    ]


def parse_literals(text: str, language: Language) -> list[Span]:
    """Raises `ParseError` if the parse stalls."""
    tree = parse(_NON_ASCII.compiled.sub("x", text).encode(), language)  # one byte a character, so that offsets agree
    from tree_sitter import QueryCursor

    nodes = QueryCursor(_literal_query(language)).captures(tree.root_node).get("literal", [])
    spans: list[Span] = []
    for node in sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte)):
        if not spans or node.start_byte >= spans[-1][1]:
            start, end = node.byte_range
            if node.type in ("jsx_text", "heredoc_body"):  # these take in the blanks around them
                inner = text[start:end]
                start, end = end - len(inner.lstrip()), start + len(inner.rstrip())
            if start < end:
                spans.append((start, end, node.type.endswith("comment")))
    return spans


@cache
def _literal_query(language: Language) -> "Query":
    from tree_sitter import Query

    grammar = grammar_of(language)
    kinds = " ".join(f"({kind})" for kind in _LITERAL_NODES if grammar.id_for_node_kind(kind, True))
    return Query(grammar, f"[{kinds}] @literal")


def _end_of_open_string(text: str, language: str) -> int:
    """Where the first long quote ends, if it looks like the end of a string that began above the text."""
    quote = _LONG_QUOTE[language].search(text)
    if not quote or not _AFTER_CLOSING.search(text[quote.end() : quote.end() + 20]):
        return 0
    before = text[: quote.start()]
    if not before.strip():
        return quote.end() * (text.count(quote[0]) % 2)
    in_a_line_literal = any(mark in before.rpartition("\n")[2] for mark in ("//", "'", "# "))
    return 0 if in_a_line_literal or _BEFORE_OPENING.search(before[-200:]) else quote.end()
