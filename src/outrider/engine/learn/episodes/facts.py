"""What a reviewer may see of an episode: hashes and enums, and never a prompt, command, path or session id."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from outrider.engine.learn.episodes.digests import digest
from outrider.engine.learn.episodes.episode import Episode, RepairCandidate
from outrider.engine.learn.episodes.signals import EvidenceRef, sorted_set
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.errors import InputError

__all__ = ["EpisodeFacts", "project_episode"]

_EPISODE_ID = re.compile(r"episode:[a-f0-9]{12,64}")
_ROUTE = re.compile(r"(lifecycle:)?[a-z0-9][a-z0-9._:/-]{0,79}")
_TARGET = re.compile(r"(target:)?[a-f0-9]{12,64}")
_CHECK = re.compile(r"(check:)?[a-f0-9]{12,64}")
_FINGERPRINT = re.compile(r"[a-f0-9]{16,128}")
_EVIDENCE_ID = re.compile(r"(?!(?i:session)(?:[-_:]|$))[A-Za-z0-9][A-Za-z0-9._:-]{0,159}")
_FAILED = ("failed", "failure", "error", "errored")
# The digests of compatible packets sort evidence in English collation, which puts punctuation first, in this order.
_COLLATION = str.maketrans("_-:./", "\1\2\3\4\5")

_Truth = Literal["true", "false", "unavailable"]


class FrictionFacts(Record, frozen=True):
    user_correction: _Truth
    protective_intervention: _Truth
    same_check_repair: _Truth
    validation_failure: _Truth


class EvidenceCoverage(Record, frozen=True):
    status: Literal["unavailable", "truncated", "bounded"]
    included_count: int
    total_count: int
    identity_set_digest: str


class EpisodeFacts(Record, frozen=True):
    episode_ref: str
    task_routes: tuple[str, ...]
    target_refs: tuple[str, ...]
    check_refs: tuple[str, ...]
    facts: FrictionFacts
    friction_kinds: tuple[str, ...]
    evidence_refs: tuple[str, ...]
    evidence_coverage: EvidenceCoverage

    @property
    def is_protective(self) -> bool:
        return self.facts.protective_intervention == "true"


def project_episode(episode: Episode, max_evidence: int) -> EpisodeFacts:
    """Raises `InputError` if the id is not a fingerprint, since it goes into the packet as it is."""
    episode_id = episode.id.strip()
    if not _EPISODE_ID.fullmatch(episode_id):
        raise InputError("an episode's id must be `episode:` and 12 to 64 lowercase hex digits")
    facts = _facts(episode)
    rows = [{"kind": kind, "sourceIdentity": identity} for kind, identity in _evidence(episode)]
    aliases = tuple(f"evidence-ref-{digest({'episodeId': episode_id, **row}, 20)}" for row in rows[:max_evidence])
    intents = [signal.intent for signal in episode.lifecycle_signals or ()]
    return EpisodeFacts(
        episode_ref=episode_id,
        task_routes=_matching(_ROUTE, [episode.task_route or "", *intents]),
        target_refs=_matching(_TARGET, _targets(episode)),
        check_refs=_matching(_CHECK, _checks(episode)),
        facts=facts,
        friction_kinds=_friction_kinds(facts),
        evidence_refs=aliases,
        evidence_coverage=EvidenceCoverage(
            status=_coverage_status(len(rows), max_evidence),
            included_count=len(aliases),
            total_count=len(rows),
            identity_set_digest=digest({"episodeId": episode_id, "identities": rows}),
        ),
    )


def _targets(episode: Episode) -> Iterator[str]:
    yield from episode.target_keys or ()
    for change in episode.change_sets:
        yield from change.target_keys or ()
    for check in episode.validation_sets:
        yield from check.target_keys or ()


def _checks(episode: Episode) -> Iterator[str]:
    for check in episode.validation_sets:
        yield check.check_identity
    for repair in episode.repair.candidates:
        yield repair.failure_check_identity
        yield repair.rerun_check_identity


def _friction_kinds(facts: FrictionFacts) -> tuple[str, ...]:
    frictions = {
        "explicit-user-correction": facts.user_correction,
        "same-check-repair": facts.same_check_repair,
        "validation-failure": facts.validation_failure,
    }
    return sorted_set(kind for kind, truth in frictions.items() if truth == "true")


def _coverage_status(total: int, limit: int) -> Literal["unavailable", "truncated", "bounded"]:
    if not total:
        return "unavailable"
    return "truncated" if total > limit else "bounded"


def _matching(pattern: re.Pattern[str], identities: Iterable[str]) -> tuple[str, ...]:
    return sorted_set(identity for identity in map(fold, identities) if pattern.fullmatch(identity))


def _facts(episode: Episode) -> FrictionFacts:
    protection = episode.permission_summary
    protected = bool(protection and (protection.protected_actions > 0 or protection.denied > 0))
    signalled = any(signal.friction_type == "protective-intervention" for signal in episode.learning_signals)
    repaired = any(map(_is_same_check, episode.repair.candidates))
    return FrictionFacts(
        user_correction=_truth(*(signal.observed_correction for signal in episode.learning_signals)),
        protective_intervention=_truth(episode.protective_intervention_observed, protected or signalled or None),
        same_check_repair=_truth(repaired),
        validation_failure=_truth(any(check.status.lower() in _FAILED for check in episode.validation_sets)),
    )


def _is_same_check(repair: RepairCandidate) -> bool:
    rerun = fold(repair.rerun_check_identity)
    return bool(repair.same_check and fold(repair.failure_check_identity) == rerun and _CHECK.fullmatch(rerun))


def _truth(*sources: object) -> _Truth:
    if True in sources:
        return "true"
    return "false" if False in sources else "unavailable"


def _evidence(episode: Episode) -> list[tuple[str, str]]:
    lists = (
        episode.evidence_refs,
        *(change.evidence_refs for change in episode.change_sets),
        *(check.evidence_refs for check in episode.validation_sets),
        episode.closure.evidence_refs or (),
        episode.repair.evidence_refs,
        *(candidate.evidence_refs for candidate in episode.repair.candidates),
        *(signal.evidence_refs or () for signal in episode.learning_signals),
    )
    refs = dict.fromkeys(ref for listed in lists for ref in listed)
    return sorted(dict.fromkeys(_identities(refs)), key=lambda row: _collation_key("".join(row)))


def _identities(refs: Iterable[EvidenceRef]) -> Iterator[tuple[str, str]]:
    for ref in refs:
        kind = fold(ref.kind or "")
        kind = kind if _ROUTE.fullmatch(kind) else "evidence"
        hashed = fold((ref.public_fingerprint or "") if ref.fingerprint is None else ref.fingerprint)
        if _FINGERPRINT.fullmatch(hashed):
            yield kind, f"fingerprint:{hashed}"
        elif ref.id is not None and _EVIDENCE_ID.fullmatch(given := str(ref.id).strip()):
            yield kind, f"id:{given}"


def _collation_key(text: str) -> tuple[str, str]:
    return text.lower().translate(_COLLATION), text.swapcase()
