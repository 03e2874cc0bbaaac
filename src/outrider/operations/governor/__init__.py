"""The staged governor that `call` serves. It only answers: the caller does the write, and stores the state."""

from outrider.engine.config import ConvergenceThresholds
from outrider.engine.governor.events import kill_switch_transition
from outrider.engine.governor.reputation import reputation_throttle
from outrider.engine.governor.runs import Attempts, Convergence, evaluate_caps, evaluate_run_halt
from outrider.operations import Table
from outrider.operations.governor.rates import evaluate_write_rate_limit, record_write
from outrider.operations.governor.self_plagiarism import check_self_plagiarism
from outrider.operations.governor.stages import evaluate_governor
from outrider.operations.governor.switches import resolve_action_mode, should_submit


def _classify_convergence(
    attempts: float = 0,
    consecutive_failures: float = 0,
    reenqueues: float = 0,
    reached_done: bool = False,
    thresholds: ConvergenceThresholds | None = None,
) -> Convergence:
    """Say whether the attempts at one piece of work are getting anywhere."""
    return Attempts(attempts, consecutive_failures, reenqueues, reached_done).classify(thresholds)


OPERATIONS: Table = {
    "resolve_action_mode": resolve_action_mode,
    "kill_switch_transition": kill_switch_transition,
    "evaluate_write_rate_limit": evaluate_write_rate_limit,
    "record_write": record_write,
    "evaluate_caps": evaluate_caps,
    "classify_convergence": _classify_convergence,
    "evaluate_run_halt": evaluate_run_halt,
    "reputation_throttle": reputation_throttle,
    "check_self_plagiarism": check_self_plagiarism,
    "evaluate_governor": evaluate_governor,
    "should_submit": should_submit,
}
