"""A packet's groups as a person can judge them, and the decisions that follow."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from outrider.engine.learn.episode_index import IndexedEpisode
from outrider.engine.learn.episodes.groups import Group
from outrider.engine.learn.episodes.packet import Packet
from outrider.engine.learn.episodes.review import GroupDecision, Review
from outrider.engine.learn.findings import REPAIRED, Evidence, Lessons, evidence_of
from outrider.engine.learn.incidents import MIN_SESSIONS
from outrider.engine.learn.steps import Step
from outrider.engine.learn.wording import excerpt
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
    evidence: tuple[Evidence, ...]
    """One failure or correction from each of the first episodes."""


def view_groups(groups: Sequence[Group], episodes: Sequence[IndexedEpisode], lessons: Lessons) -> list[GroupView]:
    """Those that show a finding come first, then the larger."""
    by_id = {indexed.episode.id: indexed for indexed in episodes}
    findings_at: dict[int, set[str]] = {}
    for finding in lessons.findings:
        for step in lessons.steps[finding.id]:
            findings_at.setdefault(id(step), set()).add(finding.id)
    views = []
    for group in groups:
        members = [list(by_id[ref].steps.values()) for ref in group.episode_refs]
        sessions: defaultdict[str, list[str]] = defaultdict(list)
        for steps in members:
            for key in {key for step in steps for key in findings_at.get(id(step), ())}:
                sessions[key].append(steps[0].session)
        shown = [
            finding
            for finding in lessons.findings
            if len(set(seen := sessions[finding.id])) >= MIN_SESSIONS
            and (2 * len(seen) >= len(members) or (finding.kind in REPAIRED and group.shared_identity.check_refs))
        ]
        names, identity = by_id[group.episode_refs[0]].names, group.shared_identity
        views.append(
            GroupView(
                group_ref=group.group_ref,
                reason_codes=group.reason_codes,
                episode_count=len(members),
                shared=tuple(excerpt(names[key]) for key in identity.check_refs + identity.target_refs),
                rules={finding.id: finding.rule for finding in shown},
                evidence=tuple(_example(steps, {it.signature for it in shown}) for steps in members[:_MAX_EXAMPLES]),
            )
        )
    return sorted(views, key=lambda view: (not view.rules, -view.episode_count, view.group_ref))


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


def _example(steps: Sequence[Step], signatures: set[str]) -> Evidence:
    telling = [(step, fault.line) for step in steps for fault in step.faults if fault.signature in signatures]
    telling += [(step, step.typed) for step in steps if step.typed]
    failed = sorted((step for step in steps if step.outcome == "failed"), key=lambda step: not step.runs)
    telling += [(step, step.faults[0].line if step.faults else step.error) for step in failed]
    return evidence_of(*telling[0]) if telling else evidence_of(steps[0], "")
