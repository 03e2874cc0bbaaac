"""Editing JSON as text, so that its comments, spacing and line endings stay as the user saved them.

Comments and trailing commas are accepted, since several clients accept them. `remove_item` exactly undoes
`append_item`, unless the container was empty.
"""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from outrider.engine.documents import load_json

__all__ = ["JsonPath", "append_item", "item_text", "parse_jsonc", "remove_item", "replace_item", "replace_text"]

JsonPath = tuple[str | int, ...]

# A string or a comment that is left open is matched too, or the search for its end would start again and again.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(?P<comment>//[^\r\n]*|/\*[\s\S]*?\*/|\A\ufeff)|/\*[\s\S]*")
_VALUE_AND_TRAILING_COMMA = re.compile(rf"(?:{_STRING}|[\w\]}}])(\s*+,(?=\s*+[\]}}]))?")
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"[ \t]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int
    """Where its key starts, or in a list its value."""
    value_start: int
    end: int


def parse_jsonc(text: str) -> Any:
    """Raises `InputError`, with the line and column, if the text is not JSON."""
    return load_json(_as_strict_json(text))


def item_text(text: str, path: JsonPath) -> str:
    item = _find(_as_strict_json(text), path)
    return text[item.value_start : item.end]


def replace_text(text: str, path: JsonPath, new_text: str) -> str:
    item = _find(_as_strict_json(text), path)
    return text[: item.value_start] + new_text + text[item.end :]


def replace_item(text: str, path: JsonPath, value: object) -> str:
    item = _find(_as_strict_json(text), path)
    return replace_text(text, path, _render(text, None, value, _indent_at(text, item.start)))


def append_item(text: str, path: JsonPath, value: object, key: str | None = None) -> str:
    """Add a value to the end of the list at `path`, or with a `key` to the object there."""
    strict = _as_strict_json(text)
    container = _find(strict, path)
    items = _items(strict, container.value_start)
    if not items:
        return _add_first_item(text, container, key, value)
    last = items[-1]
    trailing_comma = _without_comments(text[last.end : container.end]).find(",")
    if "\n" not in text[container.value_start : last.start]:
        item, place = _render(text, key, value, None), last.end + trailing_comma + 1
        return text[:place] + (f", {item}" if trailing_comma < 0 else f" {item},") + text[place:]

    indent = _indent_at(text, last.start)
    new_line = _newline_of(text) + indent + _render(text, key, value, indent)
    # The new line goes below any comment on the last item, which thus stays beside it.
    place = _end_before(text, container.end - 1)
    if trailing_comma >= 0:
        return f"{text[:place]}{new_line},{text[place:]}"
    return f"{text[: last.end]},{text[last.end : place]}{new_line}{text[place:]}"


def remove_item(text: str, path: JsonPath) -> str:
    strict = _as_strict_json(text)
    container = _find(strict, path[:-1])
    item = _find(strict, path)
    plain = _without_comments(text)
    start = _end_before(text, item.start)
    follows_line_comment = _without_comments(text[:start] + ".").endswith(" ")
    if follows_line_comment and not re.match(r"[ \t,]*[\r\n]", text[item.end :]):
        start = item.start  # Without its line break, the comment would swallow the rest of this line.

    comma = plain.find(",", item.end, container.end)
    if comma < 0:
        comma = plain.rfind(",", container.value_start, item.start)
    if comma < 0:
        return text[:start] + text[item.end :]
    if comma < start:
        return text[:comma] + text[comma + 1 : start] + text[item.end :]
    return text[:start] + text[item.end : comma] + text[comma + 1 :]


def _add_first_item(text: str, container: _Item, key: str | None, value: object) -> str:
    newline, outer = _newline_of(text), _indent_at(text, container.value_start)
    indent = outer + _indent_unit(text)
    closer = container.end - 1
    place = _end_before(text, closer)
    before_closer = text[place:closer]
    has_comment = place > container.value_start + 1
    if "\n" not in before_closer and not has_comment:
        before_closer = newline + outer
    return text[:place] + newline + indent + _render(text, key, value, indent) + before_closer + text[closer:]


def _render(text: str, key: str | None, value: object, indent: str | None) -> str:
    """Write an item in the style of a text: on one line, or on several with this indentation."""
    name = "" if key is None else f"{json.dumps(key)}: "
    if indent is None:
        return name + json.dumps(value, ensure_ascii=False)
    lines = json.dumps(value, ensure_ascii=False, indent=_indent_unit(text))
    return name + lines.replace("\n", _newline_of(text) + indent)


def _newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_unit(text: str) -> str:
    first = re.search(r'(?m)^([ \t]+)"', text)
    return first[1] if first else "  "


def _end_before(text: str, position: int) -> int:
    """Step back over JSON's own whitespace. Any other kind, such as a no-break space, is part of a comment."""
    return len(text[:position].rstrip(" \t\r\n"))


def _indent_at(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    return text[line_start : _skip(_INDENT, text, line_start)]


@lru_cache(maxsize=2)  # One edit looks at the same text many times.
def _without_comments(text: str) -> str:
    """Return the text with spaces for its comments and its byte order mark, so that all else keeps its place."""

    def blank(found: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " ", found[0]) if found["comment"] else found[0]

    return _STRING_OR_COMMENT.sub(blank, text)


@lru_cache(maxsize=2)
def _as_strict_json(text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        return found[0][:-1] + " " if found[1] else found[0]

    plain = _without_comments(text)
    return _VALUE_AND_TRAILING_COMMA.sub(blank, plain) if re.search(r",\s*+[\]}]", plain) else plain


def _find(strict: str, path: JsonPath) -> _Item:
    start = _skip(_GAP, strict, 0)
    item = _Item("", start, start, len(strict.rstrip()))
    for key in path:
        # Of a repeated key, the last one counts.
        item = {child.key: child for child in _items(strict, item.value_start)}[key]
    return item


def _items(strict: str, opener: int) -> list[_Item]:
    items: list[_Item] = []
    start = _skip(_GAP, strict, opener + 1)
    while strict[start] not in "]}":
        key: str | int = len(items)
        value_start = start
        if strict[opener] == "{":
            key, key_end = _DECODER.raw_decode(strict, start)
            value_start = _skip(_GAP, strict, key_end)
        _, end = _DECODER.raw_decode(strict, value_start)
        items.append(_Item(key, start, value_start, end))
        start = _skip(_GAP, strict, end)
    return items


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position
