"""Tasks, runs and attempts, as they are stored."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec.structs import replace

from outrider.engine.problems import Problem
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.outcomes import SuiteOutcome
from outrider.engine.replay.pairwise import JudgeSample
from outrider.errors import InputError

__all__ = [
    "CONTROLS",
    "Attempt",
    "AttemptKey",
    "HarnessStatus",
    "Outcome",
    "ReplayAgent",
    "ReplayPlan",
    "ReplayRun",
    "ReplayTask",
    "TaskSet",
    "parse_agent",
]

CONTROLS = ("oracle", "noop", "map")

HarnessStatus = Literal["healthy", "degraded", "unavailable"]

Outcome = Literal["solved", "failed", "crashed", "timeout", "ungraded", "error"]
"""`ungraded`: no tests apply. `error`: the harness failed, and the attempt counts for nothing."""


class ReplayTask(Record, frozen=True, kw_only=True):
    id: str
    commit: str
    base: str
    prompt: str
    issue: int | None = None
    """The issue that the prompt comes from, if it is not the commit message."""
    vague: bool = False
    paths: list[str]
    """All that the real change touches."""
    test_files: list[str]
    before: SuiteOutcome | None = None
    after: SuiteOutcome | None = None


class TaskSet(Record, frozen=True):
    test_command: str | None
    test_timeout: float
    tasks: list[ReplayTask]
    patches: dict[str, str]
    """The real change of each task."""


class ReplayAgent(Record, frozen=True):
    name: str
    command: str | None = None
    """None for a control."""


class ReplayPlan(Record, frozen=True):
    """What a run was asked to do. An unfinished run is resumed by asking for the same again."""

    agents: list[ReplayAgent]
    task_ids: list[str]
    attempts: int
    timeout: float

    def redacted(self) -> "ReplayPlan":
        """Return the plan as it may be stored, without the credentials in its agents' commands."""
        agents = [ReplayAgent(agent.name, agent.command and redact_secrets(agent.command)) for agent in self.agents]
        return replace(self, agents=agents)

    @property
    def keys(self) -> list["AttemptKey"]:
        numbers = range(1, self.attempts + 1)
        return [AttemptKey(task, agent.name, n) for task in self.task_ids for agent in self.agents for n in numbers]


class AttemptKey(NamedTuple):
    task: str
    agent: str
    number: int


class Attempt(Record, frozen=True, kw_only=True):
    task: str
    agent: str
    number: int
    outcome: Outcome
    reason: str = ""
    seconds: float = 0
    """The agent's own time."""
    anchor_score: float = 0
    paths: tuple[str, ...] = ()
    set_aside: tuple[str, ...] = ()
    """The changed paths at which the real version was put back for grading."""
    findings: tuple[Problem, ...] = ()
    patch: str = ""
    omitted_files: int = 0
    """Too large for the patch, and so not checked. They are graded all the same."""
    agent_output: str = ""
    test_output: str = ""
    judge: str | None = None
    """Which judge gave the judgement."""
    judgement: JudgeSample | None = None

    @property
    def key(self) -> AttemptKey:
        return AttemptKey(self.task, self.agent, self.number)


class ReplayRun(Record, frozen=True):
    id: str
    repo: str
    started_at: datetime
    plan: ReplayPlan
    task_set: TaskSet
    attempts: list[Attempt]


def parse_agent(text: str) -> ReplayAgent:
    """Read `NAME=COMMAND`, or the name of a control."""
    name, has_command, command = (part.strip() for part in text.partition("="))
    if name in CONTROLS and has_command:
        raise InputError(f"{name} is the name of a control; give your agent another name")
    if name not in CONTROLS and not (command and len(name.split()) == 1 and name.isprintable()):
        raise InputError(f"{text!r} is not an agent; write NAME=COMMAND, or one of {', '.join(CONTROLS)}")
    return ReplayAgent(name, command or None)
