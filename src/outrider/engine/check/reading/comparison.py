"""Whether two versions of a file are the same program."""

from collections.abc import Iterator
from itertools import zip_longest

from outrider.engine.check.patterns import Regex
from outrider.engine.check.reading.rows import ParsedVersion, Row

__all__ = ["is_same_program"]

# Tools act on these comments.
_DIRECTIVE = Regex(
    r"^(?:#!|//go:|// ?\+build|//export |/// ?<reference|# ?(?:-\*-|frozen_string_literal|(?:en)?coding[:=]|cython:))",
    r"#cgo |#include |@(?:jsx|vite-ignore|jest-environment|vitest-environment)|__PURE__|webpack[A-Z]\w+:",
)
_COMMENT_LINE = Regex(r"^\s*(?:#(?: |$)|//(?!\S*:)|/\*(?:(?!\*/).)*(?:\*/)?$|\*(?: |/?$)|-- |$)")
_DOCSTRING = Regex(r'^(?:[rRuU]?"·*|·+)$')
_TOKEN = Regex(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|/(?:[^/\\]|\\.)++/|\w+|\S""")
_SINGLE_QUOTED = Regex(r"""^'([^"']*)'$""")


def is_same_program(before: ParsedVersion, after: ParsedVersion, language: str) -> bool:
    """Return whether the versions differ in nothing but comments, docstrings and layout."""
    if language == "other":
        return _lines_of_code(before) == _lines_of_code(after)
    pairs = zip_longest(_program(before, language), _program(after, language))
    return all(old == new for old, new in pairs)


def _lines_of_code(version: ParsedVersion) -> list[str]:
    """Where strings are unknown, only a comment that fills its line is certain to be one."""
    return [text.rstrip() for text in version.lines.texts if not _COMMENT_LINE.search(text)]


def _program(version: ParsedVersion, language: str) -> Iterator[str | int]:
    # In a hunk, only Python's indentation is certain to mean something.
    has_levels = version.tree is not None or language == "python"
    for row in version.rows:
        if _DIRECTIVE.search(row.comment):
            yield row.comment
        if not row.code or row.is_piece or (language == "python" and _DOCSTRING.search(row.code)):
            continue
        if has_levels:
            yield row.level
        yield from _tokens(row, language)


def _tokens(row: Row, language: str) -> Iterator[str]:
    tokens = _TOKEN.captures(row.bare)
    if language not in ("python", "javascript"):
        yield from tokens
        return
    for token in tokens:
        yield _SINGLE_QUOTED.compiled.sub(r'"\1"', token) if token.startswith("'") else token
