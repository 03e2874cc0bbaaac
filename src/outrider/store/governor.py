"""The governor's state: the pause, each repository's run, and the submissions that count towards the rate limits."""

from datetime import datetime
from typing import TypeVar

from outrider.engine.governor.proposals import ProposedPull
from outrider.engine.governor.rates import COUNTED_FOR, CountedSubmission
from outrider.engine.governor.runs import RunState
from outrider.engine.governor.state import GovernorState, Pause
from outrider.engine.records import Record, from_json
from outrider.engine.times import format_time
from outrider.errors import SourceError
from outrider.store.database import Database, database_path
from outrider.store.outcomes import load_earlier_patches, load_record
from outrider.store.redaction import execute_redacted

__all__ = [
    "count_submission",
    "expire_submissions",
    "halted_repos",
    "load_pause",
    "load_run",
    "load_state",
    "save_pause",
    "save_run",
]

_R = TypeVar("_R", bound=Record)
_ALL_REPOSITORIES = ""


def load_state(database: Database, repo: str, now: datetime, proposal: ProposedPull | None = None) -> GovernorState:
    return GovernorState(
        pause=load_pause(database),
        run=load_run(database, repo),
        record=load_record(database, repo, now),
        counted=_load_counted(database, now),
        earlier_patches=load_earlier_patches(database, proposal) if proposal else (),
    )


def load_pause(database: Database) -> Pause | None:
    return _load(database, "pause", _ALL_REPOSITORIES, Pause)


def save_pause(database: Database, pause: Pause | None) -> None:
    _save(database, "pause", _ALL_REPOSITORIES, pause)


def load_run(database: Database, repo: str) -> RunState:
    return _load(database, "run", repo, RunState) or RunState()


def save_run(database: Database, repo: str, run: RunState | None) -> None:
    _save(database, "run", repo, run)


def halted_repos(database: Database) -> list[str]:
    names = database.execute("SELECT name FROM governor_state WHERE kind = 'run' ORDER BY name").fetchall()
    return [name for (name,) in names if load_run(database, name).halted]


def count_submission(database: Database, submission: CountedSubmission) -> None:
    if submission.allowed:  # It takes the place of the questions that a person was asked about it.
        database.execute("DELETE FROM counted_submissions WHERE digest = ? AND NOT allowed", (submission.digest,))
    values = (format_time(submission.time), submission.repo, submission.action, submission.digest, submission.allowed)
    execute_redacted(database, "INSERT INTO counted_submissions VALUES (?, ?, ?, ?, ?)", *values)


def expire_submissions(database: Database, now: datetime) -> None:
    """Forget the old ones. Those in the future move to now, so that a clock that stepped back costs one window."""
    database.execute("DELETE FROM counted_submissions WHERE time <= ?", (format_time(now - COUNTED_FOR),))
    database.execute("UPDATE counted_submissions SET time = :now WHERE time > :now", {"now": format_time(now)})


def _load_counted(database: Database, now: datetime) -> tuple[CountedSubmission, ...]:
    rows = database.execute(
        "SELECT min(time, ?), repo, action, digest, allowed FROM counted_submissions WHERE time > ? ORDER BY time",
        (format_time(now), format_time(now - COUNTED_FOR)),
    )
    return tuple(
        CountedSubmission(datetime.fromisoformat(time), repo, action, digest, bool(allowed))
        for time, repo, action, digest, allowed in rows
    )


def _load(database: Database, kind: str, name: str, record: type[_R]) -> _R | None:
    query = "SELECT value FROM governor_state WHERE kind = ? AND name = ?"
    row = execute_redacted(database, query, kind, name.lower()).fetchone()
    if row is None:
        return None
    try:
        return from_json(row[0], record)
    except ValueError as error:
        problem = f"{database_path()} is damaged: its {kind} cannot be read. Restore it from a backup"
        raise SourceError(problem) from error


def _save(database: Database, kind: str, name: str, record: Record | None) -> None:
    if record is None:
        execute_redacted(database, "DELETE FROM governor_state WHERE kind = ? AND name = ?", kind, name.lower())
    else:
        execute_redacted(database, "REPLACE INTO governor_state VALUES (?, ?, ?)", kind, name.lower(), record)
