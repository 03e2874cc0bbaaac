"""The events of the ledger."""

from typing import Any, Literal

from outrider.engine.config import EventType
from outrider.engine.records import Record

__all__ = ["DECISIONS", "LedgerEvent", "Scope", "kill_switch_transition"]

Scope = Literal["global", "repo", "none"]
"""What a kill switch covers."""

DECISIONS: dict[EventType, str] = {
    "allowed": "allow",
    "denied": "deny",
    "throttled": "throttle",
    "kill_switch": "paused",
}
"""The `decision` that goes with each type of event."""


class LedgerEvent(Record, frozen=True):
    event_type: EventType
    repo_full_name: str | None
    action_class: str
    decision: str
    reason: str
    payload: dict[str, Any]


def kill_switch_transition(
    previous_scope: Scope, scope: Scope, action_class: str, repo_full_name: str | None = None
) -> LedgerEvent | None:
    """Return the event for a change of the kill switch, or None if nothing changed."""
    if scope == previous_scope:
        return None
    if scope == "none":
        decision, reason = "resumed", f"{previous_scope}_kill_switch_cleared"
    else:
        decision, reason = "tripped", f"{scope}_kill_switch_engaged"
    payload = {"previousScope": previous_scope, "scope": scope}
    return LedgerEvent("kill_switch", repo_full_name, action_class, decision, reason, payload)
