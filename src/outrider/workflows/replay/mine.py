"""Turning past commits into tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import fit_patch
from outrider.engine.issues import Issue, Listing
from outrider.engine.records import Record
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.history import HistoryCommit, PathChange, merged_branches, reason_to_skip
from outrider.engine.replay.outcomes import SuiteOutcome
from outrider.engine.replay.prompts import ExportedIssues, is_vague, scrub
from outrider.engine.replay.records import ReplayTask, TaskSet
from outrider.engine.replay.testfiles import fill_command, hidden_names, runnable_tests
from outrider.engine.text import counted
from outrider.engine.times import require_time
from outrider.engine.toolchain.output import headline
from outrider.engine.toolchain.runners.suite import has_placeholder
from outrider.errors import InputError, SourceError
from outrider.harness.executors import Executor, open_executor
from outrider.harness.repository import make_patch
from outrider.harness.shell import CANNOT_START, Shell
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import open_database
from outrider.workflows.replay.grader import INSTALLED_COPY, GradedRun, Grader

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
    tasks: list[ReplayTask]
    dropped: list[Dropped]
    advice: list[str]
    """What was not examined, and how to get more tasks."""


class _Candidate(NamedTuple):
    task: ReplayTask
    snapshot: TaskSnapshot
    grader: Grader | None
    repeats: int


class _MinedTask(NamedTuple):
    task: ReplayTask
    patch: str


def replay_mine(
    repo: StrPath = ".",
    *,
    since: datetime | str | None = None,
    test_command: str | None = None,
    rev: str = "HEAD",
    issues: Sequence[StrPath] | StrPath = (),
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
    _check_options(test_command, max_files, repeats, test_timeout)
    git = Git.open(repo)
    history = CommitReader(git)
    commits, has_older = _choose_commits(history, git.commit(rev), since, max_commits)
    miner = _Miner(history, commits, _tracker(git, as_list(issues)), test_command, test_timeout, repeats, max_files)
    with open_database() as database, open_executor(jobs) as executor:
        tasks, patches, dropped = _sort_verdicts(commits, miner.mine(executor, progress))
        if tasks:
            replays.save_tasks(database, git.root, TaskSet(test_command, test_timeout, tasks, patches))
        kept_earlier = not tasks and replays.load_tasks(database, git.root)
    advice = list(_advise(dropped, len(tasks)))
    if has_older:
        advice.append(f"Only the newest {len(commits):,} commits were examined; see --since and --max-commits.")
    if kept_earlier:
        advice.append("No task was found, so those mined earlier stay in place.")
    return Mined(tasks, dropped, advice)


def _check_options(test_command: str | None, max_files: int, repeats: int, timeout: float) -> None:
    is_blank = test_command is not None and not test_command.strip()
    if is_blank or min(repeats, max_files) < 1 or not 0 < timeout < 2**31:
        raise InputError("give a test command that is not blank, and repeats, max files and a time-out above 0")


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


def _sort_verdicts(
    commits: list[HistoryCommit], verdicts: dict[str, _MinedTask | str]
) -> tuple[list[ReplayTask], dict[str, str], list[Dropped]]:
    """Return the tasks, the real patch of each, and the commits that gave none."""
    tasks, patches, dropped = [], {}, []
    for commit in commits:
        verdict = verdicts[commit.id]
        if isinstance(verdict, str):
            dropped.append(Dropped(commit.id, verdict))
        else:
            tasks.append(verdict.task)
            patches[verdict.task.id] = verdict.patch
    return tasks, patches, dropped


class _Miner:
    def __init__(
        self,
        history: CommitReader,
        commits: list[HistoryCommit],
        tracker: ExportedIssues,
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
        self._verdicts: dict[str, _MinedTask | str] = {}

    def mine(self, executor: Executor, progress: Progress) -> dict[str, _MinedTask | str]:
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

    def _examine(self, commits: list[HistoryCommit], executor: Executor, progress: Progress) -> None:
        for candidate, verdict in executor.map(_verify_candidate, self._candidates(commits, progress)):
            self._verdicts[candidate.task.commit] = (
                f"the harness failed: {verdict}" if isinstance(verdict, BaseException) else verdict
            )

    def _candidates(self, commits: list[HistoryCommit], progress: Progress) -> Iterator[_Candidate]:
        changes = self._history.changes(commits)
        for commit in commits:
            progress("Examining commits", len(self._verdicts), len(self._commits))
            unfit = reason_to_skip(commit, changes[commit.id], self._command, self._max_files)
            try:
                found = unfit or self._candidate(commit, changes[commit.id])
            except SourceError as error:
                found = f"cannot be read: {error}"
            if isinstance(found, str):
                self._verdicts[commit.id] = found
            else:
                yield found

    def _candidate(self, commit: HistoryCommit, changes: list[PathChange]) -> _Candidate | str:
        snapshot = TaskSnapshot(
            *self._history.read(changes, commit.parents[0] if self._command else None), self._command or ""
        )
        tests = runnable_tests(snapshot.base, snapshot.solution, self._command or "")
        if self._command and not snapshot.changes_tests():
            return "changes no test"
        if self._command and has_placeholder(self._command) and not tests:
            return "changes no test file that the command could name"
        prompt, issue = self._prompt(commit, snapshot)
        if not prompt:
            return "has no message from which to make a prompt"
        task = ReplayTask(
            id=commit.id[:12],
            commit=commit.id,
            base=commit.parents[0],
            prompt=prompt,
            issue=issue.number if issue else None,
            vague=is_vague(prompt),
            paths=sorted(snapshot.solution),
            test_files=tests,
        )
        grader = Grader(snapshot, fill_command(self._command, tests), self._timeout) if self._command else None
        return _Candidate(task, snapshot, grader, self._repeats)

    def _prompt(self, commit: HistoryCommit, snapshot: TaskSnapshot) -> tuple[str, Issue | None]:
        """Return the text of the issue that a commit closes, or else its messages, without clues to the answer."""
        messages = [part.message for part in (commit, *self._branches.get(commit.id, ()))]
        merge = self._merge_of.get(commit.id)
        issue = self._tracker.issue_of(*messages, merge.message if merge else "")
        texts = [f"{issue.title}\n\n{issue.body}"] if issue else messages
        clues = [*self._locations, *hidden_names(snapshot.base, snapshot.solution)]
        paragraphs = dict.fromkeys(scrub(text, self._short_ids, clues) for text in texts)
        return "\n\n".join(filter(None, paragraphs)), issue


def _verify_candidate(shell: Shell, candidate: _Candidate) -> _MinedTask | str:
    task, snapshot, grader, repeats = candidate
    if grader:
        results = _fails_then_passes(shell, grader, repeats)
        if isinstance(results, str):
            return results
        task = replace(task, before=results[0], after=results[1])
    with shell.scratch() as scratch:
        return _MinedTask(task, fit_patch(make_patch(scratch, snapshot.base, snapshot.solution))[0])


def _fails_then_passes(shell: Shell, grader: Grader, repeats: int) -> tuple[SuiteOutcome, SuiteOutcome] | str:
    after = grader.test(shell, grader.snapshot.solution)
    if not after.result.succeeded:
        return _why_real_change_fails(shell, grader, after)
    before = grader.test(shell, {})
    if before.result.succeeded:
        return INSTALLED_COPY if grader.ignores_snapshot(shell, before) else "the tests pass before the change"
    for _ in range(repeats - 1):
        # The order is reversed, or a test that fails every other time would look like a task.
        if (
            grader.test(shell, {}).result.succeeded
            or grader.test(shell, grader.snapshot.solution).result != after.result
        ):
            return "the tests are flaky: a repeat gave another result"
    return before.result, after.result


def _why_real_change_fails(shell: Shell, grader: Grader, after: GradedRun) -> str:
    if after.result.exit_code is None:
        return f"the tests take longer than --test-timeout {grader.timeout:g}"
    if after.result.exit_code in CANNOT_START:
        return f"{_CANNOT_START}: {headline(after.output)}"
    if grader.ignores_snapshot(shell, after):
        return INSTALLED_COPY
    return f"{_FAILS_AFTER}: {headline(after.output)}"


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


def _advise(dropped: Iterable[Dropped], tasks: int) -> Iterator[str]:
    """A cure for each cause that cost more commits than there are tasks."""
    causes = Counter(drop.reason.partition(": ")[0] for drop in dropped)
    for cause, cure in _ADVICE.items():
        if causes[cause] > tasks:
            yield f"For {counted(causes[cause], 'commit')}, {cause}; {cure}."
