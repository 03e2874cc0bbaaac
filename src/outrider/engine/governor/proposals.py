"""Telling which question to the governor became which pull request."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from outrider.engine.governor.reputation import SentPatch, fingerprint_of
from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import DAY, format_time

__all__ = ["MEMORY", "Proposal", "find_proposal"]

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
    id: int | None = None

    @property
    def patch(self) -> SentPatch:
        return SentPatch(self.repo, self.fingerprint, format_time(self.time))

    def became(self, pull: PullRequest) -> bool:
        """By the first that both know of branch, title and paths. A prediction must precede its pull request."""
        opened = pull.created_at or pull.closed_at
        if opened and not -_CLOCK_SKEW <= opened - self.time <= MEMORY:
            return False
        pairs = (
            (self.branch, pull.head_branch),
            (fold(self.title or ""), fold(pull.title)),
            (self.fingerprint, fingerprint_of(pull.files)),
        )
        return next((ours == theirs for ours, theirs in pairs if ours and theirs), False)


def find_proposal(pull: PullRequest, proposals: Iterable[Proposal]) -> Proposal | None:
    """The last of the proposals that fit."""
    fitting = (proposal for proposal in proposals if proposal.became(pull))
    return max(fitting, key=lambda proposal: (proposal.time, proposal.id), default=None)
