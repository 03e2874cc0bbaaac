"""What guards and permission prompts did, so that a safeguard is never taken for a mistake."""

from collections import Counter
from collections.abc import Iterable, Iterator

from outrider.engine.learn.episodes.episode import Protection
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.operations.learn.events import CallerEvent, joined_refs

__all__ = ["PermissionCounts", "count_permissions", "summarise_protection"]

_MAX_REFS = 3


class PermissionCounts(Record, frozen=True):
    observed: int
    routine_allowed: int
    prompted: int
    denied: int
    escalated: int
    protected_actions: int


def count_permissions(events: Iterable[CallerEvent]) -> PermissionCounts:
    counts = Counter(trait for _, traits in _observed(events) for trait in traits)
    return PermissionCounts(*(counts[name] for name in PermissionCounts.__struct_fields__))


def summarise_protection(events: Iterable[CallerEvent]) -> Protection | None:
    protected = [(event, traits) for event, traits in _observed(events) if "protected_actions" in traits]
    if not protected:
        return None
    prompted, denied, escalated, explicit = (
        [event for event, traits in protected if trait in traits]
        for trait in ("prompted", "denied", "escalated", "explicit")
    )
    telling = (*prompted[:1], *denied[:1], *escalated[:1], *explicit[:1], protected[0][0], protected[-1][0])
    refs = tuple(dict.fromkeys(joined_refs(telling)))[:_MAX_REFS]
    return Protection(len(prompted), len(denied), len(escalated), len(protected), refs)


def _observed(events: Iterable[CallerEvent]) -> Iterator[tuple[CallerEvent, set[str]]]:
    """Yield the events that involved a permission, each with the names of the counts that it adds to."""
    for event in events:
        decision = fold(event.permission_decision or "")
        if decision or _is_explicitly_protected(event):
            yield event, _traits(event, decision)


def _is_explicitly_protected(event: CallerEvent) -> bool:
    at_boundary = event.permission_boundary in ("protected-action", "external-side-effect")
    return event.protected_action or event.external_side_effect or at_boundary


def _traits(event: CallerEvent, decision: str) -> set[str]:
    traits = {"observed"}
    if _is_explicitly_protected(event):
        traits.add("explicit")
    if event.permission_escalated or fold(event.permission_mode or "") not in ("", "unknown", "default"):
        traits.add("escalated")
    if decision == "asked":
        traits.add("prompted")
    if decision in ("blocked", "denied"):
        traits.add("denied")
    is_routine = decision == "allowed" and traits == {"observed"}
    return traits | {"routine_allowed" if is_routine else "protected_actions"}
