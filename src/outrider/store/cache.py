"""Caches: private SQLite files that may be deleted at any time, and that rebuild themselves when damaged."""

import sqlite3
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from outrider.sources.home import cache_folder, make_private

__all__ = ["KeyedCache", "use_cache"]

_T = TypeVar("_T")
_BUSY_SECONDS = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def use_cache(name: str, schema: str, work: Callable[[sqlite3.Connection], _T]) -> _T:
    """Run `work` on the cache file of this name, and commit. `work` may run more than once.

    A file that is damaged, or was made from another schema, is replaced by an empty one. If no file can be used, the
    work is done in memory. `work` may raise `sqlite3.DatabaseError` itself to say that a row makes no sense.
    """
    file = cache_folder() / f"{name}.sqlite"
    for _ in range(2):
        try:
            return _run(make_private(file), schema, work)
        except OSError:
            break
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                break
            for suffix in ("-wal", "-shm", ""):
                with suppress(OSError):
                    file.with_name(file.name + suffix).unlink()
    return _run(":memory:", schema, work)


def _run(file: Path | str, schema: str, work: Callable[[sqlite3.Connection], _T]) -> _T:
    version = zlib.crc32(schema.encode()) >> 1 or 1
    with closing(sqlite3.connect(file, timeout=_BUSY_SECONDS)) as connection, connection:
        connection.execute("PRAGMA synchronous = NORMAL")
        if _version(connection) == 0:
            _create(connection, schema, version)
        if _version(connection) != version:
            raise sqlite3.DatabaseError("the cache was made from another schema")
        return work(connection)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create(connection: sqlite3.Connection, schema: str, version: int) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    try:
        connection.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT")
    except sqlite3.OperationalError:
        connection.rollback()
        if _version(connection) != version:  # else another process got there first
            raise


class KeyedCache(Generic[_T]):
    """Values of one type by key. Past `capacity` entries, those written longest ago are dropped."""

    _SCHEMA = "CREATE TABLE entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL)"

    def __init__(self, name: str, kind: type[_T], capacity: int = 2_000) -> None:
        self._name = name
        self._kind = kind
        self._capacity = capacity

    def get(self, key: str) -> _T | None:
        query = "SELECT value FROM entries WHERE key = ?"
        row = use_cache(self._name, self._SCHEMA, lambda cache: cache.execute(query, (key,)).fetchone())
        try:
            return msgspec.msgpack.decode(zlib.decompress(row[0]), type=self._kind) if row else None
        except (zlib.error, msgspec.DecodeError, TypeError):  # zlib's checksum finds the damage that SQLite cannot
            return None

    def put(self, key: str, value: _T) -> None:
        try:
            data = zlib.compress(msgspec.msgpack.encode(value), 1)
        except UnicodeEncodeError:  # It holds a file name that is not UTF-8, and is worked out anew each time.
            return

        def write(cache: sqlite3.Connection) -> None:
            newest = cache.execute("INSERT OR REPLACE INTO entries VALUES (?, ?)", (key, data)).lastrowid
            cache.execute("DELETE FROM entries WHERE rowid <= ? - ?", (newest, self._capacity))

        use_cache(self._name, self._SCHEMA, write)
