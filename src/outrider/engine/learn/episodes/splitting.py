"""Cutting events into Task Episodes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from msgspec import UNSET

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import ChangeSet, Closure, Episode, Repair, RepairCandidate, Validation
from outrider.engine.learn.episodes.events import Event, joined_refs, order_events
from outrider.engine.learn.episodes.permissions import PermissionCounts, count_permissions, summarise_protection
from outrider.engine.learn.episodes.signals import Refs, sorted_set
from outrider.engine.records import Record
from outrider.engine.times import MILLISECOND
from outrider.engine.toolchain.commands import find_check, plain_command
from outrider.errors import InputError

__all__ = ["Episodes", "build_episodes"]


class Episodes(Record, frozen=True):
    permission_summary: PermissionCounts
    episodes: tuple[Episode, ...]
    schema_version: int = 3


def build_episodes(events: Sequence[Event], episode_gap_ms: float = 1_800_000) -> Episodes:
    """Cut events into Task Episodes: at a new session, an idle gap, or a prompt that follows progress."""
    if not episode_gap_ms >= 0:
        raise InputError("the gap between episodes must be a number of 0 or more milliseconds")
    ordered = order_events(events)
    drafts: dict[str, _Draft] = {}
    current: dict[str, _Draft] = {}
    opened: Counter[str] = Counter()
    for event in ordered:
        session = event.session
        if key := event.task_key:
            draft = _Draft(_episode_id({"explicitKey": key}), "explicit-task-key", "explicit")
        elif boundary := _boundary(event, current.get(session), episode_gap_ms):
            opened[session] += 1
            episode_id = _episode_id({"sessionId": session, "ordinal": opened[session]})
            draft = current[session] = _Draft(episode_id, boundary, "session-bounded")
        else:
            draft = current[session]
        drafts.setdefault(draft.id, draft).add(event)
    return Episodes(count_permissions(ordered), tuple(draft.finish() for draft in drafts.values()))


@dataclass
class _Draft:
    """An episode while it grows. Its events arrive in time order, the undated ones last."""

    id: str
    start_boundary: str
    continuation: str
    events: list[Event] = field(default_factory=list)
    instants: list[datetime] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    checks: list[Validation] = field(default_factory=list)
    progressed: bool = False

    def add(self, event: Event) -> None:
        ordinal = len(self.events)
        self.events.append(event)
        if instant := event.instant:
            self.instants.append(instant)
        if event.is_edit:
            self.edits.append(ordinal)
        if category := _check_category(event):
            self.checks.append(_validation(f"{self.id}:validation-{len(self.checks) + 1}", ordinal, category, event))
        self.progressed |= bool(self.edits or self.checks) or event.episode_progress or event.task_completed

    def finish(self) -> Episode:
        sessions = sorted_set(event.session for event in self.events)
        changes = self._change_set() if self.edits else None
        return Episode(
            id=self.id,
            session_count=len(sessions),
            session_ids=sessions,
            continuation=self.continuation,
            start_boundary=self.start_boundary,
            first_seen=self.events[0].timestamp,
            last_seen=self.events[-1].timestamp,
            elapsed_ms=(self.instants[-1] - self.instants[0]) // MILLISECOND if self.instants else 0,
            event_count=len(self.events),
            tool_calls=sum(bool(event.tool) for event in self.events),
            change_sets=(changes,) if changes else (),
            validation_sets=tuple(self.checks),
            closure=self._closure(changes) if changes else Closure("not-applicable", "no-edit-observed"),
            repair=self._repair(changes.paths if changes else ()),
            learning_signals=tuple(signal for event in self.events if (signal := event.signal)),
            evidence_refs=joined_refs(self.events),
            protective_intervention_observed=any(event.is_blocked for event in self.events) or UNSET,
            permission_summary=summarise_protection(self.events) or UNSET,
        )

    def _is_after(self, later: int, earlier: int) -> bool:
        """A dated and an undated event have no order."""
        return later > earlier and (later < len(self.instants)) == (earlier < len(self.instants))

    def _change_set(self) -> ChangeSet:
        edits = [self.events[ordinal] for ordinal in self.edits]
        return ChangeSet(
            id=f"{self.id}:change-1",
            event_count=len(edits),
            paths=sorted_set(path for edit in edits for path in edit.paths),
            first_seen=edits[0].timestamp,
            last_seen=edits[-1].timestamp,
            first_ordinal=self.edits[0],
            last_ordinal=self.edits[-1],
            evidence_refs=joined_refs(edits),
        )

    def _closure(self, changes: ChangeSet) -> Closure:
        checks = [check for check in self.checks if check.is_relevant and self._is_after(check.ordinal, self.edits[-1])]
        if not checks:
            return Closure("unobserved", "no-relevant-validation-observed", 0, changes.evidence_refs)
        if passed := sum(check.status == "passed" for check in checks):
            return Closure("closed", "relevant-validation-passed", len(checks), _refs_of(checks), passed)
        return Closure("observed-without-pass", "relevant-validation-not-passed", len(checks), _refs_of(checks), 0)

    def _repair(self, edited: Sequence[str]) -> Repair:
        failures = [check for check in self.checks if check.status == "failed"]
        if not failures:
            return Repair("not-applicable", "no-validation-failure-observed")
        candidates = tuple(
            RepairCandidate(
                id=f"{self.id}:repair-{number}",
                failure_validation_ref=failure.id,
                rerun_validation_ref=rerun.id,
                failure_check_identity=failure.check_identity,
                rerun_check_identity=rerun.check_identity,
                same_check=failure.check_identity == rerun.check_identity,
                repair_ordinal=edit,
                evidence_refs=failure.evidence_refs + self.events[edit].refs + rerun.evidence_refs,
            )
            for number, (failure, edit, rerun) in enumerate(self._reruns(failures, edited), 1)
        )
        if not candidates:
            return Repair("unobserved", "failure-without-relevant-repair-pass-observed", (), _refs_of(failures))
        reason = "ordered-failure-edit-rerun-candidate-observed"
        return Repair("review-required", reason, candidates, _refs_of(candidates))

    def _reruns(
        self, failures: list[Validation], edited: Sequence[str]
    ) -> Iterator[tuple[Validation, int, Validation]]:
        """Each failure, the first edit after it, and the first later pass of each check that bears on it."""
        passes: dict[str, list[Validation]] = {}
        bearing: dict[str, list[Validation]] = {}
        for check in self.checks:
            if check.status == "passed":
                passes.setdefault(check.check_identity, []).append(check)
                if check.is_relevant or any(_overlap(path, other) for path in check.target_paths for other in edited):
                    bearing.setdefault(check.check_identity, []).append(check)
        for failure in failures:
            position = bisect_right(self.edits, failure.ordinal)
            if position == len(self.edits) or not self._is_after(edit := self.edits[position], failure.ordinal):
                continue
            same = {failure.check_identity: passes.get(failure.check_identity, [])}
            firsts = (_first_after(edit, checks) for checks in (bearing | same).values())
            for rerun in sorted(filter(None, firsts), key=_ordinal):
                if self._is_after(rerun.ordinal, edit):
                    yield failure, edit, rerun


def _episode_id(origin: dict[str, object]) -> str:
    return f"episode:{fingerprint(origin, 16)}"


def _boundary(event: Event, draft: _Draft | None, gap_ms: float) -> str | None:
    if draft is None:
        return "session-start"
    if event.episode_boundary:
        return "explicit-boundary"
    if (instant := event.instant) and draft.instants and (instant - draft.instants[-1]) / MILLISECOND > gap_ms:
        return "idle-gap"
    return "progress-handoff" if event.is_prompt and draft.progressed else None


def _check_category(event: Event) -> str | None:
    if event.validation_category or not event.command_text:
        return event.validation_category
    check = find_check(event.command_text, event.cwd)
    return check.category if check else None


def _validation(validation_id: str, ordinal: int, category: str, event: Event) -> Validation:
    command = plain_command(event.command_text, event.cwd) if event.command_text else None
    return Validation(
        id=validation_id,
        category=category,
        timestamp=event.timestamp,
        ordinal=ordinal,
        check_identity=f"check:{fingerprint({'category': category, 'command': command or None}, 24)}",
        status="passed" if event.success else "failed" if event.success is False or event.has_error else "observed",
        target_paths=sorted_set(event.paths),
        reviewed_association=event.reviewed_association,
        relevance=event.relevance or "unobserved",
        evidence_refs=event.refs,
    )


def _ordinal(check: Validation) -> int:
    return check.ordinal


def _first_after(ordinal: int, checks: list[Validation]) -> Validation | None:
    position = bisect_right(checks, ordinal, key=_ordinal)
    return checks[position] if position < len(checks) else None


def _overlap(one: str, other: str) -> bool:
    one, other = one.rstrip("/") + "/", other.rstrip("/") + "/"
    return one.startswith(other) or other.startswith(one)


def _refs_of(parts: Iterable[Validation | RepairCandidate]) -> Refs:
    return tuple(chain.from_iterable(part.evidence_refs for part in parts))
