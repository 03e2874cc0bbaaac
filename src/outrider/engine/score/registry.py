"""A repository's entry in the registry, and the decay of a score with age."""

import math
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal

from msgspec import field

from outrider.engine.numbers import clamp, unit
from outrider.engine.records import Record
from outrider.engine.score.constants import Constants

__all__ = ["Lane", "RegistryEntry", "TimeDecay", "time_decay"]

Lane = Literal["unknown", "inactive", "direct_pr", "issue_discovery", "split"]

_LONGEST_GRACE_HOURS = 168
_LARGEST_EXPONENT = 700
_DEFAULTS = Constants()


class TimeDecay(Record, frozen=True):
    """What is given here beats the constants."""

    grace_period_hours: float | None = None
    sigmoid_midpoint_days: float | None = None
    sigmoid_steepness: float | None = None
    min_multiplier: float | None = None


_NO_OVERRIDES = TimeDecay()


class RegistryEntry(Record, frozen=True):
    emission_share: float = 0
    issue_discovery_share: float = 0
    label_multipliers: dict[str, float] = field(default_factory=dict)
    """The keys are `fnmatch` patterns."""
    default_label_multiplier: float = 1
    fixed_base_score: float | None = None
    maintainer_cut: float = 0
    time_decay: TimeDecay = _NO_OVERRIDES

    @property
    def lane(self) -> Lane:
        if not unit(self.emission_share):
            return "inactive"
        discovery = unit(self.issue_discovery_share)
        return "direct_pr" if discovery == 0 else "issue_discovery" if discovery == 1 else "split"

    def label_multiplier(self, labels: Iterable[str]) -> float:
        """The largest of those that match, even if it is below 1."""
        default = self.default_label_multiplier if self.default_label_multiplier > 0 else 1
        return max((value for value in self._matching(labels) if value > 0), default=default)

    def zeroes(self, labels: Iterable[str]) -> bool:
        """Whether the entry gives these labels no positive multiplier. The model then uses 1, or the default."""
        return max(self._matching(labels), default=self.default_label_multiplier) <= 0

    def _matching(self, labels: Iterable[str]) -> list[float]:
        patterns = self.label_multipliers.items()
        return [value for label in labels for pattern, value in patterns if fnmatchcase(label.lower(), pattern.lower())]


def time_decay(pr_age_hours: float, constants: Constants = _DEFAULTS, overrides: TimeDecay = _NO_OVERRIDES) -> float:
    """The part of its score that a pull request keeps at this age."""
    grace = _given(overrides.grace_period_hours, constants.time_decay_grace_period_hours)
    if pr_age_hours < int(clamp(grace, 0, _LONGEST_GRACE_HOURS)):
        return 1
    midpoint = _given(overrides.sigmoid_midpoint_days, constants.time_decay_sigmoid_midpoint)
    steepness = _given(overrides.sigmoid_steepness, constants.time_decay_sigmoid_steepness_scalar)
    least = clamp(_given(overrides.min_multiplier, constants.time_decay_min_multiplier), 0, 1)
    return max(least, 1 / (1 + math.exp(min(_LARGEST_EXPONENT, steepness * (pr_age_hours / 24 - midpoint)))))


def _given(value: float | None, default: float) -> float:
    return default if value is None else value
