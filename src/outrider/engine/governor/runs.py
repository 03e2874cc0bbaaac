"""An agent's run: its caps, whether it is getting anywhere, and when it must halt."""

from typing import Literal

from outrider.engine.config import CapLimits, ConvergenceThresholds, EventType, OperatorPolicy
from outrider.engine.numbers import non_negative, whole_count
from outrider.engine.records import Record
from outrider.engine.text import counted

__all__ = [
    "Attempts",
    "Cap",
    "Caps",
    "Convergence",
    "Halt",
    "Outcome",
    "RunState",
    "Usage",
    "evaluate_caps",
    "evaluate_run_halt",
]

Outcome = Literal["done", "failed", "requeued"]


class Usage(Record, frozen=True):
    budget_spent: float = 0
    turns_taken: float = 0
    elapsed_ms: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.budget_spent + other.budget_spent,
            self.turns_taken + other.turns_taken,
            self.elapsed_ms + other.elapsed_ms,
        )


class Cap(Record, frozen=True):
    limit: float
    used: float
    remaining: float
    exceeded: bool


class Caps(Record, frozen=True):
    verdict: Literal["allowed", "denied", "kill_switch"]
    budget: Cap
    turns: Cap
    termination: Cap
    """Elapsed time."""


class Convergence(Record, frozen=True):
    status: Literal["converging", "stalled", "non_convergent"]
    reasons: tuple[str, ...]


class Attempts(Record, frozen=True):
    attempts: float = 0
    consecutive_failures: float = 0
    reenqueues: float = 0
    reached_done: bool = False

    def after(self, outcome: Outcome) -> "Attempts":
        if outcome == "done":
            return Attempts()
        if outcome == "failed":
            return Attempts(self.attempts + 1, self.consecutive_failures + 1, self.reenqueues)
        return Attempts(self.attempts + 1, self.consecutive_failures, self.reenqueues + 1)

    def classify(self, thresholds: ConvergenceThresholds | None) -> Convergence:
        if self.reached_done or not whole_count(self.attempts):
            return Convergence("converging", ("The work is done." if self.reached_done else "Nothing was tried yet.",))
        thresholds = thresholds or ConvergenceThresholds()
        failures, returns = whole_count(self.consecutive_failures), whole_count(self.reenqueues)
        max_failures, max_returns = map(whole_count, (thresholds.max_consecutive_failures, thresholds.max_reenqueues))
        reasons = (
            f"{counted(failures, 'attempt')} failed in a row; the limit is {max_failures}.",
            f"The work was put back {counted(returns, 'time')}; the limit is {max_returns}.",
        )
        if failures >= max_failures or returns >= max_returns:
            return Convergence("non_convergent", reasons)
        return Convergence("stalled" if failures or returns else "converging", reasons)


class Halt(Record, frozen=True):
    should_halt: bool
    can_claim_next: bool
    reason: str
    ledger_event_type: EventType
    ledger_reason: str


class RunState(Record, frozen=True):
    """An agent's work on one repository: the usage of its present attempt, and how the earlier ones ended."""

    usage: Usage = Usage()
    attempts: Attempts = Attempts()
    halted: str | None = None
    """Why it was halted. That lasts until the operator clears it."""

    def after(self, usage: Usage, outcome: Outcome | None, policy: OperatorPolicy) -> tuple["RunState", Halt]:
        """Add usage to the present attempt, and end the attempt if it has an outcome."""
        run = RunState(self.usage + usage, self.attempts, self.halted)
        # A cap stops work that would go on. Finished work spends no more, so it is not halted for what it took.
        is_finished = outcome == "done" and not self.halted
        if outcome and (is_finished or not run._halt(policy).should_halt):
            run = RunState(attempts=self.attempts.after(outcome))
        halt = run._halt(policy)
        if halt.should_halt and not run.halted:
            run = RunState(run.usage, run.attempts, halt.reason)
        return run, halt

    def _halt(self, policy: OperatorPolicy) -> Halt:
        limits, thresholds = policy.cap_limits, policy.convergence_thresholds
        return evaluate_run_halt(self.usage, limits, self.attempts, thresholds, self.halted is not None)


def evaluate_caps(usage: Usage, limits: CapLimits) -> Caps:
    """Compare usage with its limits. To reach a limit is to exceed it, so a limit of 0 allows nothing."""
    budget = _cap(non_negative(limits.budget), non_negative(usage.budget_spent))
    turns = _cap(whole_count(limits.turns), whole_count(usage.turns_taken))
    time = _cap(non_negative(limits.elapsed_ms), non_negative(usage.elapsed_ms))
    if time.exceeded:
        return Caps("kill_switch", budget, turns, time)
    return Caps("denied" if budget.exceeded or turns.exceeded else "allowed", budget, turns, time)


def evaluate_run_halt(
    usage: Usage,
    limits: CapLimits,
    convergence: Attempts,
    convergence_thresholds: ConvergenceThresholds | None = None,
    run_halted: bool = False,
) -> Halt:
    """Say whether the run must stop before its next piece of work. A halt lasts until the operator clears it."""
    caps = evaluate_caps(usage, limits)
    if run_halted:
        return Halt(True, False, "prior_halt", "denied", "run_already_halted")
    if caps.termination.exceeded:
        return Halt(True, False, "termination_cap_exceeded", "kill_switch", "termination_cap_exceeded")
    if caps.budget.exceeded:
        return Halt(True, False, "budget_exceeded", "denied", "budget_cap_exceeded")
    if caps.turns.exceeded:
        return Halt(True, False, "turn_cap_exceeded", "denied", "turn_cap_exceeded")
    if convergence.classify(convergence_thresholds).status == "non_convergent":
        return Halt(True, False, "non_convergence", "denied", "non_convergence_detected")
    return Halt(False, True, "cleared", "allowed", "under_limit")


def _cap(limit: float, used: float) -> Cap:
    return Cap(limit, used, max(0, limit - used), used >= limit)
