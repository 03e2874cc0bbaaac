"""The base of every record, and its JSON form."""

import json
from datetime import datetime
from typing import Any

import msgspec

from outrider.engine.times import format_time

__all__ = ["Record", "json_schema", "to_data", "to_json"]


class Record(msgspec.Struct, frozen=True, rename="camel"):
    """A frozen value whose fields are snake_case in Python and camelCase in JSON."""


def to_data(value: object) -> Any:
    """Turn a result into JSON's types. Times become text, and so do the numbers that JSON cannot spell."""
    return json.loads(_dump(value), parse_constant=str)


def to_json(value: object, *, indent: int = 0) -> str:
    """The JSON text of a result: on one line, or indented."""
    try:
        text = _dump(value, allow_nan=False)
    except ValueError:
        text = _dump(to_data(value))
    if indent:
        text = msgspec.json.format(text.encode(errors="surrogatepass"), indent=indent).decode(errors="surrogatepass")
    # A file name that is not UTF-8 holds lone surrogates, and their Python escape is valid JSON too.
    return text.encode(errors="backslashreplace").decode()


def json_schema(kind: object) -> dict[str, Any]:
    """The JSON Schema of a type. A value annotated `object` may be anything."""
    return msgspec.json.schema(kind, schema_hook=lambda _: {"description": "Any JSON value."})


def _dump(value: object, *, allow_nan: bool = True) -> str:
    data = msgspec.to_builtins(value, builtin_types=(datetime,), str_keys=True)
    return json.dumps(data, default=format_time, allow_nan=allow_nan, ensure_ascii=False, separators=(",", ":"))
