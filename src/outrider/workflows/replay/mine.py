"""Turning past commits into tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import fit_patch
from outrider.engine.records import Record
from outrider.engine.replay.grading import Exam
from outrider.engine.replay.history import PastCommit, PathChange, merged_branches, screen
from outrider.engine.replay.prompts import Tracker, is_vague, scrub
from outrider.engine.replay.records import Task, TaskSet
from outrider.engine.replay.testfiles import fill_command, hidden_names, names_tests, runnable_tests
from outrider.engine.replay.trials import Trial, headline
from outrider.engine.text import counted
from outrider.engine.times import require_time
from outrider.errors import InputError, SourceError
from outrider.harness.executors import Executor, open_executor
from outrider.harness.repository import make_patch
from outrider.harness.shell import Shell
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import open_database
from outrider.workflows.replay.grader import INSTALLED_COPY, Grader

__all__ = ["Dropped", "Mined", "replay_mine"]

_DEFAULT_COMMITS = 300
_FAILS_AFTER = "the tests fail after the change"
_CANNOT_START = "the test command cannot start"
_ADVICE = {
    INSTALLED_COPY: "make the command load the folder it runs in, as `PYTHONPATH=src python -m pytest {files}` does",
    _CANNOT_START: "it runs in a copy of the tracked files, so name programs on PATH or by absolute path",
    _FAILS_AFTER: "the command runs in a copy of the tracked files, so it must bring its own dependencies, "
    "as `npm ci && npx jest {files}` does",
}


class Dropped(Record, frozen=True):
    commit: str
    reason: str


class Mined(Record, frozen=True):
    tasks: list[Task]
    dropped: list[Dropped]
    advice: list[str]
    """What was not examined, and how to get more tasks."""


class _Candidate(NamedTuple):
    task: Task
    exam: Exam
    grader: Grader | None
    repeats: int


class _Proof(NamedTuple):
    task: Task
    patch: str


def replay_mine(
    repo: StrPath = ".",
    *,
    since: datetime | str | None = None,
    test_command: str | None = None,
    rev: str = "HEAD",
    issues: Sequence[StrPath] = (),
    max_commits: int | None = None,
    max_files: int = 20,
    repeats: int = 3,
    test_timeout: float = 600,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Mined:
    """Find the tasks in a repository's history, and store them for `replay_run`.

    With `test_command`, a task is a change whose tests fail before it and pass after it, `repeats` times out of
    `repeats`. Without one, any change to source is a task. `issues` are exports from which prompts are taken. With
    neither `since` nor `max_commits`, the newest 300 commits are examined.
    """
    if (
        min(repeats, max_files) < 1
        or not 0 < test_timeout < 2**31
        or (test_command is not None and not test_command.strip())
    ):
        raise InputError("give a test command that is not blank, and repeats, max files and a time-out above 0")
    git = Git.open(repo)
    history = CommitReader(git)
    limit = (None if since else _DEFAULT_COMMITS) if max_commits is None else max_commits
    found = history.commits(git.commit(rev), None if since is None else require_time(since), limit and limit + 1)
    commits = found[: limit or None]
    miner = _Miner(history, commits, _tracker(git, issues), test_command, test_timeout, repeats, max_files)
    with open_database() as database, open_executor(jobs) as executor:
        verdicts = miner.mine(executor, progress)
        proofs = [verdict for commit in commits if isinstance(verdict := verdicts[commit.id], _Proof)]
        tasks = [proof.task for proof in proofs]
        if tasks:
            patches = {proof.task.id: proof.patch for proof in proofs}
            replays.save_tasks(database, git.root, TaskSet(test_command, test_timeout, tasks, patches))
        kept_earlier = not tasks and replays.load_tasks(database, git.root)
    dropped = [Dropped(commit.id, verdict) for commit in commits if isinstance(verdict := verdicts[commit.id], str)]
    advice = list(_advise(dropped, len(tasks)))
    if len(found) > len(commits):
        advice.append(f"Only the newest {len(commits):,} commits were examined; see --since and --max-commits.")
    if kept_earlier:
        advice.append("No task was found, so those mined earlier stay in place.")
    return Mined(tasks, dropped, advice)


class _Miner:
    def __init__(
        self,
        history: CommitReader,
        commits: list[PastCommit],
        tracker: Tracker,
        command: str | None,
        timeout: float,
        repeats: int,
        max_files: int,
    ) -> None:
        self._history, self._commits, self._tracker = history, commits, tracker
        self._command, self._timeout, self._repeats, self._max_files = command, timeout, repeats, max_files
        self._branches = merged_branches(commits)
        self._merge_of = {own[0].id: merge for merge in commits if len(own := self._branches.get(merge.id, [])) == 1}
        self._short_ids, self._locations = history.short_ids(), history.locations()
        self._verdicts: dict[str, _Proof | str] = {}

    def mine(self, executor: Executor, progress: Progress) -> dict[str, _Proof | str]:
        """Try each commit, and then as a whole each merged branch that gave no task: its test and fix may be apart."""
        self._examine([commit for commit in self._commits if len(commit.parents) < 2], executor, progress)
        whole = []
        for merge in (commit for commit in self._commits if len(commit.parents) > 1):
            branch = self._branches.get(merge.id, [])
            if len(branch) > 1 and all(isinstance(self._verdicts[commit.id], str) for commit in branch):
                whole.append(merge)
            else:
                self._verdicts[merge.id] = "is a merge, whose commits are examined one by one"
        self._examine(whole, executor, progress)
        return self._verdicts

    def _examine(self, commits: list[PastCommit], executor: Executor, progress: Progress) -> None:
        for candidate, verdict in executor.map(_prove, self._candidates(commits, progress)):
            self._verdicts[candidate.task.commit] = (
                f"the harness failed: {verdict}" if isinstance(verdict, BaseException) else verdict
            )

    def _candidates(self, commits: list[PastCommit], progress: Progress) -> Iterator[_Candidate]:
        changes = self._history.changes(commits)
        for commit in commits:
            progress("Examining commits", len(self._verdicts), len(self._commits))
            unfit = screen(commit, changes[commit.id], self._command, self._max_files)
            try:
                found = unfit or self._candidate(commit, changes[commit.id])
            except SourceError as error:
                found = f"cannot be read: {error}"
            if isinstance(found, str):
                self._verdicts[commit.id] = found
            else:
                yield found

    def _candidate(self, commit: PastCommit, changes: list[PathChange]) -> _Candidate | str:
        exam = Exam(*self._history.read(changes, commit.parents[0] if self._command else None), self._command or "")
        tests = runnable_tests(exam.solution, self._command or "")
        if self._command and not exam.changes_tests():
            return "changes no test"
        if self._command and names_tests(self._command) and not tests:
            return "changes no test file that the command could name"
        messages = [part.message for part in (commit, *self._branches.get(commit.id, ()))]
        issue = self._tracker.issue_of(
            *messages, *([merge.message] if (merge := self._merge_of.get(commit.id)) else [])
        )
        texts = [f"{issue.title}\n\n{issue.body}"] if issue else messages
        secrets = [*self._locations, *hidden_names(exam.base, exam.solution)]
        prompt = "\n\n".join(dict.fromkeys(filter(None, (scrub(text, self._short_ids, secrets) for text in texts))))
        if not prompt:
            return "has no message from which to make a prompt"
        task = Task(
            id=commit.id[:12],
            commit=commit.id,
            base=commit.parents[0],
            prompt=prompt,
            issue=issue.number if issue else None,
            vague=is_vague(prompt),
            paths=sorted(exam.solution),
            test_files=tests,
        )
        grader = Grader(exam, fill_command(self._command, tests), self._timeout) if self._command else None
        return _Candidate(task, exam, grader, self._repeats)


def _prove(shell: Shell, candidate: _Candidate) -> _Proof | str:
    task, exam, grader, repeats = candidate
    if grader:
        trials = _fails_then_passes(shell, grader, repeats)
        if isinstance(trials, str):
            return trials
        task = replace(task, before=trials[0], after=trials[1])
    with shell.scratch() as scratch:
        return _Proof(task, fit_patch(make_patch(scratch, exam.base, exam.solution))[0])


def _fails_then_passes(shell: Shell, grader: Grader, repeats: int) -> tuple[Trial, Trial] | str:
    after = grader.test(shell, grader.exam.solution)
    if after.trial.exit_code is None:
        return f"the tests take longer than --test-timeout {grader.timeout:g}"
    if not after.trial.succeeded:
        if after.trial.started and grader.ignores_snapshot(shell, after):
            return INSTALLED_COPY
        return f"{_FAILS_AFTER if after.trial.started else _CANNOT_START}: {headline(after.output)}"
    before = grader.test(shell, {})
    if before.trial.succeeded:
        return INSTALLED_COPY if grader.ignores_snapshot(shell, before) else "the tests pass before the change"
    for _ in range(repeats - 1):
        # The order is reversed, or a test that fails every other time would look like a task.
        if grader.test(shell, {}).trial.succeeded or grader.test(shell, grader.exam.solution).trial != after.trial:
            return "the tests are flaky: a repeat gave another result"
    return before.trial, after.trial


def _tracker(git: Git, exports: Sequence[StrPath]) -> Tracker:
    if not exports:
        return Tracker("")
    from outrider.sources.exports import read_exports

    listing, remote = read_exports(exports), remote_of(git.root)
    names = sorted({item.repo.lower() for item in (*listing.issues, *listing.pulls) if item.repo})
    name = names[0] if len(names) == 1 else remote.name.lower() if remote else ""
    if names and name not in names:
        raise InputError(f"the exports hold several repositories ({', '.join(names)}); give those of this one only")
    return Tracker(
        name,
        (issue for issue in listing.issues if (issue.repo or name).lower() == name),
        (pull for pull in listing.pulls if (pull.repo or name).lower() == name),
    )


def _advise(dropped: Iterable[Dropped], tasks: int) -> Iterator[str]:
    """A cure for each cause that cost more commits than there are tasks."""
    causes = Counter(drop.reason.partition(": ")[0] for drop in dropped)
    for cause, cure in _ADVICE.items():
        if causes[cause] > tasks:
            yield f"For {counted(causes[cause], 'commit')}, {cause}; {cure}."
