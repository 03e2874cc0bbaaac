"""All five factors from metadata alone."""

from collections.abc import Sequence
from datetime import datetime

import msgspec

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.records import Record
from outrider.engine.scout import signals
from outrider.engine.scout.factors import Factors
from outrider.engine.text import fold
from outrider.operations.scout.candidates import IssueMetadata, feasibility, label_potential
from outrider.operations.scout.titles import title_dup_risk, title_dup_risks

__all__ = ["Context", "metadata_factors", "rank_metadata"]


class Context(Record, frozen=True):
    """The two counts describe one repository."""

    now: datetime
    high_risk_duplicate_clusters: float = 0
    open_pull_requests: float = 0
    goal_specs_by_repo: dict[str, GoalSpec | None] = msgspec.field(default_factory=dict)

    def goal_spec(self, candidate: IssueMetadata) -> GoalSpec:
        repo = fold(candidate.repo_full_name)
        return next((spec for name, spec in self.goal_specs_by_repo.items() if spec and fold(name) == repo), GoalSpec())


def metadata_factors(issue: IssueMetadata, peers: list[IssueMetadata], context: Context) -> Factors:
    """The five factors of one issue."""
    return _factors(issue, title_dup_risk(issue, peers), context)


def rank_metadata(candidates: Sequence[IssueMetadata], context: Context) -> list[tuple[int, Factors]]:
    """The positions and factors of the candidates whose repository has not opted out, best first."""
    kept = {place: one for place, one in enumerate(candidates) if context.goal_spec(one).miner_enabled}
    risks = title_dup_risks(list(kept.values()))
    rated = [(place, _factors(kept[place], risk, context)) for place, risk in zip(kept, risks, strict=True)]
    return sorted(rated, key=lambda pair: -pair[1].score)


def _factors(issue: IssueMetadata, title_risk: float, context: Context) -> Factors:
    return Factors(
        label_potential(issue.labels),
        feasibility(issue, context.now),
        signals.metadata_lane_fit(issue.labels, issue.candidate_paths, context.goal_spec(issue)),
        signals.freshness_at(issue.age(context.now)),
        max(title_risk, signals.competition(context.high_risk_duplicate_clusters, context.open_pull_requests)),
    )
