"""The Learning Loop review: recurring signals as ranked candidates, and what could not be judged."""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.normalise import (
    EpisodeRecord,
    count_of,
    identifier,
    public_refs,
    record_episode,
    slug,
)
from outrider.engine.learn.episodes.patterns import OWNERS, PATTERNS, LoopPattern
from outrider.engine.learn.episodes.signals import Asset, LearningSignal, Refs
from outrider.engine.numbers import clamp
from outrider.engine.records import Record
from outrider.engine.text import counted

__all__ = [
    "COVERAGE_CODES",
    "AssetCount",
    "Intervention",
    "KnownAssets",
    "LoopCandidate",
    "LoopReview",
    "build_loop_review",
]

_UNVALIDATED = "unvalidated-intervention"
_CLEAN, _FOUND, _COMPARED = "checked-clean", "candidate-found", "comparable-result-observed"
_PENDING, _MISSING = "pending-no-later-window", "not-evaluable-missing-"

COVERAGE_CODES = {
    "assetCoverage": (_CLEAN, _MISSING + "asset-inventory"),
    "capture": (_CLEAN, _MISSING + "normalized-events"),
    "patternDetection": (_FOUND, "insufficient-episodes", "insufficient-recurrence"),
    "routing": (_CLEAN, _MISSING + "invocation-events", _CLEAN),
    "freshness": (_FOUND, _MISSING + "freshness-evidence", _CLEAN),
    "application": (_CLEAN, _MISSING + "application-events"),
    "evolution": (_COMPARED, _FOUND, _PENDING, _MISSING + "update-evidence"),
    "effectiveness": (_COMPARED, _PENDING),
    "memoryGovernance": (_MISSING + "memory-policy", _CLEAN),
}
"""For each field, its codes in the order of the conditions in `_coverage`, and last the code when none holds."""


class KnownAssets(Record, frozen=True):
    """What is known of the agent's skills and memories. Only whether each is empty matters."""

    configured_skills: object = None
    observed_skills: object = None
    apparent_skill_reads: object = None
    memories: object = None


class AssetCount(Record, frozen=True):
    surface: str = ""
    count: float = 0


class Metric(Record, frozen=True):
    id: str = ""


class InterventionResult(Record, frozen=True):
    state: str = ""


class Intervention(Record, frozen=True):
    id: str = ""
    episode_ref: str = ""
    friction_refs: Refs = ()
    result: InterventionResult = InterventionResult()
    primary_metric: Metric = Metric()
    guardrail_metric: Metric = Metric()
    stop_or_revert_condition: str = ""


class TaskFingerprint(Record, frozen=True):
    family: str
    repo_area: str


class Cost(Record, frozen=True):
    episode_count: int
    tool_calls: int = 0
    elapsed_ms: int = 0
    tokens: int = 0
    user_corrections: int = 0


class LoopCandidate(Record, frozen=True, kw_only=True):
    id: str
    pattern_id: str
    normalized_signature: str
    claim_type: str
    provenance: str
    broken_stage: str
    recommended_owner: str
    source_episodes: tuple[str, ...]
    evidence_refs: Refs
    task_fingerprint: TaskFingerprint
    asset: Asset | UnsetType = UNSET
    current_cost: Cost
    confidence: str
    priority_score: int
    observed_behavior: str
    candidate_causes: tuple[str, ...]
    intervention: str
    primary_metric: str
    guardrails: tuple[str, ...]
    stop_or_revert: str


class LoopReview(Record, frozen=True, forbid_unknown_fields=True):
    schema_version: int
    status: str
    episode_records: tuple[EpisodeRecord, ...]
    candidates: tuple[LoopCandidate, ...]
    coverage: dict[str, str]


def build_loop_review(
    episodes: Sequence[Episode],
    signals: KnownAssets | None = None,
    interventions: Sequence[Intervention] = (),
    asset_coverage: Sequence[AssetCount] = (),
) -> LoopReview:
    """Rank what recurs across episodes. The status is always `candidate`: nothing here claims an effect."""
    records = tuple(map(record_episode, episodes))
    candidates = _recurring(records)
    candidates += [_pending(each) for each in interventions if each.result.state == "pending"]
    candidates.sort(key=lambda candidate: (-candidate.priority_score, candidate.id))
    coverage = _coverage(records, candidates, signals or KnownAssets(), interventions, asset_coverage)
    return LoopReview(1, "candidate", records, tuple(candidates), coverage)


def _recurring(records: Sequence[EpisodeRecord]) -> list[LoopCandidate]:
    signals: defaultdict[tuple[str, str], list[LearningSignal]] = defaultdict(list)
    episode_ids: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for record in records:
        for signal in record.signals:
            if signal.pattern_id and _counts(PATTERNS[signal.pattern_id], signal):
                key = signal.pattern_id, signal.normalized_signature or ""
                signals[key].append(signal)
                episode_ids[key].append(record.episode_id)
    candidates = []
    for (pattern_id, signature), group in signals.items():
        sources = tuple(dict.fromkeys(episode_ids[pattern_id, signature]))
        if len(sources) > 1 or _one_suffices(pattern_id, group):
            candidates.append(_candidate(pattern_id, signature, sources, group))
    return candidates


def _counts(pattern: LoopPattern, signal: LearningSignal) -> bool:
    relevant = signal.asset_relevant or not pattern.needs_relevant_asset
    return relevant and signal.friction_type != "protective-intervention"


def _one_suffices(pattern_id: str, signals: list[LearningSignal]) -> bool:
    if pattern_id == "present-but-not-routed":
        return any(not signal.asset_loaded for signal in signals)
    if pattern_id == "routed-but-not-applied":
        return any(signal.asset_loaded and not signal.required_step_applied for signal in signals)
    return PATTERNS[pattern_id].one_episode_suffices


def _owner(pattern: LoopPattern, signal: LearningSignal) -> str:
    if signal.mandatory:
        return "Gate"
    if pattern.asset_may_own and signal.asset and signal.asset.kind in OWNERS:
        return signal.asset.kind
    return "Skill" if pattern.skill_if_procedural and signal.procedural else pattern.owner


def _candidate(
    pattern_id: str, signature: str, sources: tuple[str, ...], signals: list[LearningSignal]
) -> LoopCandidate:
    pattern, first, count = PATTERNS[pattern_id], signals[0], len(sources)
    owner = _owner(pattern, first)
    cost = _cost(count, signals)
    effort = int(clamp(math.ceil(cost.tool_calls / max(1, 4 * count)), 1, 5))
    return LoopCandidate(
        id=f"learning-loop:{pattern_id}:{fingerprint(signature, 12)}",
        pattern_id=pattern_id,
        normalized_signature=signature,
        claim_type=pattern.claim_type,
        provenance="deterministic-derived",
        broken_stage=pattern.broken_stage,
        recommended_owner=owner,
        source_episodes=sources,
        evidence_refs=tuple(ref for signal in signals for ref in signal.evidence_refs or ()),
        task_fingerprint=TaskFingerprint(first.task_family or "", first.repo_area or ""),
        asset=first.asset or UNSET,
        current_cost=cost,
        confidence=_confidence(count, all_corrected=cost.user_corrections == len(signals)),
        priority_score=min(5, count) * effort * (4 if owner in ("Gate", "Eval") else 3),
        observed_behavior=f"{pattern.behavior} ({counted(count, 'episode')}).",
        candidate_causes=(f"The loop breaks at its {pattern.broken_stage} stage.",),
        intervention=f"Make the smallest change that addresses it, as one {owner}.",
        primary_metric="How often this signature recurs in comparable episodes.",
        guardrails=("Checks pass no less often than before.",),
        stop_or_revert="Revert if it recurs as often as before, or if a guardrail worsens.",
    )


def _cost(episode_count: int, signals: list[LearningSignal]) -> Cost:
    return Cost(
        episode_count=episode_count,
        tool_calls=sum(count_of(signal.tool_calls) for signal in signals),
        elapsed_ms=sum(count_of(signal.elapsed_ms) for signal in signals),
        tokens=sum(count_of(signal.tokens) for signal in signals),
        user_corrections=sum(signal.user_correction is True for signal in signals),
    )


def _confidence(episode_count: int, *, all_corrected: bool) -> str:
    if episode_count < 2:
        return "low"
    return "high" if episode_count > 2 or all_corrected else "medium"


def _pending(intervention: Intervention) -> LoopCandidate:
    source = identifier(intervention.episode_ref)
    refs = public_refs(intervention.friction_refs)
    signal = LearningSignal(task_family="intervention-evaluation", repo_area="harness", evidence_refs=refs)
    candidate = _candidate(_UNVALIDATED, slug(intervention.id, "intervention"), (source,) if source else (), [signal])
    guardrail = intervention.guardrail_metric.id.strip()
    return replace(
        candidate,
        primary_metric=intervention.primary_metric.id.strip() or candidate.primary_metric,
        guardrails=(guardrail,) if guardrail else candidate.guardrails,
        stop_or_revert=intervention.stop_or_revert_condition.strip() or candidate.stop_or_revert,
    )


def _coverage(
    records: Sequence[EpisodeRecord],
    candidates: Sequence[LoopCandidate],
    known: KnownAssets,
    interventions: Sequence[Intervention],
    assets: Sequence[AssetCount],
) -> dict[str, str]:
    signals = [signal for record in records for signal in record.signals]
    found = {candidate.pattern_id for candidate in candidates}
    inventory = any(asset.surface and asset.count > 0 for asset in assets)
    measured = any(each.result.state not in ("", "pending") for each in interventions)
    conditions: dict[str, tuple[object, ...]] = {
        "assetCoverage": (inventory,),
        "capture": (signals,),
        "patternDetection": (found - {_UNVALIDATED}, len(records) < 2),
        "effectiveness": (measured,),
        "memoryGovernance": (known.memories,),
        "evolution": (
            measured,
            found & {"correction-not-promoted", "asset-updated-not-reexercised", _UNVALIDATED},
            any(signal.asset_changed for signal in signals),
        ),
        **_asset_conditions(signals, found, known, has_inventory=inventory),
    }
    return {field: _first_that_holds(codes, conditions[field]) for field, codes in COVERAGE_CODES.items()}


def _asset_conditions(
    signals: Sequence[LearningSignal], found: set[str], known: KnownAssets, *, has_inventory: bool
) -> dict[str, tuple[object, ...]]:
    configured = has_inventory or known.configured_skills or known.memories
    loaded = known.observed_skills or any(signal.asset_loaded for signal in signals)
    return {
        "routing": (loaded, configured or known.apparent_skill_reads),
        "freshness": (any(PATTERNS[pattern_id].is_freshness for pattern_id in found), configured),
        "application": (any(signal.required_step_applied for signal in signals),),
    }


def _first_that_holds(codes: Sequence[str], conditions: Sequence[object]) -> str:
    for code, holds in zip(codes, conditions, strict=False):
        if holds:
            return code
    return codes[-1]
