"""Loading YAML and JSON text within limits. Each function raises `InputError`, with the place where it is known."""

import json
import warnings
from typing import Any

from outrider.errors import InputError

__all__ = ["MAX_DEPTH", "MAX_YAML_VALUES", "load_json", "load_yaml"]

MAX_DEPTH = 100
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


def load_yaml(text: str) -> Any:
    """YAML 1.2: `off`, `yes` and dates are strings, and a repeated key is an error."""
    from ruamel.yaml import YAML
    from ruamel.yaml.composer import MaxDepthExceededError
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.error import MarkedYAMLError

    class Constructor(SafeConstructor):
        pass

    Constructor.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = Constructor
    yaml.max_depth = MAX_DEPTH
    try:
        with warnings.catch_warnings(action="ignore"):
            root = yaml.compose(text)
            if root is None:
                return None
            if _expanded_size(root, {}) > MAX_YAML_VALUES:
                raise ValueError(f"its aliases expand to more than {MAX_YAML_VALUES:,} values")
            return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        place = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = ", ".join(filter(None, (error.context, error.problem)))
        if isinstance(error, MaxDepthExceededError):
            problem = f"it is nested more than {MAX_DEPTH} levels deep"
        raise InputError(f"not valid YAML{place}: {problem}") from error
    except RecursionError as error:
        raise InputError("the YAML is nested too deeply, or an alias contains itself") from error
    except Exception as error:  # the loader lets built-in errors through for odd tags, keys and numbers
        raise InputError(f"not valid YAML: {error}") from error


def _expanded_size(node: Any, sizes: dict[int, int]) -> int:
    if node.id == "scalar":
        return 1
    if id(node) not in sizes:
        children = node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes) for child in children)
    return sizes[id(node)]


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a number")
