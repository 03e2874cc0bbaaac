"""The signals that an issue's metadata gives, each between 0 and 1."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.globs import GOAL_SPEC
from outrider.engine.numbers import non_negative, r4
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import whole_days

__all__ = [
    "Activity",
    "competition",
    "freshness",
    "freshness_at",
    "lane_fit",
    "metadata_lane_fit",
    "shared_label",
]


class Activity(Record, frozen=True):
    """When an issue last moved."""

    state: str = ""
    created_at: datetime | None = None
    updated_at: datetime | None = None

    def age(self, now: datetime) -> float:
        """Whole days since the last update, or else since it was filed. Infinite if neither is known."""
        time = self.updated_at or self.created_at
        return whole_days(time, now) if time else math.inf


def competition(high_risk_duplicate_clusters: float = 0, open_pull_requests: float = 0) -> float:
    """Clusters of duplicate work for each open pull request, usable as dupRisk."""
    if not math.isfinite(high_risk_duplicate_clusters):
        return 1.0
    return r4(high_risk_duplicate_clusters / max(1, non_negative(open_pull_requests)))


def freshness(issues: list[Activity], now: datetime) -> float:
    """How lately the youngest open issue moved. 0 means that none is open."""
    ages = [issue.age(now) for issue in issues if fold(issue.state) == "open"]
    return freshness_at(min(ages)) if ages else 0.0


def freshness_at(age: float) -> float:
    return r4(max(0.05, math.exp(-age / 20)))


def shared_label(labels: Iterable[str], listed: Collection[str]) -> str | None:
    """The first of `labels` that a goal spec lists."""
    folded = set(map(fold, listed))
    return next((label for label in labels if label.strip() and fold(label) in folded), None) if folded else None


def lane_fit(candidate_paths: Collection[str], candidate_labels: Collection[str], goal_spec: GoalSpec) -> float:
    """How well paths and labels fit what a repository asks for."""

    def touches(patterns: Collection[str]) -> bool:
        return any(GOAL_SPEC.matches_any(patterns, path) for path in candidate_paths)

    if touches(goal_spec.blocked_paths) or shared_label(candidate_labels, goal_spec.blocked_labels):
        return 0.0
    hits = [touches(goal_spec.wanted_paths)] if goal_spec.wanted_paths else []
    hits += [bool(shared_label(candidate_labels, goal_spec.preferred_labels))] if goal_spec.preferred_labels else []
    return sum(hits) / len(hits) if hits else 0.5


def metadata_lane_fit(labels: Collection[str], candidate_paths: Iterable[str], spec: GoalSpec) -> float:
    """Lane fit by paths and labels, or by labels alone for an issue without paths."""
    if paths := [path.strip() for path in candidate_paths if path.strip()]:
        return lane_fit(paths, labels, spec)
    if shared_label(labels, spec.blocked_labels):
        return 0.0
    if not spec.preferred_labels:
        fit = 0.5
    elif shared_label(labels, spec.preferred_labels):
        fit = 1.0
    else:
        fit = 0.6 if spec.issue_discovery_policy == "discouraged" else 0.25
    return max(fit, 0.85) if spec.issue_discovery_policy == "encouraged" else fit
