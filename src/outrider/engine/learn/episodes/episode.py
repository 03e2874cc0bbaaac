"""A Task Episode: one stretch of work, with its edits, checks and repairs. A caller's own may leave any part out."""

from msgspec import UNSET, UnsetType

from outrider.engine.learn.episodes.signals import LearningSignal, Refs
from outrider.engine.records import Record

__all__ = ["ChangeSet", "Closure", "Episode", "Protection", "Repair", "RepairCandidate", "Validation"]


class ChangeSet(Record, frozen=True):
    id: str = ""
    event_count: int = 0
    paths: tuple[str, ...] = ()
    first_seen: str | None = None
    last_seen: str | None = None
    first_ordinal: int = 0
    last_ordinal: int = 0
    evidence_refs: Refs = ()
    target_keys: tuple[str, ...] | UnsetType = UNSET


class Validation(Record, frozen=True):
    id: str = ""
    category: str = ""
    timestamp: str | None = None
    ordinal: int = 0
    check_identity: str = ""
    status: str = ""
    target_paths: tuple[str, ...] = ()
    reviewed_association: bool = False
    relevance: str = "unobserved"
    evidence_refs: Refs = ()
    target_keys: tuple[str, ...] | UnsetType = UNSET

    @property
    def is_relevant(self) -> bool:
        return self.relevance == "relevant" or self.reviewed_association


class Closure(Record, frozen=True):
    status: str = ""
    reason: str = ""
    relevant_validation_count: int = 0
    evidence_refs: Refs | UnsetType = UNSET
    relevant_validation_passed_count: int | UnsetType = UNSET


class RepairCandidate(Record, frozen=True):
    id: str = ""
    failure_validation_ref: str = ""
    rerun_validation_ref: str = ""
    failure_check_identity: str = ""
    rerun_check_identity: str = ""
    same_check: bool | None = False
    repair_ordinal: int = 0
    evidence_refs: Refs = ()


class Repair(Record, frozen=True):
    status: str = ""
    reason: str = ""
    candidates: tuple[RepairCandidate, ...] = ()
    evidence_refs: Refs = ()


class Protection(Record, frozen=True):
    prompted: float = 0
    denied: float = 0
    escalated: float = 0
    protected_actions: float = 0
    evidence_refs: Refs = ()


class LifecycleSignal(Record, frozen=True):
    intent: str = ""


class Episode(Record, frozen=True):
    id: str = ""
    session_count: int = 0
    session_ids: tuple[str, ...] = ()
    continuation: str = ""
    start_boundary: str = ""
    first_seen: str | None = None
    last_seen: str | None = None
    elapsed_ms: float | None = None
    event_count: int = 0
    tool_calls: float | None = None
    change_sets: tuple[ChangeSet, ...] = ()
    validation_sets: tuple[Validation, ...] = ()
    closure: Closure = Closure()
    repair: Repair = Repair()
    learning_signals: tuple[LearningSignal, ...] = ()
    evidence_refs: Refs = ()
    protective_intervention_observed: bool | UnsetType | None = UNSET
    permission_summary: Protection | UnsetType = UNSET
    # Only a caller supplies these.
    target_keys: tuple[str, ...] | UnsetType = UNSET
    task_route: str | UnsetType = UNSET
    task_family: str | UnsetType = UNSET
    lifecycle_signals: tuple[LifecycleSignal, ...] | UnsetType = UNSET
    tokens: float | dict[str, object] | UnsetType = UNSET
