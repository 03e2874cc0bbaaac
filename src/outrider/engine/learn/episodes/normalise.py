"""Signals as the Learning Loop records them: every field present, with where it came from and whether it was seen."""

import re
from collections.abc import Iterable
from typing import Any

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.patterns import ASSET_KINDS, PATTERNS
from outrider.engine.learn.episodes.signals import (
    ASSET_REF_LISTS,
    PROVENANCES,
    Asset,
    EvidenceRef,
    FieldEvidence,
    LearningSignal,
    Refs,
)
from outrider.engine.numbers import is_number, whole_count
from outrider.engine.records import Record
from outrider.engine.text import fold, squeeze

__all__ = ["NORMALIZATION_VERSION", "EpisodeRecord", "count_of", "identifier", "public_refs", "record_episode", "slug"]

NORMALIZATION_VERSION = "learning-loop-normalization-v1"

_HOST, _DERIVED, _REVIEWED = PROVENANCES
_MAX_TARGETS = 12
_UNOBSERVED = "unobserved"
_WIRE_NAMES = dict(zip(LearningSignal.__struct_fields__, LearningSignal.__struct_encode_fields__, strict=True))


class EpisodeRecord(Record, frozen=True):
    episode_id: str
    target_keys: tuple[str, ...]
    signals: tuple[LearningSignal, ...]


def slug(text: object, default: str = "") -> str:
    return re.sub(r"[^a-z0-9._/-]+", "-", squeeze(str(text or "")).lower()).strip("-")[:80] or default


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9._:/-]+", "-", squeeze(text)).strip("-")[:160]


def count_of(value: object) -> int:
    """A number truncated, or the sum of an object's. Anything else is 0."""
    parts = value.values() if isinstance(value, dict) else (value,)
    return sum(whole_count(part) for part in parts if is_number(part))


def public_refs(refs: Iterable[EvidenceRef]) -> Refs:
    return tuple(
        EvidenceRef(slug(ref.kind, "learning-signal"), slug(ref.id, f"evidence-{number}"))
        for number, ref in enumerate(refs, 1)
    )


def record_episode(episode: Episode) -> EpisodeRecord:
    targets = tuple(filter(None, map(slug, (episode.target_keys or ())[:_MAX_TARGETS])))
    signals = tuple(_normalise(signal, episode, targets) for signal in episode.learning_signals)
    return EpisodeRecord(identifier(episode.id), targets, signals)


def _normalise(signal: LearningSignal, episode: Episode, targets: tuple[str, ...]) -> LearningSignal:
    rows = _rows(signal, episode, targets)
    stated = signal.provenances
    evidence = {
        _WIRE_NAMES[name]: FieldEvidence(stated.get(_WIRE_NAMES[name], source), "observed" if seen else "unavailable")
        for name, (_, source, seen) in rows.items()
    }
    return LearningSignal(
        pattern_id=signal.pattern_id if signal.pattern_id in PATTERNS else None,
        mandatory=bool(signal.mandatory),
        procedural=bool(signal.procedural),
        field_evidence=evidence,
        normalization_version=NORMALIZATION_VERSION,
        evidence_refs=public_refs(signal.evidence_refs or ()),
        **{name: value for name, (value, _, _) in rows.items()},
    )


def _rows(signal: LearningSignal, episode: Episode, targets: tuple[str, ...]) -> dict[str, tuple[Any, str, object]]:
    """For each field: its value, its default provenance, and whether it was observed."""

    def label(given: str | None, fallback: object, default: str = _UNOBSERVED) -> tuple[str, str, bool]:
        value = slug(given or fallback, default)
        return value, _REVIEWED if given else _DERIVED, value != default

    def flag(given: bool | None, source: str) -> tuple[bool, str, bool]:
        return bool(given), source, given is not None

    def cost(given: float | None, fallback: float | None) -> tuple[int, str, bool]:
        return count_of(fallback if given is None else given), _DERIVED, is_number(given) or is_number(fallback)

    family = label(signal.task_family, episode.task_family, "unclassified")
    area = label(signal.repo_area, next(iter(targets), None))
    friction = slug(signal.friction_type or (signal.pattern_id in PATTERNS and signal.pattern_id), _UNOBSERVED)
    derived = fingerprint({"taskFamily": family[0], "repoArea": area[0], "frictionType": friction}, 20)
    asset = _public_asset(signal.asset) if signal.asset and signal.asset.ref else None
    result = signal.validation_result or episode.closure.status
    tokens = count_of(episode.tokens if signal.tokens is None else signal.tokens)
    return {
        "task_family": family,
        "repo_area": area,
        "change_type": label(signal.change_type, episode.change_sets and "edit"),
        "friction_type": (friction, _REVIEWED, signal.friction_type),
        "normalized_signature": (*label(signal.normalized_signature, None, derived)[:2], True),
        "user_correction": (signal.user_correction is True, _REVIEWED, signal.observed_correction is not None),
        "asset": (asset, _REVIEWED if asset else _HOST, asset),
        "asset_loaded": flag(signal.asset_loaded, _HOST),
        "asset_changed": flag(signal.asset_changed, _HOST),
        "asset_relevant": flag(signal.asset_relevant, _REVIEWED),
        "required_step_applied": flag(signal.required_step_applied, _REVIEWED),
        "validation_result": (slug(result, _UNOBSERVED), _DERIVED, result),
        "delivery_result": (slug(signal.delivery_result, _UNOBSERVED), _HOST, signal.delivery_result),
        "harness_version": (slug(signal.harness_version, _UNOBSERVED), _HOST, signal.harness_version),
        "elapsed_ms": cost(signal.elapsed_ms, episode.elapsed_ms),
        "tool_calls": cost(signal.tool_calls, episode.tool_calls),
        "tokens": (tokens, _HOST, tokens),
    }


def _public_asset(asset: Asset) -> Asset:
    lists = {name: public_refs(getattr(asset, name)) for name in ASSET_REF_LISTS}
    return Asset(
        ASSET_KINDS.get(fold(asset.kind), "Unknown"), identifier(asset.ref), slug(asset.scope, "unspecified"), **lists
    )
