"""The base of every record, and its JSON form."""

import json
import math
from datetime import datetime
from typing import Any

import msgspec

from outrider.engine.times import format_time

__all__ = ["Record", "json_schema", "to_data", "to_json"]


class Record(msgspec.Struct, frozen=True, rename="camel"):
    """A frozen value whose fields are snake_case in Python and camelCase in JSON."""


def to_data(value: object) -> Any:
    """Turn a result into JSON's types. Times become text, and so do the numbers that JSON cannot spell."""
    return _spell(msgspec.to_builtins(value, builtin_types=(datetime,), str_keys=True))


def to_json(value: object, *, indent: int = 0) -> str:
    """The JSON text of a result: on one line, or indented."""
    separators = (",", ": " if indent else ":")
    text = json.dumps(to_data(value), ensure_ascii=False, indent=indent or None, separators=separators)
    # A file name that is not UTF-8 holds lone surrogates, and their Python escape is valid JSON too.
    return text.encode(errors="backslashreplace").decode()


def json_schema(kind: object) -> dict[str, Any]:
    """The JSON Schema of a type. A value annotated `object` may be anything."""
    return msgspec.json.schema(kind, schema_hook=lambda _: {"description": "Any JSON value."})


def _spell(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spell(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spell(item) for item in value]
    if isinstance(value, datetime):
        return format_time(value)
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value
