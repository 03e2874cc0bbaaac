"""Checking a Learning Loop review that someone else made or edited."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from outrider.engine.learn.episodes.loop import COVERAGE_CODES, LoopCandidate, LoopReview
from outrider.engine.learn.episodes.normalise import NORMALIZATION_VERSION
from outrider.engine.learn.episodes.patterns import OWNERS, PATTERNS
from outrider.engine.learn.episodes.signals import PROVENANCES, Asset, LearningSignal
from outrider.engine.records import to_data

__all__ = ["validate_loop_review"]

_CLAIMS = ("opportunity", "readiness", "effectiveness")
_STAGES = {"capture"} | {pattern.broken_stage for pattern in PATTERNS.values()}
_CODES = {code for codes in COVERAGE_CODES.values() for code in codes}


def validate_loop_review(review: object, episode_ids: Sequence[str] = ()) -> tuple[str, ...]:
    """What is wrong with a Learning Loop review, as a record or in JSON form. Empty if nothing is."""
    given = to_data(review)
    try:
        loop = msgspec.convert(given, LoopReview)
    except msgspec.ValidationError as error:
        return (str(error),)
    checks = _checks(loop, given["candidates"], set(episode_ids))
    return tuple(f"{place}: {rule}" for place, rules in checks for rule, holds in rules.items() if not holds)


def _checks(loop: LoopReview, given: list[dict[str, Any]], known: set[str]) -> Iterator[tuple[str, dict[str, object]]]:
    rules: dict[str, object] = {
        "schemaVersion must be 1": loop.schema_version == 1,
        "status must be candidate or reviewed": loop.status in ("candidate", "reviewed"),
        "coverage must have exactly its nine fields": loop.coverage.keys() == COVERAGE_CODES.keys(),
        "coverage has an unknown code": _CODES.issuperset(loop.coverage.values()),
    }
    yield "review", rules
    for index, candidate in enumerate(loop.candidates):
        rules = _candidate_rules(candidate, known, reviewed=loop.status == "reviewed")
        if asset := candidate.asset:
            complete = given[index]["asset"].keys() >= set(Asset.__struct_encode_fields__)
            named = all(map(str.strip, (asset.kind, asset.ref, asset.scope)))
            rules["an asset needs a kind, a ref, a scope and its four lists"] = complete and named
        yield f"candidates[{index}]", rules
    for index, record in enumerate(loop.episode_records):
        yield from ((f"episodeRecords[{index}]", _signal_rules(signal)) for signal in record.signals)


def _candidate_rules(candidate: LoopCandidate, known: set[str], *, reviewed: bool) -> dict[str, object]:
    pattern = PATTERNS.get(candidate.pattern_id)
    texts = (
        candidate.id,
        candidate.normalized_signature,
        candidate.observed_behavior,
        candidate.intervention,
        candidate.primary_metric,
        candidate.stop_or_revert,
        candidate.task_fingerprint.family,
        candidate.task_fingerprint.repo_area,
    )
    rules: dict[str, object] = {
        "unknown patternId": pattern,
        "unknown claimType": candidate.claim_type in _CLAIMS,
        "unknown provenance": candidate.provenance in PROVENANCES,
        "unknown brokenStage": candidate.broken_stage in _STAGES,
        "unknown recommendedOwner": candidate.recommended_owner in OWNERS,
        "unknown confidence": candidate.confidence in ("low", "medium", "high"),
        "its id, signature, prose and fingerprint must not be blank": all(map(str.strip, texts)),
        "it needs a cause and a guardrail": candidate.candidate_causes and candidate.guardrails,
        "counts must not be negative": min(candidate.priority_score, candidate.current_cost.episode_count) >= 0,
        "it needs a source episode": candidate.source_episodes or candidate.pattern_id == "unvalidated-intervention",
        "it names an unknown episode": not known or known.issuperset(candidate.source_episodes),
    }
    if reviewed and pattern and pattern.needs_asset:
        evidenced = candidate.asset and (not pattern.needs_refs or getattr(candidate.asset, pattern.needs_refs))
        rules["once reviewed, this pattern needs its asset and the asset's evidence"] = evidenced
    return rules


def _signal_rules(signal: LearningSignal) -> dict[str, object]:
    entries = (signal.field_evidence or {}).values()
    return {
        f"a signal's normalizationVersion must be {NORMALIZATION_VERSION}": (
            signal.normalization_version == NORMALIZATION_VERSION
        ),
        "a signal needs fieldEvidence": signal.field_evidence is not None,
        "fieldEvidence has an unknown provenance or coverage": all(
            entry.provenance in PROVENANCES and entry.coverage in ("observed", "partial", "unavailable")
            for entry in entries
        ),
    }
