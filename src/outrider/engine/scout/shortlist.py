"""Judging each issue of a repository, and choosing the best of all repositories."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from outrider.engine.issues import Issue
from outrider.engine.records import Record
from outrider.engine.scout.exclusions import Objection, Reason, objections, repository_objection
from outrider.engine.scout.rating import Rating, rate
from outrider.engine.scout.reading import Reading
from outrider.engine.scout.setting import Setting
from outrider.engine.scout.threads import read_thread

__all__ = ["Exclusion", "Offer", "Opportunity", "Similar", "describe", "judge"]


class Similar(Record, frozen=True, gc=False):
    issue_number: int
    title: str


class Opportunity(Record, frozen=True, gc=False):
    repo_full_name: str
    issue_number: int
    title: str
    url: str
    rank_score: float
    potential: float
    feasibility: float
    lane_fit: float
    freshness: float
    dup_risk: float
    reasons: tuple[str, ...]
    adjustments: tuple[str, ...]
    """The names of those that moved its factors."""
    similar: tuple[Similar, ...]
    """Open issues that read like it. They need not be duplicates."""


class Exclusion(Record, frozen=True):
    repo_full_name: str
    issue_number: int
    title: str
    reason: Reason
    detail: str


class Offer(NamedTuple):
    """An issue that nothing rules out."""

    issue: Issue
    rating: Rating
    setting: Setting

    @property
    def standing(self) -> tuple[float, int]:
        """Sorts the best first, and of equal scores the newest, so that the order of an export does not matter."""
        return -self.rating.score, -self.issue.number


def judge(issue: Issue, setting: Setting) -> Offer | Exclusion:
    objection: Objection | None = repository_objection(setting) if issue.state == "open" else ("closed", "it is closed")
    if objection is None:
        reading, thread = Reading(issue), read_thread(issue)
        objection = next(objections(reading, thread, setting), None)
        if objection is None:
            return Offer(issue, rate(reading, thread, setting), setting)
    return Exclusion(setting.repository.name, issue.number, issue.title, *objection)


def describe(offers: Sequence[Offer]) -> tuple[Opportunity, ...]:
    """The offers as they are listed, each with its similar issues."""
    by_setting = defaultdict(list)
    for offer in offers:
        by_setting[offer.setting].append(offer.issue)
    similar = {setting: iter(setting.similar.to_each(issues)) for setting, issues in by_setting.items()}
    return tuple(
        Opportunity(
            setting.repository.name,
            issue.number,
            issue.title,
            issue.url,
            rating.score,
            rating.factors.potential,
            rating.factors.feasibility,
            rating.factors.lane_fit,
            rating.factors.freshness,
            rating.factors.dup_risk,
            rating.reasons,
            rating.adjustments,
            tuple([Similar(other.number, other.title) for other in next(similar[setting])]),
        )
        for issue, rating, setting in offers
    )
