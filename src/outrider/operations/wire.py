"""Reading an operation's input by the conventions that all operations share.

Null counts as omitted, in a list too, and an omitted list is empty. An optional time that does not parse counts as
absent. The strings `NaN`, `Infinity` and `-Infinity` stand for those numbers wherever text is not expected.
"""

import inspect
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
_LISTS = (shapes.ListType, shapes.VarTupleType)
_shape_of: Callable[[Any], shapes.Type] = cache(shapes.type_info)


def invoke(function: Callable[..., _T], arguments: object) -> _T:
    """Call a typed function with the keys of a JSON object. Raises `InputError` if they do not fit."""
    return function(**msgspec.structs.asdict(convert(arguments, input_type(function))))


@cache
def input_type(function: Callable[..., object]) -> type[msgspec.Struct]:
    """A record with the function's parameters as its fields."""
    hints = get_type_hints(function, include_extras=True)
    fields = [
        (name, hints[name], msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
    ]
    return msgspec.defstruct("Input", fields, kw_only=True, rename="camel")


def convert(value: object, kind: type[_T]) -> _T:
    try:
        return msgspec.convert(_conform(value, _shape_of(kind), 0), kind)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error


def _conform(value: Any, shape: shapes.Type, depth: int) -> Any:
    if depth > MAX_DEPTH:
        return value
    choices = _choices(shape)
    for choice in choices:
        match value, choice:
            case dict(), shapes.StructType():
                return _conform_record(value, choice, depth + 1)
            case dict(), shapes.DictType() | shapes.AnyType():
                return {
                    key: _conform(item, getattr(choice, "value_type", _ANY), depth + 1) for key, item in value.items()
                }
            case list(), shapes.CollectionType() | shapes.AnyType():
                return _conform_list(value, getattr(choice, "item_type", _ANY), depth + 1)
            case str(), shapes.StrType():
                return value
            case _, shapes.DateTimeType():
                return parse_time(value) if shapes.NoneType() in choices else require_time(value)
    return float(value) if value in _NON_FINITE else value


def _conform_list(items: list[Any], shape: shapes.Type, depth: int) -> list[Any]:
    keeps_null = _takes_null(shape)
    return [_conform(item, shape, depth) for item in items if item is not None or keeps_null]


def _conform_record(value: dict[str, Any], shape: shapes.StructType, depth: int) -> dict[str, Any]:
    conformed = dict(value)
    for field in shape.fields:
        key, choices = field.encode_name, _choices(field.type)
        if value.get(key) is not None:
            conformed[key] = _conform(value[key], field.type, depth)
        elif field.required and _takes_null(field.type):
            conformed[key] = None
        elif field.required and isinstance(choices[0], _LISTS):
            conformed[key] = []
        elif _ANY not in choices:
            conformed.pop(key, None)
    return conformed


def _takes_null(shape: shapes.Type) -> bool:
    return any(choice in (_ANY, shapes.NoneType()) for choice in _choices(shape))


def _choices(shape: shapes.Type) -> list[shapes.Type]:
    if isinstance(shape, shapes.Metadata):
        return _choices(shape.type)
    if isinstance(shape, shapes.UnionType):
        return [choice for member in shape.types for choice in _choices(member)]
    # `object` is the annotation of a value that its operation reads leniently.
    return [_ANY if shape == shapes.CustomType(object) else shape]
