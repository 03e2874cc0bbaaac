"""A pull request that is not yet open, and how ready for review it looks."""

from collections.abc import Sequence

from outrider.engine.check.gate.collisions import Cluster, OpenWork
from outrider.engine.check.gate.text import has_no_issue_rationale, has_validation_note
from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.references import LinkedIssues, extract_linked_issues

__all__ = ["ContributorCalibration", "Proposal", "readiness"]

_LINK_SCAN_LENGTH = 20_000
_MIN_CALIBRATION_SAMPLE = 5
_POINTS_BY_MOST_OPEN_PULLS = {4: 10, 8: 8, 13: 5}


class Proposal(Record, frozen=True, kw_only=True):
    """None for the title, body or labels means unknown, which is not the same as empty."""

    repo_full_name: str = ""
    contributor_login: str = ""
    title: str | None = None
    body: str | None = None
    labels: Sequence[str] | None = None
    linked_issues: Sequence[int] = ()
    """Those known apart from the body, such as from commit messages."""
    changed_paths: Sequence[str] = ()
    changed_line_count: float = 0
    slop_risk: float | None = None

    @property
    def references(self) -> LinkedIssues:
        return extract_linked_issues((self.body or "")[:_LINK_SCAN_LENGTH], self.repo_full_name)

    @property
    def linked(self) -> frozenset[int]:
        return frozenset((*self.linked_issues, *self.references.numbers))


class ContributorCalibration(Record, frozen=True):
    """How often this contributor's earlier predictions came true."""

    sample_size: float = 0
    agreement_rate: float = 0

    def adjust(self, score: float) -> float:
        if self.sample_size >= _MIN_CALIBRATION_SAMPLE:
            return clamp(score + 20 * (clamp(self.agreement_rate, 0, 1) - 0.5), 0, 100)
        return score


def readiness(proposal: Proposal, work: OpenWork) -> int:
    """Up to 100 points, for traceability, a clear field, a note on testing and a short queue."""
    title, body, linked = proposal.title or "", proposal.body or "", proposal.linked
    related = work.related_clusters(title, proposal.labels or (), linked)
    is_traceable = bool(linked) or has_no_issue_rationale(f"{title} {body}")
    traceability = 15 if is_traceable else 8
    scope = 22 if related else 40
    if has_validation_note(body):
        validation = 25
    elif is_traceable and not _is_risky(proposal, related):
        validation = 20
    else:
        validation = 12
    return 10 + traceability + scope + validation + _queue_points(len(work.pull_requests))


def _is_risky(proposal: Proposal, related: list[Cluster]) -> bool:
    return proposal.references.overflow or any(cluster.risk == "high" for cluster in related)


def _queue_points(open_pulls: int) -> int:
    for most, points in _POINTS_BY_MOST_OPEN_PULLS.items():
        if open_pulls <= most:
            return points
    return 3
