"""One repository as scout has gathered it, from saved files or from GitHub."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.issues import PullRequest
from outrider.engine.policy.fatigue import DocChange, Fatigue, FatigueVerdict, PullOutcome, measure_fatigue
from outrider.engine.scout.backlog import Backlog
from outrider.engine.scout.shortlist import Assessment, ScoutRules
from outrider.engine.scout.vocabulary import meanings_of
from outrider.sources.github.client import GitHub

__all__ = ["FATIGUE_WINDOW", "Gathered", "measure_recent_fatigue"]

FATIGUE_WINDOW = timedelta(days=90)


@dataclass(eq=False)
class Gathered:
    target: str
    """What names the repository on a command line."""
    backlog: Backlog
    assessments: list[Assessment]
    policy: FatigueVerdict
    goal: GoalSpec
    now: datetime
    notes: list[str]
    github: GitHub | None = None
    """Set if the issues came from REST's list, whose comments must be fetched one issue at a time."""

    @property
    def rules(self) -> ScoutRules:
        return ScoutRules(self.policy, self.goal, self.now, self.policy.fatigue.multiplier)


def measure_recent_fatigue(pulls: Iterable[PullRequest], changes: Iterable[DocChange], now: datetime) -> Fatigue:
    recent = [pull for pull in pulls if pull.closed_at and now - FATIGUE_WINDOW <= pull.closed_at <= now]
    return measure_fatigue(map(_outcome, recent), changes, now)


def _outcome(pull: PullRequest) -> PullOutcome:
    meanings = meanings_of(pull.labels)
    reason = pull.state_reason
    if "spam" in meanings:
        reason = "spam"
    elif "declined" in meanings:
        reason = "not_planned"
    times = (pull.created_at, pull.closed_at, pull.merged_at)
    return PullOutcome(pull.state, pull.title, pull.labels, pull.author, *times, pull.review_decision, reason)
