"""The operator's side of the governor: the kill switch, halts, reports of usage, and the ledger."""

from collections.abc import Iterator
from datetime import datetime
from typing import get_args

from outrider.engine.governor.runs import Caps, Usage, evaluate_caps
from outrider.engine.governor.standing import Outcome, Pause, Run
from outrider.engine.governor.switches import LedgerEvent, Scope, kill_switch_transition, resolve_action_mode
from outrider.engine.numbers import is_number
from outrider.engine.records import Record
from outrider.engine.times import format_time, require_time
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.store.database import open_database, transaction
from outrider.store.governor import halted_repos, load_pause, load_run, save_pause, save_run
from outrider.store.ledger import LedgerEntry, append_event, read_events
from outrider.workflows.governor.rules import load_operator, locate

__all__ = ["RunReport", "Switch", "pause_governor", "read_ledger", "report_run", "resume_governor"]

_MAX_AMOUNT = 1e15


class Switch(Record, frozen=True):
    """What stops submissions after a pause or a resume."""

    changed: bool
    paused: bool
    paused_by_variable: bool
    """OUTRIDER_KILL_SWITCH is on in this process."""
    halted: tuple[str, ...]
    """The repositories whose runs are halted."""
    cleared: str | None
    """The repository whose halt and usage were just cleared."""


class RunReport(Record, frozen=True):
    repo_full_name: str
    should_halt: bool
    reason: str
    caps: Caps
    run: Run
    event_id: int


def pause_governor(reason: str = "", *, now: datetime | str | None = None) -> Switch:
    """Turn the kill switch on: every submission is denied until `resume_governor`."""
    return _switch(Pause(resolve_now(now), reason.encode(errors="replace").decode()), None, resolve_now(now))


def resume_governor(repo: StrPath | None = None, *, now: datetime | str | None = None) -> Switch:
    """Turn the kill switch off or, given a repository, clear its halt and its usage instead."""
    return _switch(None, None if repo is None else locate(repo).name, resolve_now(now))


def report_run(
    repo: StrPath = ".",
    *,
    budget: float = 0,
    turns: float = 0,
    elapsed_ms: float = 0,
    outcome: Outcome | None = None,
    now: datetime | str | None = None,
) -> RunReport:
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
        decision, payload = "halt" if halt.should_halt else "continue", {"usage": usage, "outcome": outcome}
        event = LedgerEvent(halt.ledger_event_type, name, "report", decision, halt.ledger_reason, payload)
        event_id = append_event(database, event, resolve_now(now))
    return RunReport(name, halt.should_halt, halt.reason, evaluate_caps(run.usage, policy.cap_limits), run, event_id)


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
    """The last `limit` events that pass every filter (all, for 0), oldest first. `until` itself is left out."""
    tests = {
        "repo =": None if repo is None else locate(repo).name,
        "action =": action,
        "event_type =": event_type,
        "decision =": decision,
        "time >=": None if since is None else format_time(require_time(since)),
        "time <": None if until is None else format_time(require_time(until)),
    }
    with open_database(create=False) as database:
        yield from read_events(database, {test: value for test, value in tests.items() if value is not None}, limit)


def _switch(pause: Pause | None, repo: str | None, now: datetime) -> Switch:
    with open_database() as database, transaction(database):
        if repo is None:
            event = kill_switch_transition(_scope(load_pause(database)), _scope(pause), "all")
            if event:
                event.payload.update({"note": pause.reason} if pause and pause.reason else {})
                save_pause(database, pause)
        else:
            run = load_run(database, repo)
            event = (
                LedgerEvent("allowed", repo, "all", "resumed", "run_cleared", {"run": run}) if run != Run() else None
            )
            save_run(database, repo, None)
        if event:
            append_event(database, event, now)
        paused, halted = load_pause(database) is not None, tuple(halted_repos(database))
    by_variable = resolve_action_mode(load_operator().kill_switch_env).mode == "paused"
    return Switch(event is not None, paused, by_variable, halted, repo if event else None)


def _scope(pause: Pause | None) -> Scope:
    return "global" if pause else "none"
