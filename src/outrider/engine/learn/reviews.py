"""A packet's groups as a person can judge them, and the decisions that follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from outrider.engine.learn.episode_index import IndexedEpisode
from outrider.engine.learn.episodes.groups import Group
from outrider.engine.learn.episodes.packet import Packet
from outrider.engine.learn.episodes.review import GroupDecision, Review
from outrider.engine.learn.evidence import LogEvidence, evidence_of
from outrider.engine.learn.findings import Lessons, LogFinding
from outrider.engine.learn.occurrences import MIN_SESSIONS
from outrider.engine.learn.repairs import REPAIRED
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import excerpt, typed_excerpt
from outrider.engine.records import Record
from outrider.errors import InputError

__all__ = ["GroupView", "decide", "view_groups"]

_MAX_EXAMPLES = 6


class GroupView(Record, frozen=True):
    group_ref: str
    reason_codes: tuple[str, ...]
    episode_count: int
    shared: tuple[str, ...]
    """The checks and files that the episodes have in common."""
    rules: dict[str, str]
    """By the id of each finding that two of its sessions show: in a failing check, or in half of the episodes."""
    evidence: tuple[LogEvidence, ...]
    """One failure or correction from each of the first episodes."""


def view_groups(groups: Sequence[Group], episodes: Sequence[IndexedEpisode], lessons: Lessons) -> list[GroupView]:
    """Return the groups that show a finding first, and then the larger."""
    by_id = {indexed.episode.id: indexed for indexed in episodes}
    findings_at: dict[int, set[str]] = {}
    for finding in lessons.findings:
        for step in lessons.steps[finding.id]:
            findings_at.setdefault(id(step), set()).add(finding.id)
    views = []
    for group in groups:
        members = [by_id[ref] for ref in group.episode_refs]
        sessions = _sessions_by_finding(members, findings_at)
        shown = [finding for finding in lessons.findings if _shows(group, finding, sessions[finding.id])]
        views.append(_view(group, members, shown))
    return sorted(views, key=lambda view: (not view.rules, -view.episode_count, view.group_ref))


def _sessions_by_finding(members: Sequence[IndexedEpisode], findings_at: dict[int, set[str]]) -> dict[str, list[str]]:
    """Return the session of each episode in which a finding occurred, by the finding's id."""
    sessions: defaultdict[str, list[str]] = defaultdict(list)
    for member in members:
        steps = list(member.steps.values())
        for key in {key for step in steps for key in findings_at.get(id(step), ())}:
            sessions[key].append(steps[0].session)
    return sessions


def _shows(group: Group, finding: LogFinding, sessions: Sequence[str]) -> bool:
    in_shared_check = finding.kind in REPAIRED and bool(group.shared_identity.check_refs)
    in_half = 2 * len(sessions) >= len(group.episode_refs)
    return len(set(sessions)) >= MIN_SESSIONS and (in_shared_check or in_half)


def _view(group: Group, members: Sequence[IndexedEpisode], shown: Sequence[LogFinding]) -> GroupView:
    names, identity = members[0].names, group.shared_identity
    signatures = {finding.signature for finding in shown}
    return GroupView(
        group_ref=group.group_ref,
        reason_codes=group.reason_codes,
        episode_count=len(members),
        shared=tuple(excerpt(names[key]) for key in identity.check_refs + identity.target_refs),
        rules={finding.id: finding.rule for finding in shown},
        evidence=tuple(_example(list(member.steps.values()), signatures) for member in members[:_MAX_EXAMPLES]),
    )


def decide(packet: Packet, matched: Iterable[str]) -> Review:
    """The review that matches these groups on all their evidence, and abstains on the others."""
    refs = set(matched)
    if unknown := refs - {group.group_ref for group in packet.groups}:
        raise InputError(f"the packet has no group {min(unknown)}")
    decisions = tuple(
        GroupDecision(
            it.group_ref, "match", it.allowed_pattern_ids[0], it.episode_refs, it.evidence_refs, it.reason_codes
        )
        if it.group_ref in refs
        else GroupDecision(it.group_ref, "abstain", None, (), (), ("insufficient-evidence",))
        for it in packet.groups
    )
    return Review(1, packet.source_digest, packet.packet_digest, decisions)


def _example(steps: Sequence[LogStep], signatures: set[str]) -> LogEvidence:
    """Show a finding's fault if there is one, or else a correction, or else a failure."""
    for step in steps:
        for fault in step.faults:
            if fault.signature in signatures:
                return evidence_of(step, fault.line)
    for step in steps:
        if step.typed:
            return evidence_of(step, typed_excerpt(step.typed))
    return _first_failure(steps)


def _first_failure(steps: Sequence[LogStep]) -> LogEvidence:
    failed = [step for step in steps if step.outcome == "failed"]
    if not failed:
        return evidence_of(steps[0], "")
    step = next((step for step in failed if step.runs), failed[0])
    return evidence_of(step, step.failure_line)
