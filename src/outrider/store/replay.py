"""Mined tasks, replay runs with their attempts, and the review signals about those runs."""

import json
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import replace

from outrider.engine.calibrate.signals import Accepted
from outrider.engine.digests import digest_of
from outrider.engine.records import to_json
from outrider.engine.replay.records import Attempt, ReplayPlan, ReplayRun, TaskChoice, TaskSet
from outrider.engine.text import printable
from outrider.engine.times import format_time, require_time
from outrider.sources.files import StrPath
from outrider.store.database import Database, transaction

__all__ = [
    "RunHeader",
    "list_runs",
    "load_run",
    "load_signals",
    "load_tasks",
    "save_attempt",
    "save_choice",
    "save_signals",
    "save_tasks",
    "start_run",
]

_T = TypeVar("_T")


class RunHeader(NamedTuple):
    id: str
    repo: str
    started_at: datetime
    task_set: str
    plan: ReplayPlan


def save_tasks(database: Database, repo: StrPath, task_set: TaskSet) -> TaskSet:
    """Make these the repository's tasks, and return them with the user's choices.

    Earlier ones stay for as long as a run needs them.
    """
    with transaction(database):
        return _replace_tasks(database, repo, task_set)


def save_choice(database: Database, repo: StrPath, task_ids: Iterable[str], choice: TaskChoice) -> TaskSet:
    """Record a choice about some of the repository's tasks, and return all its tasks. An edited prompt stays."""
    prompt = choice.prompt and printable(choice.prompt)
    with transaction(database):
        database.executemany(
            """INSERT INTO replay_choices VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET status = excluded.status, prompt = coalesce(excluded.prompt, prompt)""",
            [(os.fsencode(repo), task_id, choice.status, prompt) for task_id in task_ids],
        )
        mined = load_tasks(database, repo)
        assert mined is not None
        return _replace_tasks(database, repo, mined[1])


def load_tasks(database: Database, repo: StrPath) -> tuple[str, TaskSet] | None:
    """The repository's latest tasks, with their id."""
    row = database.execute("SELECT task_set FROM replay_mined WHERE repo = ?", (os.fsencode(repo),)).fetchone()
    return (row[0], _task_set(database, row[0])) if row else None


def start_run(database: Database, repo: StrPath, task_set: str, plan: ReplayPlan, now: datetime) -> RunHeader:
    with transaction(database):
        (number,) = database.execute("SELECT coalesce(max(number), 0) + 1 FROM replay_runs").fetchone()
        run_id = f"{now:%Y%m%d}-{number}"
        row = (number, run_id, os.fsencode(repo), format_time(now), task_set, to_json(plan.redacted()))
        database.execute("INSERT INTO replay_runs VALUES (?, ?, ?, ?, ?, ?)", row)
    return RunHeader(run_id, os.fspath(repo), now, task_set, plan)


def list_runs(database: Database, repo: StrPath | None = None) -> Iterator[RunHeader]:
    """The runs of one repository or of all, the latest first."""
    rows = database.execute(
        "SELECT id, repo, started_at, task_set, plan FROM replay_runs WHERE :repo IS NULL OR repo = :repo"
        " ORDER BY number DESC",
        {"repo": repo and os.fsencode(repo)},
    ).fetchall()
    for run_id, folder, started_at, task_set, plan in rows:
        yield RunHeader(run_id, os.fsdecode(folder), require_time(started_at), task_set, _decode(plan, ReplayPlan))


def load_run(database: Database, header: RunHeader) -> ReplayRun:
    """Return a run without the tasks that the user has dropped since."""
    task_set = _task_set(database, header.task_set)
    dropped = {task for task, choice in _choices(database, header.repo).items() if choice.status == "dropped"}
    tasks = [replace(task, choice="dropped") if task.id in dropped else task for task in task_set.tasks]
    plan = replace(header.plan, task_ids=[task for task in header.plan.task_ids if task not in dropped])

    rows = database.execute("SELECT body FROM replay_attempts WHERE run = ?", (header.id,))
    stored = {attempt.key: attempt for attempt in (_decode(body, Attempt) for (body,) in rows)}
    attempts = [stored[key] for key in plan.keys if key in stored]
    pending = len(plan.keys) - len(attempts)
    return ReplayRun(header.id, header.repo, header.started_at, plan, replace(task_set, tasks=tasks), attempts, pending)


def save_attempt(database: Database, run_id: str, attempt: Attempt) -> None:
    row = (run_id, *attempt.key, to_json(attempt))
    database.execute("INSERT OR REPLACE INTO replay_attempts VALUES (?, ?, ?, ?, ?)", row)


def save_signals(database: Database, signal: str, rows: Iterable[Accepted]) -> None:
    values = [(row.replay_run_id, signal, row.run_id, to_json(row)) for row in rows]
    database.executemany("INSERT OR REPLACE INTO replay_signals VALUES (?, ?, ?, ?)", values)


def load_signals(database: Database, signal: str, run_id: str) -> list[Any]:
    """The JSON of the accepted rows about one run."""
    query = "SELECT body FROM replay_signals WHERE run = ? AND signal = ? ORDER BY review"
    return [json.loads(body) for (body,) in database.execute(query, (run_id, signal))]


def _replace_tasks(database: Database, repo: StrPath, task_set: TaskSet) -> TaskSet:
    choices = _choices(database, repo)
    task_set = replace(task_set, tasks=[task.chosen(choices.get(task.id)) for task in task_set.tasks])
    body = to_json(task_set)
    digest = digest_of(body)
    database.execute("INSERT OR IGNORE INTO replay_task_sets VALUES (?, ?)", (digest, body))
    database.execute("INSERT OR REPLACE INTO replay_mined VALUES (?, ?)", (os.fsencode(repo), digest))
    database.execute(
        """DELETE FROM replay_task_sets
           WHERE id NOT IN (SELECT task_set FROM replay_mined UNION SELECT task_set FROM replay_runs)"""
    )
    return task_set


def _choices(database: Database, repo: StrPath) -> dict[str, TaskChoice]:
    rows = database.execute("SELECT task, status, prompt FROM replay_choices WHERE repo = ?", (os.fsencode(repo),))
    return {task: TaskChoice(status, prompt) for task, status, prompt in rows}


def _task_set(database: Database, digest: str) -> TaskSet:
    return _decode(database.execute("SELECT body FROM replay_task_sets WHERE id = ?", (digest,)).fetchone()[0], TaskSet)


def _decode(body: str, kind: type[_T]) -> _T:
    # Python's parser accepts the lone surrogates of a file name that is not UTF-8.
    return msgspec.convert(json.loads(body), kind)
