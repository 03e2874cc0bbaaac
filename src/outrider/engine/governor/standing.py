"""What a decision rests on: the operator's settings, the repository's rules, and what is stored."""

from datetime import datetime
from typing import Literal, Self

from msgspec import field, structs

from outrider.engine.config import GoalSpec, OperatorPolicy
from outrider.engine.governor.rates import Bucket, Buckets
from outrider.engine.governor.reputation import History, SentPatch
from outrider.engine.governor.runs import Attempts, Halt, Usage, evaluate_run_halt
from outrider.engine.names import RepoName
from outrider.engine.policy.verdict import PolicyVerdict, strictest
from outrider.engine.records import Record

__all__ = ["Counters", "Operator", "Outcome", "Pause", "Rules", "Run", "Standing"]

Outcome = Literal["done", "failed", "requeued"]


class Operator(Record, frozen=True):
    policy: OperatorPolicy
    policy_path: str
    """Where the policy is, or would be."""
    kill_switch_env: str | None = None
    live_mode_env: str | None = None
    warnings: tuple[str, ...] = ()
    """Those that are not among its faults."""
    faults: tuple[str, ...] = ()


class Rules(Record, frozen=True):
    """What a repository says, with every copy that was read taken at its strictest."""

    repo: RepoName
    goal: GoalSpec = GoalSpec()
    goal_path: str | None = None
    policy: PolicyVerdict = PolicyVerdict()
    faults: tuple[str, ...] = ()
    """Those of the goal spec."""
    manifest_faults: tuple[str, ...] = ()

    def tightened(self, other: Self) -> Self:
        """These rules with the restrictions of another copy, and none of its permissions."""
        own, theirs = self.goal, other.goal
        discouraged = theirs.issue_discovery_policy == "discouraged"
        goal = structs.replace(
            own,
            miner_enabled=own.miner_enabled and theirs.miner_enabled,
            issue_discovery_policy="discouraged" if discouraged else own.issue_discovery_policy,
            kill_switch=own.kill_switch if own.kill_switch.paused else theirs.kill_switch,
            self_plagiarism=min(own.self_plagiarism, theirs.self_plagiarism, key=structs.astuple),
        )
        policy = self.policy if self.policy == other.policy else strictest([self.policy, other.policy])
        path = self.goal_path if goal == own and self.goal_path else other.goal_path or self.goal_path
        return type(self)(
            self.repo, goal, path, policy, self.faults + other.faults, self.manifest_faults + other.manifest_faults
        )


class Pause(Record, frozen=True):
    since: datetime
    reason: str = ""


class Run(Record, frozen=True):
    """An agent's work on one repository: the usage of its present attempt, and how the earlier ones ended."""

    usage: Usage = Usage()
    attempts: Attempts = Attempts()
    halted: str | None = None
    """Why it was halted. That lasts until the operator clears it."""

    def judge(self, policy: OperatorPolicy) -> Halt:
        limits, thresholds = policy.cap_limits, policy.convergence_thresholds
        return evaluate_run_halt(self.usage, limits, self.attempts, thresholds, self.halted is not None)

    def after(self, usage: Usage, outcome: Outcome | None, policy: OperatorPolicy) -> tuple["Run", Halt]:
        """Add usage to the present attempt, and end it if it has an outcome. An outcome does not undo an overrun."""
        total = Usage(*map(sum, zip(structs.astuple(self.usage), structs.astuple(usage), strict=True)))
        run = Run(total, self.attempts, self.halted)
        if outcome and not run.judge(policy).should_halt:
            tried, failures, returns, _ = structs.astuple(self.attempts)
            ended = Attempts(tried + 1, failures + (outcome == "failed"), returns + (outcome == "requeued"))
            run = Run(attempts=Attempts() if outcome == "done" else ended)
        halt = run.judge(policy)
        return structs.replace(run, halted=run.halted or (halt.reason if halt.should_halt else None)), halt


class Counters(Record, frozen=True):
    buckets: Buckets = field(default_factory=Buckets)
    backoff_attempts: dict[str, float] = field(default_factory=dict)

    def as_of(self, now: datetime) -> "Counters":
        """With no window that starts in the future, so that a clock that stepped back costs one window at most."""
        groups = (
            {key: Bucket(bucket.count, min(bucket.window_start, now)) for key, bucket in group.items()}
            for group in (self.buckets.overall, self.buckets.per_repo)
        )
        return Counters(Buckets(*groups), self.backoff_attempts)


class Standing(Record, frozen=True):
    """What is stored about one repository."""

    pause: Pause | None = None
    run: Run = Run()
    counters: Counters = field(default_factory=Counters)
    history: History = History()
    recent: tuple[SentPatch, ...] = ()
