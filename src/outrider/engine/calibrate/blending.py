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
    asked = {
        name: default if (given := (weights or {}).get(name)) is None else given for name, default in defaults.items()
    }
    valid: Mapping[str, float] = {name: non_negative(weight) for name, weight in asked.items()}
    if not any(valid.values()) and not all(0 <= weight < math.inf for weight in asked.values()):
        valid = defaults
    present = {name: 0 if scores[name] is None else weight for name, weight in valid.items()}
    total = add_up(present.values())
    shares = {name: weight / total if total else float(name == ANCHOR) for name, weight in present.items()}
    return r6(add_up((scores[name] or 0) * share for name, share in shares.items())), shares
