"""A packet's groups as a person can judge them, and the decisions that follow."""

from collections import Counter
from collections.abc import Iterable, Sequence

from outrider.engine.learning.groups import Group
from outrider.engine.learning.packet import Packet
from outrider.engine.learning.review import Decision, Review
from outrider.engine.lessons.episodes import Told
from outrider.engine.lessons.findings import MIN_SESSIONS, Evidence, Lessons, evidence_of
from outrider.engine.lessons.steps import Step
from outrider.engine.records import Record
from outrider.errors import InputError

__all__ = ["GroupView", "decide", "view_groups"]

_MAX_EXAMPLES = 6


class GroupView(Record, frozen=True):
    group_ref: str
    reason_codes: tuple[str, ...]
    episode_count: int
    rules: dict[str, str]
    """By the id of each finding that these episodes show in two sessions or more."""
    evidence: tuple[Evidence, ...]
    """One failure or correction from each of the first episodes."""


def view_groups(groups: Sequence[Group], episodes: Sequence[Told], lessons: Lessons) -> list[GroupView]:
    """Those that show a finding come first, then the larger."""
    steps = {told.episode.id: told.steps for told in episodes}
    findings_at: dict[int, list[str]] = {}
    for finding in lessons.findings:
        for step in lessons.steps[finding.id]:
            findings_at.setdefault(id(step), []).append(finding.id)
    views = []
    for group in groups:
        members = [steps[ref] for ref in group.episode_refs]
        seen = {(key, step.session) for member in members for step in member for key in findings_at.get(id(step), ())}
        sessions = Counter(key for key, _ in seen)
        shown = {finding.id: finding for finding in lessons.findings if sessions[finding.id] >= MIN_SESSIONS}
        signatures = {finding.signature for finding in shown.values()}
        evidence = tuple(_example(member, signatures) for member in members[:_MAX_EXAMPLES])
        rules = {key: finding.rule for key, finding in shown.items()}
        views.append(GroupView(group.group_ref, group.reason_codes, len(members), rules, evidence))
    return sorted(views, key=lambda view: (not view.rules, -view.episode_count, view.group_ref))


def decide(packet: Packet, matched: Iterable[str]) -> Review:
    """The review that matches these groups on all their evidence, and abstains on the others."""
    refs = set(matched)
    if unknown := refs - {group.group_ref for group in packet.groups}:
        raise InputError(f"the packet has no group {min(unknown)}")
    decisions = tuple(
        Decision(it.group_ref, "match", it.allowed_pattern_ids[0], it.episode_refs, it.evidence_refs, it.reason_codes)
        if it.group_ref in refs
        else Decision(it.group_ref, "abstain", None, (), (), ("insufficient-evidence",))
        for it in packet.groups
    )
    return Review(1, packet.source_digest, packet.packet_digest, decisions)


def _example(steps: Sequence[Step], signatures: set[str]) -> Evidence:
    telling = [(step, fault.line) for step in steps for fault in step.faults if fault.signature in signatures]
    telling += [(step, step.typed) for step in steps if step.typed]
    telling += [
        (step, step.faults[0].line if step.faults else step.error) for step in steps if step.outcome == "failed"
    ]
    return evidence_of(*telling[0]) if telling else evidence_of(steps[0], "")
