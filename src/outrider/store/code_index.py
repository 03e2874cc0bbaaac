"""The code index: whatever was worked out from a blob or a commit, by its id, for all repositories alike."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TypeVar
from zlib import crc32

from msgspec import msgpack

from outrider.store.cache import use_cache
from outrider.store.cache_version import cache_version

__all__ = ["get", "load", "present", "put", "save"]

_T = TypeVar("_T")

_SCHEMA = "CREATE TABLE entries (key TEXT NOT NULL UNIQUE, checksum INTEGER NOT NULL, value BLOB NOT NULL)"
_NAME = "code-index"
_CAPACITY_BYTES = 2 * 2**30


def get(key: str, kind: type[_T]) -> _T | None:
    stored = load([key]).get(key)
    return msgpack.decode(stored, type=kind) if stored else None


def put(key: str, value: object) -> None:
    with suppress(UnicodeEncodeError):  # it holds a file name that is not UTF-8, and is worked out again each time
        save({key: msgpack.encode(value)})


def load(keys: Sequence[str]) -> dict[str, bytes]:
    """The intact values that the index has for these keys, of which there may be a few thousand."""
    marked = {f"{cache_version()} {key}": key for key in keys}
    query = f"SELECT key, checksum, CAST(value AS BLOB) FROM entries WHERE key IN ({','.join('?' * len(marked))})"
    rows = use_cache(_NAME, _SCHEMA, lambda index: index.execute(query, [*marked]).fetchall())
    return {marked[key]: value for key, checksum, value in rows if key in marked and crc32(value or b"") == checksum}


def present(keys: Sequence[str]) -> set[str]:
    """Return those of any number of keys that the index has, without reading their values."""
    query = "SELECT 1 FROM entries WHERE key = ?"

    def look_up(index: sqlite3.Connection) -> set[str]:
        return {key for key in keys if index.execute(query, (f"{cache_version()} {key}",)).fetchone()}

    return use_cache(_NAME, _SCHEMA, look_up) if keys else set()


def save(values: Mapping[str, bytes]) -> None:
    """Store all of the values or none. A full index drops its oldest quarter."""

    def write(index: sqlite3.Connection) -> None:
        rows = ((f"{cache_version()} {key}", crc32(value), value) for key, value in values.items())
        index.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        size = "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count"
        if index.execute(f"{size}, pragma_page_size").fetchone()[0] > _CAPACITY_BYTES:
            index.execute("DELETE FROM entries WHERE rowid <= (SELECT (3 * min(rowid) + max(rowid)) / 4 FROM entries)")

    if values:
        use_cache(_NAME, _SCHEMA, write)
