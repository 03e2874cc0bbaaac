"""An agent's run: its caps, whether it is getting anywhere, and when it must halt."""

from typing import Literal

from outrider.engine.config import CapLimits, ConvergenceThresholds, EventType
from outrider.engine.numbers import non_negative, whole_count
from outrider.engine.records import Record
from outrider.engine.text import counted

__all__ = [
    "Attempts",
    "Cap",
    "Caps",
    "Convergence",
    "Halt",
    "Usage",
    "classify_convergence",
    "evaluate_caps",
    "evaluate_run_halt",
]


class Usage(Record, frozen=True):
    budget_spent: float = 0
    turns_taken: float = 0
    elapsed_ms: float = 0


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


def evaluate_caps(usage: Usage, limits: CapLimits) -> Caps:
    """Usage against its limits. To reach a limit is to exceed it, so a limit of 0 allows nothing."""
    budget = _cap(non_negative(limits.budget), non_negative(usage.budget_spent))
    turns = _cap(whole_count(limits.turns), whole_count(usage.turns_taken))
    time = _cap(non_negative(limits.elapsed_ms), non_negative(usage.elapsed_ms))
    if time.exceeded:
        return Caps("kill_switch", budget, turns, time)
    return Caps("denied" if budget.exceeded or turns.exceeded else "allowed", budget, turns, time)


def classify_convergence(
    attempts: float = 0,
    consecutive_failures: float = 0,
    reenqueues: float = 0,
    reached_done: bool = False,
    thresholds: ConvergenceThresholds | None = None,
) -> Convergence:
    """Whether the attempts at one piece of work are getting anywhere."""
    return Attempts(attempts, consecutive_failures, reenqueues, reached_done).classify(thresholds)


def evaluate_run_halt(
    usage: Usage,
    limits: CapLimits,
    convergence: Attempts,
    convergence_thresholds: ConvergenceThresholds | None = None,
    run_halted: bool = False,
) -> Halt:
    """Whether the run must stop before its next piece of work. A halt lasts until the operator clears it."""
    caps = evaluate_caps(usage, limits)
    lost = convergence.classify(convergence_thresholds).status == "non_convergent"
    rows: list[tuple[bool, str, EventType, str]] = [
        (run_halted, "prior_halt", "denied", "run_already_halted"),
        (caps.termination.exceeded, "termination_cap_exceeded", "kill_switch", "termination_cap_exceeded"),
        (caps.budget.exceeded, "budget_exceeded", "denied", "budget_cap_exceeded"),
        (caps.turns.exceeded, "turn_cap_exceeded", "denied", "turn_cap_exceeded"),
        (lost, "non_convergence", "denied", "non_convergence_detected"),
    ]
    cleared = Halt(False, True, "cleared", "allowed", "under_limit")
    return next((Halt(True, False, *row[1:]) for row in rows if row[0]), cleared)


def _cap(limit: float, used: float) -> Cap:
    return Cap(limit, used, max(0, limit - used), used >= limit)
