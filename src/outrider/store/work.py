"""The runs of `work`: each item as it stood after its last step, and every patch that an agent left."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits
from outrider.engine.records import from_json
from outrider.engine.text import printable
from outrider.engine.work.patches import pack_edits, patch_id_of, unpack_edits
from outrider.engine.work.records import Assignment, WorkItem, WorkRound, WorkRun
from outrider.errors import InputError
from outrider.sources.git import Git
from outrider.store.database import Database, open_database, transaction
from outrider.store.redaction import execute_redacted

__all__ = [
    "PastRound",
    "add_run",
    "delete_run",
    "list_rounds",
    "list_runs",
    "load_assignment",
    "load_patch",
    "load_run",
    "save_item",
    "update_run",
]


class PastRound(NamedTuple):
    run_id: str
    started_at: datetime
    """When its run began."""
    issue_number: int | None
    title: str
    round: WorkRound


def add_run(git: Git, run: WorkRun, assignments: Sequence[Assignment | None]) -> None:
    with open_database() as database, transaction(database):
        statement = "INSERT INTO work_runs VALUES (?, ?, ?)"
        execute_redacted(database, statement, run.run_id, _key(git), replace(run, items=()))
        for position, (item, assignment) in enumerate(zip(run.items, assignments, strict=True)):
            execute_redacted(
                database, "INSERT INTO work_items VALUES (?, ?, ?, ?)", run.run_id, position, item, assignment
            )


def update_run(run: WorkRun) -> None:
    """Store a run's settings and caps. Its items stay as they are."""
    with open_database() as database:
        execute_redacted(database, "UPDATE work_runs SET record = ? WHERE id = ?", replace(run, items=()), run.run_id)


def save_item(run_id: str, position: int, item: WorkItem, edits: Edits | None = None) -> None:
    """Store an item together with the patch of its newest round. A patch is never redacted, or it would not apply."""
    with open_database() as database, transaction(database):
        if edits:
            row = (run_id, patch_id_of(edits), pack_edits(edits))
            database.execute("INSERT OR IGNORE INTO work_patches VALUES (?, ?, ?)", row)
        statement = "UPDATE work_items SET record = ? WHERE run_id = ? AND position = ?"
        execute_redacted(database, statement, item, run_id, position)


def load_run(run_id: str) -> WorkRun:
    """Raises `InputError` if there is no such run."""
    with open_database(create=False) as database:
        row = execute_redacted(database, "SELECT record FROM work_runs WHERE id = ?", run_id).fetchone()
        if row is None:
            raise InputError(f"there is no run {run_id!r}; `outrider work list --all` shows them")
        return _with_items(database, row[0])


def list_runs(git: Git | None = None) -> list[WorkRun]:
    """Return the runs in a repository, or all runs, the newest first."""
    query = "SELECT record FROM work_runs WHERE git_folder = coalesce(?, git_folder) ORDER BY rowid DESC"
    with open_database(create=False) as database:
        rows = execute_redacted(database, query, _key(git) if git else None).fetchall()
        return [_with_items(database, record) for (record,) in rows]


def list_rounds(git: Git) -> Iterator[PastRound]:
    """Yield the checked rounds in a repository, each with its problems, the oldest first."""
    for run in reversed(list_runs(git)):
        for item in run.items:
            for each in item.rounds:
                if each.proof is not None:
                    yield PastRound(run.run_id, run.started_at, item.issue_number, item.title, each)


def load_assignment(run_id: str, position: int) -> Assignment:
    query = "SELECT assignment FROM work_items WHERE run_id = ? AND position = ?"
    with open_database(create=False) as database:
        return from_json(database.execute(query, (run_id, position)).fetchone()[0], Assignment)


def load_patch(run_id: str, patch_id: str) -> Edits:
    if not patch_id:
        return {}
    query = "SELECT edits FROM work_patches WHERE run_id = ? AND id = ?"
    with open_database(create=False) as database:
        return unpack_edits(database.execute(query, (run_id, patch_id)).fetchone()[0])


def delete_run(run_id: str) -> None:
    with open_database(create=False) as database:
        database.execute("PRAGMA secure_delete = ON")  # A patch may hold a credential.
        database.execute("DELETE FROM work_runs WHERE id = ?", (run_id,))


def _with_items(database: Database, record: str) -> WorkRun:
    run = from_json(record, WorkRun)
    rows = database.execute("SELECT record FROM work_items WHERE run_id = ? ORDER BY position", (run.run_id,))
    return replace(run, items=tuple(from_json(item, WorkItem) for (item,) in rows))


def _key(git: Git) -> str:
    return printable(str(git.common_folder))
