"""Reading and writing the files that users name."""

import io
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeVar, cast

from outrider.errors import InputError, SourceError

__all__ = [
    "MAX_TEXT_BYTES",
    "StrPath",
    "as_list",
    "decode",
    "encoding_of",
    "input_name",
    "open_input",
    "read_bytes",
    "read_text",
    "write_atomically",
]

StrPath = str | os.PathLike[str]
_Item = TypeVar("_Item", bound=StrPath)

MAX_TEXT_BYTES = 256 * 2**20
_PIECE_BYTES = 2**20


def as_list(given: Iterable[_Item] | _Item) -> list[_Item]:
    """Return one path or text, or several, as a list. A lone string would otherwise be taken letter by letter."""
    if isinstance(given, str | os.PathLike):
        return [cast(_Item, given)]
    return list(given)


def encoding_of(start: bytes) -> str:
    """The codec of a file that starts with these bytes: UTF-8, UTF-16 or UTF-32, with or without a BOM."""
    return json.detect_encoding(start)


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def input_name(path: StrPath) -> str:
    """What a message calls a file that the user named."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


@contextmanager
def open_input(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that the user named, or standard input for `-`."""
    if os.fspath(path) == "-":
        yield sys.stdin.buffer
        return
    try:
        stream = open(path, "rb")  # noqa: SIM115 - only the opening is the user's fault
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {error.strerror}; check the path") from error
    with stream:
        yield stream


def read_bytes(path: StrPath, limit: int) -> bytes:
    """The content of a file that the user named. It is read in pieces, since `read(limit)` reserves all of that."""
    content = io.BytesIO()
    with open_input(path) as stream:
        size = os.path.getsize(path) if os.fspath(path) != "-" else 0
        while size <= limit and content.write(stream.read(_PIECE_BYTES)):
            size = content.tell()
    if size > limit:
        raise InputError(f"{input_name(path)} is larger than the limit of {limit:,} bytes; give a smaller file")
    return content.getvalue()


def read_text(path: StrPath, limit: int = MAX_TEXT_BYTES) -> str:
    """The text of a file that the user named, with its line endings as they are."""
    return decode(read_bytes(path, limit))


def write_atomically(path: StrPath, data: bytes) -> None:
    """Replace a file whole or not at all, keeping its mode and any symlink that points to it."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():
            Path(path).write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                if target.exists():
                    draft.chmod(stat.S_IMODE(target.stat().st_mode))
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SourceError(f"cannot write {os.fspath(path)}: {error.strerror}") from error
