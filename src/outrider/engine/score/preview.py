"""A score with what holds it back, and what it would be if that changed."""

from typing import Literal

from msgspec import structs

from outrider.engine.numbers import unit
from outrider.engine.records import Record
from outrider.engine.score.estimate import Estimate, Gates, LinkedIssueMultiplier, ScoreEstimate, ScoreModel, rounded
from outrider.engine.score.inputs import ScoreInput

__all__ = ["LaneMath", "ScorePreview", "preview_score"]

Severity = Literal["blocker", "reducer", "context"]
Scoreability = Literal["hold", "scoreable", "conditionally_scoreable", "blocked"]
Fit = Literal["hold", "strong_fit", "reasonable_fit", "needs_work"]

_STRONG_SCORE = 30
_REASONABLE_SCORE = 15


class LaneMath(Record, frozen=True):
    repo_emission_share: float
    issue_discovery_share: float
    oss_emission_share: float
    repo_slice: float
    direct_pr_slice: float
    issue_discovery_slice: float


class Obstacle(Record, frozen=True):
    code: str
    severity: Severity


class Scenario(Record, frozen=True):
    name: str
    effective_estimated_score: float


class Recommendation(Record, frozen=True):
    level: Fit


class ScorePreview(Record, frozen=True, kw_only=True):
    lane_math: LaneMath
    score_estimate: ScoreEstimate
    gates: Gates
    linked_issue_multiplier: LinkedIssueMultiplier
    effective_estimated_score: float
    underlying_potential_score: float
    blocked_by: tuple[Obstacle, ...]
    scenario_previews: tuple[Scenario, ...]
    scoreability_status: Scoreability
    recommendation: Recommendation


def preview_score(model: ScoreModel, facts: ScoreInput) -> ScorePreview:
    """What a pull request would score once merged. It is an estimate, and promises no payout."""
    facts = facts.normalised()
    estimate = model.estimate(facts)
    score = estimate.score.estimated_merged_score
    obstacles = _obstacles(model, facts, estimate)
    scenarios = _scenarios(model, facts, estimate.gates)

    status: Scoreability = "blocked"
    if model.entry.lane == "inactive":
        status = "hold"
    elif score > 0 and all(obstacle.severity != "blocker" for obstacle in obstacles):
        status = "scoreable"
    elif any(scenario.effective_estimated_score > score for scenario in scenarios):
        status = "conditionally_scoreable"

    fit: Fit = "reasonable_fit" if score >= _REASONABLE_SCORE else "needs_work"
    is_stale = facts.linked_issue_mode == "standard" and facts.branch_eligibility.stale
    if status == "hold" or not (estimate.score.open_pr_multiplier and estimate.score.open_issue_multiplier):
        fit = "hold"
    elif score >= _STRONG_SCORE and not obstacles and not is_stale:
        fit = "strong_fit"

    return ScorePreview(
        lane_math=_lane_math(model),
        score_estimate=estimate.score,
        gates=estimate.gates,
        linked_issue_multiplier=estimate.linked_issue,
        effective_estimated_score=score,
        underlying_potential_score=estimate.score.pending_saturation_score,
        blocked_by=obstacles,
        scenario_previews=scenarios,
        scoreability_status=status,
        recommendation=Recommendation(fit),
    )


def _lane_math(model: ScoreModel) -> LaneMath:
    emission, discovery = unit(model.entry.emission_share), unit(model.entry.issue_discovery_share)
    oss = model.constants.oss_emission_share
    whole = emission * oss
    return LaneMath(emission, discovery, oss, *map(rounded, (whole, whole * (1 - discovery), whole * discovery)))


def _obstacles(model: ScoreModel, facts: ScoreInput, estimate: Estimate) -> tuple[Obstacle, ...]:
    score, gates, issue = estimate
    branch = facts.branch_eligibility.status if issue.mode == "standard" else None
    rows: tuple[tuple[str, Severity, bool], ...] = (
        ("repo_not_registered", "blocker", model.registry is None),
        ("inactive_allocation", "blocker", model.entry.lane == "inactive"),
        ("metadata_only", "context", facts.metadata_only),
        ("branch_ineligible", "reducer", branch == "ineligible"),
        ("branch_eligibility_missing", "context", branch == "unknown"),
        ("base_token_gate", "blocker", not gates.base_token_gate_passed),
        ("open_pr_threshold", "blocker", not score.open_pr_multiplier),
        ("open_issue_threshold", "blocker", not score.open_issue_multiplier),
        ("merged_pr_history_floor", "blocker", not score.merged_history_multiplier),
        ("issue_discovery_validity_floor", "blocker", not score.issue_discovery_history_multiplier),
        ("credibility_floor", "reducer", gates.credibility_observed < gates.credibility_floor),
        ("review_penalty", "reducer", score.review_penalty_multiplier < 1),
        ("linked_issue_invalid", "reducer", issue.status == "invalid"),
        ("linked_issue_unvalidated", "context", issue.status in ("raw", "plausible", "unavailable")),
        ("duplicate_risk", "reducer", facts.duplicate_risk_count > 0),
    )
    return tuple(Obstacle(code, severity) for code, severity, applies in rows if applies)


def _scenarios(model: ScoreModel, facts: ScoreInput, gates: Gates) -> tuple[Scenario, ...]:
    def scenario(name: str, changed: ScoreInput, *, issue_fixed: bool = False) -> Scenario:
        if issue_fixed and changed.linked_issue_mode != "maintainer":
            changed = structs.replace(changed, linked_issue_mode="standard")
        return Scenario(name, model.estimate(changed, issue_validated=issue_fixed).score.estimated_merged_score)

    merged = _after_pending_merges(facts, gates)
    return (
        scenario("current", facts),
        scenario("cleanGates", _with_clean_gates(facts, gates)),
        scenario("afterPendingMerges", merged),
        scenario("linkedIssueFixed", facts, issue_fixed=True),
        scenario("bestReasonableCase", _with_clean_gates(merged, gates), issue_fixed=True),
    )


def _with_clean_gates(facts: ScoreInput, gates: Gates) -> ScoreInput:
    def raised(value: float | None, floor: float) -> float | None:
        return None if value is None else max(value, floor)

    return structs.replace(
        facts,
        open_pr_count=min(facts.open_pr_count, gates.open_pr_threshold),
        open_issue_count=min(facts.open_issue_count, gates.open_issue_threshold),
        credibility=max(facts.credibility, gates.credibility_floor),
        merged_pull_requests=raised(facts.merged_pull_requests, gates.merged_pr_floor),
        valid_solved_issues=raised(facts.valid_solved_issues, gates.valid_solved_issues_floor),
        issue_credibility=raised(facts.issue_credibility, gates.issue_credibility_floor),
    )


def _after_pending_merges(facts: ScoreInput, gates: Gates) -> ScoreInput:
    ready = max(facts.pending_merged_pr_count, facts.approved_pr_count)
    pending = ready + facts.pending_closed_pr_count
    open_count, credibility = facts.expected_open_pr_count_after_merge, facts.projected_credibility
    if credibility is None:
        credibility = max(facts.credibility, gates.credibility_floor) if pending > 0 else facts.credibility
    return structs.replace(
        facts,
        open_pr_count=max(0, facts.open_pr_count - pending) if open_count is None else open_count,
        credibility=credibility,
        merged_pull_requests=None if facts.merged_pull_requests is None else facts.merged_pull_requests + ready,
    )
