"""Parsing source code with a limit on its work."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from outrider.engine.toolchain.languages import LANGUAGES, Language
from outrider.errors import OutriderError

if TYPE_CHECKING:
    import tree_sitter

__all__ = ["LANGUAGES", "Overdue", "ParseError", "grammar_of", "parse"]

Overdue = Callable[[], bool] | None
"""A caller's clock, for the rare input on which each step of the parser is slow. True ends the parse."""


class ParseError(OutriderError):
    """A grammar did not load or a parse stalled. The message is fit to be the reason for skipping a file."""


# The limit counts the parser's steps, so that a file stalls on every machine or on none. A step is a chunk read or
# a hundred operations; ordinary code takes one for every 50 to 200 bytes.
_CHUNK_BYTES = 4096
_BYTES_PER_STEP = 8
_FREE_STEPS = 1000
_MAX_COST_OF_ERRORS = 20_000**2
_STALLED = "parsing stalled"
# These grammars keep both readings of each `a<b` open, then give them up in one step that is quadratic in their number.
_WITH_TYPE_ARGUMENTS = ("java", "tsx", "typescript")
_MAX_OPEN_ANGLES = 300
_ANGLES = rb'(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|<[<=]+|([<>;{}])'


@cache
def grammar_of(language: Language) -> "tree_sitter.Language":
    """Load a grammar on first use. Raises `ParseError` if its wheel is missing or does not fit."""
    try:
        import tree_sitter

        grammar = tree_sitter.Language(getattr(import_module(language.wheel), language.loader)())
        tree_sitter.Parser(grammar)
    except (ImportError, AttributeError, ValueError) as error:
        raise ParseError(f"the {language.name} grammar failed to load: {error}") from error
    return grammar


def parse(source: bytes, language: Language, overdue: Overdue = None) -> "tree_sitter.Tree":
    """The tree of UTF-8 source, with ERROR nodes where it is malformed. Raises `ParseError` if the parse stalls."""
    grammar = grammar_of(language)
    from tree_sitter import Parser

    if language.name in _WITH_TYPE_ARGUMENTS and _opens_too_many_angles(source):
        raise ParseError(_STALLED)
    steps_left = _FREE_STEPS + len(source) // _BYTES_PER_STEP

    def timed_out(*_: object) -> bool:
        nonlocal steps_left
        steps_left -= 1
        return steps_left < 0 or bool(overdue and overdue())

    def read(offset: int, _: object) -> bytes:
        timed_out()
        return source[offset : offset + _CHUNK_BYTES]

    try:
        tree = Parser(grammar).parse(read, progress_callback=timed_out)
    except ValueError as error:
        raise ParseError(_STALLED) from error
    if _cost_of_errors(tree.root_node) > _MAX_COST_OF_ERRORS:
        raise ParseError(_STALLED)
    return tree


def _opens_too_many_angles(source: bytes) -> bool:
    depth, at_braces = 0, [0]
    for mark in b"".join(re.findall(_ANGLES, source)).decode() if source.count(b"<") > _MAX_OPEN_ANGLES else "":
        if mark in "<>":
            depth = depth + 1 if mark == "<" else max(depth - 1, at_braces[-1])
        elif mark == "{":
            at_braces.append(depth)
        else:
            depth = at_braces.pop() if mark == "}" and len(at_braces) > 1 else at_braces[-1]
        if depth > _MAX_OPEN_ANGLES:
            return True
    return False


def _cost_of_errors(root: "tree_sitter.Node") -> int:
    """A query takes quadratic time over the loose tokens of one ERROR node."""
    cost, pending = 0, [root]
    while pending:
        node = pending.pop()
        cost += node.is_error * (node.child_count - node.named_child_count) ** 2
        if node.has_error and cost <= _MAX_COST_OF_ERRORS:
            pending += (child for child in node.children if child.has_error)
    return cost
