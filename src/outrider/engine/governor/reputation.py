"""The agent's record in a repository: it is slowed, and then stopped, if its pull requests are closed unmerged."""

from typing import Literal

from outrider.engine.numbers import round_to, whole_count
from outrider.engine.records import Record
from outrider.engine.times import DAY

__all__ = ["RECORD_SPAN", "DecidedPulls", "ReputationThresholds", "Throttle", "reputation_throttle"]

RECORD_SPAN = 365 * DAY
"""For how long a merged or closed pull request counts."""


class DecidedPulls(Record, frozen=True):
    """How many of the agent's pull requests were merged or closed, and how many of those were closed unmerged."""

    decided: float = 0
    unfavorable: float = 0

    @property
    def throttle(self) -> "Throttle":
        return reputation_throttle(self.decided, self.unfavorable)


class ReputationThresholds(Record, frozen=True):
    min_sample_size: float = 5
    throttle_at_ratio: float = 0.5
    floor_at_ratio: float = 0.9
    min_cadence_factor: float = 0.1


class Throttle(Record, frozen=True):
    cadence_factor: float
    throttled: bool
    unfavorable_ratio: float | None
    reason: Literal["insufficient_history", "clean", "throttled", "floored"]


def reputation_throttle(
    decided: float = 0, unfavorable: float = 0, thresholds: ReputationThresholds | None = None
) -> Throttle:
    """Return how much to slow an agent whose pull requests are being closed unmerged."""
    limits, decided = thresholds or ReputationThresholds(), whole_count(decided)
    if decided < max(1, whole_count(limits.min_sample_size)):
        return Throttle(1, False, None, "insufficient_history")
    ratio = min(whole_count(unfavorable), decided) / decided
    if ratio < limits.throttle_at_ratio:
        return Throttle(1, False, round_to(ratio, 3), "clean")
    if ratio >= limits.floor_at_ratio:
        return Throttle(limits.min_cadence_factor, True, round_to(ratio, 3), "floored")
    way = (ratio - limits.throttle_at_ratio) / (limits.floor_at_ratio - limits.throttle_at_ratio)
    return Throttle(round_to(1 - way * (1 - limits.min_cadence_factor), 3), True, round_to(ratio, 3), "throttled")
