"""Judging each issue of a repository, and describing those that are listed."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.globs import GOAL_SPEC
from outrider.engine.issues import Issue, Listing, Repository
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record
from outrider.engine.references import is_same_repo
from outrider.engine.scout import exclusions, rating, signals
from outrider.engine.scout.adjustments import find_adjustments
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.exclusions import Objection, Reason
from outrider.engine.scout.factors import Factors
from outrider.engine.scout.issue_text import IssueText, named_paths
from outrider.engine.scout.threads import Thread, WorkClaim, read_thread
from outrider.engine.text import counted
from outrider.engine.times import whole_days

__all__ = [
    "Assessment",
    "Exclusion",
    "Offer",
    "Opportunity",
    "ScoutRules",
    "SimilarIssue",
    "assess",
    "describe",
    "judge_all",
    "why_excluded",
]

_SECONDS_A_DAY = 86_400
_UNDATED_DAYS = 365
"""The age that is assumed when an export has no dates."""
_LONG_BODY_CHARACTERS = 5_000


class SimilarIssue(Record, frozen=True, gc=False):
    issue_number: int
    title: str


class Opportunity(Record, frozen=True, gc=False, kw_only=True):
    repo_full_name: str
    issue_number: int
    title: str
    url: str
    rank_score: float
    relative_score: float
    """Its score as a multiple of the mean score of its repository's eligible issues."""
    percentile: int
    """The percentage of its repository's eligible issues that score lower."""
    weak: bool
    """Issues like it are seldom fixed, however it compares with the others."""
    potential: float
    feasibility: float
    lane_fit: float
    freshness: float
    dup_risk: float
    reasons: tuple[str, ...]
    adjustments: tuple[str, ...]
    """The names of those that moved its factors."""
    similar: tuple[SimilarIssue, ...]
    """Open issues that read like it. They need not be duplicates."""


class Exclusion(Record, frozen=True, gc=False):
    repo_full_name: str
    issue_number: int
    title: str
    reason: Reason
    detail: str


class Assessment(NamedTuple):
    """What an issue itself says. It holds at any time and under any rules, so it can be kept between runs."""

    issue: Issue
    objection: Objection | None
    claim: WorkClaim | None
    adjustments: dict[str, str]
    last_activity: datetime | None

    def measures(self, now: datetime) -> rating.Measures:
        age = _days_since(self.issue.created_at or self.last_activity, now)
        return rating.Measures(age, _days_since(self.last_activity, now), len(self.issue.body))


@dataclass(frozen=True)
class ScoutRules:
    """What a repository asks of contributors at one moment."""

    policy: PolicyVerdict
    goal: GoalSpec
    now: datetime
    fatigue: float = 1.0
    """The multiplier of the repository's AI-policy fatigue."""


class Offer(NamedTuple):
    """An issue that nothing rules out."""

    assessment: Assessment
    factors: Factors
    score: float

    @property
    def issue(self) -> Issue:
        return self.assessment.issue

    @property
    def sort_key(self) -> tuple[float, int]:
        """The best come first, and of equal scores the newest, so that the order of an export does not matter."""
        return -self.score, -self.assessment.issue.number


def assess(issue: Issue, backlog: Backlog, *, rank: bool = True) -> Assessment:
    """Read one issue and its comments. Without `rank`, only what could exclude it is read."""
    if issue.state != "open":
        return Assessment(issue, ("closed", "it is closed"), None, {}, None)
    text = IssueText(backlog.with_known_role(issue))
    thread = read_thread(text.issue, text.phrases)
    objection = exclusions.issue_objection(text, thread, backlog)
    adjustments = find_adjustments(text, thread, backlog) if rank and not objection else {}
    return Assessment(issue, objection, thread.claim, adjustments, _last_activity(issue, thread))


def judge_all(assessments: Iterable[Assessment], backlog: Backlog, rules: ScoutRules) -> list[Offer | Exclusion]:
    """Apply the clock and the repository's rules to each issue."""
    whole_repository = exclusions.repository_objection(backlog.repository, rules.policy, rules.goal)
    verdicts: list[Offer | Exclusion] = []
    for assessment in assessments:
        issue = assessment.issue
        objection = whole_repository if issue.state == "open" else None
        objection = objection or assessment.objection or _present_objection(assessment, backlog, rules)
        if objection:
            verdicts.append(Exclusion(backlog.repository.name, issue.number, issue.title, *objection))
        else:
            verdicts.append(_offer(assessment, backlog, rules))
    return verdicts


def why_excluded(issue: Issue, listing: Listing, repository: Repository, rules: ScoutRules) -> Exclusion | None:
    """Say why scout would leave out one issue. `listing` holds the pull requests and other issues that are known."""
    others = [
        other for other in listing.issues if other.number != issue.number and is_same_repo(other.repo, issue.repo)
    ]
    pulls = [pull for pull in listing.pulls if is_same_repo(pull.repo, issue.repo)]
    backlog = Backlog(repository, Listing((issue, *others), tuple(pulls)))
    [verdict] = judge_all([assess(issue, backlog, rank=False)], backlog, rules)
    return verdict if isinstance(verdict, Exclusion) else None


def describe(
    listed: Sequence[Offer], eligible: Sequence[Offer], backlog: Backlog, rules: ScoutRules
) -> list[Opportunity]:
    """Describe the listed offers of one repository, and compare each with all of its eligible ones."""
    if not listed:
        return []
    scores = sorted(offer.score for offer in eligible)
    mean = fmean(scores)
    opportunities = []
    for offer, similar in zip(listed, backlog.similar.to_each([offer.issue for offer in listed]), strict=True):
        assessment, factors, issue = offer.assessment, offer.factors, offer.issue
        opportunity = Opportunity(
            repo_full_name=backlog.repository.name,
            issue_number=issue.number,
            title=issue.title,
            url=issue.url,
            rank_score=offer.score,
            relative_score=offer.score / mean if mean else 1.0,
            percentile=100 * bisect_left(scores, offer.score) // len(scores),
            weak=_is_weak(assessment, rules.now),
            potential=factors.potential,
            feasibility=factors.feasibility,
            lane_fit=factors.lane_fit,
            freshness=factors.freshness,
            dup_risk=factors.dup_risk,
            reasons=_reasons(assessment, rules),
            adjustments=tuple(assessment.adjustments),
            similar=tuple([SimilarIssue(other.number, other.title) for other in similar]),
        )
        opportunities.append(opportunity)
    return opportunities


def _last_activity(issue: Issue, thread: Thread) -> datetime | None:
    """A bot's comment changes `updated_at`, but does not make an issue fresh."""
    updated = issue.updated_at or issue.created_at
    if updated is None or not thread.ends_with_bot:
        return updated
    has_changed_since = whole_days(issue.comments[-1].created_at or updated, updated) > 0
    return updated if has_changed_since else thread.last_human_post or updated


def _days_since(time: datetime | None, now: datetime) -> float:
    if time is None:
        return _UNDATED_DAYS
    return max(0.0, (now - time).total_seconds() / _SECONDS_A_DAY)


def _present_objection(assessment: Assessment, backlog: Backlog, rules: ScoutRules) -> Objection | None:
    issue, claim = assessment.issue, assessment.claim
    objection = exclusions.claim_objection(issue, claim, backlog, rules.now) if claim else None
    return objection or exclusions.rule_objection(issue, rules.policy, rules.goal)


def _offer(assessment: Assessment, backlog: Backlog, rules: ScoutRules) -> Offer:
    issue = assessment.issue
    factors = rating.rate(
        assessment.adjustments,
        assessment.measures(rules.now),
        lane_fit=signals.metadata_lane_fit(issue.labels, _wanted_paths(issue, rules.goal), rules.goal),
        fatigue=rules.fatigue,
        competition=backlog.competition,
    )
    return Offer(assessment, factors, factors.score)


def _wanted_paths(issue: Issue, goal: GoalSpec) -> list[str]:
    if not goal.wanted_paths:
        return []
    return [path for path in named_paths(issue) if GOAL_SPEC.matches_any(goal.wanted_paths, path)]


def _is_weak(assessment: Assessment, now: datetime) -> bool:
    """An export without dates cannot show that an issue is stale, so its age is not held against it."""
    measures = assessment.measures(now)
    if assessment.last_activity is None:
        measures = measures._replace(age_days=0, quiet_days=0)
    return rating.merit(assessment.adjustments, measures) < rating.GOOD_MERIT


def _reasons(assessment: Assessment, rules: ScoutRules) -> tuple[str, ...]:
    issue = assessment.issue
    reasons = list(assessment.adjustments.values())
    if label := signals.shared_label(issue.labels, rules.goal.preferred_labels):
        reasons.append(f"the goal spec prefers {label}")
    if paths := _wanted_paths(issue, rules.goal):
        reasons.append(f"the goal spec wants work in {paths[0]}")
    if len(issue.body) >= _LONG_BODY_CHARACTERS:
        reasons.append("a long description")
    if rules.fatigue < 1:
        reasons.append("the repository shows AI-policy fatigue")
    return (*reasons, *_times(assessment, rules.now))


def _times(assessment: Assessment, now: datetime) -> list[str]:
    if assessment.last_activity is None:
        return ["undated"]
    active = _ago(assessment.last_activity, now)
    filed = _ago(assessment.issue.created_at or assessment.last_activity, now)
    return [f"active {active}"] if filed == active else [f"filed {filed}", f"active {active}"]


def _ago(time: datetime, now: datetime) -> str:
    days = whole_days(time, now)
    if days >= 2 * 365:
        return f"{days // 365} years ago"
    return f"{counted(days, 'day')} ago" if days else "today"
