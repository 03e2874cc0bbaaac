"""Task Episodes from the events that a caller gives."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec import UNSET
from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import Episode, Validation
from outrider.engine.learn.episodes.signals import ASSET_REF_LISTS, Asset, EvidenceRef, LearningSignal, sorted_set
from outrider.engine.learn.episodes.splitting import IDLE_GAP_MS, TimelineEntry, check_identity, split_timeline
from outrider.engine.numbers import is_number
from outrider.engine.records import Record
from outrider.engine.text import squeeze
from outrider.engine.toolchain.commands import find_check
from outrider.errors import InputError
from outrider.operations.learn.events import CallerEvent, order_events
from outrider.operations.learn.permissions import PermissionCounts, count_permissions, summarise_protection

__all__ = ["Episodes", "build_episodes"]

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


class Episodes(Record, frozen=True):
    permission_summary: PermissionCounts
    episodes: tuple[Episode, ...]
    schema_version: int = 3


def build_episodes(events: Sequence[CallerEvent], episode_gap_ms: float = IDLE_GAP_MS) -> Episodes:
    """Cut events into Task Episodes: at a new session, an idle gap, or a prompt that follows progress."""
    if not episode_gap_ms >= 0:
        raise InputError("the gap between episodes must be a number of 0 or more milliseconds")
    ordered = order_events(events)
    timeline = [_entry(position, event) for position, event in enumerate(ordered)]
    episodes = []
    for builder in split_timeline(timeline, episode_gap_ms):
        protection = summarise_protection(ordered[entry.position] for entry in builder.entries)
        episodes.append(replace(builder.build(), permission_summary=protection or UNSET))
    return Episodes(count_permissions(ordered), tuple(episodes))


def _entry(position: int, event: CallerEvent) -> TimelineEntry:
    return TimelineEntry(
        position=position,
        session=event.session,
        timestamp=event.timestamp,
        instant=event.instant,
        is_prompt=event.is_prompt,
        is_tool_call=bool(event.tool),
        refs=event.refs,
        edited=tuple(event.paths) if event.is_edit else None,
        check=_check(event),
        signal=_signal(event),
        is_blocked=event.is_blocked,
        task_key=event.task_key,
        starts_episode=event.episode_boundary,
        is_progress=event.episode_progress or event.task_completed,
    )


def _check(event: CallerEvent) -> Validation | None:
    category = event.validation_category
    if not category and event.command_text and (check := find_check(event.command_text, event.cwd)):
        category = check.category
    if not category:
        return None
    return Validation(
        category=category,
        timestamp=event.timestamp,
        check_identity=check_identity(category, event.command_text, event.cwd),
        status=_status(event),
        target_paths=sorted_set(event.paths),
        reviewed_association=event.reviewed_association,
        relevance=event.relevance or "unobserved",
        evidence_refs=event.refs,
    )


def _status(event: CallerEvent) -> str:
    if event.success:
        return "passed"
    return "failed" if event.success is False or event.has_error else "observed"


def _signal(event: CallerEvent) -> LearningSignal | None:
    """Return the signal as an episode keeps it: with bounded labels, explicit defaults and no asset's name."""
    given = event.learning_signal or event
    pattern_id = squeeze(given.pattern_id or event.learning_pattern_id or "")
    if not pattern_id:
        return None
    # What a guard stopped teaches nothing, unless the guard was wrong.
    if event.is_blocked and "false-positive" not in (given.policy_outcome, event.policy_outcome):
        return None
    fields = _bounded_fields(given)
    provenances = given.provenances
    if isinstance(given.user_correction, bool):
        fields["user_correction"] = given.user_correction
        provenances.setdefault("userCorrection", "host-observed")
    return LearningSignal(pattern_id, field_provenance=provenances or None, evidence_refs=event.refs, **fields)


def _bounded_fields(signal: LearningSignal) -> dict[str, Any]:
    fields: dict[str, Any] = {name: getattr(signal, name) is True for name in _FLAGS}
    for name in _LABELS:
        label = squeeze(getattr(signal, name) or "")
        if 0 < len(label) <= _MAX_LABEL:
            fields[name] = label
    for name in _COSTS:
        cost = getattr(signal, name)
        fields[name] = cost if is_number(cost) or isinstance(cost, dict) else 0
    if signal.asset and signal.asset.ref:
        fields["asset"] = _anonymised(signal.asset)
    return fields


def _anonymised(asset: Asset) -> Asset:
    lists = {}
    for name in ASSET_REF_LISTS:
        refs = getattr(asset, name)[:_MAX_ASSET_REFS]
        lists[name] = tuple(EvidenceRef(ref.kind, _asset_alias(ref.id)) for ref in refs)
    scope = re.sub(r"[^A-Za-z0-9._-]+", "-", asset.scope or "unspecified")[:_MAX_SCOPE]
    return Asset(asset.kind or "Unknown", _asset_alias(asset.ref), scope, **lists)


def _asset_alias(name: object) -> str:
    return f"asset-{fingerprint(name, 16)}"
