"""What is known of a pull request and its author."""

from typing import Literal, Self

from msgspec import structs

from outrider.engine.numbers import is_number, non_negative, unit
from outrider.engine.records import Record

__all__ = ["BranchEligibility", "IssueMode", "LinkedIssueContext", "ScoreInput"]

IssueMode = Literal["none", "maintainer", "standard"]


class LinkedIssueContext(Record, frozen=True):
    status: str = ""
    issue_numbers: tuple[object, ...] = ()
    solved_by_pull_requests: tuple[object, ...] = ()

    @property
    def resolved_status(self) -> str:
        """A claim of `validated` stands only with a pull request that solves the issue."""
        if self.status in ("raw", "plausible", "invalid", "unavailable"):
            return self.status
        if any(map(_is_positive_integer, self.solved_by_pull_requests)):
            return "validated"
        return "raw" if any(map(_is_positive_integer, self.issue_numbers)) else "unavailable"


class BranchEligibility(Record, frozen=True):
    status: Literal["eligible", "ineligible", "unknown"] = "unknown"
    stale: bool = False


class ScoreInput(Record, frozen=True, kw_only=True):
    """None means not given: a limit on what is not given is not applied."""

    source_token_score: float = 0
    test_token_score: float = 0
    non_code_token_score: float = 0
    non_code_lines: float = 0
    total_token_score: float | None = None
    source_lines: float | None = None
    fixed_base_score: float | None = None
    metadata_only: bool = False

    labels: tuple[str, ...] = ()
    linked_issue_mode: IssueMode = "none"
    linked_issue_context: LinkedIssueContext = LinkedIssueContext()
    branch_eligibility: BranchEligibility = BranchEligibility()
    changes_requested_count: float = 0
    duplicate_risk_count: float = 0
    apply_time_decay: bool = False
    pr_age_hours: float = 0

    credibility: float = 0.75
    existing_contributor_token_score: float = 0
    open_pr_count: float = 0
    open_issue_count: float = 0
    merged_pull_requests: float | None = None
    valid_solved_issues: float | None = None
    issue_credibility: float | None = None

    pending_merged_pr_count: float = 0
    approved_pr_count: float = 0
    pending_closed_pr_count: float = 0
    expected_open_pr_count_after_merge: float | None = None
    projected_credibility: float | None = None

    def normalised(self) -> Self:
        """With negative numbers as 0, and credibility at most 1."""
        values = structs.asdict(self)
        numbers = {name: non_negative(value) for name, value in values.items() if type(value) in (int, float)}
        return structs.replace(self, **numbers | {"credibility": unit(self.credibility)})


def _is_positive_integer(value: object) -> bool:
    return is_number(value) and value > 0 and value == int(value)
