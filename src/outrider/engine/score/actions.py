"""The moves that a contributor could make next, best first."""

from typing import Literal

from msgspec import structs

from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.score.estimate import rounded
from outrider.engine.score.queue import Burden
from outrider.engine.score.registry import Lane

__all__ = ["Action", "Components", "contributor_actions", "maintainer_actions"]

Severity = Literal["info", "tip", "warning", "critical"]


class Components(Record, frozen=True):
    """Each from 0 to 100."""

    lane_value_score: float
    scoreability_score: float
    personal_fit_score: float
    risk_penalty: float
    maintainer_friction_penalty: float
    action_leverage_score: float


class Action(Components, frozen=True, kw_only=True):
    action_kind: str
    severity: Severity
    priority_score: float


def maintainer_actions(components: Components, burden: Burden) -> tuple[Action, ...]:
    return _ranked(
        components,
        ("maintainer_lane_improve_repo", True, 55 + 0.25 * (100 - components.maintainer_friction_penalty), "info"),
        ("maintainer_cut_readiness", True, 65 if burden == "low" else 45, "info"),
    )


def contributor_actions(
    components: Components, lane: Lane, *, has_open_pulls: bool, is_blocked: bool
) -> tuple[Action, ...]:
    value, scoreability, fit, risk, friction, leverage = structs.astuple(components)
    return _ranked(
        components,
        (
            "cleanup_existing_prs",
            has_open_pulls,
            30 + 0.55 * leverage + 0.22 * fit + 0.12 * value - 0.04 * friction,
            "warning" if leverage else "info",
        ),
        (
            "land_existing_prs",
            has_open_pulls and lane != "issue_discovery",
            25 + 0.28 * fit + 0.18 * value + 0.35 * leverage - 0.08 * risk,
            "tip",
        ),
        (
            "close_or_withdraw_low_fit_prs",
            has_open_pulls and (is_blocked or risk >= 55),
            20 + 0.35 * leverage + 0.08 * risk,
            "warning",
        ),
        (
            "open_new_direct_pr",
            lane in ("direct_pr", "split"),
            18 + 0.22 * value + 0.3 * scoreability + 0.25 * fit - 0.18 * risk - 0.08 * friction,
            "critical" if is_blocked else "tip",
        ),
        (
            "file_issue_discovery",
            lane in ("issue_discovery", "split"),
            18 + 0.28 * value + (20 if lane == "issue_discovery" else 0) - 0.16 * risk,
            "tip",
        ),
    )


def _ranked(components: Components, *rows: tuple[str, bool, float, Severity]) -> tuple[Action, ...]:
    """Each row is a kind, whether it is offered, its priority and its severity."""
    shown = [rounded(value) for value in structs.astuple(components)]
    actions = (
        Action(*shown, action_kind=kind, severity=severity, priority_score=rounded(clamp(priority, 0, 100)))
        for kind, is_offered, priority, severity in rows
        if is_offered
    )
    return tuple(sorted(actions, key=lambda action: -action.priority_score))
