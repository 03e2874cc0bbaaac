"""The history as Task Episodes, and the way back from an episode to what happened in it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.learn.episodes import events
from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.signals import EvidenceRef, Signal
from outrider.engine.learn.episodes.splitting import build_episodes
from outrider.engine.learn.events import NEVER_RAN
from outrider.engine.learn.steps import Step, is_inside
from outrider.engine.toolchain.commands import plain_command

__all__ = ["Told", "tell_episodes"]

# No pattern of the Learning Loop, so that it supports a review and never becomes a candidate without one.
_CORRECTION = Signal(pattern_id="user-correction", user_correction=True)
_TEN_MINUTES = len("2026-01-01T00:0")
_SUCCESS = {"ok": True, "failed": False}


class Told(NamedTuple):
    episode: Episode
    steps: dict[EvidenceRef, Step]
    """Those that it cites as evidence: failures, checks, edits and corrections."""

    @property
    def names(self) -> dict[str, str]:
        """The command or the file behind each of its fingerprints."""
        checks = ((check.check_identity, self.steps[check.evidence_refs[0]]) for check in self.episode.validation_sets)
        return {key: plain_command(step.event.text, step.root) for key, step in checks} | _targets(self.episode)


def tell_episodes(threads: Sequence[Sequence[Step]], *, in_brief: bool = False) -> list[Told]:
    """`in_brief` gives the same episodes, repairs and groups sooner, but with too few events and tool calls."""
    return [told for thread in threads for told in _tell(thread, in_brief=in_brief)]


def _tell(thread: Sequence[Step], *, in_brief: bool) -> Iterator[Told]:
    name = f"{thread[0].session}/{thread[0].event.thread}".removesuffix("/")
    cited = {}
    translated = []
    for at, step in enumerate(thread):
        ref = None
        if step.runs or step.faults or step.changed_files or step.outcome in NEVER_RAN:
            ref = EvidenceRef(step.event.kind, f"step-{at}")
            cited[ref] = step
        elif in_brief and step.is_call and 0 < at < len(thread) - 1 and _is_busy(*thread[at - 1 : at + 2]):
            continue
        translated.append(_translate(step, name, at, ref))
    for episode in build_episodes(translated).episodes:
        steps = {ref: cited[ref] for ref in episode.evidence_refs}
        yield Told(replace(episode, target_keys=tuple(sorted(_targets(episode)))), steps)


def _is_busy(before: Step, step: Step, after: Step) -> bool:
    """Within the same ten minutes as its neighbours, a call bridges no idle gap."""
    start, end = before.event.time, after.event.time
    return start <= step.event.time <= end and start[:_TEN_MINUTES] == end[:_TEN_MINUTES]


def _targets(episode: Episode) -> dict[str, str]:
    edited = (path for change in episode.change_sets for path in change.paths if is_inside(path))
    return {fingerprint({"target": path}, 20): path for path in edited}


def _translate(step: Step, session: str, at: int, ref: EvidenceRef | None) -> events.Event:
    event = step.event
    common = events.Event(
        session_id=session,
        timestamp=event.time or None,
        sequence=at,
        type="user" if event.kind in ("prompt", "task") else "event",
        tool_name=event.kind if step.is_call else None,
        evidence_ref=ref,
    )
    if ref is None:
        return common
    if step.outcome == "refused":
        return replace(common, protection_outcome="blocked")
    if step.outcome == "rejected":
        return replace(common, learning_signal=_CORRECTION if step.typed else None)
    if event.kind == "edit" and step.changed_files and (not event.paths or any(map(is_inside, event.paths))):
        return replace(common, operation="edit", target_paths=event.paths)
    if run := next((run for run in step.runs if run.family != "format"), None):
        success = None if step.is_obstructed else _SUCCESS.get(step.outcome)  # no edit repairs a sandbox
        return replace(
            common, validation_category=run.category, command_text=event.text, cwd=step.root, success=success
        )
    return common
