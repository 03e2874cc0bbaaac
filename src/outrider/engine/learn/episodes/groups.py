"""Grouping comparable episodes without comparing every pair."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from outrider.engine.learn.episodes.digests import digest
from outrider.engine.learn.episodes.facts import EpisodeFacts
from outrider.engine.learn.episodes.signals import sorted_set
from outrider.engine.records import Record

__all__ = ["CORRECTION_REASONS", "IDENTITY_REASONS", "PATTERN_IDS", "Group", "find_groups"]

PATTERN_IDS = ("recurring-correction",)
IDENTITY_REASONS = ("same-task-route", "same-target", "same-check")
CORRECTION_REASONS = ("explicit-user-correction", "same-check-repair")

_Trait = tuple[str, str]
"""Something that two episodes can share: a reason code and, for an identity, its value."""
_Traits = frozenset[_Trait]


class SharedIdentity(Record, frozen=True):
    task_routes: tuple[str, ...]
    target_refs: tuple[str, ...]
    check_refs: tuple[str, ...]


class Group(Record, frozen=True):
    group_ref: str
    pattern_signature: str
    episode_refs: tuple[str, ...]
    evidence_refs: tuple[str, ...]
    allowed_pattern_ids: tuple[str, ...]
    correction_shape: tuple[str, ...]
    reason_codes: tuple[str, ...]
    shared_identity: SharedIdentity
    evidence_ownership: dict[str, tuple[str, ...]]


def find_groups(episodes: Sequence[EpisodeFacts]) -> tuple[list[Group], int]:
    """The groups that no other subsumes, by `group_ref`, and the number that were subsumed."""
    classes = _classes(episodes)
    members = _members(classes)
    containing: defaultdict[int, list[set[int]]] = defaultdict(list)
    groups = []
    for shared, indexes in sorted(members.items(), key=lambda item: -len(item[1])):
        if not any(indexes < larger for larger in containing[min(indexes)]):
            groups.append(_group(shared, [episode for index in indexes for episode in classes[index][1]]))
            for index in indexes:
                containing[index].append(indexes)
    return sorted(groups, key=lambda group: group.group_ref), len(members) - len(groups)


def _members(classes: list[tuple[_Traits, list[EpisodeFacts]]]) -> dict[_Traits, set[int]]:
    """Return the classes that share each set of traits which holds both an identity and a correction."""
    members: defaultdict[_Traits, set[int]] = defaultdict(set)
    for index, shared in _intersections(classes):
        reasons = {reason for reason, _ in shared}
        if reasons.intersection(IDENTITY_REASONS) and reasons.intersection(CORRECTION_REASONS):
            members[shared].add(index)
    return members


def _classes(episodes: Sequence[EpisodeFacts]) -> list[tuple[_Traits, list[EpisodeFacts]]]:
    """Episodes that differ only in what no other has always land in the same groups, so they are taken together."""
    eligible = [
        (episode, _traits(episode))
        for episode in episodes
        if episode.evidence_refs and not episode.is_protective and set(episode.friction_kinds) & set(CORRECTION_REASONS)
    ]
    counts = Counter(trait for _, traits in eligible for trait in traits)
    classes: defaultdict[_Traits, list[EpisodeFacts]] = defaultdict(list)
    for episode, traits in eligible:
        classes[frozenset(trait for trait in traits if counts[trait] > 1)].append(episode)
    return list(classes.items())


def _traits(episode: EpisodeFacts) -> list[_Trait]:
    identities = zip(IDENTITY_REASONS, (episode.task_routes, episode.target_refs, episode.check_refs), strict=True)
    corrections = [(kind, "") for kind in episode.friction_kinds if kind in CORRECTION_REASONS]
    return corrections + [(reason, value) for reason, values in identities for value in values]


def _intersections(classes: list[tuple[_Traits, list[EpisodeFacts]]]) -> Iterator[tuple[int, _Traits]]:
    """Each distinct set of traits that a class shares with some partner.

    The partners are the bits of an integer, split by one trait after another, so the steps follow the number of
    distinct answers and not the number of partners.
    """
    holders: defaultdict[_Trait, int] = defaultdict(int)
    for index, (traits, _) in enumerate(classes):
        for trait in traits:
            holders[trait] |= 1 << index
    everyone = (1 << len(classes)) - 1
    for index, (traits, episodes) in enumerate(classes):
        # A class of one episode is not its own partner.
        partners = everyone if len(episodes) > 1 else everyone ^ (1 << index)
        parts: list[tuple[tuple[_Trait, ...], int]] = [((), partners)]
        for trait in traits:
            parts = _split_by(trait, holders[trait], parts)
        for shared, _ in parts:
            yield index, frozenset(shared)


def _split_by(
    trait: _Trait, holders: int, parts: list[tuple[tuple[_Trait, ...], int]]
) -> list[tuple[tuple[_Trait, ...], int]]:
    """Divide each set of partners into those that have the trait and those that lack it."""
    divided = []
    for shared, partners in parts:
        having = partners & holders
        if having:
            divided.append(((*shared, trait), having))
        if having != partners:
            divided.append((shared, partners ^ having))
    return divided


def _group(shared: _Traits, episodes: list[EpisodeFacts]) -> Group:
    routes, targets, checks = (sorted_set(value for kind, value in shared if kind == each) for each in IDENTITY_REASONS)
    reasons = sorted_set(reason for reason, _ in shared)
    shape = tuple(reason for reason in reasons if reason in CORRECTION_REASONS)
    key = digest(
        {
            "allowedPatternIds": PATTERN_IDS,
            "sharedTaskRoutes": routes,
            "sharedTargets": targets,
            "sharedChecks": checks,
            "correctionShape": shape,
        },
        20,
    )
    ownership = dict(sorted((episode.episode_ref, sorted_set(episode.evidence_refs)) for episode in episodes))
    return Group(
        group_ref=f"learning-group:{digest({'groupKey': key, 'episodeRefs': list(ownership)}, 20)}",
        pattern_signature=f"native-{key}",
        episode_refs=tuple(ownership),
        evidence_refs=sorted_set(ref for refs in ownership.values() for ref in refs),
        allowed_pattern_ids=PATTERN_IDS,
        correction_shape=shape,
        reason_codes=reasons,
        shared_identity=SharedIdentity(routes, targets, checks),
        evidence_ownership=ownership,
    )
