"""Recording what became of the operator's own pull requests."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from outrider.engine.governor.events import LedgerEvent
from outrider.engine.issues import PullRequest
from outrider.engine.names import require_login
from outrider.engine.records import Record
from outrider.engine.text import counted, fold
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.sources.progress import Progress, no_progress
from outrider.store.database import Database, open_database, transaction
from outrider.store.ledger import append_event
from outrider.store.outcomes import PredictionCounts, count_outcomes, find_proposal, load_outcome, save_outcome
from outrider.workflows.github import user_pulls

__all__ = ["SyncResult", "sync_outcomes"]


class SyncResult(Record, frozen=True):
    login: str
    merged: int
    closed: int
    open: int
    changed: int
    """Those that are new, or whose state is."""
    predicted: int
    """Those that the governor was asked about before they were opened."""
    outcomes: PredictionCounts
    """Of all that is stored."""
    skipped: tuple[str, ...]


def sync_outcomes(
    login: str,
    files: Sequence[StrPath] | StrPath = (),
    *,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> SyncResult:
    """Record the state of a user's pull requests beside the gate verdicts that were predicted for them.

    They are read from saved `gh` exports or, without `files`, from GitHub. Running it again changes nothing.
    """
    login = require_login(login)
    listing = user_pulls(login, files, None, progress)
    own = []
    skipped: Counter[str] = Counter()
    for pull in listing.pulls:
        if reason := _reason_to_skip(pull, login):
            skipped[reason] += 1
        else:
            own.append(pull)
    moment = resolve_now(now)
    with open_database() as database, transaction(database):
        changed, predicted = _record(database, own, moment)
        if changed:
            payload = {"login": login, "changed": changed}
            event = LedgerEvent("allowed", None, "sync", "recorded", "outcomes_changed", payload)
            append_event(database, event, moment)
        outcomes = count_outcomes(database)
    states = Counter(pull.state for pull in own)
    notes = (*listing.notes, *(f"{counted(count, 'pull request')} {reason}" for reason, count in skipped.items()))
    return SyncResult(login, states["merged"], states["closed"], states["open"], changed, predicted, outcomes, notes)


def _reason_to_skip(pull: PullRequest, login: str) -> str | None:
    if fold(pull.author) != fold(login):
        return "by other authors" if pull.author else "without an author; export the field `author` too"
    return None if pull.repo else "without a repository; export the field `url` too"


def _record(database: Database, pulls: list[PullRequest], now: datetime) -> tuple[int, int]:
    changed = predicted = 0
    for pull in sorted(pulls, key=lambda pull: pull.number):
        state, proposal_id = load_outcome(database, pull)
        proposal_id = proposal_id or find_proposal(database, pull, now)
        save_outcome(database, pull, proposal_id, now)
        changed += load_outcome(database, pull)[0] != state
        predicted += proposal_id is not None
    return changed, predicted
