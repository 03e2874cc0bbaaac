"""Making the attempts that a run still lacks."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from outrider.engine.edits import Files
from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.history import HistoryCommit
from outrider.engine.replay.records import Attempt, AttemptKey, ReplayRun, ReplayTask, TaskCommands
from outrider.engine.work.records import WorkCaps
from outrider.errors import SourceError
from outrider.harness.executors import Executor
from outrider.harness.shell import Shell
from outrider.sources.replay import CommitReader
from outrider.workflows.replay.attempt import make_attempt
from outrider.workflows.replay.environment import Checkout, TaskInputs
from outrider.workflows.replay.planning import SetupSnapshots
from outrider.workflows.replay.verify import Refusal, verify_task
from outrider.workflows.replay.workplace import AttemptJob

__all__ = ["AttemptRunner", "RunSettings"]


class RunSettings(NamedTuple):
    """What a run needs besides its stored plan."""

    checkout: Checkout
    commands: Mapping[str, TaskCommands | None]
    """Those of each task, with their credentials."""
    overlays: Mapping[str, Files]
    caps: WorkCaps


class AttemptRunner:
    def __init__(self, history: CommitReader, run: ReplayRun, settings: RunSettings, executor: Executor) -> None:
        self._history, self._run, self._settings, self._executor = history, run, settings, executor
        self._agents = {agent.name: agent for agent in run.plan.agents}
        self._setups = SetupSnapshots(history.git)
        self._working: set[TaskCommands] = set()
        self._lost: list[Attempt] = []

    def attempts(self, keys: list[AttemptKey]) -> Iterator[Attempt]:
        for job, result in self._executor.map(make_attempt, self._jobs(keys)):
            key = AttemptKey(job.inputs.task.id, job.agent.name, job.number)
            yield _lost(key, result) if isinstance(result, BaseException) else result
        yield from self._lost

    def _jobs(self, keys: list[AttemptKey]) -> Iterator[AttemptJob]:
        by_task: dict[str, list[AttemptKey]] = {}
        for key in keys:
            by_task.setdefault(key.task, []).append(key)
        for task in self._run.tasks:
            own = by_task.get(task.id, [])
            try:
                inputs = self._checked(self._inputs(task)) if own else None
            except SourceError as error:
                self._lost += (_lost(key, error) for key in own)
                continue
            for key in own:
                assert inputs is not None
                overlay = self._settings.overlays.get(key.agent, {})
                related_tests = self._run.plan.related_tests
                yield AttemptJob(
                    inputs, self._agents[key.agent], key.number, overlay, self._settings.caps, related_tests
                )

    def _inputs(self, task: ReplayTask) -> TaskInputs:
        commands = self._settings.commands[task.id]
        changes = self._history.changes([HistoryCommit(task.commit, (task.base,), "")])[task.commit]
        snapshot = TaskSnapshot(*self._history.read(changes, task.base), commands.test if commands else "")
        return TaskInputs(task, snapshot, commands, self._setups.files_for(commands, snapshot), self._settings.checkout)

    def _checked(self, inputs: TaskInputs) -> TaskInputs:
        """No agent starts until one task has shown that these commands still work, or its runs would be wasted.

        A task of data format 1 has no names of tests, and gets them here.
        """
        task, commands = inputs.task, inputs.commands
        if commands is None or (commands in self._working and task.must_pass):
            return inputs
        [(_, verified)] = self._executor.map(_verify_once, [inputs])
        if isinstance(verified, BaseException):
            raise SourceError(str(verified) or repr(verified))
        if isinstance(verified, Refusal):
            raise SourceError(f"the task no longer works: {verified.reason}")
        self._working.add(commands)
        return inputs if task.must_pass else inputs._replace(task=replace(verified, commands=task.commands))


def _verify_once(shell: Shell, inputs: TaskInputs) -> ReplayTask | Refusal:
    return verify_task(shell, inputs, repeats=1)


def _lost(key: AttemptKey, error: BaseException) -> Attempt:
    reason = redact_secrets(str(error) or repr(error))
    return Attempt(task=key.task, agent=key.agent, number=key.number, outcome="error", reason=reason)
