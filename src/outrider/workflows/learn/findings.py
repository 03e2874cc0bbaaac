"""What does the agent keep getting wrong?"""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from outrider.engine.learn.episode_index import index_episodes
from outrider.engine.learn.episodes.packet import build_packet
from outrider.engine.learn.events import Event
from outrider.engine.learn.findings import Finding, KeptRule, Lessons, find_lessons
from outrider.engine.learn.instructions import Instructions, Kept
from outrider.engine.learn.steps import History, Origin, Step
from outrider.engine.records import Record
from outrider.engine.redaction import redact_home
from outrider.engine.times import parse_time, require_time
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.instructions import add_rules, read_instructions, written_at
from outrider.sources.progress import Progress, no_progress
from outrider.sources.transcripts import Log, discover_logs, logs_under, read_events

__all__ = ["Counts", "Learned", "Skipped", "Study", "Written", "keep_rules", "learn", "study"]


class Counts(Record, frozen=True):
    sessions: int
    human_prompts: int
    tool_calls: int
    failed_commands: int
    """By exit code alone."""
    hidden_failures: int
    """Checks that failed although their line's exit code did not say so."""
    episodes: int
    repairs: int
    groups: int


class Skipped(Record, frozen=True):
    path: str
    reason: str
    count: int


class Written(Record, frozen=True):
    path: str
    diff: str
    """Empty if the file already had every rule."""


class Learned(Record, frozen=True):
    counts: Counts
    findings: tuple[Finding, ...]
    """The most costly first."""
    already_said: tuple[Finding, ...]
    """Left out, because an instruction file says it and it has not kept happening since."""
    kept: tuple[KeptRule, ...]
    agents: dict[str, int]
    """Sessions by agent."""
    instruction_files: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    written: Written | None = None


class Study(NamedTuple):
    """All that one reading of the logs gives."""

    root: Path
    threads: list[list[Step]]
    lessons: Lessons
    instruction_files: tuple[str, ...]
    skipped: tuple[Skipped, ...]


def learn(
    *paths: StrPath,
    repo: StrPath = ".",
    instructions: Sequence[StrPath] = (),
    until: datetime | str | None = None,
    write: StrPath | None = None,
    only: Sequence[str] = (),
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Learned:
    """Find the mistakes that recur in coding agents' logs, each with a rule against it.

    `paths` are log files or folders; without any, the logs of `repo` and its worktrees are found. The instruction files
    of `repo`, and any further `instructions`, tell what has been said already. Events after `until` are left out.
    Only `write` changes a file: it adds the rules, or those whose ids are in `only`, as kept at `now`.
    Raises `InputError` for a path that does not exist or an unknown id.
    """
    seen = study(paths, repo, instructions, write, until, progress)
    agents = Counter({thread[0].session: thread[0].origin.agent for thread in seen.threads}.values())
    return Learned(
        counts=_count(seen, agents.total()),
        findings=seen.lessons.findings,
        already_said=seen.lessons.already_said,
        kept=seen.lessons.kept,
        agents=dict(sorted(agents.items())),
        instruction_files=seen.instruction_files,
        skipped=seen.skipped,
        written=keep_rules(write, _choose(seen.lessons, only), now),
    )


def study(
    paths: Sequence[StrPath],
    repo: StrPath,
    instructions: Sequence[StrPath],
    write: StrPath | None,
    until: datetime | str | None,
    progress: Progress,
) -> Study:
    for path in instructions:
        if not os.path.isfile(path):
            raise InputError(f"{os.fspath(path)} is not a file; give the path of an instruction file")
    git = Git.find(repo)
    root, checkouts = (git.root, _worktrees(git)) if git else (Path(repo).resolve(), [])
    history, last = History(checkouts), None if until is None else require_time(until)
    with tempfile.TemporaryDirectory() as spool:
        logs = logs_under(paths, Path(spool)) if paths else discover_logs(checkouts or [str(root)])
        for done, log in enumerate(logs):
            progress("Reading logs", done, len(logs))
            history.add(Origin(log.name, log.agent, log.cwd), _up_to(last, read_events(log)))
    threads = history.threads()
    files = read_instructions(root, {log.agent for log in logs}, [*instructions, *filter(None, [write])])
    lessons = find_lessons(threads, Instructions(files), partial(written_at, root, git))
    return Study(root, threads, lessons, tuple(files), tuple(_skipped(logs)))


def keep_rules(file: StrPath | None, findings: Iterable[Finding], now: datetime | str | None) -> Written | None:
    if file is None:
        return None
    time = resolve_now(now)
    return Written(os.fspath(file), add_rules(file, [Kept(it.kind, it.signature, it.rule, time) for it in findings]))


def _choose(lessons: Lessons, only: Sequence[str]) -> list[Finding]:
    if not only:
        return [finding for finding in lessons.findings if finding.is_new_rule]
    by_id = {finding.id: finding for finding in lessons.findings + lessons.already_said}
    if unknown := [key for key in only if key not in by_id]:
        raise InputError(f"no finding has the id {unknown[0]!r}; `outrider learn` shows each id in brackets")
    return [by_id[key] for key in dict.fromkeys(only)]


def _worktrees(git: Git) -> list[str]:
    lines = os.fsdecode(git.run("worktree", "list", "--porcelain")).splitlines()
    return sorted({str(git.root), *(line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))})


def _up_to(last: datetime | None, events: Iterator[Event]) -> Iterator[Event]:
    return events if last is None else (event for event in events if (parse_time(event.time) or last) <= last)


def _skipped(logs: Sequence[Log]) -> Iterator[Skipped]:
    for log in sorted(logs, key=lambda log: log.name):
        yield from (Skipped(redact_home(log.name), reason, count) for reason, count in sorted((+log.skipped).items()))


def _count(seen: Study, sessions: int) -> Counts:
    steps = [step for thread in seen.threads for step in thread]
    episodes = [indexed.episode for indexed in index_episodes(seen.threads)]
    corrected = [it for it in episodes if it.repair.candidates or it.learning_signals]  # no other joins a group
    return Counts(
        sessions=sessions,
        human_prompts=sum(step.event.kind == "prompt" for step in steps),
        tool_calls=sum(step.is_call for step in steps),
        failed_commands=sum(bool(step.event.exit_code) for step in steps),
        hidden_failures=sum(step.outcome == "failed" != step.event.outcome for step in steps if step.runs),
        episodes=len(episodes),
        repairs=sum(len(episode.repair.candidates) for episode in episodes),
        groups=len(build_packet(corrected).groups),
    )
