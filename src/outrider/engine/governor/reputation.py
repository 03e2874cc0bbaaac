"""The agent's own record: how its pull requests fared, and whether it is sending the same one again."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from outrider.engine.config import EventType
from outrider.engine.numbers import clamp, is_number, round_to, whole_count
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import parse_time

__all__ = [
    "DEFAULT_SIMILARITY",
    "History",
    "Originality",
    "ReputationThresholds",
    "SentPatch",
    "Throttle",
    "check_self_plagiarism",
    "fingerprint_of",
    "reputation_throttle",
]

DEFAULT_SIMILARITY = 0.85


class History(Record, frozen=True):
    """The agent's merged and closed pull requests in one repository."""

    decided: float = 0
    unfavorable: float = 0


class ReputationThresholds(Record, frozen=True):
    min_sample_size: float = 5
    throttle_at_ratio: float = 0.5
    floor_at_ratio: float = 0.9
    min_cadence_factor: float = 0.1


class Throttle(Record, frozen=True):
    cadence_factor: float
    throttled: bool
    unfavorable_ratio: float | None
    reason: Literal["insufficient_history", "clean", "throttled", "floored"]


class SentPatch(Record, frozen=True):
    repo_full_name: str
    fingerprint: str | None = None
    submitted_at: str | None = None
    pull_request_number: int | None = None
    issue_number: int | None = None


class Originality(Record, frozen=True, omit_defaults=True):
    allowed: bool
    event_type: EventType
    reason: str
    matched_submission: SentPatch | None = None
    similarity: float | None = None


def reputation_throttle(
    decided: float = 0, unfavorable: float = 0, thresholds: ReputationThresholds | None = None
) -> Throttle:
    """How much to slow an agent whose pull requests are being closed unmerged."""
    limits, decided = thresholds or ReputationThresholds(), whole_count(decided)
    if decided < max(1, whole_count(limits.min_sample_size)):
        return Throttle(1, False, None, "insufficient_history")
    ratio = min(whole_count(unfavorable), decided) / decided
    if ratio < limits.throttle_at_ratio:
        return Throttle(1, False, round_to(ratio, 3), "clean")
    if ratio >= limits.floor_at_ratio:
        return Throttle(limits.min_cadence_factor, True, round_to(ratio, 3), "floored")
    way = (ratio - limits.throttle_at_ratio) / (limits.floor_at_ratio - limits.throttle_at_ratio)
    return Throttle(round_to(1 - way * (1 - limits.min_cadence_factor), 3), True, round_to(ratio, 3), "throttled")


def fingerprint_of(paths: Iterable[str]) -> str:
    return ",".join(sorted(set(paths)))


def check_self_plagiarism(
    candidate: SentPatch, recent: Sequence[SentPatch] = (), similarity_threshold: float = DEFAULT_SIMILARITY
) -> Originality:
    """Among patches that change nearly the same paths, only the earliest may go."""
    if not fold(candidate.fingerprint or ""):
        return Originality(False, "denied", "missing_candidate_fingerprint")
    if parse_time(candidate.submitted_at) is None:
        return Originality(False, "denied", "missing_candidate_submitted_at")
    threshold = clamp(similarity_threshold, 0, 1) if is_number(similarity_threshold) else DEFAULT_SIMILARITY
    own = _tokens(candidate)
    compared = ((_jaccard(own, _tokens(patch)), patch) for patch in recent if fold(patch.fingerprint or ""))
    near = [(similarity, patch) for similarity, patch in compared if similarity >= threshold]
    if not near:
        return Originality(True, "allowed", "distinct_from_recent_own_submissions")
    if any(parse_time(patch.submitted_at) is None for _, patch in near):
        return Originality(False, "denied", "missing_prior_submitted_at")
    first, second, *_ = sorted([candidate, *(patch for _, patch in near)], key=_precedence)
    if _precedence(first) == _precedence(second):
        return Originality(False, "denied", "ambiguous_election_tie")
    if first is candidate:
        return Originality(True, "allowed", "earliest_near_duplicate_claimant")
    highest = max(similarity for similarity, _ in near)
    return Originality(False, "throttled", "near_duplicate_self_plagiarism", first, highest)


def _tokens(patch: SentPatch) -> set[str]:
    return set(re.findall(r"[^\s:,]+", fold(patch.fingerprint or "")))


def _jaccard(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1


def _precedence(patch: SentPatch) -> tuple[object, int, str]:
    number = patch.issue_number if patch.pull_request_number is None else patch.pull_request_number
    return parse_time(patch.submitted_at), number or 0, patch.repo_full_name.lower()
