"""Scaling an issue's factors by the repository's AI-policy fatigue."""

from outrider.engine.numbers import r6, unit
from outrider.engine.policy.fatigue import Adjustment, FatigueVerdict, Level
from outrider.engine.scout.factors import Factors, risk

__all__ = ["FatiguedFactors", "apply_fatigue"]


class FatiguedFactors(Factors, frozen=True, kw_only=True):
    fatigue_multiplier: float
    fatigue_level: Level
    priority_adjustment: Adjustment
    defer_until_hours: float | None
    reasons: tuple[str, ...]


def apply_fatigue(rank_input: Factors, verdict: FatigueVerdict) -> FatiguedFactors:
    """Scale the potential by the level of fatigue. A ban zeroes the score."""
    fatigue = verdict.fatigue
    multiplier = fatigue.multiplier if verdict.allowed else 0
    adjustment = fatigue.priority_adjustment if verdict.allowed else "defer"
    reasons = [] if verdict.allowed else ["the repository bans AI contributions"]
    reasons += [f"AI-policy fatigue is at {fatigue.level}"] if fatigue.priority_adjustment != "none" else []
    return FatiguedFactors(
        r6(unit(rank_input.potential) * multiplier),
        unit(rank_input.feasibility),
        unit(rank_input.lane_fit),
        unit(rank_input.freshness),
        risk(rank_input.dup_risk) if verdict.allowed else 1,
        fatigue_multiplier=multiplier,
        fatigue_level=fatigue.level,
        priority_adjustment=adjustment,
        defer_until_hours=fatigue.recheck_after_hours if verdict.allowed and adjustment == "defer" else None,
        reasons=(*reasons, *(item.summary for item in fatigue.evidence[:3])),
    )
