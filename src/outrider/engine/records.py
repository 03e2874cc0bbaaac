"""The base of every record, and its JSON form."""

import json
from datetime import datetime
from typing import Any

import msgspec

from outrider.engine.times import format_time

__all__ = ["Record", "Unread", "json_bytes", "json_schema", "to_data", "to_json"]

_TIGHT = (",", ":")


class Record(msgspec.Struct, frozen=True, rename="camel"):
    """A frozen value whose fields are snake_case in Python and camelCase in JSON."""


class Unread(Record, frozen=True):
    """A file that was left out of a result, and why."""

    path: str
    reason: str


def to_data(value: object) -> Any:
    """Turn a result into JSON's types. Times become text, and so do the numbers that JSON cannot spell."""
    return json.loads(_dump(value), parse_constant=str)


def to_json(value: object, *, indent: int = 0) -> str:
    """The JSON text of a result: on one line, or indented."""
    return json_bytes(value, indent=indent).decode()


def json_bytes(value: object, *, indent: int = 0) -> bytes:
    try:
        data = _dump(value, allow_nan=False).encode()
    except ValueError:
        # A number that JSON cannot spell, or a file name that is not UTF-8, whose Python escapes are valid JSON too.
        text = json.dumps(
            to_data(value), ensure_ascii=False, indent=indent or None, separators=None if indent else _TIGHT
        )
        return text.encode(errors="backslashreplace")
    return msgspec.json.format(data, indent=indent) if indent else data


def json_schema(kind: object) -> dict[str, Any]:
    """The JSON Schema of a type. A value annotated `object` may be anything."""
    return msgspec.json.schema(kind, schema_hook=lambda _: {"description": "Any JSON value."})


def _dump(value: object, *, allow_nan: bool = True) -> str:
    data = msgspec.to_builtins(value, builtin_types=(datetime,), str_keys=True)
    return json.dumps(data, default=format_time, allow_nan=allow_nan, ensure_ascii=False, separators=_TIGHT)
