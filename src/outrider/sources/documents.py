"""JSON and YAML files that users name, read into types."""

from collections.abc import Callable
from typing import TypeVar

import msgspec

from outrider.engine.documents import load_json, load_yaml
from outrider.errors import InputError
from outrider.sources.files import StrPath, input_name, read_text
from outrider.sources.trees import MAX_DOCUMENT_BYTES

__all__ = ["read_document"]

_T = TypeVar("_T")


def read_document(path: StrPath, convert: Callable[[object], _T], cure: str, *, json_only: bool = False) -> _T:
    """Parse a file and convert its value. Any fault in it is an `InputError` that names the file and the cure."""
    text = read_text(path, MAX_DOCUMENT_BYTES)
    try:
        if not text.strip():
            raise InputError("it is empty")
        return convert(load_json(text) if json_only or text.lstrip().startswith(("{", "[")) else load_yaml(text))
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"{input_name(path)}: {error}; {cure}") from error
