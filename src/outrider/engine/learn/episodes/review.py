"""A reviewer's decisions on a packet: checking them against the episodes as they are now, and applying them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.groups import CORRECTION_REASONS, IDENTITY_REASONS, Group
from outrider.engine.learn.episodes.loop import AssetCount, Intervention, KnownAssets, LoopReview, build_loop_review
from outrider.engine.learn.episodes.packet import ABSTAIN_REASONS, Limits, Packet, build_packet, packet_digest
from outrider.engine.learn.episodes.signals import EvidenceRef, LearningSignal, NativeReview, Refs
from outrider.engine.records import Record, to_data
from outrider.engine.text import squeeze
from outrider.errors import InputError

__all__ = ["Applied", "GroupDecision", "Review", "apply_review", "validate_review"]


class GroupDecision(Record, frozen=True, forbid_unknown_fields=True):
    group_ref: str
    decision: str
    pattern_id: str | None = None
    episode_refs: tuple[str, ...] | None = None
    evidence_refs: tuple[str, ...] | None = None
    reason_codes: tuple[str, ...] = ()


class Review(Record, frozen=True, forbid_unknown_fields=True):
    schema_version: int
    source_digest: str
    packet_digest: str
    decisions: tuple[GroupDecision, ...]


class Match(Record, frozen=True):
    group_ref: str
    pattern_id: str
    source_episodes: tuple[str, ...]
    normalized_signature: str
    evidence_refs: Refs
    reason_codes: tuple[str, ...]
    claim_type: str = "opportunity"


class ReviewCoverage(Record, frozen=True):
    status: str
    candidate_group_count: int
    matched_group_count: int
    abstained_group_count: int
    coverage_reason_codes: tuple[str, ...]


class ReviewResult(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    kind: str = "native-learning-candidate-review"
    status: str = "reviewed"
    source_digest: str
    packet_digest: str
    matches: tuple[Match, ...]
    abstentions: tuple[NativeReview, ...]
    coverage: ReviewCoverage
    learning_loop: LoopReview


class Applied(Record, frozen=True):
    result: ReviewResult | None
    errors: tuple[str, ...] = ()


def validate_review(episodes: Sequence[Episode], packet: object, review: object) -> tuple[str, ...]:
    """What is wrong with a packet and its review, each a record or its JSON form. Empty if nothing is."""
    try:
        return tuple(_faults(*_read(episodes, packet, review)))
    except InputError as error:
        return (str(error),)


def apply_review(
    episodes: Sequence[Episode],
    packet: object,
    review: object,
    signals: KnownAssets | None = None,
    interventions: Sequence[Intervention] = (),
    asset_coverage: Sequence[AssetCount] = (),
) -> Applied:
    """Turn a valid review's matches into ranked candidates. The order of its decisions changes nothing."""
    try:
        current, answers = _read(episodes, packet, review)
    except InputError as error:
        return Applied(None, (str(error),))
    if errors := tuple(_faults(current, answers)):
        return Applied(None, errors)
    places = {episode.id.strip(): place for place, episode in enumerate(episodes)}
    reviewed = list(episodes)
    decisions = {decision.group_ref: decision for decision in answers.decisions}
    matches, abstentions = [], []
    for group in current.groups:
        decision = decisions[group.group_ref]
        if decision.pattern_id is None:
            abstentions.append(NativeReview(group.group_ref, decision.reason_codes))
            continue
        match = _match(group, decision, decision.pattern_id, [episodes[places[ref]] for ref in group.episode_refs])
        matches.append(match)
        for member, signal in _signals(match, group):
            reviewed[places[member]] = _with_signal(reviewed[places[member]], signal)
    status = "reviewed-partial" if current.coverage.truncated else "reviewed"
    counts = len(current.groups), len(matches), len(abstentions)
    return Applied(
        ReviewResult(
            source_digest=current.source_digest,
            packet_digest=current.packet_digest,
            matches=tuple(matches),
            abstentions=tuple(abstentions),
            coverage=ReviewCoverage(status, *counts, current.coverage.reason_codes),
            learning_loop=build_loop_review(reviewed, signals, interventions, asset_coverage),
        )
    )


def _match(group: Group, decision: GroupDecision, pattern_id: str, members: list[Episode]) -> Match:
    signature = _common_signature(members, pattern_id) or group.pattern_signature
    evidence = tuple(EvidenceRef("native-learning-evidence", ref) for ref in decision.evidence_refs or ())
    return Match(group.group_ref, pattern_id, group.episode_refs, signature, evidence, decision.reason_codes)


def _read(episodes: Sequence[Episode], packet: object, review: object) -> tuple[Packet, Review]:
    """The packet, once it is known to be what these episodes give, and the review."""
    given = to_data(packet)
    if not isinstance(given, dict) or given.get("packetDigest") != packet_digest(given):
        raise InputError("the packet was changed after it was made, or is not a packet; make a new one")
    try:
        current = build_packet(episodes, msgspec.convert(given.get("limits"), Limits))
    except msgspec.ValidationError as error:
        raise InputError(f"the packet's limits are not valid: {error}") from error
    if given["packetDigest"] != current.packet_digest:
        raise InputError("the packet is stale: the episodes now give another; make a new one")
    try:
        return current, msgspec.convert(to_data(review), Review)
    except msgspec.ValidationError as error:
        raise InputError(f"the review is not valid: {error}") from error


def _faults(packet: Packet, review: Review) -> Iterator[str]:
    if review.schema_version != 1:
        yield "the review's schemaVersion must be 1"
    if (review.source_digest, review.packet_digest) != (packet.source_digest, packet.packet_digest):
        yield "the review is stale: its digests are not this packet's"
    yield from _decision_faults(packet, review)


def _decision_faults(packet: Packet, review: Review) -> Iterator[str]:
    groups = {group.group_ref: group for group in packet.groups}
    counts = Counter(decision.group_ref for decision in review.decisions)
    for ref in groups:
        if counts[ref] != 1:
            yield f"{ref} needs exactly one decision, and has {counts[ref]}"
    for decision in review.decisions:
        if decision.group_ref not in groups:
            yield f"{decision.group_ref}: this packet has no such group"
            continue
        for rule, holds in _rules(decision, groups[decision.group_ref]).items():
            if not holds:
                yield f"{decision.group_ref}: {rule}"


def _rules(decision: GroupDecision, group: Group) -> dict[str, object]:
    """Each rule that a decision must keep, and whether it does."""
    lists = decision.episode_refs or (), decision.evidence_refs or (), decision.reason_codes
    members, evidence, reasons = map(set, lists)
    rules: dict[str, object] = {
        "the decision must be match or abstain": decision.decision in ("match", "abstain"),
        "a list must not repeat an entry": all(len(set(entries)) == len(entries) for entries in lists),
        "a decision needs a reason code": reasons,
    }
    if decision.decision == "abstain":
        rules |= {
            "an abstention has no pattern, episodes or evidence": decision.pattern_id is None
            and not members | evidence,
            f"an abstention's reasons must be among {', '.join(ABSTAIN_REASONS)}": reasons <= set(ABSTAIN_REASONS),
        }
    if decision.decision == "match":
        owners = group.evidence_ownership.values()
        rules |= {
            "the pattern must be one that the group allows": decision.pattern_id in group.allowed_pattern_ids,
            "a match must list exactly the group's episodes": members == set(group.episode_refs),
            "a match may cite only the group's evidence": evidence <= set(group.evidence_refs),
            "a match must cite evidence of every episode": all(evidence.intersection(owned) for owned in owners),
            "a match may give only the group's reasons": reasons <= set(group.reason_codes),
            "a match needs an identity reason": reasons.intersection(IDENTITY_REASONS),
            "a match needs a correction reason": reasons.intersection(CORRECTION_REASONS),
        }
    return rules


def _common_signature(members: list[Episode], pattern_id: str) -> str | None:
    """The smallest signature that every member was given before any review."""
    signatures = (
        {
            squeeze(signal.normalized_signature or "")
            for signal in member.learning_signals
            if signal.pattern_id == pattern_id and signal.native_review is None
        }
        for member in members
    )
    return min(set.intersection(*signatures) - {""}, default=None)


def _signals(match: Match, group: Group) -> Iterator[tuple[str, LearningSignal]]:
    """The signal that a match gives each of its members."""
    corrected = "explicit-user-correction" in match.reason_codes
    route = next(iter(group.shared_identity.task_routes), None)
    target = next(iter(group.shared_identity.target_refs), None)
    derived = {"normalizedSignature": True, "taskFamily": route, "repoArea": target, "userCorrection": corrected}
    provenances: dict[str, object] = {field: "deterministic-derived" for field, given in derived.items() if given}
    signal = LearningSignal(
        pattern_id=match.pattern_id,
        normalized_signature=match.normalized_signature,
        task_family=route,
        repo_area=target,
        friction_type="user-correction" if corrected else "same-check-repair",
        user_correction=corrected or None,
        procedural=False,
        field_provenance=provenances | {"frictionType": "ai-reviewed"},
        native_review=NativeReview(group.group_ref, match.reason_codes),
    )
    cited = {ref.id: position for position, ref in enumerate(match.evidence_refs)}
    for member, owned in group.evidence_ownership.items():
        positions = sorted(cited[alias] for alias in owned if alias in cited)
        yield member, replace(signal, evidence_refs=tuple(match.evidence_refs[position] for position in positions))


def _with_signal(episode: Episode, added: LearningSignal) -> Episode:
    distinct: dict[object, LearningSignal] = {}
    for position, signal in enumerate((*episode.learning_signals, added)):
        claim = signal.pattern_id, squeeze(signal.normalized_signature or "")
        distinct.setdefault(claim if all(claim) else position, signal)
    return replace(episode, learning_signals=tuple(distinct.values()))
