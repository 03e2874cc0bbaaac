"""Blending several scores into one."""

import math
from collections.abc import Mapping

from outrider.engine.numbers import add_up, non_negative, r6

__all__ = ["ANCHOR", "JUDGE", "Weights", "blend"]

ANCHOR = "objectiveAnchor"
JUDGE = "pairwiseJudge"

Weights = Mapping[str, float | None]


def blend(
    scores: Mapping[str, float | None], defaults: Mapping[str, float], weights: Weights | None = None
) -> tuple[float, dict[str, float]]:
    """The composite score and the effective weights. A component without a score has no weight."""
    valid = _valid_weights(defaults, weights or {})
    present = {name: 0 if scores[name] is None else weight for name, weight in valid.items()}
    total = add_up(present.values())
    shares = {name: weight / total if total else float(name == ANCHOR) for name, weight in present.items()}
    return r6(add_up((scores[name] or 0) * share for name, share in shares.items())), shares


def _valid_weights(defaults: Mapping[str, float], given: Weights) -> Mapping[str, float]:
    """Return the given weights over the defaults. An invalid one counts as 0, unless that leaves no weight at all."""
    asked = {}
    for name, default in defaults.items():
        weight = given.get(name)
        asked[name] = default if weight is None else weight
    valid = {name: non_negative(weight) for name, weight in asked.items()}
    has_invalid = not all(0 <= weight < math.inf for weight in asked.values())
    return defaults if has_invalid and not any(valid.values()) else valid
