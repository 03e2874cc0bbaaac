"""Finding the definitions in a file, each with its whole signature and none of its body.

A pattern in `queries/` captures a definition under the name of its kind, and its `@name`. The signature ends before
`@body`, after `@last`, or else before the node's own body. Where several patterns match one node, the first wins.
`@items` captures brackets whose content the grammar leaves unparsed, and which may wrap more definitions.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from outrider.engine.records import Record
from outrider.engine.text import shorten
from outrider.engine.toolchain.languages import Language
from outrider.engine.toolchain.syntax import Overdue, ParseError, grammar_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node, Query

__all__ = ["CALLABLE_KINDS", "Symbol", "find_symbols", "parents_of"]

_Definition = tuple[str, "Node", dict[str, list["Node"]]]
"""Its kind, its node, and all that its pattern captured."""

_MAX_SIGNATURE_LENGTH = 4000
_MAX_TREE_DEPTH = 100

CALLABLE_KINDS = {"function", "method", "property", "macro"}
_OWNER_KINDS = {"class", "struct", "interface", "trait", "impl"}
# Nodes that put words in front of a definition: `export`, `const`, `template <...>`.
_PREFIXES = {
    "ambient_declaration",
    "export_statement",
    "lexical_declaration",
    "template_declaration",
    "type_declaration",
    "var_declaration",
    "variable_declaration",
}
_OMITTED = {"annotation", "attribute_list", "decorator", "field_initializer_list", "marker_annotation"}
_BLOCKS = {"block", "compound_statement", "enumerator_list", "field_declaration_list", "statement_block"}
# `LIB_BEGIN_NAMESPACE` on a line of its own, and `class LIB_API Name`, derail the C grammars.
_MARKER_MACRO = re.compile(
    rb"(?m)^[ \t]*+[A-Z]++_[A-Z0-9_]++$"
    rb"|(?:(?<=class )|(?<=struct ))[A-Z][A-Z0-9_]++(?= (?!final\b)\w++(?: final)?\s{0,9}[:{])"
)
_HEADER = re.compile(rb"(?:[,(]\n|\{\}(?=[,)])|[^{;\n])*")
_LOOSE_LINE_BREAK = re.compile(r"(?<=[(\[<])\n|,?\n(?=[)\]>])")


class Symbol(Record, frozen=True):
    kind: str
    name: str
    signature: str
    line: int
    end_line: int
    depth: int = 0
    """How many of the symbols before it enclose it."""

    def moved(self, lines: int, depth: int) -> "Symbol":
        return replace(self, line=self.line + lines, end_line=self.end_line + lines, depth=self.depth + depth)


def find_symbols(text: str, language: Language, overdue: Overdue = None, wrappings: int = 3) -> list[Symbol]:
    """The definitions outside function bodies, in order. Raises `ParseError` if there is no grammar or it stalls."""
    source = text.replace("\r\n", "\n").encode(errors="replace")
    tree = parse(_without_marker_macros(source, language), language, overdue)
    symbols: list[Symbol] = []
    enclosing: list[tuple[int, str]] = []
    for kind, node, captures in _definitions(tree.root_node, language):
        while enclosing and enclosing[-1][0] <= node.start_byte:
            enclosing.pop()
        outer = enclosing[-1][1] if enclosing else ""
        if outer in CALLABLE_KINDS:
            continue
        if kind == "items":
            found = _wrapped_symbols(source, node, language, overdue, wrappings)
            symbols += (symbol.moved(node.start_point[0], len(enclosing)) for symbol in found)
        elif symbol := _symbol(source, (kind, node, captures), outer, len(enclosing)):
            symbols.append(symbol)
            enclosing.append((node.end_byte, kind))
    return symbols


def parents_of(symbols: Sequence[Symbol]) -> list[int]:
    """Return for each symbol the index of the one that encloses it, or -1."""
    parents: list[int] = []
    for index, symbol in enumerate(symbols):
        parent = index - 1
        while parent >= 0 and symbols[parent].depth >= symbol.depth:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _without_marker_macros(source: bytes, language: Language) -> bytes:
    if language.family != "c":
        return source
    return _MARKER_MACRO.sub(lambda macro: b" " * len(macro[0]), source)


def _wrapped_symbols(source: bytes, node: "Node", language: Language, overdue: Overdue, wrappings: int) -> list[Symbol]:
    """Return the definitions within the brackets of a macro, down to a depth of `wrappings`."""
    if not wrappings:
        return []
    inner = source[node.start_byte + 1 : node.end_byte - 1].decode(errors="replace")
    return find_symbols(inner, language, overdue, wrappings - 1)


def _symbol(source: bytes, definition: _Definition, outer_kind: str, depth: int) -> Symbol | None:
    kind, node, captures = definition
    name = _innermost_name(captures["name"][0])
    if name.has_error:
        return None
    return Symbol(
        kind="method" if kind == "function" and outer_kind in _OWNER_KINDS else kind,
        name=shorten(source[name.start_byte : name.end_byte].decode(errors="replace"), _MAX_SIGNATURE_LENGTH),
        signature=_signature(source, node, name, _signature_end(node, captures)),
        line=name.start_point[0] + 1,
        end_line=node.end_point[0] + 1,
        depth=depth,
    )


@cache
def _query(language: Language) -> "Query":
    from importlib.resources import files

    from tree_sitter import Query, QueryError

    folder = files(__package__) / "queries"
    patterns = "".join((folder / f"{name}.scm").read_text("utf-8") for name in language.queries.split())
    try:
        return Query(grammar_of(language), patterns)
    except QueryError as error:
        raise ParseError(f"the {language.name} grammar failed to load: {error}") from error


def _definitions(root: "Node", language: Language) -> list[_Definition]:
    from tree_sitter import QueryCursor

    cursor = QueryCursor(_query(language))
    cursor.set_max_start_depth(_MAX_TREE_DEPTH)
    found: dict[tuple[int, int], _Definition] = {}
    for _, captures in sorted(cursor.matches(root), key=lambda match: match[0]):
        kind = next(name for name in captures if name not in ("name", "body", "last") and not name.startswith("_"))
        node = captures[kind][0]
        found.setdefault((node.start_byte, -node.end_byte), (kind, node, captures))
    return [found[span] for span in sorted(found)]


def _innermost_name(node: "Node") -> "Node":
    """C buries a name in declarators: `*(*name)(int)`."""
    while node.type.endswith("declarator") and node.named_children:
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node


def _signature_end(node: "Node", captures: dict[str, list["Node"]]) -> int:
    if "last" in captures:
        return captures["last"][0].end_byte
    body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
    return body.start_byte if body else node.end_byte


def _with_prefixes(node: "Node") -> "Node":
    """Return the node that also holds the words in front of a definition, such as `export const`."""
    while node.parent and node.parent.type in _PREFIXES:
        before = node.prev_named_sibling
        follows_another = before is not None and before.type not in ("decorator", "template_parameter_list")
        if follows_another or node.parent.children[-1].type == ")":
            break
        node = node.parent
    return node


def _signature(source: bytes, node: "Node", name: "Node", end: int) -> str:
    """Return the text up to `end` on one line, less comments, annotations and the bodies of default values."""
    node = _with_prefixes(node)
    pieces, cursor, pending = [], node.start_byte, [node]
    while pending:
        part = pending.pop()
        if part.start_byte >= end:
            break
        if part.is_error or part.is_missing:
            return _broken_signature(source, name)
        if part.type in _OMITTED or part.type in _BLOCKS or part.is_extra:
            pieces += [source[cursor : part.start_byte], "{…}".encode() if part.type in _BLOCKS else b"\n"]
            cursor = part.end_byte
        else:
            pending += reversed(part.children)
    return _one_line(b"".join([*pieces, source[cursor:end]]))


def _broken_signature(source: bytes, name: "Node") -> str:
    """Around a syntax error or a macro the tree cannot be trusted, so take the name's line and its open brackets."""
    start = max(name.start_byte - name.start_point[1], name.start_byte - 200)
    before = re.split(rb"[{};]", source[start : name.start_byte])[-1]
    after = _HEADER.match(source, name.end_byte, name.end_byte + _MAX_SIGNATURE_LENGTH)
    return _one_line(before + source[name.start_byte : after.end() if after else name.end_byte])


def _one_line(signature: bytes) -> str:
    lines = signature.decode(errors="replace").splitlines()
    text = _LOOSE_LINE_BREAK.sub("", "\n".join(filter(None, map(str.strip, lines))))
    return shorten(text.removesuffix("=").rstrip("; \n"), _MAX_SIGNATURE_LENGTH)
