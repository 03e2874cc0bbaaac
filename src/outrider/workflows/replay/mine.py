"""Turning past commits into tasks, and storing them as they are found."""

import time
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from outrider.engine.digests import digest_of
from outrider.engine.issues import Listing
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.history import HistoryCommit
from outrider.engine.replay.prompts import ExportedIssues
from outrider.engine.replay.records import ReplayTask, TaskSet
from outrider.engine.replay.selection import LeftOut, left_out_tasks
from outrider.engine.text import counted
from outrider.engine.times import require_time
from outrider.errors import InputError, SourceError
from outrider.harness.executors import open_executor
from outrider.harness.shell import require_timeout
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import Database, open_database
from outrider.store.projects import ProjectCommands, read_project
from outrider.workflows.replay.advice import advise
from outrider.workflows.replay.candidates import Examined, Miner, MiningOptions
from outrider.workflows.replay.environment import DiskFullError, open_checkout

__all__ = ["Dropped", "Mined", "replay_mine"]

_DEFAULT_COMMITS = 300
_SECONDS_BETWEEN_SAVES = 2


class Dropped(Record, frozen=True):
    commit: str
    reason: str


class Mined(Record, frozen=True):
    tasks: list[ReplayTask]
    left_out: list[LeftOut]
    """Those of the tasks that count in no rate."""
    dropped: list[Dropped]
    advice: list[str]
    """What was not examined, and how to get more tasks."""
    lost: int
    """How many commits the harness failed on. Their earlier tasks stay."""


def replay_mine(
    repo: StrPath = ".",
    *,
    since: datetime | str | None = None,
    test_command: str | None = None,
    setup: str | None = None,
    tests: bool = True,
    rev: str = "HEAD",
    issues: Sequence[StrPath] | StrPath = (),
    max_commits: int | None = None,
    max_files: int = 20,
    repeats: int = 3,
    test_timeout: float = 600,
    sandbox: bool = True,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Mined:
    """Find the tasks in a repository's history, and store them for `replay_run`.

    A task is a change whose tests fail before it and pass after it, `repeats` times out of `repeats`. The test and
    set-up commands are found unless they are given. With `tests=False`, any change to source is a task. `issues` are
    exports from which prompts are taken. With neither `since` nor `max_commits`, the newest 300 commits are examined.
    If mining is cut short, the tasks so far are kept, and the same call goes on from there.
    """
    _check_options(test_command, setup, tests, min(max_files, repeats), test_timeout)
    git = Git.open(repo)
    history = CommitReader(git)
    tip = git.commit(rev)
    commits, has_older = _choose_commits(history, tip, since, max_commits)
    commands = (read_project(git) or ProjectCommands()).replaced_by(test_command, setup) if tests else None
    options = MiningOptions(commands, max_files, repeats)
    checkout = open_checkout(history, sandbox=sandbox and tests, timeout=test_timeout)
    miner = Miner(history, commits, _tracker(git, as_list(issues)), checkout, options)
    key = digest_of(repr((options, test_timeout, sandbox, as_list(issues))))
    with open_database() as database:
        found = _FoundTasks(database, git, commits, options, key, test_timeout)
        _examine_all(miner, found, jobs, progress)
        task_set = found.finish()
    dropped = [Dropped(commit.id, found.reasons[commit.id]) for commit in commits if found.reasons[commit.id]]
    advice = [*advise([drop.reason for drop in dropped], len(task_set.tasks), git, tip), *found.notes]
    if has_older:
        advice.append(f"Only the newest {len(commits):,} commits were examined; see --since and --max-commits.")
    return Mined(task_set.tasks, left_out_tasks(task_set), dropped, advice, len(found.lost))


def _check_options(test_command: str | None, setup: str | None, tests: bool, least_count: int, timeout: float) -> None:
    is_blank = test_command is not None and not test_command.strip()
    if is_blank or least_count < 1:
        raise InputError("give a test command that is not blank, and repeats and max files above 0")
    require_timeout(timeout, "--test-timeout")
    if not tests and (test_command or setup):
        raise InputError("give --no-tests or the commands for the tests, not both")


def _choose_commits(
    history: CommitReader, tip: str, since: datetime | str | None, limit: int | None
) -> tuple[list[HistoryCommit], bool]:
    """Return the commits to examine, and whether the limit left older ones out. A limit of 0 is none."""
    if limit is None and not since:
        limit = _DEFAULT_COMMITS
    start = None if since is None else require_time(since)
    if not limit:
        return history.commits(tip, start, None), False
    found = history.commits(tip, start, limit + 1)
    return found[:limit], len(found) > limit


def _examine_all(miner: Miner, found: "_FoundTasks", jobs: int | None, progress: Progress) -> None:
    progress("Examining commits", len(found.reasons), found.total)
    try:
        with open_executor(jobs) as executor:
            for examined in miner.examine(executor, found.reasons):
                found.add(examined)
                progress(f"Examining commits ({counted(len(found.tasks), 'task')})", len(found.reasons), found.total)
    except DiskFullError as error:
        found.save_unfinished()
        raise SourceError(f"{error}; no task was lost, and the same command goes on once there is room") from error
    except BaseException:
        found.save_unfinished()
        raise


class _FoundTasks:
    """The tasks so far. Until mining ends, the earlier tasks stay beside them."""

    def __init__(
        self,
        database: Database,
        git: Git,
        commits: list[HistoryCommit],
        options: MiningOptions,
        key: str,
        timeout: float,
    ) -> None:
        self._database, self._git, self._options, self._key, self._timeout = database, git, options, key, timeout
        self._places = {commit.id: place for place, commit in enumerate(commits)}
        self._saved_at = 0.0
        stored = replays.load_tasks(database, git.root)
        self._earlier = stored[1] if stored else TaskSet(None, timeout, [], {})
        self.total = len(commits)
        self.reasons: dict[str, str] = {}
        self.tasks: dict[str, Examined] = {}
        self.lost: set[str] = set()
        self.notes: list[str] = []
        if self._earlier.unfinished == key:
            self.reasons = {commit: why for commit, why in self._earlier.examined.items() if commit in self._places}
            self.tasks = {each.commit: each for each in self._earlier_tasks() if self.reasons.get(each.commit) == ""}

    def add(self, examined: Examined) -> None:
        if examined.task:
            self.tasks[examined.commit] = examined._replace(task=_without_credentials(examined.task))
        if examined.is_lost:
            self.lost.add(examined.commit)
        self.reasons[examined.commit] = examined.reason
        if examined.task and time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save_unfinished()

    def save_unfinished(self) -> None:
        """Mining without tests takes seconds, so only its end is stored."""
        if self._options.commands is None or not self.tasks:
            return
        examined = {commit: reason for commit, reason in self.reasons.items() if commit not in self.lost}
        task_set = self._task_set([each for each in self._earlier_tasks() if each.commit not in self.tasks])
        replays.save_tasks(self._database, self._git.root, replace(task_set, unfinished=self._key, examined=examined))
        self._saved_at = time.monotonic()

    def finish(self) -> TaskSet:
        task_set = self._task_set([each for each in self._earlier_tasks() if each.commit in self.lost])
        if not task_set.tasks:
            if self._earlier.tasks:
                self.notes.append("No task was found, so those mined earlier stay in place.")
            return task_set
        if gone := {task.id for task in self._earlier.tasks} - {task.id for task in task_set.tasks}:
            self.notes.append(f"This replaces the earlier tasks, of which {len(gone):,} are not among these.")
        return replays.save_tasks(self._database, self._git.root, task_set)

    def _earlier_tasks(self) -> list[Examined]:
        """Tasks with tests and tasks without cannot be in one set."""
        earlier = self._earlier
        if (earlier.test_command is None) != (self._options.commands is None):
            return []
        tasks = [replace(task, commands=earlier.commands_of(task)) for task in earlier.tasks]
        return [Examined(task.commit, task=task, patch=earlier.patches[task.id]) for task in tasks]

    def _task_set(self, kept: list[Examined]) -> TaskSet:
        ordered = sorted([*self.tasks.values(), *kept], key=lambda each: self._places.get(each.commit, self.total))
        tasks = [each.task for each in ordered if each.task]
        command = tasks[0].commands.test if tasks and tasks[0].commands else None
        return TaskSet(command, self._timeout, tasks, {each.task.id: each.patch for each in ordered if each.task})


def _without_credentials(task: ReplayTask) -> ReplayTask:
    if task.commands is None:
        return task
    test, setup = redact_secrets(task.commands.test), redact_secrets(task.commands.setup)
    is_withheld = (test, setup) != (task.commands.test, task.commands.setup)
    return replace(task, commands=replace(task.commands, test=test, setup=setup, withheld=is_withheld))


def _tracker(git: Git, exports: Sequence[StrPath]) -> ExportedIssues:
    if not exports:
        return ExportedIssues("")
    from outrider.sources.exports import read_exports

    listing = read_exports(exports)
    name = _exported_repo(git, listing)
    return ExportedIssues(
        name,
        (issue for issue in listing.issues if (issue.repo or name).lower() == name),
        (pull for pull in listing.pulls if (pull.repo or name).lower() == name),
    )


def _exported_repo(git: Git, listing: Listing) -> str:
    """Return the name that this repository has in the exports, in lower case."""
    names = sorted({item.repo.lower() for item in (*listing.issues, *listing.pulls) if item.repo})
    if len(names) == 1:
        return names[0]
    remote = remote_of(git.root)
    name = remote.name.lower() if remote else ""
    if names and name not in names:
        raise InputError(f"the exports hold several repositories ({', '.join(names)}); give those of this one only")
    return name
