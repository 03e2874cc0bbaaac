"""Whether a patch repeats a recent one, by fingerprints that the caller gives."""

import re
from collections.abc import Sequence

from outrider.engine.config import EventType
from outrider.engine.governor.proposals import DEFAULT_SIMILARITY, jaccard
from outrider.engine.numbers import clamp, is_number
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import parse_time

__all__ = ["Originality", "SentPatch", "check_self_plagiarism"]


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
    near = []
    similarities = []
    for patch in recent:
        similarity = jaccard(own, _tokens(patch))
        if fold(patch.fingerprint or "") and similarity >= threshold:
            near.append(patch)
            similarities.append(similarity)
    if not near:
        return Originality(True, "allowed", "distinct_from_recent_own_submissions")
    return _elect(candidate, near, max(similarities))


def _elect(candidate: SentPatch, near: list[SentPatch], highest_similarity: float) -> Originality:
    if any(parse_time(patch.submitted_at) is None for patch in near):
        return Originality(False, "denied", "missing_prior_submitted_at")
    first, second, *_ = sorted([candidate, *near], key=_precedence)
    if _precedence(first) == _precedence(second):
        return Originality(False, "denied", "ambiguous_election_tie")
    if first is candidate:
        return Originality(True, "allowed", "earliest_near_duplicate_claimant")
    return Originality(False, "throttled", "near_duplicate_self_plagiarism", first, highest_similarity)


def _tokens(patch: SentPatch) -> set[object]:
    return set(re.findall(r"[^\s:,]+", fold(patch.fingerprint or "")))


def _precedence(patch: SentPatch) -> tuple[object, int, str]:
    number = patch.issue_number if patch.pull_request_number is None else patch.pull_request_number
    return parse_time(patch.submitted_at), number or 0, patch.repo_full_name.lower()
