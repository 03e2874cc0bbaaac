"""Rate limits: how many submissions may be made in any window of time, in one repository and in all."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from outrider.engine.governor.submission import Action
from outrider.engine.numbers import non_negative, round0
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import HOUR, MILLISECOND

__all__ = [
    "COUNTED_FOR",
    "GLOBAL_RATES",
    "MINUTE_MS",
    "REPO_RATES",
    "CountedSubmission",
    "Rate",
    "ReachedLimit",
    "reached_limit",
]

MINUTE_MS = 60_000
COUNTED_FOR = HOUR
"""For how long a submission is remembered. No window is longer."""


class Rate(Record, frozen=True):
    limit: float
    window_ms: float

    def slowed(self, cadence_factor: float) -> "Rate":
        """Return this rate with its window stretched. A factor of 0.5 doubles it."""
        if cadence_factor >= 1:
            return self
        return Rate(self.limit, round0(non_negative(self.window_ms) / (non_negative(cadence_factor) or 0.001)))


GLOBAL_RATES = {"open_pr": Rate(30, MINUTE_MS), "comment": Rate(60, MINUTE_MS)}
REPO_RATES = {"open_pr": Rate(3, MINUTE_MS), "comment": Rate(10, MINUTE_MS)}


class CountedSubmission(Record, frozen=True):
    """A submission that was allowed, or that a person was asked to approve."""

    time: datetime
    repo: str
    action: Action
    digest: str | None
    """The same for each question about one submission. None if nothing identifies it."""
    allowed: bool = False


class ReachedLimit(NamedTuple):
    scope: Literal["global", "per_repo"]
    rate: Rate
    wait: timedelta


def reached_limit(
    new: CountedSubmission, earlier: Sequence[CountedSubmission], cadence_factor: float = 1
) -> ReachedLimit | None:
    """Return the limit that keeps a new submission waiting longest, or None if it may go now.

    `earlier` is oldest first. A `cadence_factor` below 1 slows the pull requests to the repository.
    """
    # A new issue asks as much of maintainers as a pull request does.
    kind = "comment" if new.action == "comment" else "open_pr"
    global_rate, repo_rate = GLOBAL_RATES[kind], REPO_RATES[kind]
    if new.action == "open_pr":
        repo_rate = repo_rate.slowed(cadence_factor)

    everywhere = _each_once(new, earlier)
    here = [submission for submission in everywhere if fold(submission.repo) == fold(new.repo)]
    global_wait = _wait(global_rate, everywhere, new.time)
    repo_wait = _wait(repo_rate, here, new.time)
    if repo_wait > global_wait:
        return ReachedLimit("per_repo", repo_rate, repo_wait)
    if global_wait:
        return ReachedLimit("global", global_rate, global_wait)
    return None


def _each_once(new: CountedSubmission, earlier: Sequence[CountedSubmission]) -> list[CountedSubmission]:
    """Return what counts against a new submission: each `allow`, and the first question about each other one."""
    counted = []
    seen = {new.digest}
    for submission in earlier:
        is_asked_again = not submission.allowed and submission.digest is not None and submission.digest in seen
        if submission.action == new.action and not is_asked_again:
            counted.append(submission)
            seen.add(submission.digest)
    return counted


def _wait(rate: Rate, counted: Sequence[CountedSubmission], now: datetime) -> timedelta:
    """Return the time until the window has room for one more."""
    if len(counted) < rate.limit:
        return timedelta()
    must_expire = counted[-int(rate.limit)]
    return max(timedelta(), must_expire.time + rate.window_ms * MILLISECOND - now)
