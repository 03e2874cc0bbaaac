"""Adding a table to a TOML file and taking it out again, with every other byte left in place.

tomlkit holds a comment to be part of the table above it, and would move or delete the user's comments with ours. So a
table is added and cut as whole lines, and tomlkit edits only a file that writes its tables inline.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

from outrider.engine.documents import load_toml
from outrider.errors import InputError

__all__ = ["add_table", "parse_toml", "remove_table"]

_BOM = "\ufeff"


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `InputError`, with the line and column, if the text is not TOML."""
    return load_toml(text.removeprefix(_BOM))


def add_table(text: str, parent: str, name: str, table: Mapping[str, object]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = tomlkit.dumps({parent: {name: table}}).replace("\n", newline)
    if text.removeprefix(_BOM):
        lines = newline + lines
    if text.removeprefix(_BOM) and not text.endswith("\n"):
        lines = lines.removesuffix(newline)
    with suppress(InputError):
        parse_toml(text + lines)
        return text + lines
    document = tomlkit.parse(text.removeprefix(_BOM))
    inline = tomlkit.inline_table()
    inline.update(table)
    servers: Any = document[parent]
    servers[name] = inline
    return _with_bom_of(text, tomlkit.dumps(document))


def remove_table(text: str, parent: str, name: str) -> str:
    """Remove a table, and the tables below it."""
    header = rf"""[ \t]*\[\s*["']?{parent}["']?\s*\.\s*["']?{name}["']?\s*[.\]].*"""
    # A table ends with its last setting. The comments after that belong to whatever comes next.
    settings = r"(?:(?:\n[ \t]*(?:#.*|\r?))*\n[ \t]*[^\s\[#].*)*"
    body = text.removeprefix(_BOM)
    for table in reversed(list(re.finditer(rf"(?m)^{header}{settings}", body))):
        body = _cut_lines(body, table.start(), table.end())
    with suppress(InputError):
        if _without(parse_toml(text), parent, name) == {parent: {}} | parse_toml(body):
            return _with_bom_of(text, body)
    document: Any = tomlkit.parse(text.removeprefix(_BOM))
    del document[parent][name]
    return _with_bom_of(text, tomlkit.dumps(document))


def _cut_lines(text: str, start: int, end: int) -> str:
    """Cut lines with their last line break and a blank line above them, as `add_table` wrote them."""
    before, after = text[:start], text[end + 1 :]
    is_end_without_break = end == len(text)
    if is_end_without_break or re.search(r"(?:\A|\n)\r?\n\Z", before):
        before = before.removesuffix("\n").removesuffix("\r")
    return before + after


def _without(document: dict[str, Any], parent: str, name: str) -> dict[str, Any]:
    del document[parent][name]
    return document


def _with_bom_of(text: str, body: str) -> str:
    return _BOM + body if text.startswith(_BOM) else body
