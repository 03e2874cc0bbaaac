"""What a run of `work` is asked to do, and what has come of it so far."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from outrider.engine.agents.model import AgentRound, AgentUsage
from outrider.engine.check.proof import Proof
from outrider.engine.config import CapLimits
from outrider.engine.governor.decision import Verdict
from outrider.engine.governor.objections import Objection
from outrider.engine.governor.runs import Usage
from outrider.engine.issues import Issue
from outrider.engine.plan import Plan
from outrider.engine.problems import Problem, errors_among
from outrider.engine.records import Record

__all__ = [
    "NO_TURN_CAP",
    "Assignment",
    "ItemStatus",
    "PullRequestText",
    "SendingVerdict",
    "WorkCaps",
    "WorkItem",
    "WorkRound",
    "WorkRun",
    "WorkSettings",
    "capped_usage",
]

ItemStatus = Literal["ready", "failed", "skipped", "error"]

NO_TURN_CAP = 10**15


class WorkCaps(Record, frozen=True):
    """The limits for one issue. `rounds` is for each agent, and the others are for all agents together."""

    rounds: int
    cost_usd: float
    seconds: float
    turns: float | None = None
    turns_per_round: int | None = None

    @property
    def limits(self) -> CapLimits:
        """Return these caps as the governor takes them."""
        return CapLimits(self.cost_usd, NO_TURN_CAP if self.turns is None else self.turns, self.seconds * 1000)


class WorkSettings(Record, frozen=True, kw_only=True):
    """What the user chose for a run. It holds for `resume` too."""

    agents: tuple[str, ...]
    exports: tuple[str, ...] = ()
    test_cmd: str | None = None
    setup: str | None = None
    submit: str | None = None
    related_tests: bool = False
    timeout: float | None = None
    sandbox: bool = True
    jobs: int = 1
    withheld: tuple[str, ...] = ()
    """The settings that held a credential, and so could not be stored as they were given."""


class Assignment(Record, frozen=True):
    """An issue as it was when it was chosen. A task is an issue with the number 0."""

    issue: Issue
    brief: str
    likely_paths: tuple[str, ...] = ()
    """From the repository's root. They show which of its packages the work is in."""
    example_test: str | None = None


class WorkRound(AgentRound, frozen=True, kw_only=True):
    number: int
    patch_id: str
    """A digest of the agent's whole change to the base after this round. Empty if there is no change."""
    problems: tuple[Problem, ...] = ()
    proof: Proof | None = None
    """None until the round has been checked."""

    @property
    def passed(self) -> bool:
        return self.proof is not None and not errors_among(self.problems)


class PullRequestText(Record, frozen=True):
    title: str
    body: str
    is_facts_only: bool = False
    """The AI policy wants a person's own words, so `body` only lists what they need to know."""


class SendingVerdict(Record, frozen=True):
    """The governor's answer to opening the pull request."""

    allowed: bool
    verdict: Verdict
    if_live: Verdict
    reason: str
    objections: tuple[Objection, ...]
    obligations: tuple[str, ...]
    event_id: int | None


class WorkItem(Record, frozen=True, kw_only=True):
    issue_number: int | None
    """None for a task, and for the one item of a run that found no issue to take."""
    title: str
    status: ItemStatus
    reason: str
    branch: str | None = None
    rounds: tuple[WorkRound, ...] = ()
    unfinished_rounds: tuple[WorkRound, ...] = ()
    """Those that an outage or an interruption cut short. Their cost counts and their edits are kept."""
    usage: AgentUsage = AgentUsage()
    proof: Proof | None = None
    pull_request: PullRequestText | None = None
    governor: SendingVerdict | None = None
    commands: tuple[str, ...] = ()
    """The shell lines that would send it."""
    submitted: bool = False
    retry_at: datetime | None = None
    """When the agent's provider says to try again."""
    notes: tuple[str, ...] = ()
    diff: str = ""
    """The last patch, with credentials redacted. It is not stored, and a very large one is cut."""
    plan: Plan = Plan(())
    running_agent: str | None = None
    """The agent whose round had begun, and not ended, when this was stored."""
    fingerprint: str = ""
    """It changes when the issue does."""

    @property
    def name(self) -> str:
        if self.issue_number:
            return f"#{self.issue_number}"
        return "task" if self.title else "all"

    @property
    def can_resume(self) -> bool:
        return not self.plan.is_empty and not self.plan.is_terminated

    @property
    def all_rounds(self) -> list[WorkRound]:
        """Return the finished and the unfinished rounds, in the order in which they ran."""
        return sorted((*self.unfinished_rounds, *self.rounds), key=lambda each: each.number)

    @property
    def last_patch_id(self) -> str:
        for each in reversed(self.all_rounds):
            if each.patch_id:
                return each.patch_id
        return ""


class WorkRun(Record, frozen=True, kw_only=True):
    run_id: str
    repo: str
    """The folder that the user named."""
    started_at: datetime
    base: str
    """The commit that every item starts from."""
    base_branch: str
    workspaces: str
    """The folder for them. Only an interrupted round leaves one behind."""
    caps: WorkCaps
    settings: WorkSettings
    notes: tuple[str, ...] = ()
    is_running: bool = False
    items: tuple[WorkItem, ...] = ()

    @property
    def exit_code(self) -> int:
        statuses = {item.status for item in self.items}
        if "ready" in statuses:
            return 0
        return 3 if statuses == {"error"} else 1


def capped_usage(rounds: Iterable[AgentRound]) -> Usage:
    """Return what some rounds used of the governor's caps."""
    used = Usage()
    for each in rounds:
        used += Usage(each.usage.cost_usd or 0, each.usage.turns or 0, each.seconds * 1000)
    return used
