"""Keeping an output option from replacing a user's data.

`--html logs/*.jsonl` is an easy slip: the shell makes the first log the page's name.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from outrider.errors import InputError
from outrider.sources.files import StrPath, decode

__all__ = ["check_page_target", "check_text_target"]

_SAMPLE_BYTES = 4096
_PAGE_ENDINGS = (".html", ".htm")
_DATA_ENDINGS = (".json", ".jsonl", ".ndjson", ".gz", ".zst", ".db", ".sqlite", ".diff", ".patch", ".yml", ".yaml")
_DATA_START = re.compile(r"""\s*(?:\{\s*["}]|\[\s*[\[{\]]|diff --git |From [0-9a-f]{40} )""")


def check_page_target(path: StrPath) -> None:
    """Raise `InputError` unless an HTML page may be written here: the file is new, empty or a page already."""
    start = _start_of(path)
    if not start.strip() or start.lstrip().lower().startswith("<!doctype html"):
        return
    if _is_data(start) or not os.fspath(path).lower().endswith(_PAGE_ENDINGS):
        raise InputError(f"{os.fspath(path)} exists and is not an HTML page; give the page a name of its own")


def check_text_target(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Raise `InputError` if a file that is about to receive prose is one of the inputs, or holds data."""
    start = _start_of(path)
    if not start.strip():
        return
    is_input = any(os.path.exists(given) and os.path.samefile(given, path) for given in inputs)
    if is_input or _is_data(start) or os.fspath(path).lower().endswith(_DATA_ENDINGS):
        raise InputError(f"{os.fspath(path)} is an input, or looks like one; give another file to write to")


def _start_of(path: StrPath) -> str:
    """Return the first few lines of a file. A device or a pipe holds nothing that could be lost."""
    if not Path(path).is_file():
        return ""
    with open(path, "rb") as stream:
        return decode(stream.read(_SAMPLE_BYTES))


def _is_data(start: str) -> bool:
    return "\0" in start or bool(_DATA_START.match(start))
