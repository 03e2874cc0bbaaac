"""Evidence references, and the learning signals that an adapter or a review attaches to an episode."""

import re
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.numbers import is_number
from outrider.engine.records import Record
from outrider.engine.text import squeeze

__all__ = ["ASSET_REF_LISTS", "PROVENANCES", "Asset", "EvidenceRef", "NativeReview", "Refs", "Signal", "sorted_set"]

PROVENANCES = ("host-observed", "deterministic-derived", "ai-reviewed")
ASSET_REF_LISTS = ("current_truth_refs", "required_step_refs", "update_evidence_refs", "outcome_evidence_refs")

_FLAGS = ("asset_loaded", "asset_changed", "asset_relevant", "required_step_applied", "mandatory", "procedural")
_COSTS = ("elapsed_ms", "tool_calls", "tokens")
_LABELS = (
    "normalized_signature",
    "task_family",
    "repo_area",
    "change_type",
    "friction_type",
    "validation_result",
    "delivery_result",
    "harness_version",
)
_MAX_LABEL = 120
_MAX_SCOPE = 48
_MAX_ASSET_REFS = 8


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

    def anonymised(self) -> "Asset":
        lists = {
            name: tuple(EvidenceRef(ref.kind, _asset_alias(ref.id)) for ref in getattr(self, name)[:_MAX_ASSET_REFS])
            for name in ASSET_REF_LISTS
        }
        scope = re.sub(r"[^A-Za-z0-9._-]+", "-", self.scope or "unspecified")[:_MAX_SCOPE]
        return Asset(self.kind or "Unknown", _asset_alias(self.ref), scope, **lists)


class FieldEvidence(Record, frozen=True):
    provenance: str = ""
    coverage: str = ""


class NativeReview(Record, frozen=True):
    group_ref: str = ""
    reason_codes: tuple[str, ...] = ()


class Signal(Record, frozen=True, omit_defaults=True):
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

    def for_episode(self, pattern_id: str, refs: Refs) -> "Signal":
        """The signal as an episode keeps it: bounded labels, explicit defaults and no asset's name."""
        labels = {name: squeeze(getattr(self, name) or "") for name in _LABELS}
        fields: dict[str, Any] = {name: label for name, label in labels.items() if 0 < len(label) <= _MAX_LABEL}
        fields |= {name: getattr(self, name) is True for name in _FLAGS}
        costs = {name: getattr(self, name) for name in _COSTS}
        fields |= {name: cost if is_number(cost) or isinstance(cost, dict) else 0 for name, cost in costs.items()}
        provenances = self.provenances
        if isinstance(self.user_correction, bool):
            fields["user_correction"] = self.user_correction
            provenances.setdefault("userCorrection", "host-observed")
        signal = Signal(pattern_id, field_provenance=provenances or None, evidence_refs=refs, **fields)
        return replace(signal, asset=self.asset.anonymised()) if self.asset and self.asset.ref else signal


def sorted_set(values: Iterable[str | None]) -> tuple[str, ...]:
    """Without empty values or repeats, in code-point order."""
    return tuple(sorted({value for value in values if value}))


def _asset_alias(name: object) -> str:
    return f"asset-{fingerprint(name, 16)}"
