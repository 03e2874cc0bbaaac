"""The one database of data: the ledger, the governor's state, outcomes and replay runs.

Format N is reached by running the scripts of `formats/1/` to `formats/N/` in order. A released folder never changes:
a new format is a new folder whose scripts migrate the one before.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from outrider.errors import SourceError
from outrider.sources.home import data_folder, make_private

__all__ = ["Database", "database_path", "open_database", "transaction"]

Database = sqlite3.Connection

_FORMATS = Path(__file__).with_name("formats")
_APPLICATION_ID = int.from_bytes(b"OUTR")
_LOCK_WAIT_SECONDS = 5
_RESTORE = "Nothing was changed. Restore it from a backup, or move it and its -wal file away to start afresh"


def database_path() -> Path:
    return data_folder() / "outrider.db"


@contextmanager
def open_database(*, create: bool = True) -> Iterator[Database]:
    """A connection in which each statement commits by itself, unless it is inside `transaction`.

    With `create=False`, a missing database reads as an empty one and no file is made. Any failure of SQLite or the
    disk, within the block too, raises `SourceError`.
    """
    path = database_path()
    try:
        exists = _exists(path)
        if create and not exists:
            _create(path)
        with closing(_connect(f"{path.as_uri()}?mode=rw" if create or exists else ":memory:")) as database:
            if (create or exists) and _pragma(database, "application_id") != _APPLICATION_ID:
                raise SourceError(f"{path} is damaged, or is not outrider's database. {_RESTORE}")
            _migrate(database, path)
            yield database
    except sqlite3.Error as error:
        raise SourceError(_explain(error, path)) from error


@contextmanager
def transaction(database: Database) -> Iterator[None]:
    """All or nothing, on disk when the block ends. The write lock is taken first, so what is read stays true."""
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def _exists(path: Path) -> bool:
    # SQLite would take an emptied file for a new database, and would replay a stray log into a new one.
    has_log = os.path.exists(f"{path}-wal")
    exists = os.path.exists(path)
    if path.stat().st_size == 0 if exists else has_log:
        raise SourceError(f"{path} is damaged: its content is gone. {_RESTORE}")
    return exists


def _create(path: Path) -> None:
    """Build the database aside and link it into place, so that no process ever sees half of one."""
    draft = path.with_name(f".{path.name}.{os.urandom(8).hex()}.tmp")
    try:
        with ExitStack() as cleanup:
            cleanup.callback(make_private(draft).unlink)
            with closing(_connect(draft.as_uri())) as database:
                _migrate(database, path)
                database.execute("PRAGMA journal_mode = WAL")
            with suppress(FileExistsError):  # another process was first
                os.link(draft, path)
    except OSError as error:
        raise SourceError(f"cannot create {path}: {error.strerror}") from error


def _connect(uri: str) -> Database:
    database = sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
    database.execute("PRAGMA foreign_keys = ON")
    return database


def _migrate(database: Database, path: Path) -> None:
    database.execute("PRAGMA synchronous = FULL")
    newest = max(int(name) for name in os.listdir(_FORMATS) if name.isdigit())
    if _format_of(database, path, newest) == newest:
        return
    with transaction(database):
        for number in range(_format_of(database, path, newest) + 1, newest + 1):
            for script in sorted((_FORMATS / str(number)).glob("*.sql")):
                _run_script(database, script.read_text(encoding="utf-8"))
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {newest}")


def _format_of(database: Database, path: Path, newest: int) -> int:
    found = _pragma(database, "user_version")
    if found > newest:
        raise SourceError(
            f"{path} has format {found}, from a newer outrider; this one reads up to {newest}. "
            "Nothing was changed. Upgrade outrider"
        )
    return found


def _run_script(database: Database, script: str) -> None:
    """Statement by statement, because `executescript` would commit the transaction."""
    statement = ""
    for part in script.split(";"):
        statement += part + ";"
        if sqlite3.complete_statement(statement):
            database.execute(statement)
            statement = ""


def _pragma(database: Database, name: str) -> int:
    return int(database.execute(f"PRAGMA {name}").fetchone()[0])


def _explain(error: sqlite3.Error, path: Path) -> str:
    match getattr(error, "sqlite_errorcode", 0) & 0xFF:
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return f"{path} is locked: another program has held it for {_LOCK_WAIT_SECONDS} s. Close that and try again"
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return f"{path} is damaged ({error}). {_RESTORE}"
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
            return f"cannot write {path} ({error}). Check that the disk has room and that the folder is writable"
        case _:
            return f"cannot use {path}: {error}"
