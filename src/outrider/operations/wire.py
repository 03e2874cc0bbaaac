"""Reading an operation's input by the conventions that all operations share.

Null counts as omitted, in a list or a mapping too, and an omitted list is empty. An optional time that does not parse
counts as absent. Numbers must be finite, unless the operation is *tolerant*, which means that it has a rule for broken
values: then the strings `NaN`, `Infinity` and `-Infinity` stand for those numbers wherever text is not expected, other
text or a boolean in place of a number is NaN, and a flag that may be unknown is unknown unless it is a boolean.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

import msgspec
from msgspec import inspect as shapes

from outrider.engine.documents import MAX_DEPTH
from outrider.engine.times import parse_time, require_time
from outrider.errors import InputError

__all__ = ["convert", "input_type", "invoke"]

_T = TypeVar("_T")
_NON_FINITE = ("NaN", "Infinity", "-Infinity")
_ANY = shapes.AnyType()
_shape_of: Callable[[Any], shapes.Type] = cache(shapes.type_info)


def invoke(function: Callable[..., _T], arguments: object, *, tolerant: bool = False) -> _T:
    """Call a typed function with the keys of a JSON object. Raises `InputError` if they do not fit."""
    return function(**msgspec.structs.asdict(convert(arguments, input_type(function), tolerant=tolerant)))


@cache
def input_type(function: Callable[..., object]) -> type[msgspec.Struct]:
    """A record with the function's parameters as its fields. A list, or what may be null, is never required."""
    hints = get_type_hints(function, include_extras=True)
    fields = [
        (name, hints[name], _implied(_shape_of(hints[name])) if given.default is given.empty else given.default)
        for name, given in inspect.signature(function).parameters.items()
    ]
    return msgspec.defstruct("Input", fields, kw_only=True, rename="camel")


def convert(value: object, kind: type[_T], *, tolerant: bool = False) -> _T:
    try:
        return msgspec.convert(_conform(value, _shape_of(kind), tolerant, 0), kind)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


def _conform(value: Any, shape: shapes.Type, tolerant: bool, depth: int) -> Any:
    if depth > MAX_DEPTH:
        return value
    choices = _choices(shape)
    for choice in choices:
        match value, choice:
            case dict(), shapes.StructType():
                return _conform_record(value, choice, tolerant, depth + 1)
            case dict(), shapes.DictType() | shapes.AnyType():
                return _conform_mapping(value, getattr(choice, "value_type", _ANY), tolerant, depth + 1)
            case list(), shapes.CollectionType() | shapes.AnyType():
                return _conform_list(value, getattr(choice, "item_type", _ANY), tolerant, depth + 1)
            case str(), shapes.StrType():
                return value
            case float(), shapes.IntType() if value.is_integer():
                return int(value)
            case _, shapes.DateTimeType():
                return parse_time(value) if _takes_null(shape) else require_time(value)
    return _tolerate(value, set(map(type, choices))) if tolerant else _require_finite(value)


def _conform_mapping(value: dict[str, Any], shape: shapes.Type, tolerant: bool, depth: int) -> dict[str, Any]:
    keeps_null = _takes_null(shape)
    return {
        key: _conform(item, shape, tolerant, depth) for key, item in value.items() if item is not None or keeps_null
    }


def _conform_list(value: list[Any], shape: shapes.Type, tolerant: bool, depth: int) -> list[Any]:
    keeps_null = _takes_null(shape)
    return [_conform(item, shape, tolerant, depth) for item in value if item is not None or keeps_null]


def _require_finite(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{value} is not a finite number")
    return value


def _conform_record(value: dict[str, Any], shape: shapes.StructType, tolerant: bool, depth: int) -> dict[str, Any]:
    given = {key: item for key, item in value.items() if item is not None}
    for field in shape.fields:
        if (key := field.encode_name) in given:
            given[key] = _conform(given[key], field.type, tolerant, depth)
        elif field.required and (implied := _implied(field.type)) is not msgspec.NODEFAULT:
            given[key] = implied
    return given


def _tolerate(value: Any, expected: set[type]) -> Any:
    if expected == {shapes.BoolType, shapes.NoneType}:
        return value if isinstance(value, bool) else None
    if value in _NON_FINITE:
        return float(value)
    return math.nan if shapes.FloatType in expected and isinstance(value, str | bool) else value


def _implied(shape: shapes.Type) -> Any:
    """What stands for an omitted value that has no default."""
    if _takes_null(shape):
        return None
    return [] if isinstance(_choices(shape)[0], shapes.ListType | shapes.VarTupleType) else msgspec.NODEFAULT


def _takes_null(shape: shapes.Type) -> bool:
    return any(isinstance(choice, shapes.AnyType | shapes.NoneType) for choice in _choices(shape))


def _choices(shape: shapes.Type) -> list[shapes.Type]:
    if isinstance(shape, shapes.Metadata):
        return _choices(shape.type)
    if isinstance(shape, shapes.UnionType):
        return [choice for member in shape.types for choice in _choices(member)]
    # `object` is the annotation of a value that its operation reads leniently.
    return [_ANY if shape == shapes.CustomType(object) else shape]
