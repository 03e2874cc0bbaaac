"""The steps as Task Episodes, and the way back from an episode to what happened in it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import Episode, Validation
from outrider.engine.learn.episodes.signals import EvidenceRef, LearningSignal
from outrider.engine.learn.episodes.splitting import TimelineEntry, check_identity, split_timeline
from outrider.engine.learn.events import NEVER_RAN
from outrider.engine.learn.paths import is_in_checkout
from outrider.engine.learn.steps import LogStep
from outrider.engine.times import parse_time
from outrider.engine.toolchain.commands import plain_command

__all__ = ["IndexedEpisode", "index_episodes"]

# This is no pattern of the Learning Loop, so it supports a review and never becomes a candidate without one.
_CORRECTION = LearningSignal(
    "user-correction", user_correction=True, field_provenance={"userCorrection": "host-observed"}
)
_STATUSES = {"ok": "passed", "failed": "failed"}
_UNDATED = datetime.max.replace(tzinfo=UTC)


class IndexedEpisode(NamedTuple):
    episode: Episode
    steps: dict[EvidenceRef, LogStep]
    """The steps that it cites as evidence: failures, checks, edits and corrections."""

    @property
    def names(self) -> dict[str, str]:
        """Return the command or the file behind each of its fingerprints."""
        names = _targets(self.episode)
        for check in self.episode.validation_sets:
            step = self.steps[check.evidence_refs[0]]
            names[check.check_identity] = plain_command(step.event.text, step.root)
        return names


def index_episodes(threads: Sequence[Sequence[LogStep]]) -> list[IndexedEpisode]:
    return [episode for thread in threads for episode in _episodes_of(thread)]


def _episodes_of(thread: Sequence[LogStep]) -> Iterator[IndexedEpisode]:
    session = f"{thread[0].session}/{thread[0].event.thread}".removesuffix("/")
    timeline = [_entry(step, session, position) for position, step in enumerate(thread)]
    timeline.sort(key=lambda entry: entry.instant or _UNDATED)
    for builder in split_timeline(timeline):
        episode = builder.build()
        cited = {entry.refs[0]: thread[entry.position] for entry in builder.entries if entry.refs}
        yield IndexedEpisode(replace(episode, target_keys=tuple(sorted(_targets(episode)))), cited)


def _targets(episode: Episode) -> dict[str, str]:
    edited = (path for change in episode.change_sets for path in change.paths if is_in_checkout(path))
    return {fingerprint({"target": path}, 20): path for path in edited}


def _entry(step: LogStep, session: str, position: int) -> TimelineEntry:
    event = step.event
    is_prompt = event.kind in ("prompt", "task")
    entry = TimelineEntry(position, session, event.time or None, parse_time(event.time), is_prompt, step.is_call)
    if step.is_call and (step.runs or step.faults or step.changed_files or step.outcome in NEVER_RAN):
        return _with_evidence(replace(entry, refs=(EvidenceRef(event.kind, f"step-{position}"),)), step)
    return entry


def _with_evidence(entry: TimelineEntry, step: LogStep) -> TimelineEntry:
    if step.outcome == "refused":
        return replace(entry, is_blocked=True)
    if step.typed:
        return replace(entry, signal=replace(_CORRECTION, evidence_refs=entry.refs))
    paths = step.event.paths
    if step.event.kind == "edit" and step.changed_files and (not paths or any(map(is_in_checkout, paths))):
        return replace(entry, edited=paths)
    return replace(entry, check=_check(entry, step))


def _check(entry: TimelineEntry, step: LogStep) -> Validation | None:
    category = next((run.category for run in step.runs if run.family != "format"), None)
    if category is None:
        return None
    # No edit repairs a sandbox, so such a failure is not the check's.
    status = "observed" if step.is_obstructed else _STATUSES.get(step.outcome, "observed")
    return Validation(
        category=category,
        timestamp=entry.timestamp,
        check_identity=check_identity(category, step.event.text, step.root),
        status=status,
        evidence_refs=entry.refs,
    )
