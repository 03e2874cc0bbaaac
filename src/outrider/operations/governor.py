from outrider.engine.governor.rates import evaluate_write_rate_limit, record_write
from outrider.engine.governor.reputation import check_self_plagiarism, reputation_throttle
from outrider.engine.governor.runs import classify_convergence, evaluate_caps, evaluate_run_halt
from outrider.engine.governor.stages import evaluate_governor
from outrider.engine.governor.switches import kill_switch_transition, resolve_action_mode, should_submit
from outrider.operations import Table

OPERATIONS: Table = {
    "resolve_action_mode": resolve_action_mode,
    "kill_switch_transition": kill_switch_transition,
    "evaluate_write_rate_limit": evaluate_write_rate_limit,
    "record_write": record_write,
    "evaluate_caps": evaluate_caps,
    "classify_convergence": classify_convergence,
    "evaluate_run_halt": evaluate_run_halt,
    "reputation_throttle": reputation_throttle,
    "check_self_plagiarism": check_self_plagiarism,
    "evaluate_governor": evaluate_governor,
    "should_submit": should_submit,
}
