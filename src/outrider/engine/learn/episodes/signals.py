"""Evidence references, and the learning signals that an adapter or a review attaches to an episode."""

from collections.abc import Iterable
from typing import Any

from outrider.engine.records import Record

__all__ = [
    "ASSET_REF_LISTS",
    "PROVENANCES",
    "Asset",
    "EvidenceRef",
    "LearningSignal",
    "NativeReview",
    "Refs",
    "sorted_set",
]

PROVENANCES = ("host-observed", "deterministic-derived", "ai-reviewed")
ASSET_REF_LISTS = ("current_truth_refs", "required_step_refs", "update_evidence_refs", "outcome_evidence_refs")


class EvidenceRef(Record, frozen=True, omit_defaults=True):
    kind: str | None = None
    id: str | int | None = None
    fingerprint: str | None = None
    public_fingerprint: str | None = None


Refs = tuple[EvidenceRef, ...]


class Asset(Record, frozen=True):
    """A rule, skill, memory or the like."""

    kind: str = ""
    ref: str = ""
    scope: str = ""
    current_truth_refs: Refs = ()
    required_step_refs: Refs = ()
    update_evidence_refs: Refs = ()
    outcome_evidence_refs: Refs = ()


class FieldEvidence(Record, frozen=True):
    provenance: str = ""
    coverage: str = ""


class NativeReview(Record, frozen=True):
    group_ref: str = ""
    reason_codes: tuple[str, ...] = ()


class LearningSignal(Record, frozen=True, omit_defaults=True):
    """A claim that an episode shows a pattern. None means not observed, which is never the same as false."""

    pattern_id: str | None = None
    normalized_signature: str | None = None
    task_family: str | None = None
    repo_area: str | None = None
    change_type: str | None = None
    friction_type: str | None = None
    validation_result: str | None = None
    delivery_result: str | None = None
    harness_version: str | None = None
    user_correction: object = None
    asset: Asset | None = None
    asset_loaded: bool | None = None
    asset_changed: bool | None = None
    asset_relevant: bool | None = None
    required_step_applied: bool | None = None
    mandatory: bool | None = None
    procedural: bool | None = None
    elapsed_ms: float | None = None
    tool_calls: float | None = None
    tokens: float | dict[str, object] | None = None
    field_provenance: dict[str, object] | None = None
    field_evidence: dict[str, FieldEvidence] | None = None
    native_review: NativeReview | None = None
    policy_outcome: str | None = None
    normalization_version: str | None = None
    evidence_refs: Refs | None = None

    @property
    def provenances(self) -> dict[str, Any]:
        return {field: source for field, source in (self.field_provenance or {}).items() if source in PROVENANCES}

    @property
    def observed_correction(self) -> bool | None:
        """Whether the user corrected the agent. False counts only if someone vouches for having looked."""
        evidence = (self.field_evidence or {}).get("userCorrection", FieldEvidence())
        if evidence.coverage == "unavailable" or not isinstance(self.user_correction, bool):
            return None
        vouched = evidence.coverage == "observed" or "userCorrection" in self.provenances
        return self.user_correction if self.user_correction or vouched else None


def sorted_set(values: Iterable[str | None]) -> tuple[str, ...]:
    """Without empty values or repeats, in code-point order."""
    return tuple(sorted({value for value in values if value}))
