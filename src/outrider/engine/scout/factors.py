"""The five-factor score."""

import math
from typing import Any

from outrider.engine.numbers import is_number, unit
from outrider.engine.records import Record

__all__ = ["Factors", "rank_opportunities", "rank_score", "risk"]

_FACTOR_KEYS = ("potential", "feasibility", "laneFit", "freshness", "dupRisk")


class Factors(Record, frozen=True):
    """A factor that is left out is taken at its worst."""

    potential: float = 0.0
    feasibility: float = 0.0
    lane_fit: float = 0.0
    freshness: float = 0.0
    dup_risk: float = 1.0

    @property
    def score(self) -> float:
        merit = unit(self.potential) * unit(self.feasibility) * unit(self.lane_fit) * unit(self.freshness)
        return merit * (1 - risk(self.dup_risk))


def risk(dup_risk: float) -> float:
    """Limit to [0, 1]. A broken signal gives 1, so that it cannot look safe."""
    return unit(dup_risk) if math.isfinite(dup_risk) else 1.0


def rank_score(potential: object, feasibility: object, lane_fit: object, freshness: object, dup_risk: object) -> float:
    """The product of the first four factors and 1 - dupRisk. One that is not a finite number makes it 0."""
    values = (potential, feasibility, lane_fit, freshness, dup_risk)
    return Factors(*(value if is_number(value) else math.nan for value in values)).score


def rank_opportunities(candidates: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Copies of the candidates with `rankScore`, highest first. Equal scores keep their order."""
    scored = [{**candidate, "rankScore": rank_score(*map(candidate.get, _FACTOR_KEYS))} for candidate in candidates]
    return sorted(scored, key=lambda candidate: -candidate["rankScore"])
