"""A repository's rules, as far as they bear on a submission."""

from outrider.engine.config import GoalSpec
from outrider.engine.names import RepoName
from outrider.engine.policy.verdict import PolicyVerdict
from outrider.engine.records import Record

__all__ = ["SubmissionRules"]


class SubmissionRules(Record, frozen=True):
    repo: RepoName
    goal: GoalSpec = GoalSpec()
    goal_path: str | None = None
    policy: PolicyVerdict = PolicyVerdict()
    goal_faults: tuple[str, ...] = ()
    manifest_faults: tuple[str, ...] = ()
    lacks_default_branch: bool = False
    """They come from a clone that does not know its default branch, so no consent was read."""
