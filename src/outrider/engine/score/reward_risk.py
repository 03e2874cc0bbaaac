"""What a contributor stands to gain and to risk in one repository."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import structs

from outrider.engine.check.gate.collisions import Collisions, CollisionSummary, OpenWork
from outrider.engine.issues import Issue, PullRequest
from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.score.actions import Action, Components, contributor_actions, maintainer_actions
from outrider.engine.score.estimate import ScoreModel, rounded
from outrider.engine.score.inputs import ScoreInput
from outrider.engine.score.preview import ScorePreview, preview_score
from outrider.engine.score.queue import Burden, QueueHealth, queue_health
from outrider.engine.score.registry import Lane
from outrider.engine.scout.signals import Activity, competition, freshness
from outrider.engine.text import fold

__all__ = ["ContributorRecord", "RewardRisk", "reward_risk"]

RelevantLane = Literal["maintainer_lane", "direct_pr", "issue_discovery", "none"]
Advice = Literal["maintainer_lane", "unknown", "cleanup_first", "avoid_for_now", "pursue"]

_HIGH_CLOSED_RATE = 0.35
_MANY_OPEN_PULLS = 5
_RELEVANT_LANES: dict[Lane, RelevantLane] = {
    "direct_pr": "direct_pr",
    "split": "direct_pr",
    "issue_discovery": "issue_discovery",
}
_QUEUE_RISK = {"critical": 35, "high": 24, "medium": 12, "low": 0}
_QUEUE_CHURN = {"critical": 25, "high": 15, "medium": 0, "low": 0}
# Labels that bots and maintainers set, which a contributor cannot aim for.
_PROCESS_LABEL = r"(?i)(?:status|state|source|bot|codex|loopover|reward|score|miner|verified|risk)(?:[:/-]|\Z)"


class ContributorRecord(Record, frozen=True):
    """A contributor's record in one repository."""

    merged_pull_requests: float = 0
    open_pull_requests: float = 0
    open_issues: float = 0
    valid_solved_issues: float = 0
    closed_pull_request_rate: float = 0
    credibility: float = 0.8


class LaneChoice(Record, frozen=True):
    lane: Lane


class RoleContext(Record, frozen=True):
    maintainer_lane: bool


class ActionImpact(Record, frozen=True):
    current_open_pr_count: float
    open_pr_threshold: float
    cleanup_needed: float


class OpportunityFactors(Record, frozen=True):
    competition_factor: float
    freshness_factor: float


class RewardUpside(Record, frozen=True, kw_only=True):
    relevant_lane: RelevantLane
    repo_slice: float
    direct_pr_slice: float
    issue_discovery_slice: float
    maintainer_cut_slice: float
    label_multiplier: float
    current_estimated_score: float
    estimated_score_if_clean: float
    opportunity_factors: OpportunityFactors


class RiskBreakdown(Record, frozen=True):
    queue_burden: Burden
    queue_burden_score: float
    duplicate_clusters: int
    high_risk_duplicate_clusters: int
    review_churn_risk: Literal["low", "medium", "high"]
    unpaired_items: int
    """Open items that were compared by their links alone."""


class RewardRisk(Record, frozen=True, kw_only=True):
    lane: LaneChoice
    role_context: RoleContext
    recommendation: Advice
    action_impact: ActionImpact
    score_blockers: tuple[str, ...]
    reward_upside: RewardUpside
    risk_breakdown: RiskBreakdown
    actions: tuple[Action, ...]


def reward_risk(
    model: ScoreModel,
    login: str,
    repo_full_name: str,
    standing: ContributorRecord,
    issues: Sequence[Issue],
    pull_requests: Sequence[PullRequest],
    now: datetime,
    *,
    knows_language: bool = False,
) -> RewardRisk:
    """The best next move, judged on a pull request of the size that is typical for such a record."""
    work = OpenWork(issues, pull_requests)
    queue, clusters = queue_health(work, now), work.collisions.summary
    lane = model.registry.lane if model.registry else "unknown"
    maintainers = [item.author for item in (*issues, *pull_requests) if item.by_maintainer]
    is_maintainer = bool(fold(login)) and fold(login) in map(fold, [repo_full_name.partition("/")[0], *maintainers])

    typical = _typical_pull(model, standing)
    current = preview_score(model, typical)
    open_count, threshold = standing.open_pull_requests, current.gates.open_pr_threshold
    cleanup = max(0, open_count - threshold)
    clean = preview_score(model, structs.replace(typical, open_pr_count=open_count - cleanup))
    blockers = _score_blockers(lane, is_maintainer, cleanup, standing, current)
    activity = [Activity(state="open", updated_at=i.updated_at, created_at=i.created_at) for i in work.issues]
    upside = RewardUpside(
        relevant_lane="maintainer_lane" if is_maintainer else _RELEVANT_LANES.get(lane, "none"),
        repo_slice=current.lane_math.repo_slice,
        direct_pr_slice=current.lane_math.direct_pr_slice,
        issue_discovery_slice=current.lane_math.issue_discovery_slice,
        maintainer_cut_slice=rounded(model.entry.maintainer_cut * current.lane_math.repo_slice),
        label_multiplier=current.score_estimate.label_multiplier,
        current_estimated_score=current.effective_estimated_score,
        estimated_score_if_clean=clean.effective_estimated_score,
        opportunity_factors=OpportunityFactors(
            competition(clusters.high_risk_count, len(work.pull_requests)), freshness(activity, now)
        ),
    )
    parts = (
        _lane_value(upside),
        0 if blockers else 2 * current.effective_estimated_score,
        80 if is_maintainer else _personal_fit(standing, knows_language),
        _risk(standing, queue, clusters, cleanup),
        0.55 * queue.burden_score + 8 * clusters.cluster_count + 5 * queue.unlinked_pull_requests,
        max(30, 18 * cleanup) if cleanup else 0,
    )
    components = Components(*(clamp(part, 0, 100) for part in parts))
    return RewardRisk(
        lane=LaneChoice(lane),
        role_context=RoleContext(is_maintainer),
        recommendation="maintainer_lane" if is_maintainer else _advice(lane, standing, queue, clusters),
        action_impact=ActionImpact(open_count, threshold, cleanup),
        score_blockers=blockers,
        reward_upside=upside,
        risk_breakdown=_risk_breakdown(standing, queue, work.collisions),
        actions=maintainer_actions(components, queue.level)
        if is_maintainer
        else contributor_actions(components, lane, has_open_pulls=open_count > 0, is_blocked=bool(blockers)),
    )


def _typical_pull(model: ScoreModel, standing: ContributorRecord) -> ScoreInput:
    multipliers = model.entry.label_multipliers
    labels = [label for label in multipliers if not re.match(_PROCESS_LABEL, label)]
    size = min(120, 42 + 2 * standing.merged_pull_requests)
    return ScoreInput(
        source_token_score=size,
        source_lines=size,
        total_token_score=min(220, 70 + 4 * standing.merged_pull_requests),
        credibility=standing.credibility,
        open_pr_count=standing.open_pull_requests,
        open_issue_count=standing.open_issues,
        labels=(max(labels, key=multipliers.__getitem__),) if labels else (),
    )


def _score_blockers(
    lane: Lane, is_maintainer: bool, cleanup: float, standing: ContributorRecord, preview: ScorePreview
) -> tuple[str, ...]:
    blockers = {
        "The repository is not in the registry.": lane == "unknown",
        "The repository has no share of the emissions.": lane == "inactive",
        "Its lane is unknown.": lane == "unknown",
        "A maintainer's own pull requests do not score.": is_maintainer,
        "Only finding issues scores here.": lane == "issue_discovery",
        "More of your pull requests are open than the limit allows.": cleanup > 0,
        "Your credibility is below the floor.": preview.gates.credibility_observed < preview.gates.credibility_floor,
        "Too many of your pull requests were closed.": standing.closed_pull_request_rate >= _HIGH_CLOSED_RATE,
    }
    return tuple(blocker for blocker, applies in blockers.items() if applies)


def _lane_value(upside: RewardUpside) -> float:
    return {
        "maintainer_lane": 800 * upside.repo_slice,
        "direct_pr": 1000 * upside.direct_pr_slice,
        "issue_discovery": 1000 * upside.issue_discovery_slice,
        "none": 0,
    }[upside.relevant_lane]


def _personal_fit(standing: ContributorRecord, knows_language: bool) -> float:
    return (
        2.2 * standing.merged_pull_requests
        + 35 * standing.credibility
        + 3 * standing.valid_solved_issues
        + 10 * knows_language
        - 45 * standing.closed_pull_request_rate
        - 4 * max(0, standing.open_pull_requests - 2)
    )


def _risk(standing: ContributorRecord, queue: QueueHealth, clusters: CollisionSummary, cleanup: float) -> float:
    return (
        _QUEUE_RISK[queue.level]
        + 4 * clusters.cluster_count
        + 14 * clusters.high_risk_count
        + 12 * cleanup
        + 55 * standing.closed_pull_request_rate
        + 5 * max(0, standing.open_pull_requests - 2)
    )


def _risk_breakdown(standing: ContributorRecord, queue: QueueHealth, collisions: Collisions) -> RiskBreakdown:
    clusters = collisions.summary
    churn = 100 * standing.closed_pull_request_rate + 18 * clusters.high_risk_count + _QUEUE_CHURN[queue.level]
    return RiskBreakdown(
        queue.level,
        queue.burden_score,
        clusters.cluster_count,
        clusters.high_risk_count,
        "high" if churn >= 45 else "medium" if churn >= 20 else "low",
        collisions.unpaired,
    )


def _advice(lane: Lane, standing: ContributorRecord, queue: QueueHealth, clusters: CollisionSummary) -> Advice:
    if lane in ("unknown", "inactive"):
        return "unknown"
    if (
        standing.open_pull_requests >= _MANY_OPEN_PULLS
        or standing.closed_pull_request_rate >= _HIGH_CLOSED_RATE
        or queue.level == "critical"
    ):
        return "cleanup_first"
    return "avoid_for_now" if queue.level == "high" or clusters.high_risk_count else "pursue"
