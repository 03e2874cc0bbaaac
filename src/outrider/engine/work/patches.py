"""An agent's edits as bytes, from which they are restored exactly."""

import zlib

import msgspec

from outrider.engine.digests import digest_of
from outrider.engine.edits import Edits, FileContent

__all__ = ["pack_edits", "patch_id_of", "unpack_edits"]

_ID_LENGTH = 16


def pack_edits(edits: Edits) -> bytes:
    return zlib.compress(_encode(edits))


def unpack_edits(packed: bytes) -> Edits:
    entries = msgspec.msgpack.decode(zlib.decompress(packed), type=list[tuple[bytes, FileContent | None]])
    return {path.decode(errors="surrogatepass"): file for path, file in entries}


def patch_id_of(edits: Edits) -> str:
    """Return a name for some edits, or nothing if there are none."""
    return digest_of(_encode(edits))[:_ID_LENGTH] if edits else ""


def _encode(edits: Edits) -> bytes:
    # A file's name need not be UTF-8.
    return msgspec.msgpack.encode([(path.encode(errors="surrogatepass"), edits[path]) for path in sorted(edits)])
