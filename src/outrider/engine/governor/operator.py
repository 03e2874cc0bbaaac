"""What the operator, who runs the agent, has set."""

from outrider.engine.config import OperatorPolicy
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["Operator", "is_kill_switch_on", "is_live"]


class Operator(Record, frozen=True):
    policy: OperatorPolicy
    policy_path: str
    """Where the operator policy is, or would be."""
    has_kill_switch_on: bool = False
    """By OUTRIDER_KILL_SWITCH. A pause is stored apart from this."""
    is_live: bool = False
    """By OUTRIDER_MODE."""
    warnings: tuple[str, ...] = ()
    """The warnings that are not among the faults."""
    faults: tuple[str, ...] = ()


def is_kill_switch_on(value: object) -> bool:
    """Read OUTRIDER_KILL_SWITCH. A stop may be spelled in several ways."""
    return fold(str(value)) in ("1", "true", "yes", "on")


def is_live(value: object) -> bool:
    """Read a consent to unattended writes, which has only one spelling."""
    return value == "live"
