"""Reviewing the groups of episodes that look like one mistake, and keeping the rules of those that are."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from outrider.engine.documents import load_json
from outrider.engine.learn.episode_index import IndexedEpisode, index_episodes
from outrider.engine.learn.episodes.digests import fingerprint
from outrider.engine.learn.episodes.packet import Packet, build_packet
from outrider.engine.learn.episodes.review import Review, ReviewResult, apply_review
from outrider.engine.learn.findings import LogFinding
from outrider.engine.learn.keeping import new_rules
from outrider.engine.learn.reviews import GroupView, decide, view_groups
from outrider.engine.records import Record, to_data, to_json
from outrider.engine.times import parse_time
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, read_text, write_atomically
from outrider.sources.home import data_folder, make_private
from outrider.sources.progress import Progress, no_progress
from outrider.workflows.learn.findings import SkippedLog, Study, WrittenRules, study, write_rules

__all__ = ["PacketFiles", "Reviewed", "learn_apply", "learn_packet", "learn_review"]

_MAX_ERRORS = 10


class PacketFiles(Record, frozen=True):
    packet: str
    decisions: str
    groups: int
    until: datetime | None
    """The last event's time. Given to `learn_apply`, it keeps the packet valid while the logs grow."""
    skipped: tuple[SkippedLog, ...]


class Reviewed(Record, frozen=True):
    result: ReviewResult
    matched: tuple[GroupView, ...]
    """The matched groups with their readable evidence, which the result itself never holds."""
    findings: tuple[LogFinding, ...]
    """Those that the matched groups show."""
    skipped: tuple[SkippedLog, ...]
    written: WrittenRules | None = None


def learn_packet(
    *paths: StrPath,
    repo: StrPath = ".",
    packet: StrPath | None = None,
    decisions: StrPath | None = None,
    until: datetime | str | None = None,
    progress: Progress = no_progress,
) -> PacketFiles:
    """Write the review packet, which holds nothing private, and decisions that abstain on every group.

    The files go to outrider's data folder unless they are named. Decisions on the same packet are left as they are,
    and those on another are kept beside them with the ending `.old`.
    """
    seen = study(paths, repo, (), None, until, progress)
    packet, decisions = _files(seen, packet, decisions)
    built = _packet(index_episodes(seen.threads))
    _save(built, decide(built, ()), packet, decisions, is_template=True)
    last = max(filter(None, (parse_time(step.event.time) for thread in seen.threads for step in thread)), default=None)
    return PacketFiles(os.fspath(packet), os.fspath(decisions), len(built.groups), last, seen.skipped)


def learn_apply(
    *paths: StrPath,
    repo: StrPath = ".",
    packet: StrPath | None = None,
    decisions: StrPath | None = None,
    until: datetime | str | None = None,
    write: StrPath | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Reviewed:
    """Check decisions against the logs as they are now, and rank the matched groups as candidates.

    With `write`, the rules of their findings are added to that file. Raises `InputError`, and changes nothing, if the
    packet is stale or a decision is not valid.
    """
    seen = study(paths, repo, (), write, until, progress)
    given_packet, review = map(_load, _files(seen, packet, decisions))
    return _apply(seen, index_episodes(seen.threads), given_packet, review, write, now)


def learn_review(
    *paths: StrPath,
    judge: Callable[[Sequence[GroupView]], Sequence[str]],
    repo: StrPath = ".",
    packet: StrPath | None = None,
    decisions: StrPath | None = None,
    until: datetime | str | None = None,
    write: StrPath | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Reviewed:
    """Show `judge` the groups with their evidence, save its decisions and apply them.

    `judge` returns the `group_ref` of each group that it matches. It abstains on the others.
    """
    seen = study(paths, repo, (), write, until, progress)
    episodes = index_episodes(seen.threads)
    built = _packet(episodes)
    review = decide(built, judge(view_groups(built.groups, episodes, seen.lessons)))
    _save(built, review, *_files(seen, packet, decisions), is_template=False)
    return _apply(seen, episodes, built, review, write, now)


def _apply(
    seen: Study,
    episodes: Sequence[IndexedEpisode],
    packet: object,
    review: object,
    write: StrPath | None,
    now: datetime | str | None,
) -> Reviewed:
    applied = apply_review([indexed.episode for indexed in episodes], packet, review)
    if applied.result is None:
        raise InputError(_refusal(applied.errors))
    refs = {match.group_ref for match in applied.result.matches}
    groups = msgspec.convert(to_data(packet), Packet).groups
    matched = view_groups([group for group in groups if group.group_ref in refs], episodes, seen.lessons)
    shown = {key for group in matched for key in group.rules}
    findings = tuple(finding for finding in seen.lessons.findings if finding.id in shown)
    written = write_rules(write, new_rules(findings, resolve_now(now)))
    return Reviewed(applied.result, tuple(matched), findings, seen.skipped, written)


def _refusal(errors: Sequence[str]) -> str:
    lines = ["nothing was applied:", *errors[:_MAX_ERRORS]]
    if len(errors) > _MAX_ERRORS:
        lines.append(f"and {len(errors) - _MAX_ERRORS} more")
    return "\n  ".join(lines)


def _packet(episodes: Sequence[IndexedEpisode]) -> Packet:
    return build_packet([indexed.episode for indexed in episodes])


def _files(seen: Study, packet: StrPath | None, decisions: StrPath | None) -> tuple[StrPath, StrPath]:
    folder = data_folder() / "reviews" / fingerprint(str(seen.root), 12)
    return packet or folder / "packet.json", decisions or folder / "decisions.json"


def _save(packet: Packet, review: Review, packet_file: StrPath, decisions_file: StrPath, *, is_template: bool) -> None:
    text = to_json(review, indent=2) + "\n"
    if os.path.realpath(packet_file) == os.path.realpath(decisions_file):
        raise InputError("the packet and the decisions need a file each")
    _, earlier = map(_replaceable, (packet_file, decisions_file))
    _write(packet_file, to_json(packet, indent=2) + "\n")
    if is_template and packet.packet_digest in earlier:
        return
    if '"match"' in earlier and earlier != text:
        _write(f"{os.fspath(decisions_file)}.old", earlier)
    _write(decisions_file, text)


def _replaceable(file: StrPath) -> str:
    text = read_text(file) if os.path.isfile(file) else ""
    if text.strip() and '"packetDigest"' not in text:
        raise InputError(f"{os.fspath(file)} holds something other than a packet or decisions; give another file")
    return text


def _write(file: StrPath, text: str) -> None:
    write_atomically(make_private(Path(file)) if Path(file).is_relative_to(data_folder()) else file, text.encode())


def _load(file: StrPath) -> object:
    if os.fspath(file) != "-" and not os.path.exists(file):
        raise InputError(f"{os.fspath(file)} does not exist; `outrider learn packet` writes it")
    try:
        return load_json(read_text(file))
    except InputError as error:
        raise InputError(f"{os.fspath(file)}: {error}") from error
