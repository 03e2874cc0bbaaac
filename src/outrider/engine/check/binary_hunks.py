"""The bytes that a hunk of `git diff --binary` adds. git writes them compressed, and then in base 85."""

import zlib
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from outrider.errors import InputError

__all__ = ["MAX_BINARY_BYTES", "BinaryHunk"]

MAX_BINARY_BYTES = 256 * 2**20
"""The most that all the binary hunks of one diff may unpack to."""

# The first letter of a line says how many bytes it holds.
_LENGTHS = ascii_uppercase + ascii_lowercase
_HIGH_BIT = 0x80


class BinaryHunk(NamedTuple):
    is_delta: bool
    """Whether it holds only what differs from the old file, and not the whole of the new one."""
    size: int
    lines: Sequence[str]
    place: str
    """Where it stands, for a message."""

    def added_bytes(self) -> bytes:
        """Raises `InputError` if the hunk is damaged."""
        from base64 import b85decode

        try:
            packed = b"".join(b85decode(line[1:])[: _LENGTHS.index(line[0]) + 1] for line in self.lines)
            data = zlib.decompressobj().decompress(packed, self.size + 1)
        except (ValueError, zlib.error):
            data = None
        if data is None or len(data) != self.size:
            raise InputError(f"{self.place}: this binary hunk is damaged or cut short; make the diff again")
        return _inserted_by(data) if self.is_delta else data


def _inserted_by(delta: bytes) -> bytes:
    """Return what a delta inserts, with a NUL wherever it copies from the old file. See gitformat-pack(5)."""
    position = 0
    for _ in ("old size", "new size"):
        while position < len(delta) and delta[position] & _HIGH_BIT:
            position += 1
        position += 1
    inserted = bytearray()
    while position < len(delta):
        instruction = delta[position]
        if instruction & _HIGH_BIT:
            inserted.append(0)
            position += instruction.bit_count()
        else:
            inserted += delta[position + 1 : position + 1 + instruction]
            position += 1 + instruction
    return bytes(inserted)
