"""The one tolerant decoder of settings.

A schema is a record whose fields all have defaults. A field is read if it is another such record, a `Literal`, or
`Annotated` with a reader. Whatever is missing, null or invalid takes its default and leaves its siblings alone.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

import msgspec

from outrider.engine.numbers import is_number
from outrider.engine.records import Record

__all__ = [
    "Amount",
    "Flag",
    "Fraction",
    "Key",
    "Node",
    "Reader",
    "WholeAmount",
    "decode",
    "flag",
    "number",
    "one_of",
    "strings",
]

_T = TypeVar("_T")
_R = TypeVar("_R", bound=Record)


class Node:
    """One value of a document, which knows its dotted name and which of its keys were asked for."""

    def __init__(self, value: object, name: str, warnings: list[str]) -> None:
        self.value = value
        self.name = name
        self.warnings = warnings
        self._children: dict[str, Node] = {}

    def warn(self, problem: str) -> None:
        self.warnings.append(f"{self.name} {problem}")

    def refuse(self, expected: str) -> Any:
        """Warn that the value is invalid, and return None, which stands for the default."""
        self.warn(f"must be {expected}; the default is used")

    def child(self, key: str) -> "Node":
        if not self._children and not isinstance(self.value, dict | None):
            self.refuse("a mapping")
        if key not in self._children:
            value = self.value.get(key) if isinstance(self.value, dict) else None
            self._children[key] = Node(value, self._name_of(key), self.warnings)
        return self._children[key]

    def entries(self) -> "list[Node] | None":
        if not isinstance(self.value, list | tuple):
            self.refuse("a list")
            return None
        entries = (Node(value, f"{self.name}[{index}]", self.warnings) for index, value in enumerate(self.value))
        self._children = {entry.name: entry for entry in entries}
        return list(self._children.values())

    def first(self, limit: int | None, items: list[_T]) -> tuple[_T, ...]:
        """Return the first items of this list, with a warning if there are more than the limit."""
        if limit is not None and len(items) > limit:
            self.warn(f"has more than {limit} entries; the rest are skipped")
        return tuple(items[:limit])

    def unknown_keys(self) -> Iterator[str]:
        """Yield the dotted names that no schema asked for."""
        if self._children and isinstance(self.value, dict):
            keys = (key if isinstance(key, str) else "?" for key in self.value)
            yield from (self._name_of(key) for key in keys if key not in self._children)
        for child in self._children.values():
            yield from child.unknown_keys()

    def _name_of(self, key: str) -> str:
        return f"{self.name}.{key}" if self.name else key


Reader = Callable[[Node], Any]
"""Reads a value that is not null. None stands for the default."""


class Key(NamedTuple):
    """Where a field is in the file, if that is not its name in JSON."""

    dotted_name: str


def decode(kind: type[_R], node: Node) -> _R:
    values = {}
    for name, keys, read in _fields(kind):
        source = node
        for key in keys:
            source = source.child(key)
        if source.value is not None and (value := read(source)) is not None:
            values[name] = value
    return kind(**values)


def flag(node: Node) -> Any:
    return node.value if isinstance(node.value, bool) else node.refuse("true or false")


def one_of(*choices: str, normalise: Callable[[str], str] = str) -> Reader:
    def read(node: Node) -> Any:
        if isinstance(node.value, str) and normalise(node.value) in choices:
            return normalise(node.value)
        return node.refuse(f"one of {', '.join(choices)}")

    return read


def number(expected: str, valid: Callable[[float], bool], convert: Callable[[float], float] = lambda n: n) -> Reader:
    def read(node: Node) -> Any:
        value = node.value
        return convert(value) if is_number(value) and valid(value) else node.refuse(expected)

    return read


def strings(*, longest: int, read: int | None = None, keep: int | None = None) -> Reader:
    """Make a reader of distinct, trimmed strings. `read` limits the entries looked at, and `keep` those returned."""

    def read_list(node: Node) -> tuple[str, ...] | None:
        entries = node.entries()
        if entries is None:
            return None
        considered = node.first(read, entries)
        texts = [entry.value.strip() for entry in considered if isinstance(entry.value, str)]
        if len(texts) < len(considered):
            node.warn("has entries that are not text; they are skipped")
        if any(len(text) > longest for text in texts):
            node.warn(f"has entries longer than {longest} characters; they are cut")
        return node.first(keep, list(dict.fromkeys(text[:longest] for text in texts if text)))

    return read_list


Flag = Annotated[bool, flag]
Amount = Annotated[float, number("a number of 0 or more", lambda n: n >= 0)]
WholeAmount = Annotated[int, number("a number of 0 or more", lambda n: n >= 0, math.floor)]
Fraction = Annotated[float, number("a number from 0 to 1", lambda n: 0 <= n <= 1)]


@cache
def _fields(kind: type[Record]) -> list[tuple[str, list[str], Reader]]:
    """Return each field that can be read, with the keys that lead to it and its reader."""
    fields = []
    for field in msgspec.structs.fields(kind):
        annotation, *extras = get_args(field.type) if get_origin(field.type) is Annotated else (field.type,)
        key, read = field.encode_name, _implied_reader(annotation)
        for extra in extras:
            if isinstance(extra, Key):
                key = extra.dotted_name
            elif callable(extra):
                read = extra
        if read:
            fields.append((field.name, key.split("."), read))
    return fields


def _implied_reader(annotation: Any) -> Reader | None:
    if get_origin(annotation) in (Union, UnionType):
        return _implied_reader(get_args(annotation)[0])
    if get_origin(annotation) is Literal:
        return one_of(*get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return lambda node: decode(annotation, node)
    return None
