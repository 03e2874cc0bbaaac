"""The operator's side of the governor: the kill switch, halts, reports of usage, and the ledger."""

from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from outrider.engine.config import CapLimits
from outrider.engine.governor.events import LedgerEvent, Scope, kill_switch_transition
from outrider.engine.governor.runs import (
    Attempts,
    Caps,
    Halt,
    Outcome,
    RunState,
    Usage,
    evaluate_caps,
    evaluate_run_halt,
)
from outrider.engine.governor.state import Pause
from outrider.engine.numbers import is_number
from outrider.engine.records import Record
from outrider.engine.times import format_time, require_time
from outrider.errors import InputError, SourceError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.store.database import Database, open_database, transaction
from outrider.store.governor import halted_repos, load_pause, load_run, save_pause, save_run
from outrider.store.ledger import LedgerEntry, append_event, read_events
from outrider.store.outcomes import clear_record, load_record
from outrider.workflows.governor.rules import load_operator, locate

__all__ = [
    "SwitchState",
    "UsageReport",
    "pause_governor",
    "read_ledger",
    "record_usage",
    "report_run",
    "resume_governor",
]

_MAX_AMOUNT = 1e15


class SwitchState(Record, frozen=True):
    """What stops submissions after a pause or a resume."""

    changed: bool
    paused: bool
    paused_by_variable: bool
    """OUTRIDER_KILL_SWITCH is on in this process."""
    halted: tuple[str, ...]
    """The repositories whose runs are halted."""
    cleared: str | None
    """The repository whose halt, usage and poor record were just cleared."""


class UsageReport(Record, frozen=True):
    repo_full_name: str
    should_halt: bool
    reason: str
    caps: Caps
    run: RunState
    event_id: int


def pause_governor(reason: str = "", *, now: datetime | str | None = None) -> SwitchState:
    """Turn the kill switch on: every submission is denied until `resume_governor`."""
    pause = Pause(resolve_now(now), reason.encode(errors="replace").decode())
    try:
        with open_database() as database, transaction(database):
            return _switch_state(database, _set_pause(database, pause, pause.since))
    except SourceError as error:
        raise SourceError(f"{error}. Nothing was paused; OUTRIDER_KILL_SWITCH=1 needs no disk") from error


def resume_governor(repo: StrPath | None = None, *, now: datetime | str | None = None) -> SwitchState:
    """Turn the kill switch off or, given a repository, clear its halt, its usage and a poor record instead."""
    moment = resolve_now(now)
    name = None if repo is None else locate(repo).name
    with open_database() as database, transaction(database):
        if name is None:
            return _switch_state(database, _set_pause(database, None, moment))
        changed = _clear_repository(database, name, moment)
        return _switch_state(database, changed, cleared=name if changed else None)


def report_run(
    repo: StrPath = ".",
    *,
    budget: float = 0,
    turns: float = 0,
    elapsed_ms: float = 0,
    outcome: Outcome | None = None,
    now: datetime | str | None = None,
) -> UsageReport:
    """Add usage to the present attempt on a repository and, with an outcome, end that attempt.

    The result says whether the run must halt. A halt lasts until `resume_governor(repo)`.
    """
    if not all(is_number(amount) and 0 <= amount <= _MAX_AMOUNT for amount in (budget, turns, elapsed_ms)):
        raise InputError(f"budget, turns and elapsed time must be numbers from 0 to {_MAX_AMOUNT:g}")
    if outcome not in (None, *get_args(Outcome)):
        raise InputError(f"{outcome!r} is not an outcome; choose from {', '.join(get_args(Outcome))}")
    name, policy, usage = locate(repo).name, load_operator().policy, Usage(budget, turns, elapsed_ms)
    with open_database() as database, transaction(database):
        run, halt = load_run(database, name).after(usage, outcome, policy)
        save_run(database, name, run)
        event = _usage_event(name, halt, {"usage": usage, "outcome": outcome})
        event_id = append_event(database, event, resolve_now(now))
    return UsageReport(name, halt.should_halt, halt.reason, evaluate_caps(run.usage, policy.cap_limits), run, event_id)


def record_usage(
    repo: StrPath, usage: Usage, *, earlier: Usage, limits: CapLimits, now: datetime | str | None = None
) -> Halt:
    """Record a step's usage in the ledger, and say whether its attempt has reached a cap with the `earlier` steps.

    This is for a caller that keeps each attempt's total itself, so that several can run in one repository at once. A
    cap then stops that attempt alone, and the repository is not halted.
    """
    total = earlier + usage
    halt = evaluate_run_halt(total, limits, Attempts())
    event = _usage_event(locate(repo).name, halt, {"usage": usage, "outcome": None, "total": total})
    with open_database() as database:
        append_event(database, event, resolve_now(now))
    return halt


def read_ledger(
    repo: StrPath | None = None,
    *,
    action: str | None = None,
    event_type: str | None = None,
    decision: str | None = None,
    since: datetime | str | None = None,
    until: datetime | str | None = None,
    limit: int = 0,
) -> Iterator[LedgerEntry]:
    """Yield the last `limit` events that pass every filter (all, for 0), oldest first. `until` is left out."""
    filters = {
        "repo =": None if repo is None else locate(repo).name,
        "action =": action,
        "event_type =": event_type,
        "decision =": decision,
        "time >=": None if since is None else format_time(require_time(since)),
        "time <": None if until is None else format_time(require_time(until)),
    }
    given = {comparison: value for comparison, value in filters.items() if value is not None}
    with open_database(create=False) as database:
        yield from read_events(database, given, limit)


def _usage_event(repo: str, halt: Halt, payload: dict[str, object]) -> LedgerEvent:
    decision = "halt" if halt.should_halt else "continue"
    return LedgerEvent(halt.ledger_event_type, repo, "report", decision, halt.ledger_reason, payload)


def _set_pause(database: Database, pause: Pause | None, now: datetime) -> bool:
    """Return whether that changed anything."""
    event = kill_switch_transition(_scope(load_pause(database)), _scope(pause), "all")
    if event is None:
        return False
    if pause and pause.reason:
        event.payload["note"] = pause.reason
    save_pause(database, pause)
    append_event(database, event, now)
    return True


def _clear_repository(database: Database, repo: str, now: datetime) -> bool:
    """Return whether there was anything to clear."""
    cleared: dict[str, object] = {}
    run = load_run(database, repo)
    if run != RunState():
        save_run(database, repo, None)
        cleared["run"] = run
    record = load_record(database, repo, now)
    if record.throttle.throttled:  # A good record stays, to be set against later closes.
        clear_record(database, repo)
        cleared["record"] = record
    if cleared:
        append_event(database, LedgerEvent("allowed", repo, "all", "resumed", "run_cleared", cleared), now)
    return bool(cleared)


def _switch_state(database: Database, changed: bool, cleared: str | None = None) -> SwitchState:
    return SwitchState(
        changed=changed,
        paused=load_pause(database) is not None,
        paused_by_variable=load_operator().has_kill_switch_on,
        halted=tuple(halted_repos(database)),
        cleared=cleared,
    )


def _scope(pause: Pause | None) -> Scope:
    return "global" if pause else "none"
