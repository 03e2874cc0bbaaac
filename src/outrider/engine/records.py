"""The base of every record, and its JSON form."""

import json
import re
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from outrider.engine.times import format_time

__all__ = ["Record", "Unread", "from_json", "json_bytes", "json_schema", "to_data", "to_json"]

_T = TypeVar("_T")
_TIME = re.compile(rb'"\d{4}-\d\d-\d\dT')


class Record(msgspec.Struct, frozen=True, rename="camel"):
    """A frozen value whose fields are snake_case in Python and camelCase in JSON."""


class Unread(Record, frozen=True):
    """A file that was left out of a result, and why."""

    path: str
    reason: str


def to_data(value: object) -> Any:
    """Turn a result into JSON's types. Times become text, and so do the numbers that JSON cannot spell."""
    data = msgspec.to_builtins(value, builtin_types=(datetime,), str_keys=True)
    return json.loads(json.dumps(data, default=format_time), parse_constant=str)


def to_json(value: object, *, indent: int = 0) -> str:
    """The JSON text of a result: on one line, or indented."""
    return json_bytes(value, indent=indent).decode()


def json_bytes(value: object, *, indent: int = 0) -> bytes:
    try:
        data = msgspec.json.encode(value)
    except UnicodeEncodeError:  # a file name that is not UTF-8, which can only be written with escapes
        return json.dumps(to_data(value), indent=indent or None).encode()
    if _TIME.search(data):  # msgspec has its own spelling of times
        data = msgspec.json.encode(to_data(value))
    return msgspec.json.format(data, indent=indent) if indent else data


def from_json(text: str | bytes, kind: type[_T]) -> _T:
    """Read back what `to_json` wrote. Raises `ValueError` if the text is anything else."""
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError:  # only the standard parser takes the escapes of a name that is not UTF-8
        return msgspec.convert(json.loads(text), kind)


def json_schema(kind: object) -> dict[str, Any]:
    """The JSON Schema of a type. A value annotated `object` may be anything."""
    return msgspec.json.schema(kind, schema_hook=lambda _: {"description": "Any JSON value."})
