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
    "ranking",
    "config",
    "plans",
    "check",
    "scoring",
    "governor",
    "track_record",
    "calibration",
    "learning",
    "repomap",
)


class OperationDescription(Record, frozen=True):
    op: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any]


def call(operation: str, arguments: object) -> Any:
    """Run one operation on its JSON input. Raises `InputError` if the name or the input is refused."""
    return invoke(_find(operation), arguments)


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


def _find(operation: str) -> Callable[..., object]:
    for area in _AREAS:
        if function := _table(area).get(operation):
            return function
    raise InputError(f"there is no operation {operation!r}; `outrider call --list` names them")
