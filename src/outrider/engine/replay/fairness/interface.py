"""The names and signatures that the real change introduces, and that its tests use."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.map.outline import SourceFile, outline_file
from outrider.engine.map.symbols import CALLABLE_KINDS, Symbol, parents_of
from outrider.engine.replay.fairness.changes import ChangedFile, RealChange, names_in
from outrider.engine.text import fence, shorten, squeeze

__all__ = ["NewName", "describe_interface", "find_interface"]

_MAX_LINE_LENGTH = 1000
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize")
_WORD_STRING = re.compile(r"-{0,2}[A-Za-z_][\w.-]{2,40}")
_RAISED = re.compile(r"\b(?:raise|throw new) (?:\w++\.)*+([A-Z]\w+)")
_NAME_CHAIN = re.compile(r"([A-Za-z_$][\w$]*+(?:(?:\??\.|::)[A-Za-z_$][\w$]*+)*+)(\(?)")
# A member, a call, a keyword argument, a key or an import. A test's own variables are none of these.
_USED_NAME = re.compile(
    r"(?:\.|::|\bimport )([A-Za-z_]\w*)|\b([A-Za-z_]\w*)(?:\(|:(?![:=])|=(?!=))|\b([A-Z]\w+)|[{,] ?(\w+) ?(?=[,}])"
)


class NewName(NamedTuple):
    path: str
    name: str
    declaration: str
    """The signature, or the name alone if it has none."""
    owners: tuple[str, ...] = ()
    """The signatures of the definitions around it."""


def find_interface(change: RealChange) -> list[NewName]:
    found: list[NewName] = []
    for file in change.sources:
        found += _new_definitions(file, change.added_test_names)
    stated = names_in(" ".join(each.declaration for each in found))
    for file in change.sources:
        for name in (*_other_names(file, change), *_expected_errors(file, change)):
            if name not in stated:
                found.append(NewName(file.path, name, name))
                stated.add(name)
        if _is_imported_module(file, change) and all(each.path != file.path for each in found):
            found.append(NewName(file.path, "", ""))
    return found


def describe_interface(interface: Sequence[NewName]) -> str:
    """Return the paragraph for the prompt. It is empty if the tests use nothing new."""
    if not interface:
        return ""
    lines = []
    for path in dict.fromkeys(each.path for each in interface):
        own = [each for each in interface if each.path == path]
        lines += [path, *_outline([each for each in own if each.declaration != each.name])]
        if names := [each.name for each in own if each.name and each.declaration == each.name]:
            lines.append(f"  also: {', '.join(names)}")
    return "The tests use these new or changed names, so keep to them:\n\n" + fence("\n".join(lines))


def _outline(definitions: Sequence[NewName]) -> list[str]:
    shown: dict[tuple[str, ...], str] = {}
    for each in definitions:
        chain = (*each.owners, each.declaration)
        for depth in range(1, len(chain) + 1):
            shown.setdefault(chain[:depth], "  " * depth + chain[depth - 1])
    return list(shown.values())


def _new_definitions(file: ChangedFile, used: set[str]) -> Iterator[NewName]:
    old = list(_definitions(file.path, file.old))
    for symbol, owners in _definitions(file.path, file.new):
        owner = owners[-1].name if owners else ""
        # JavaScript defines `exports.parse` or `Parser.prototype.parse`, and a test calls `parse`.
        called_as = owner if symbol.name in _CONSTRUCTORS else symbol.name.rpartition(".")[2]
        earlier = [other for other, above in old if other.name == symbol.name and _names(above) == _names(owners)]
        if called_as in used and (not earlier or _has_new_parameters(symbol, earlier, used)):
            yield NewName(file.path, symbol.name, _signature(symbol), tuple(map(_signature, owners)))


def _has_new_parameters(symbol: Symbol, earlier: Sequence[Symbol], used: set[str]) -> bool:
    """A new annotation alone changes nothing for a caller."""
    if symbol.kind not in CALLABLE_KINDS or any(other.signature == symbol.signature for other in earlier):
        return False
    old = earlier[0].signature
    new_names = names_in(symbol.signature) - names_in(old)
    return symbol.signature.count(",") != old.count(",") or not new_names.isdisjoint(used) or "()" in old


def _definitions(path: str, text: str) -> Iterator[tuple[Symbol, list[Symbol]]]:
    """Yield each definition with those around it, the outermost first."""
    symbols = outline_file(SourceFile(path, text)).symbols
    parents = parents_of(symbols)
    for index, symbol in enumerate(symbols):
        owners: list[Symbol] = []
        while (index := parents[index]) >= 0:
            owners.insert(0, symbols[index])
        yield symbol, owners


def _names(symbols: Sequence[Symbol]) -> list[str]:
    return [symbol.name for symbol in symbols]


def _signature(symbol: Symbol) -> str:
    return shorten(squeeze(symbol.signature), _MAX_LINE_LENGTH)


def _other_names(file: ChangedFile, change: RealChange) -> list[str]:
    """Return the options, fields, constants and one-word strings that the snapshot has nowhere."""
    used = {"".join(found) for test in change.tests for found in _USED_NAME.findall(test.added_code)}
    strings = {literal.text for test in change.tests for literal in test.added_literals}
    own_strings = {literal.text for literal in file.added_literals if _WORD_STRING.fullmatch(literal.text)}
    shared = (_own_names(file) | own_strings) & (used | strings)
    return sorted(name for name in shared if len(name) > 2 and _is_new(name, change))


def _expected_errors(file: ChangedFile, change: RealChange) -> list[str]:
    """A prompt that says "raise an error" leaves open which one the tests catch."""
    raised = set(_RAISED.findall(file.added_code)) - set(_RAISED.findall("\n".join(file.removed_lines)))
    return sorted(raised & change.added_test_names)


def _own_names(file: ChangedFile) -> set[str]:
    """What the new code calls, or takes from another module, is a means of the fix and no part of its interface."""
    names = set()
    for chain, call in _NAME_CHAIN.findall(file.added_code):
        parts = re.split(r"\??\.|::", chain)
        if parts[0] not in file.imported_names:
            names.update(parts[:-1] if call else parts)
    return names


def _is_new(name: str, change: RealChange) -> bool:
    return not change.base_has_name(name) if name.isidentifier() else not change.base_mentions(re.escape(name))


def _is_imported_module(file: ChangedFile, change: RealChange) -> bool:
    stem = posixpath.basename(file.path).partition(".")[0]
    return file.path not in change.base and names_in(stem) <= change.added_test_names
