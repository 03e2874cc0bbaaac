"""What is known of a repository as a whole, worked out once for all of its issues."""

from datetime import datetime
from statistics import median

from outrider.engine.config.goal_spec import GoalSpec
from outrider.engine.issues import Listing, Repository
from outrider.engine.policy.fatigue import FatigueVerdict
from outrider.engine.scout.reading import LONGEST_TITLE
from outrider.engine.scout.rivals import Rivals
from outrider.engine.scout.signals import Candidate
from outrider.engine.scout.similar import SimilarIssues
from outrider.engine.scout.titles import title_dup_risks
from outrider.engine.times import whole_days

__all__ = ["USUAL_PACE_DAYS", "Setting"]

USUAL_PACE_DAYS = 20
"""The time in which the freshness signal falls to 1/e."""
_LOOKALIKE_SCORE = 0.3


class Setting:
    def __init__(
        self, repository: Repository, listing: Listing, policy: FatigueVerdict, goal: GoalSpec, now: datetime
    ) -> None:
        self.repository = repository
        self.policy = policy
        self.goal = goal
        self.now = now
        self.open_issues = [issue for issue in listing.issues if issue.state == "open"]
        name_is_sure = any(issue.repo for issue in listing.issues)
        self.rivals = Rivals(self.open_issues, listing.pulls, repository, name_is_sure=name_is_sure)
        self.competition = self.rivals.competition()
        open_pulls = [pull for pull in listing.pulls if pull.state == "open"]
        open_items = [*self.open_issues, *open_pulls]
        self.similar = SimilarIssues(self.open_issues, open_pulls)
        lookalikes = zip(open_pulls, self.similar.to_each(open_pulls, _LOOKALIKE_SCORE), strict=True)
        self.lookalike_pulls = {issue.number: pull.number for pull, issues in lookalikes for issue in issues}
        """For an issue, an open pull request that reads like it. Many never name the issue that they fix."""
        self.open_numbers = {item.number for item in open_items}
        risks = title_dup_risks(
            [Candidate(issue_number=item.number, title=item.title[:LONGEST_TITLE]) for item in open_items]
        )
        self.title_risks = {issue.number: risk for issue, risk in zip(self.open_issues, risks, strict=False)}
        times = filter(None, (issue.updated_at or issue.created_at for issue in self.open_issues))
        self.pace_days = max(USUAL_PACE_DAYS, median([whole_days(time, now) for time in times] or [0]))
        """How long the middle open issue has been quiet, or the usual pace if that is longer."""
