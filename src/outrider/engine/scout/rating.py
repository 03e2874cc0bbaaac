"""An issue's five factors, from its adjustments, its age and its repository's goals."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from outrider.engine.scout.factors import Factors

__all__ = ["FACTOR_OF", "FITTED", "GOOD_MERIT", "SET_BY_HAND", "WEIGHTS", "Measures", "merit", "rate"]

# Each weight multiplies the score. `python -m bench.scout_fit` prints this table.
FITTED = {
    "age": 0.91,
    "quiet": 0.81,
    "length": 0.9,
    "milestone": 3.0,
    "bug": 1.24,
    "documentation": 1.97,
    "by-maintainer": 1.18,
    "earlier-attempt": 1.34,
    "unapproved-feature": 0.55,
    "unsure": 0.7,
    "reproduction": 1.34,
    "names-code": 1.21,
    "unlocated": 0.78,
}
# The backtest has too few of these to fit, or cannot see their cost: it counts a fix by a rival as a success.
SET_BY_HAND = {
    "invited": 1.3,
    "confirmed": 1.2,
    "parked": 0.7,
    "doubted": 0.7,
    "security": 0.7,
    "hard": 0.6,
    "open-mention": 0.75,
    "lookalike-pr": 0.7,
    "same-title": 0.8,
    "author-offers": 0.8,
    "merged-fix": 0.5,
    "settled": 0.75,
}
WEIGHTS = FITTED | SET_BY_HAND

_FEASIBILITY = ("reproduction", "names-code", "unlocated", "hard")
_DUP_RISK = ("open-mention", "lookalike-pr", "same-title", "author-offers", "merged-fix", "settled")
FACTOR_OF = (
    dict.fromkeys(WEIGHTS, "potential")
    | dict.fromkeys(("length", *_FEASIBILITY), "feasibility")
    | dict.fromkeys(("age", "quiet"), "freshness")
    | dict.fromkeys(_DUP_RISK, "dup_risk")
)

# The factors of an issue with no adjustment. They leave room for the weights to raise them towards 1.
_PLAIN_POTENTIAL = 0.125
_PLAIN_FEASIBILITY = 0.6
_WEEK_DAYS = 7
_PARAGRAPH_CHARACTERS = 500

GOOD_MERIT = 0.3
"""A pick below this is weak. A plain report that was filed today has a merit of 1."""


class Measures(NamedTuple):
    """The quantities whose weights apply once for each doubling of one plus their size."""

    age_days: float
    quiet_days: float
    body_characters: int

    def doublings(self) -> dict[str, float]:
        return {
            "age": math.log2(1 + self.age_days / _WEEK_DAYS),
            "quiet": math.log2(1 + self.quiet_days / _WEEK_DAYS),
            "length": math.log2(1 + self.body_characters / _PARAGRAPH_CHARACTERS),
        }


def rate(
    adjustments: Iterable[str],
    measures: Measures,
    *,
    lane_fit: float = 1.0,
    fatigue: float = 1.0,
    competition: float = 0.0,
    weights: Mapping[str, float] = WEIGHTS,
) -> Factors:
    """Multiply each factor by its weights. `fatigue` and `competition` are the same for a whole repository."""
    products = {"potential": _PLAIN_POTENTIAL, "feasibility": _PLAIN_FEASIBILITY, "freshness": 1.0, "dup_risk": 1.0}
    for name in adjustments:
        products[FACTOR_OF[name]] *= weights[name]
    for name, doublings in measures.doublings().items():
        products[FACTOR_OF[name]] *= weights[name] ** doublings
    return Factors(
        potential=min(1.0, products["potential"]) * fatigue,
        feasibility=min(1.0, products["feasibility"]),
        lane_fit=lane_fit,
        freshness=products["freshness"],
        dup_risk=1 - products["dup_risk"] * (1 - competition),
    )


def merit(adjustments: Iterable[str], measures: Measures) -> float:
    """The issue's own score, apart from its repository's, as a multiple of that of a plain report filed today."""
    return rate(adjustments, measures).score / (_PLAIN_POTENTIAL * _PLAIN_FEASIBILITY)
