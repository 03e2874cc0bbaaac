"""Telling which question to the governor became which pull request."""

from datetime import datetime, timedelta

from outrider.engine.governor.reputation import SentPatch, fingerprint_of
from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import DAY, format_time

__all__ = ["MEMORY", "Proposal", "time_of_asking"]

MEMORY = 30 * DAY
"""For how long a proposal counts as recent."""

_CLOCK_SKEW = timedelta(minutes=2)


class Proposal(Record, frozen=True):
    """A pull request that the governor was asked about."""

    time: datetime
    repo: str
    branch: str | None
    title: str | None
    fingerprint: str
    predicted: str
    """The conclusion of the predicted gate."""

    @property
    def patch(self) -> SentPatch:
        return SentPatch(self.repo, self.fingerprint, format_time(self.time))

    def became(self, pull: PullRequest) -> bool:
        """By the first that both know of branch, title and paths."""
        pairs = (
            (self.branch, pull.head_branch),
            (fold(self.title or ""), fold(pull.title)),
            (self.fingerprint, fingerprint_of(pull.files)),
        )
        return next((ours == theirs for ours, theirs in pairs if ours and theirs), False)


def time_of_asking(pull: PullRequest, now: datetime) -> tuple[datetime, datetime]:
    """The span in which a pull request's proposal must lie. What was said after it was opened is no prediction."""
    opened = pull.created_at or pull.closed_at or now
    return opened - MEMORY, opened + _CLOCK_SKEW
