"""What does the agent keep getting wrong?"""

import os
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from outrider.engine.learn.collector import StepCollector
from outrider.engine.learn.corrections import Correction
from outrider.engine.learn.episode_index import index_episodes
from outrider.engine.learn.episodes.episode import Episode
from outrider.engine.learn.episodes.packet import count_groups
from outrider.engine.learn.events import Event
from outrider.engine.learn.findings import KeptRule, Lessons, LogFinding, find_lessons
from outrider.engine.learn.instructions import Instructions, MarkedRule
from outrider.engine.learn.keeping import choose_rules
from outrider.engine.learn.steps import LogOrigin, LogStep
from outrider.engine.records import Record
from outrider.engine.redaction import redact_home
from outrider.engine.text import counted
from outrider.engine.times import parse_time, require_time
from outrider.errors import InputError
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.instructions import add_rules, read_instructions, written_at
from outrider.sources.outputs import check_text_target
from outrider.sources.progress import Progress, no_progress
from outrider.sources.transcripts import FORMAT_WARNINGS, Log, discover_logs, logs_in_git, logs_under, read_events
from outrider.workflows.learn.rounds import checked_rounds

__all__ = ["Learned", "LogCounts", "SkippedLog", "Study", "WrittenRules", "keep_rule", "learn", "study", "write_rules"]


class LogCounts(Record, frozen=True):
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


class SkippedLog(Record, frozen=True):
    path: str
    reason: str
    count: int


class WrittenRules(Record, frozen=True):
    path: str
    diff: str
    """Empty if the file already had every rule."""


class Learned(Record, frozen=True):
    counts: LogCounts
    findings: tuple[LogFinding, ...]
    """The most costly first."""
    already_said: tuple[LogFinding, ...]
    """Left out, because an instruction file says it and it has not kept happening since."""
    kept: tuple[KeptRule, ...]
    agents: dict[str, int]
    """Sessions by agent."""
    instruction_files: tuple[str, ...]
    skipped: tuple[SkippedLog, ...]
    written: WrittenRules | None = None
    corrections: tuple[Correction, ...] = ()
    """The clearest of the corrections that gave no rule. Word one, and keep it with `rules`."""
    correction_count: int = 0
    work_rounds: int = 0
    """How many checked rounds of `outrider work` were read."""
    warnings: tuple[str, ...] = ()
    """Signs that an agent's format has changed, so that the findings may be incomplete."""


class Study(NamedTuple):
    """All that one reading of the logs gives."""

    root: Path
    threads: list[list[LogStep]]
    lessons: Lessons
    instruction_files: tuple[str, ...]
    skipped: tuple[SkippedLog, ...]
    work_rounds: int


def learn(
    *paths: StrPath,
    repo: StrPath = ".",
    instructions: Sequence[StrPath] | StrPath = (),
    until: datetime | str | None = None,
    write: StrPath | None = None,
    only: Sequence[str] | str = (),
    rules: Mapping[str, str] | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
) -> Learned:
    """Find the mistakes that recur in coding agents' logs, each with a rule against it.

    `paths` are log files or folders; without any, the logs of `repo` and its worktrees are found. The instruction files
    of `repo`, and any further `instructions`, tell what has been said already. Events after `until` are left out.

    Only `write` changes a file. It adds the new rules, as kept at `now`. With `only` or `rules` it adds just those:
    `only` holds ids of findings, and `rules` gives your own words for a finding or a correction, by its id.
    Raises `InputError` for a path that does not exist or an unknown id.
    """
    if rules and write is None:
        raise InputError("the worded rules need a file to be written to, such as AGENTS.md")
    seen = study(paths, repo, as_list(instructions), write, until, progress)
    lessons = seen.lessons
    agents = Counter({thread[0].session: thread[0].origin.agent for thread in seen.threads}.values())
    return Learned(
        counts=_count(seen.threads, agents.total()),
        findings=lessons.findings,
        already_said=lessons.already_said,
        kept=lessons.kept,
        agents=dict(sorted(agents.items())),
        instruction_files=seen.instruction_files,
        skipped=seen.skipped,
        written=write_rules(write, choose_rules(lessons, as_list(only), rules or {}, resolve_now(now))),
        corrections=lessons.corrections,
        correction_count=lessons.correction_count,
        work_rounds=seen.work_rounds,
        warnings=tuple(_warnings(seen.skipped)),
    )


def keep_rule(key: str, rule: str, *paths: StrPath, repo: StrPath = ".", file: str = "AGENTS.md") -> WrittenRules:
    """Add a rule for the correction or the finding with this id to a file at the top of the repository."""
    git = Git.find(repo)
    root = git.root if git else Path(repo).resolve()
    if not (root / file).resolve().is_relative_to(root):
        raise InputError(f"{file} leads out of the repository; add the rule to it by hand")
    written = learn(*paths, repo=repo, write=root / file, rules={key: rule}).written
    assert written
    return written


def study(
    paths: Sequence[StrPath],
    repo: StrPath,
    instructions: Sequence[StrPath],
    write: StrPath | None,
    until: datetime | str | None,
    progress: Progress,
) -> Study:
    """Read the logs and the instructions, and find the lessons."""
    _check_files(paths, instructions, write)
    last = None if until is None else require_time(until)
    git = Git.find(repo)
    root = git.root if git else Path(repo).resolve()
    checkouts = _worktrees(git) if git else []
    collector = StepCollector(checkouts)
    logs = _read_logs(collector, paths, git, checkouts or [str(root)], last, progress)
    threads = collector.threads()
    files = read_instructions(root, git, {log.agent for log in logs}, [*instructions, *filter(None, [write])])
    rounds = checked_rounds(git, last) if git and not paths else []
    lessons = find_lessons(threads, rounds, Instructions(files), partial(written_at, root, git))
    return Study(root, threads, lessons, tuple(files), tuple(_skipped(logs)), len(rounds))


def write_rules(file: StrPath | None, rules: Sequence[MarkedRule]) -> WrittenRules | None:
    return None if file is None else WrittenRules(os.fspath(file), add_rules(file, rules))


def _check_files(paths: Sequence[StrPath], instructions: Sequence[StrPath], write: StrPath | None) -> None:
    for path in instructions:
        if not os.path.isfile(path):
            raise InputError(f"{os.fspath(path)} is not a file; give the path of an instruction file")
    if write is None:
        return
    check_text_target(write, paths)
    if os.path.isfile(write) and logs_under([write])[0].agent:
        raise InputError(f"{os.fspath(write)} is an agent's log; give another file to write to")


def _read_logs(
    collector: StepCollector,
    paths: Sequence[StrPath],
    git: Git | None,
    checkouts: Sequence[str],
    last: datetime | None,
    progress: Progress,
) -> list[Log]:
    logs: list[Log] = []
    with tempfile.TemporaryDirectory() as spool:
        total, found = _given_logs(paths, Path(spool)) if paths else _project_logs(git, checkouts)
        for log in found:
            progress("Reading logs", len(logs), total)
            collector.add(LogOrigin(log.name, log.agent, log.cwd), _up_to(last, read_events(log)))
            logs.append(log)
    return logs


def _given_logs(paths: Sequence[StrPath], spool: Path) -> tuple[int, Iterable[Log]]:
    logs = logs_under(paths, spool)
    return len(logs), logs


def _project_logs(git: Git | None, checkouts: Sequence[str]) -> tuple[int, Iterable[Log]]:
    """Return the number of a project's logs, and the logs: the agents' own, and then those that it keeps in git."""
    local = discover_logs(checkouts)
    count, committed = logs_in_git(git) if git else (0, iter(()))
    return len(local) + count, chain(local, committed)


def _worktrees(git: Git) -> list[str]:
    lines = os.fsdecode(git.run("worktree", "list", "--porcelain")).splitlines()
    return sorted({str(git.root), *(line.removeprefix("worktree ") for line in lines if line.startswith("worktree "))})


def _up_to(last: datetime | None, events: Iterator[Event]) -> Iterator[Event]:
    return events if last is None else (event for event in events if (parse_time(event.time) or last) <= last)


def _skipped(logs: Sequence[Log]) -> Iterator[SkippedLog]:
    for log in sorted(logs, key=lambda log: log.name):
        yield from (
            SkippedLog(redact_home(log.name), reason, count) for reason, count in sorted((+log.skipped).items())
        )


def _warnings(skipped: Sequence[SkippedLog]) -> Iterator[str]:
    for reason in FORMAT_WARNINGS:
        if paths := [item.path for item in skipped if item.reason == reason]:
            yield (
                f"{counted(len(paths), 'log')} had {reason} (first: {paths[0]}). "
                "The agent's format may have changed, so findings may be missing."
            )


def _count(threads: Sequence[Sequence[LogStep]], sessions: int) -> LogCounts:
    steps = [step for thread in threads for step in thread]
    episodes = [indexed.episode for indexed in index_episodes(threads)]
    return LogCounts(
        sessions=sessions,
        human_prompts=sum(step.event.kind == "prompt" for step in steps),
        tool_calls=sum(step.is_call for step in steps),
        failed_commands=sum(bool(step.event.exit_code) for step in steps),
        hidden_failures=sum(map(_is_hidden_failure, steps)),
        episodes=len(episodes),
        repairs=sum(len(episode.repair.candidates) for episode in episodes),
        groups=_count_groups(episodes),
    )


def _is_hidden_failure(step: LogStep) -> bool:
    return bool(step.runs) and step.outcome == "failed" and step.event.outcome != "failed"


def _count_groups(episodes: Sequence[Episode]) -> int:
    """Only an episode with a repair or a correction joins a group, and leaving out the others is much faster."""
    corrected = [episode for episode in episodes if episode.repair.candidates or episode.learning_signals]
    return count_groups(corrected)
