"""The review packet: comparable groups of episodes, bound by digests and safe to hand to any reviewer."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import digest
from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.facts import EpisodeFacts, project_episode
from outrider.engine.learn.episodes.groups import CORRECTION_REASONS, IDENTITY_REASONS, PATTERN_IDS, Group, find_groups
from outrider.engine.learn.episodes.signals import sorted_set
from outrider.engine.records import Record, to_data
from outrider.errors import InputError

__all__ = ["ABSTAIN_REASONS", "Limits", "Packet", "build_packet", "count_groups", "packet_digest"]

ABSTAIN_REASONS = ("insufficient-comparability", "insufficient-evidence", "pattern-not-supported")


class Limits(Record, frozen=True):
    max_episodes: int = 100_000
    max_groups: int = 10_000
    max_evidence_refs_per_episode: int = 256

    def __post_init__(self) -> None:
        if min(self.max_episodes, self.max_groups, self.max_evidence_refs_per_episode) < 1:
            raise InputError("each limit of a packet must be at least 1")


class Allowed(Record, frozen=True):
    decisions: tuple[str, ...] = ("match", "abstain")
    pattern_ids: tuple[str, ...] = PATTERN_IDS
    match_reason_codes: tuple[str, ...] = IDENTITY_REASONS + CORRECTION_REASONS
    abstain_reason_codes: tuple[str, ...] = ABSTAIN_REASONS


class Coverage(Record, frozen=True):
    status: str
    input_episode_count: int
    included_episode_count: int
    candidate_group_count: int
    total_candidate_group_count: int
    subsumed_group_count: int
    protective_episode_count: int
    missing_evidence_episode_count: int
    truncated: bool
    reason_codes: tuple[str, ...]


class Packet(Record, frozen=True, kw_only=True):
    schema_version: int = 1
    kind: str = "native-learning-candidate-review-packet"
    source_digest: str
    limits: Limits
    allowed: Allowed = Allowed()
    episode_facts: tuple[EpisodeFacts, ...]
    groups: tuple[Group, ...]
    coverage: Coverage
    packet_digest: str = ""


def build_packet(episodes: Sequence[Episode], limits: Limits | None = None) -> Packet:
    """Group the episodes that show the same correction. Their order changes nothing."""
    limits = limits or Limits()
    everything = _distinct_facts(episodes, limits)
    included = _select(everything, limits.max_episodes)
    found, subsumed = find_groups(included)
    groups = tuple(found[: limits.max_groups])
    packet = Packet(
        source_digest=digest({"episodeFacts": included, "groups": groups, "limits": limits}),
        limits=limits,
        episode_facts=included,
        groups=groups,
        coverage=_coverage(len(everything), included, len(groups), len(found), subsumed),
    )
    return replace(packet, packet_digest=packet_digest(to_data(packet)))


def count_groups(episodes: Sequence[Episode]) -> int:
    """Return how many groups these episodes form, without building their packet."""
    groups, _ = find_groups(list(_distinct_facts(episodes, Limits()).values()))
    return len(groups)


def packet_digest(packet: Mapping[str, object]) -> str:
    """The digest that a packet in JSON form should carry."""
    return digest({key: value for key, value in packet.items() if key != "packetDigest"})


def _distinct_facts(episodes: Sequence[Episode], limits: Limits) -> dict[str, EpisodeFacts]:
    distinct: dict[str, EpisodeFacts] = {}
    for episode in episodes:
        facts = project_episode(episode, limits.max_evidence_refs_per_episode)
        if distinct.setdefault(facts.episode_ref, facts) != facts:
            raise InputError(f"two different episodes have the id {facts.episode_ref}")
    return distinct


def _select(everything: dict[str, EpisodeFacts], limit: int) -> tuple[EpisodeFacts, ...]:
    """Over the limit, the members of groups come first, and those of larger groups before others."""
    refs = sorted(everything)
    if len(refs) > limit:
        groups = sorted(find_groups(list(everything.values()))[0], key=lambda group: -len(group.episode_refs))
        preferred = [ref for group in groups for ref in group.episode_refs]
        refs = sorted(list(dict.fromkeys(preferred + refs))[:limit])
    return tuple(everything[ref] for ref in refs)


def _coverage(given: int, included: Sequence[EpisodeFacts], kept: int, found: int, subsumed: int) -> Coverage:
    protective = sum(facts.is_protective for facts in included)
    missing = sum(not facts.evidence_refs for facts in included)
    cuts = {
        "episode-limit-reached": given > len(included),
        "group-limit-reached": found > kept,
        "evidence-limit-reached": any(facts.evidence_coverage.status == "truncated" for facts in included),
    }
    notes = {
        "missing-evidence": missing,
        "protective-intervention-excluded": protective,
        "subsumed-group-collapsed": subsumed,
        "no-comparable-group": len(included) >= 2 and not found,
    }
    truncated = any(cuts.values())
    statuses = {
        "partial-truncated": truncated,
        "candidate-groups-present": kept,
        "insufficient-episodes": len(included) < 2,
        "insufficient-evidence": missing,
    }
    status = next((name for name, holds in statuses.items() if holds), "insufficient-comparability")
    reasons = sorted_set(code for code, holds in (cuts | notes).items() if holds)
    return Coverage(status, given, len(included), kept, found, subsumed, protective, missing, truncated, reasons)
