"""Tasks, runs and attempts, as they are stored."""

from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import field
from msgspec.structs import replace

from outrider.engine.agents import AgentChoice, parse_agent
from outrider.engine.agents.model import AgentUsage
from outrider.engine.problems import Problem
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.outcomes import SuiteOutcome
from outrider.engine.replay.pairwise import JudgeSample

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
    "TaskChoice",
    "TaskCommands",
    "TaskFlag",
    "TaskSet",
]

CONTROLS = ("oracle", "noop", "map")

HarnessStatus = Literal["healthy", "degraded", "unavailable"]

Outcome = Literal["solved", "failed", "crashed", "timeout", "ungraded", "error"]
"""`ungraded`: no tests apply. `error`: the harness or the agent's provider failed, so it counts for nothing."""


class TaskCommands(Record, frozen=True):
    """How a task's tests are run."""

    test: str
    setup: str = ""
    """Empty if the tests use the packages that are installed for the user's checkout."""
    manifests: tuple[str, ...] = ()
    """The files on which `setup` depends."""
    setup_commit: str | None = None
    """Where set-up is done for all tasks with these manifests. With None, it is done before each run of the tests."""
    manifests_commit: str | None = None
    """The commit whose manifests set-up uses, if not the task's own."""
    python: str | None = None
    """The user's Python environment, if the tests use it."""
    withheld: bool = False
    """A command held a credential, which was not stored. The user must give it again for each run."""


class TaskFlag(Record, frozen=True):
    """A sign that a task would not measure an agent fairly."""

    code: Literal["unstated_string", "gives_fix_away"]
    detail: str


class TaskChoice(Record, frozen=True):
    """What the user has decided about a task. It outlasts mining again."""

    status: Literal["kept", "dropped"]
    prompt: str | None = None


class ReplayTask(Record, frozen=True, kw_only=True):
    id: str
    commit: str
    base: str
    prompt: str
    issue: int | None = None
    """The issue that the prompt comes from, if it is not the commit message."""
    vague: bool = False
    flags: tuple[TaskFlag, ...] = ()
    choice: Literal["kept", "dropped"] | None = None
    paths: list[str]
    """All that the real change touches."""
    test_files: list[str]
    """Those that show the change. Empty if it takes the whole suite."""
    must_pass: tuple[str, ...] = ()
    """The tests that fail before the real change and pass after it."""
    commands: TaskCommands | None = None
    before: SuiteOutcome | None = None
    after: SuiteOutcome | None = None

    def chosen(self, choice: TaskChoice | None) -> "ReplayTask":
        if choice is None:
            return self
        if choice.prompt is None:
            return replace(self, choice=choice.status)
        return replace(self, choice=choice.status, prompt=choice.prompt, vague=False, flags=())


class TaskSet(Record, frozen=True):
    test_command: str | None
    """That of the newest task. None if the tasks were mined without tests."""
    test_timeout: float
    tasks: list[ReplayTask]
    patches: dict[str, str]
    """The real change of each task."""
    unfinished: str | None = None
    """A digest of the options of a mining that was cut short. The same options go on with it."""
    examined: dict[str, str] = field(default_factory=dict)
    """For such a mining, why each commit so far gave no task. The reason is empty if it gave one."""

    def commands_of(self, task: ReplayTask) -> TaskCommands | None:
        """Tasks of data format 1 have only the command of their set."""
        return task.commands or (TaskCommands(self.test_command) if self.test_command else None)


class ReplayAgent(Record, frozen=True):
    """One configuration to measure. A control has neither a command nor a client."""

    name: str
    command: str | None = None
    client: str | None = None
    """An agent that outrider knows by name, with its model, as in `claude:sonnet`."""
    overlay: str | None = None
    """A digest of the files that are laid over its snapshot."""
    mode: Literal["plain", "brief", "work"] = "plain"

    @property
    def is_control(self) -> bool:
        return not (self.command or self.client)

    @property
    def choice(self) -> AgentChoice:
        return parse_agent(self.client) if self.client else AgentChoice(self.name, self.command)


class ReplayPlan(Record, frozen=True):
    """What a run was asked to do. An unfinished run is resumed by asking for the same again."""

    agents: list[ReplayAgent]
    task_ids: list[str]
    attempts: int
    timeout: float
    related_tests: bool = False

    def redacted(self) -> "ReplayPlan":
        """Return the plan as it may be stored, without the credentials in its agents' commands."""
        agents = [replace(agent, command=agent.command and redact_secrets(agent.command)) for agent in self.agents]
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
    usage: AgentUsage = AgentUsage()
    rounds: int = 1
    failed_tests: tuple[str, ...] = ()
    """Those that pass with the real change, and not with this one."""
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
    pending: int
    """How many attempts have not been made yet."""

    @property
    def tasks(self) -> list[ReplayTask]:
        chosen = set(self.plan.task_ids)
        return [task for task in self.task_set.tasks if task.id in chosen]
