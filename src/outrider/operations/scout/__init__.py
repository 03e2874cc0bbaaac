"""Ranking: the score, its signals and AI-policy fatigue."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.policy import classify_texts, fatigue, fatigue_cache
from outrider.engine.records import Record, to_data
from outrider.engine.scout import factors, signals
from outrider.errors import InputError
from outrider.operations import Table
from outrider.operations.scout import metadata, titles
from outrider.operations.scout.candidates import IssueMetadata, feasibility, label_potential
from outrider.operations.scout.fatigued_factors import apply_fatigue
from outrider.operations.wire import convert

_NO_GOALS = GoalSpec()


class PolicyDocuments(Record, frozen=True):
    ai_usage: str = ""
    contributing: str = ""


def _potential(issue: IssueMetadata) -> float:
    """What an issue's labels promise."""
    return label_potential(issue.labels)


def _lane_fit(candidate_paths: list[str], candidate_labels: list[str], goal_spec: GoalSpec | None) -> float:
    """How well paths and labels fit what a repository asks for."""
    return signals.lane_fit(candidate_paths, candidate_labels, goal_spec or GoalSpec())


def _metadata_lane_fit(issue: IssueMetadata, spec: GoalSpec = _NO_GOALS) -> float:
    """Lane fit by paths and labels, or by labels alone for an issue without paths."""
    return signals.metadata_lane_fit(issue.labels, issue.candidate_paths, spec)


def _rank_metadata(candidates: list[dict[str, Any]], context: metadata.Context) -> list[dict[str, Any]]:
    """The candidates whose repository has not opted out, with their five factors and `rankScore`, highest first."""
    ranked = metadata.rank_metadata(convert(candidates, list[IssueMetadata], tolerant=True), context)
    return [candidates[place] | to_data(factors) | {"rankScore": factors.score} for place, factors in ranked]


def _resolve_fatigue(
    docs: PolicyDocuments | None,
    now: datetime,
    pull_requests: list[fatigue.PullOutcome],
    doc_changes: list[fatigue.DocChange],
    repo_full_name: str = "",
    cache: object = None,
) -> fatigue.FatigueVerdict:
    """The AI policy of the documents, with the fatigue beside it. A cache entry of no use is ignored."""
    entry = None
    with suppress(InputError):
        entry = convert(cache, fatigue_cache.CacheEntry, tolerant=True)
    policy = classify_texts({"AI-USAGE.md": docs.ai_usage, "CONTRIBUTING.md": docs.contributing} if docs else {})
    return fatigue_cache.resolve_fatigue(
        policy, now, repo_full_name, entry, lambda: fatigue.measure_fatigue(pull_requests, doc_changes, now)
    )


OPERATIONS: Table = {
    "rank_opportunity_score": factors.rank_score,
    "rank_opportunities": factors.rank_opportunities,
    "compute_opportunity_competition": signals.competition,
    "compute_opportunity_freshness": signals.freshness,
    "compute_metadata_potential": _potential,
    "compute_metadata_feasibility": feasibility,
    "compute_metadata_dup_risk": titles.title_dup_risk,
    "compute_metadata_lane_fit": _metadata_lane_fit,
    "compute_lane_fit": _lane_fit,
    "build_metadata_rank_input": metadata.metadata_factors,
    "rank_metadata_opportunities": _rank_metadata,
    "resolve_ai_policy_fatigue_verdict": _resolve_fatigue,
    "apply_ai_policy_fatigue_to_rank_input": apply_fatigue,
    "create_ai_policy_fatigue_cache_entry": fatigue_cache.create_cache_entry,
    "describe_ai_policy_fatigue_cache": fatigue_cache.describe_cache,
    "render_ai_policy_fatigue_markdown": fatigue.render_fatigue,
}
