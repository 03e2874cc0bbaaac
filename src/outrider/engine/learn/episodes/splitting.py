"""Cutting a timeline into Task Episodes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from operator import attrgetter

from msgspec import UNSET
from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import ChangeSet, Closure, Episode, Repair, RepairCandidate, Validation
from outrider.engine.learn.episodes.signals import LearningSignal, Refs, sorted_set
from outrider.engine.records import Record
from outrider.engine.times import MILLISECOND
from outrider.engine.toolchain.commands import plain_command

__all__ = ["IDLE_GAP_MS", "EpisodeBuilder", "TimelineEntry", "check_identity", "split_timeline"]

IDLE_GAP_MS = 1_800_000
_ordinal = attrgetter("ordinal")


class TimelineEntry(Record, frozen=True, gc=False):
    """What the cutting needs to know of one event, whether it came from a log or from a caller."""

    position: int
    """Where the event stands in its source."""
    session: str
    timestamp: str | None
    instant: datetime | None
    is_prompt: bool = False
    is_tool_call: bool = False
    refs: Refs = ()
    edited: tuple[str, ...] | None = None
    """The paths that it changed, or None if it is no edit."""
    check: Validation | None = None
    """The check that it ran. Its id and ordinal are filled in here."""
    signal: LearningSignal | None = None
    is_blocked: bool = False
    task_key: str = ""
    """Entries with the same key form one episode, whatever their sessions."""
    starts_episode: bool = False
    is_progress: bool = False


def check_identity(category: str, command_line: str | None, cwd: str | None) -> str:
    """Return the fingerprint that two runs of the same check share."""
    command = plain_command(command_line, cwd) if command_line else None
    return f"check:{fingerprint({'category': category, 'command': command or None}, 24)}"


def split_timeline(entries: Iterable[TimelineEntry], gap_ms: float = IDLE_GAP_MS) -> list["EpisodeBuilder"]:
    """Start an episode at a new session, an idle gap, or a prompt that follows progress.

    The entries must be in time order, with the undated ones last.
    """
    builders: dict[str, EpisodeBuilder] = {}
    current: dict[str, EpisodeBuilder] = {}
    opened: Counter[str] = Counter()
    for entry in entries:
        session = entry.session
        if entry.task_key:
            builder = EpisodeBuilder(_episode_id({"explicitKey": entry.task_key}), "explicit-task-key", "explicit")
        elif boundary := _boundary(entry, current.get(session), gap_ms):
            opened[session] += 1
            episode_id = _episode_id({"sessionId": session, "ordinal": opened[session]})
            builder = current[session] = EpisodeBuilder(episode_id, boundary, "session-bounded")
        else:
            builder = current[session]
        builders.setdefault(builder.id, builder).add(entry)
    return list(builders.values())


@dataclass
class EpisodeBuilder:
    """An episode while it grows. An ordinal is a position in `entries`."""

    id: str
    start_boundary: str
    continuation: str
    entries: list[TimelineEntry] = field(default_factory=list)
    instants: list[datetime] = field(default_factory=list)
    edits: list[int] = field(default_factory=list)
    checks: list[Validation] = field(default_factory=list)
    progressed: bool = False

    def add(self, entry: TimelineEntry) -> None:
        ordinal = len(self.entries)
        self.entries.append(entry)
        if entry.instant:
            self.instants.append(entry.instant)
        if entry.edited is not None:
            self.edits.append(ordinal)
        if entry.check:
            check_id = f"{self.id}:validation-{len(self.checks) + 1}"
            self.checks.append(replace(entry.check, id=check_id, ordinal=ordinal))
        if self.edits or self.checks or entry.is_progress:
            self.progressed = True

    def build(self) -> Episode:
        sessions = sorted_set(entry.session for entry in self.entries)
        changes = self._change_sets()
        return Episode(
            id=self.id,
            session_count=len(sessions),
            session_ids=sessions,
            continuation=self.continuation,
            start_boundary=self.start_boundary,
            first_seen=self.entries[0].timestamp,
            last_seen=self.entries[-1].timestamp,
            elapsed_ms=(self.instants[-1] - self.instants[0]) // MILLISECOND if self.instants else 0,
            event_count=len(self.entries),
            tool_calls=sum(entry.is_tool_call for entry in self.entries),
            change_sets=changes,
            validation_sets=tuple(self.checks),
            closure=self._closure(changes),
            repair=self._repair(changes[0].paths if changes else ()),
            learning_signals=tuple(entry.signal for entry in self.entries if entry.signal),
            evidence_refs=_entry_refs(self.entries),
            protective_intervention_observed=any(entry.is_blocked for entry in self.entries) or UNSET,
        )

    def _is_after(self, later: int, earlier: int) -> bool:
        """A dated and an undated event have no order."""
        return later > earlier and (later < len(self.instants)) == (earlier < len(self.instants))

    def _change_sets(self) -> tuple[ChangeSet, ...]:
        if not self.edits:
            return ()
        edits = [self.entries[ordinal] for ordinal in self.edits]
        change = ChangeSet(
            id=f"{self.id}:change-1",
            event_count=len(edits),
            paths=sorted_set(path for edit in edits for path in edit.edited or ()),
            first_seen=edits[0].timestamp,
            last_seen=edits[-1].timestamp,
            first_ordinal=self.edits[0],
            last_ordinal=self.edits[-1],
            evidence_refs=_entry_refs(edits),
        )
        return (change,)

    def _closure(self, changes: Sequence[ChangeSet]) -> Closure:
        if not changes:
            return Closure("not-applicable", "no-edit-observed")
        checks = [check for check in self.checks if check.is_relevant and self._is_after(check.ordinal, self.edits[-1])]
        if not checks:
            return Closure("unobserved", "no-relevant-validation-observed", 0, changes[0].evidence_refs)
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
                evidence_refs=failure.evidence_refs + self.entries[edit].refs + rerun.evidence_refs,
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
        """Yield each failure, the first edit after it, and the first later pass of each check that bears on it."""
        passed = [check for check in self.checks if check.status == "passed"]
        passes = _by_identity(passed)
        relevant_passes = _by_identity(check for check in passed if _bears_on(check, edited))
        for failure in failures:
            edit = self._first_edit_after(failure.ordinal)
            if edit is None:
                continue
            own_passes = {failure.check_identity: passes.get(failure.check_identity, [])}
            for rerun in _first_of_each_after(edit, (relevant_passes | own_passes).values()):
                if self._is_after(rerun.ordinal, edit):
                    yield failure, edit, rerun

    def _first_edit_after(self, ordinal: int) -> int | None:
        position = bisect_right(self.edits, ordinal)
        if position < len(self.edits) and self._is_after(self.edits[position], ordinal):
            return self.edits[position]
        return None


def _episode_id(origin: dict[str, object]) -> str:
    return f"episode:{fingerprint(origin, 16)}"


def _boundary(entry: TimelineEntry, builder: EpisodeBuilder | None, gap_ms: float) -> str | None:
    if builder is None:
        return "session-start"
    if entry.starts_episode:
        return "explicit-boundary"
    if entry.instant and builder.instants and (entry.instant - builder.instants[-1]) / MILLISECOND > gap_ms:
        return "idle-gap"
    return "progress-handoff" if entry.is_prompt and builder.progressed else None


def _by_identity(checks: Iterable[Validation]) -> dict[str, list[Validation]]:
    runs: dict[str, list[Validation]] = {}
    for check in checks:
        runs.setdefault(check.check_identity, []).append(check)
    return runs


def _first_of_each_after(ordinal: int, series: Iterable[list[Validation]]) -> list[Validation]:
    firsts = []
    for checks in series:
        position = bisect_right(checks, ordinal, key=_ordinal)
        firsts += checks[position : position + 1]
    return sorted(firsts, key=_ordinal)


def _bears_on(check: Validation, edited: Sequence[str]) -> bool:
    return check.is_relevant or any(_overlap(path, other) for path in check.target_paths for other in edited)


def _overlap(one: str, other: str) -> bool:
    one, other = one.rstrip("/") + "/", other.rstrip("/") + "/"
    return one.startswith(other) or other.startswith(one)


def _entry_refs(entries: Iterable[TimelineEntry]) -> Refs:
    return tuple(chain.from_iterable(entry.refs for entry in entries))


def _refs_of(parts: Iterable[Validation | RepairCandidate]) -> Refs:
    return tuple(chain.from_iterable(part.evidence_refs for part in parts))
