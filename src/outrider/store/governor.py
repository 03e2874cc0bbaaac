"""The governor's state: the pause, and each repository's run and rate counters."""

from typing import TypeVar

import msgspec

from outrider.engine.governor.proposals import Proposal
from outrider.engine.governor.rates import Buckets
from outrider.engine.governor.standing import Counters, Pause, Run, Standing
from outrider.engine.records import Record
from outrider.errors import SourceError
from outrider.store.database import Database, database_path
from outrider.store.outcomes import load_history, load_recent

__all__ = ["halted_repos", "load_pause", "load_run", "load_standing", "save_counters", "save_pause", "save_run"]

_R = TypeVar("_R", bound=Record)
_ALL = ""


def load_standing(database: Database, repo: str, proposal: Proposal | None = None) -> Standing:
    """All that is stored about a repository and bears on a decision."""
    recent = load_recent(database, proposal) if proposal else ()
    counters, history = _load_counters(database, repo), load_history(database, repo)
    return Standing(load_pause(database), load_run(database, repo), counters, history, recent)


def load_pause(database: Database) -> Pause | None:
    return _load(database, "pause", _ALL, Pause)


def save_pause(database: Database, pause: Pause | None) -> None:
    _save(database, "pause", _ALL, pause)


def load_run(database: Database, repo: str) -> Run:
    return _load(database, "run", repo, Run) or Run()


def save_run(database: Database, repo: str, run: Run | None) -> None:
    _save(database, "run", repo, run)


def halted_repos(database: Database) -> list[str]:
    names = database.execute("SELECT name FROM governor_state WHERE kind = 'run' ORDER BY name").fetchall()
    return [name for (name,) in names if load_run(database, name).halted]


def _load_counters(database: Database, repo: str) -> Counters:
    """The global counters, and those of one repository."""
    shared, own = (_load(database, "counters", name, Counters) or Counters() for name in (_ALL, repo))
    return Counters(Buckets(shared.buckets.overall, own.buckets.per_repo), own.backoff_attempts)


def save_counters(database: Database, repo: str, counters: Counters) -> None:
    _save(database, "counters", _ALL, Counters(Buckets(overall=counters.buckets.overall)))
    _save(database, "counters", repo, Counters(Buckets(per_repo=counters.buckets.per_repo), counters.backoff_attempts))


def _load(database: Database, kind: str, name: str, record: type[_R]) -> _R | None:
    query = "SELECT value FROM governor_state WHERE kind = ? AND name = ?"
    row = database.execute(query, (kind, name.lower())).fetchone()
    try:
        return msgspec.json.decode(row[0], type=record) if row else None
    except msgspec.DecodeError as error:
        raise SourceError(
            f"{database_path()} is damaged: its {kind} cannot be read. Restore it from a backup"
        ) from error


def _save(database: Database, kind: str, name: str, record: Record | None) -> None:
    if record is None:
        database.execute("DELETE FROM governor_state WHERE kind = ? AND name = ?", (kind, name.lower()))
    else:
        value = msgspec.json.encode(record).decode()
        database.execute("REPLACE INTO governor_state VALUES (?, ?, ?)", (kind, name.lower(), value))
