"""Loading JSON, TOML and YAML text within limits. A fault is an `InputError`, with its place if that is known."""

import json
from collections.abc import Iterable
from typing import Any

from outrider.errors import InputError

__all__ = ["MAX_DEPTH", "MAX_YAML_CHARACTERS", "MAX_YAML_VALUES", "load_json", "load_toml", "load_yaml", "value_at"]

MAX_DEPTH = 100
MAX_YAML_CHARACTERS = 2**19
"""The loader takes seconds for this many."""
MAX_YAML_VALUES = 200_000
"""Counted with every alias written out."""


def load_json(text: str) -> Any:
    """Strict JSON: no comments, trailing commas, NaN or Infinity."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from error


def load_toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError("the TOML is nested too deeply") from error
    except ValueError as error:  # A number that is too long raises a plain one.
        raise InputError(f"not valid TOML: {error}") from error


def load_yaml(text: str) -> Any:
    """YAML 1.2: `off`, `yes` and dates are strings, and a repeated key is an error."""
    if len(text) > MAX_YAML_CHARACTERS:
        raise InputError(f"it has over {MAX_YAML_CHARACTERS:,} characters, the limit for YAML but not for JSON")
    from outrider.engine import _yaml

    return _yaml.load(text, MAX_DEPTH, MAX_YAML_VALUES)


def value_at(document: Any, keys: Iterable[str | int]) -> Any:
    """Return the value under a path of keys and indexes, or None if the document has nothing there."""
    for key in keys:
        if isinstance(document, dict):
            document = document.get(key)
        elif isinstance(document, list) and isinstance(key, int) and key < len(document):
            document = document[key]
        else:
            return None
    return document


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
