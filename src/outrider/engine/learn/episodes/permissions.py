"""What guards and permission prompts did, so that a safeguard is never taken for a mistake."""

from collections import Counter
from collections.abc import Iterable, Iterator

from outrider.engine.learn.episodes.events import Event, joined_refs
from outrider.engine.learn.episodes.signals import Refs
from outrider.engine.records import Record
from outrider.engine.text import fold

__all__ = ["PermissionCounts", "Protection", "count_permissions", "summarise_protection"]

_MAX_REFS = 3


class PermissionCounts(Record, frozen=True):
    observed: int
    routine_allowed: int
    prompted: int
    denied: int
    escalated: int
    protected_actions: int


class Protection(Record, frozen=True):
    prompted: float = 0
    denied: float = 0
    escalated: float = 0
    protected_actions: float = 0
    evidence_refs: Refs = ()


def count_permissions(events: Iterable[Event]) -> PermissionCounts:
    counts = Counter(trait for _, traits in _observed(events) for trait in traits)
    return PermissionCounts(*(counts[name] for name in PermissionCounts.__struct_fields__))


def summarise_protection(events: Iterable[Event]) -> Protection | None:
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


def _observed(events: Iterable[Event]) -> Iterator[tuple[Event, set[str]]]:
    for event in events:
        decision = fold(event.permission_decision or "")
        explicit = (
            event.protected_action
            or event.external_side_effect
            or event.permission_boundary in ("protected-action", "external-side-effect")
        )
        if not (decision or explicit):
            continue
        escalated = event.permission_escalated or fold(event.permission_mode or "") not in ("", "unknown", "default")
        routine = decision == "allowed" and not escalated and not explicit
        traits = {
            "observed": True,
            "explicit": explicit,
            "prompted": decision == "asked",
            "denied": decision in ("blocked", "denied"),
            "escalated": escalated,
            "routine_allowed": routine,
            "protected_actions": not routine,
        }
        yield event, {trait for trait, holds in traits.items() if holds}
