"""The one database of data: the ledger, the governor's state, outcomes and replay runs.

Format N is reached by running the scripts of `formats/1/` to `formats/N/` in order. A released folder never changes:
a new format is a new folder whose scripts migrate the one before.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from outrider.errors import SourceError
from outrider.sources.home import data_folder, make_private

__all__ = ["Database", "database_path", "open_database", "transaction"]

Database = sqlite3.Connection

_FORMATS = Path(__file__).with_name("formats")
_APPLICATION_ID = int.from_bytes(b"OUTR")
_LOCK_WAIT_SECONDS = 5
_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_RESTORE = "Nothing was changed. Restore it from a backup, or move it and its -wal file away to start afresh"


def database_path() -> Path:
    return data_folder() / "outrider.db"


@contextmanager
def open_database(*, create: bool = True) -> Iterator[Database]:
    """Open a connection in which each statement commits by itself, unless it is inside `transaction`.

    With `create=False` no file is made: a missing database reads as an empty one, and one in a read-only folder or on
    a full disk can still be read. Any failure of SQLite or the disk, within the block too, raises `SourceError`.
    """
    path = database_path()
    try:
        with ExitStack() as connections:
            yield _open(path, connections, create)
    except sqlite3.Error as error:
        raise SourceError(_explain(error, path)) from error


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """Do all or nothing, on disk when the block ends. The write lock is taken first, so what is read stays true."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _open(path: Path, connections: ExitStack, create: bool) -> Database:
    if not _exists(path):
        if not create:
            empty = _connect(":memory:", connections)
            _migrate(empty, path)
            return empty
        _create(path)
    try:
        database = _connect(f"{path.as_uri()}?mode=rw", connections)
        _require_ours(database, path)
        _migrate(database, path)
    except sqlite3.Error as error:
        if create or _error_code(error) not in _CANNOT_WRITE:
            raise
        connections.close()
        return _open_read_only(path, connections)
    return database


def _open_read_only(path: Path, connections: ExitStack) -> Database:
    """Open the database without writing a byte. An ordinary reader must write the index of the write-ahead log."""
    log = Path(f"{path}-wal")
    has_log = log.exists() and log.stat().st_size > 0
    # Without a log the file holds every transaction. With one, SQLite can keep the log's index in memory.
    options = "readonly_shm=1" if has_log else "immutable=1"
    database = _connect(f"{path.as_uri()}?mode=ro&{options}", connections)
    _require_ours(database, path)
    if _format_of(database, path) == _newest_format():
        return database
    migrated = _connect(":memory:", connections)
    database.backup(migrated)
    _migrate(migrated, path)
    migrated.execute("PRAGMA query_only = ON")  # A write to the copy would be lost.
    return migrated


def _require_ours(database: Database, path: Path) -> None:
    if _pragma(database, "application_id") != _APPLICATION_ID:
        raise SourceError(f"{path} is damaged, or is not outrider's database. {_RESTORE}")


def _exists(path: Path) -> bool:
    # SQLite would take an emptied file for a new database, and would replay a stray log into a new one.
    has_log = os.path.exists(f"{path}-wal")
    exists = os.path.exists(path)
    is_lost = path.stat().st_size == 0 if exists else has_log
    if is_lost:
        raise SourceError(f"{path} is damaged: its content is gone. {_RESTORE}")
    return exists


def _create(path: Path) -> None:
    """Build the database aside and link it into place, so that no process ever sees half of one."""
    draft = path.with_name(f".{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        with ExitStack() as cleanup:
            cleanup.callback(make_private(draft).unlink)
            with ExitStack() as connections:
                database = _connect(draft.as_uri(), connections)
                _migrate(database, path)
                database.execute("PRAGMA journal_mode = WAL")
            with suppress(FileExistsError):  # another process was first
                os.link(draft, path)
    except OSError as error:
        raise SourceError(f"cannot create {path}: {error.strerror}") from error


def _connect(uri: str, connections: ExitStack) -> Database:
    database = sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
    connections.callback(database.close)
    database.execute("PRAGMA foreign_keys = ON")
    return database


def _migrate(database: Database, path: Path) -> None:
    database.execute("PRAGMA synchronous = FULL")
    newest = _newest_format()
    if _format_of(database, path) == newest:
        return
    with transaction(database):
        for number in range(_format_of(database, path) + 1, newest + 1):
            for script in sorted((_FORMATS / str(number)).glob("*.sql")):
                _run_script(database, script.read_text(encoding="utf-8"))
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {newest}")


def _newest_format() -> int:
    return max(int(name) for name in os.listdir(_FORMATS) if name.isdigit())


def _format_of(database: Database, path: Path) -> int:
    found, newest = _pragma(database, "user_version"), _newest_format()
    if found > newest:
        raise SourceError(
            f"{path} has format {found}, from a newer outrider; this one reads up to {newest}. "
            "Nothing was changed. Upgrade outrider"
        )
    return found


def _run_script(database: Database, script: str) -> None:
    """Run it statement by statement, because `executescript` would commit the transaction."""
    statement = ""
    for part in script.split(";"):
        statement += part + ";"
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""


def _pragma(database: Database, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _error_code(error: sqlite3.Error) -> int:
    """Return the primary result code, without the details that SQLite adds in the higher bits."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain(error: sqlite3.Error, path: Path) -> str:
    code = _error_code(error)
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return f"{path} is locked: another program has held it for {_LOCK_WAIT_SECONDS} s. Close that and try again"
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{path} is damaged ({error}). {_RESTORE}"
    if code in _CANNOT_WRITE:
        return f"cannot write {path} ({error}). Check that the disk has room and that the folder is writable"
    return f"cannot use {path}: {error}"
