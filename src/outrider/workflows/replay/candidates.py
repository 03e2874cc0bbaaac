"""Trying past commits as tasks, one by one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Edits, Files, fit_patch
from outrider.engine.issues import Issue
from outrider.engine.replay.fairness import make_fair
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.history import HistoryCommit, merged_branches, reason_to_skip
from outrider.engine.replay.prompts import ExportedIssues, is_vague, scrub
from outrider.engine.replay.records import ReplayTask, TaskCommands
from outrider.engine.replay.testfiles import hidden_names
from outrider.engine.toolchain.roles import is_test
from outrider.errors import SourceError
from outrider.harness.executors import Executor
from outrider.harness.repository import make_patch
from outrider.harness.shell import Shell
from outrider.sources.replay import CommitReader
from outrider.store.projects import ProjectCommands
from outrider.workflows.replay.environment import Checkout, DiskFullError, TaskInputs, require_room
from outrider.workflows.replay.planning import Planner, SetupSnapshots
from outrider.workflows.replay.verify import INSTALLED_COPY, SETUP_FAILS, Refusal, verify_task

__all__ = ["NO_COMMAND", "Examined", "Miner", "MiningOptions"]

NO_COMMAND = "no test command was found"


class MiningOptions(NamedTuple):
    commands: ProjectCommands | None
    """None if no tests are wanted."""
    max_files: int
    repeats: int


class Examined(NamedTuple):
    commit: str
    reason: str = ""
    """Why it is no task."""
    task: ReplayTask | None = None
    patch: str = ""
    is_lost: bool = False
    """The harness failed, so nothing is known of the commit."""


@dataclass
class _Candidate:
    task: ReplayTask
    snapshot: TaskSnapshot
    ways: list[TaskInputs]
    """One for each set of commands to try. Empty if no tests are wanted."""
    repeats: int
    failed_setups: dict[TaskCommands, Refusal]
    """All candidates share this, so that a set-up fails only once."""


class Miner:
    def __init__(
        self,
        history: CommitReader,
        commits: list[HistoryCommit],
        tracker: ExportedIssues,
        checkout: Checkout,
        options: MiningOptions,
    ) -> None:
        self._history, self._commits, self._tracker = history, commits, tracker
        self._checkout, self._options = checkout, options
        self._branches = merged_branches(commits)
        self._merge_of = {own[0].id: merge for merge in commits if len(own := self._branches.get(merge.id, [])) == 1}
        self._short_ids = history.short_ids()
        self._changes = history.changes([commit for commit in commits if self._may_be_tried(commit)])
        likely = [commit for commit in commits if self._may_be_tried(commit) and not self._reason_to_skip(commit)]
        self._planner = Planner(history, options.commands or ProjectCommands(), checkout.installed, likely)
        self._setups = SetupSnapshots(history.git)
        self._failed_setups: dict[TaskCommands, Refusal] = {}

    def examine(self, executor: Executor, known: dict[str, str]) -> Iterator[Examined]:
        """Try each commit that is not `known`, which holds the reason of each that is. The caller keeps it up to date.

        A merged branch that gave no task is then tried as a whole, since its test and its fix may be apart.
        """
        singles = [commit for commit in self._commits if len(commit.parents) < 2 and commit.id not in known]
        yield from self._examine(singles, executor)
        whole = []
        for merge in [commit for commit in self._commits if len(commit.parents) > 1 and commit.id not in known]:
            if self._may_be_tried(merge) and all(known.get(commit.id) for commit in self._branches[merge.id]):
                whole.append(merge)
            else:
                yield Examined(merge.id, "is a merge, whose commits are examined one by one")
        yield from self._examine(whole, executor)

    def _may_be_tried(self, commit: HistoryCommit) -> bool:
        return len(commit.parents) < 2 or len(self._branches.get(commit.id, [])) > 1

    def _reason_to_skip(self, commit: HistoryCommit) -> str | None:
        commands = self._options.commands
        command = None if commands is None else commands.test or ""
        return reason_to_skip(commit, self._changes[commit.id], command, self._options.max_files)

    def _examine(self, commits: Sequence[HistoryCommit], executor: Executor) -> Iterator[Examined]:
        unfit: list[Examined] = []
        for candidate, result in executor.map(_try_candidate, self._candidates(commits, unfit)):
            yield from unfit
            unfit.clear()
            yield self._finish(candidate, result)
        yield from unfit

    def _candidates(self, commits: Sequence[HistoryCommit], unfit: list[Examined]) -> Iterator[_Candidate]:
        for commit in commits:
            try:
                found = self._reason_to_skip(commit) or self._candidate(commit)
            except SourceError as error:
                unfit.append(Examined(commit.id, f"cannot be read: {error}"))
                continue
            if isinstance(found, str):
                unfit.append(Examined(commit.id, found))
            else:
                yield found

    def _candidate(self, commit: HistoryCommit) -> _Candidate | str:
        given = self._options.commands
        base, solution = self._history.read(self._changes[commit.id], None if given is None else commit.parents[0])
        snapshot = TaskSnapshot(base, solution, given.test or "" if given else "")
        if given is not None and not snapshot.changed_tests():
            return "changes no test"
        prompt, issue = self._prompt(commit, base, solution)
        if not prompt:
            return "has no message from which to make a prompt"
        task = ReplayTask(
            id=commit.id[:12],
            commit=commit.id,
            base=commit.parents[0],
            prompt=prompt,
            issue=issue.number if issue else None,
            vague=is_vague(prompt),
            paths=sorted(solution),
            test_files=[path for path in snapshot.changed_tests() if is_test(path)],
        )
        ways = [] if given is None else self._ways(commit, task, base, solution)
        if given is not None and not ways:
            return NO_COMMAND
        return _Candidate(task, snapshot, ways, self._options.repeats, self._failed_setups)

    def _ways(self, commit: HistoryCommit, task: ReplayTask, base: Files, solution: Edits) -> list[TaskInputs]:
        ways = []
        for commands in self._planner.commands_for(commit, base, solution):
            snapshot = TaskSnapshot(base, solution, commands.test)
            ways.append(
                TaskInputs(task, snapshot, commands, self._setups.files_for(commands, snapshot), self._checkout)
            )
        return ways

    def _prompt(self, commit: HistoryCommit, base: Files, solution: Edits) -> tuple[str, Issue | None]:
        """Return the text of the issue that a commit closes, or else its messages, without clues to the answer."""
        messages = [part.message for part in (commit, *self._branches.get(commit.id, ()))]
        merge = self._merge_of.get(commit.id)
        issue = self._tracker.issue_of(*messages, merge.message if merge else "")
        texts = [f"{issue.title}\n\n{issue.body}"] if issue else messages
        clues = [*self._checkout.locations, *hidden_names(base, solution)]
        paragraphs = dict.fromkeys(scrub(text, self._short_ids, clues) for text in texts)
        return "\n\n".join(filter(None, paragraphs)), issue

    def _finish(self, candidate: _Candidate, result: Examined | BaseException) -> Examined:
        if isinstance(result, DiskFullError):
            raise result
        if isinstance(result, BaseException):
            require_room(str(result))
            return Examined(candidate.task.commit, f"the harness failed: {result}", is_lost=True)
        if result.task and candidate.ways:
            return result._replace(task=make_fair(result.task, candidate.snapshot))
        return result


def _try_candidate(shell: Shell, candidate: _Candidate) -> Examined:
    task, snapshot = candidate.task, candidate.snapshot
    result = _try_ways(shell, candidate) if candidate.ways else task
    if isinstance(result, Refusal):
        return Examined(task.commit, result.reason)
    with shell.scratch() as scratch:
        patch, _ = fit_patch(make_patch(scratch, snapshot.base, snapshot.solution))
    return Examined(task.commit, task=result, patch=patch)


def _try_ways(shell: Shell, candidate: _Candidate) -> ReplayTask | Refusal:
    """Use the user's own packages if they serve, or else a shared set-up, or else one for each run of the tests."""
    refusals: list[Refusal] = []
    for inputs in candidate.ways:
        result = _try_way(shell, candidate, inputs)
        assert inputs.commands
        if isinstance(result, Refusal) and result.reason == INSTALLED_COPY and inputs.commands.setup_commit:
            # The tests load what set-up built.
            rebuilding = replace(inputs.commands, setup_commit=None, manifests_commit=None)
            result = _try_way(shell, candidate, inputs._replace(commands=rebuilding, setup_files=None))
        if not isinstance(result, Refusal) or not result.blames_packages:
            return result
        refusals.append(result)
    return next((each for each in refusals if each.reason == INSTALLED_COPY), refusals[-1])


def _try_way(shell: Shell, candidate: _Candidate, inputs: TaskInputs) -> ReplayTask | Refusal:
    assert inputs.commands
    setup = replace(inputs.commands, test="")
    if setup in candidate.failed_setups:
        return candidate.failed_setups[setup]
    result = verify_task(shell, inputs, candidate.repeats)
    if isinstance(result, Refusal) and result.reason.startswith(SETUP_FAILS):
        candidate.failed_setups[setup] = result
    return result
