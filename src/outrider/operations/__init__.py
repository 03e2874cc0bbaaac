"""The engine's operations by name, for programs that speak JSON.

Each area's module holds its rows of the table. A row is a typed function: its parameters are the keys of the input,
in camelCase, and its annotations are the schemas.
"""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any, get_type_hints

from outrider.engine.records import Record, json_schema
from outrider.errors import InputError
from outrider.operations.wire import input_type, invoke

__all__ = ["Table", "call", "describe_operations"]

Table = dict[str, Callable[..., object]]

_AREAS = (
    "scout",
    "config",
    "plan",
    "check",
    "score",
    "governor",
    "track_record",
    "calibrate",
    "learn",
    "map",
)
_STRICT_AREAS = ("check", "score", "governor", "map")
"""These have no rule for a broken number, so they refuse it: an infinite budget spent must not pass for none."""


class OperationDescription(Record, frozen=True):
    op: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


def call(operation: str, arguments: object) -> Any:
    """Run one operation on its JSON input. Raises `InputError` if the name or the input is refused."""
    area = next((area for area in _AREAS if operation in _table(area)), None)
    if area is None:
        raise InputError(f"there is no operation {operation!r}; `outrider call --list` names them")
    try:
        return invoke(_table(area)[operation], arguments, tolerant=area not in _STRICT_AREAS)
    except OverflowError as error:
        raise InputError(f"a number or a time is too large to compute with: {error}") from error


def describe_operations() -> list[OperationDescription]:
    """Every operation with its JSON Schemas."""
    return [
        OperationDescription(
            name,
            inspect.getdoc(function) or "",
            json_schema(input_type(function)),
            json_schema(get_type_hints(function, include_extras=True)["return"]),
        )
        for area in _AREAS
        for name, function in _table(area).items()
    ]


def _table(area: str) -> Table:
    table: Table = import_module(f"{__name__}.{area}").OPERATIONS
    return table
