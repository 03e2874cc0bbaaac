"""Running agents on the mined tasks."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.grading import TaskSnapshot
from outrider.engine.replay.history import HistoryCommit
from outrider.engine.replay.records import (
    Attempt,
    AttemptKey,
    ReplayAgent,
    ReplayPlan,
    ReplayRun,
    ReplayTask,
    parse_agent,
)
from outrider.engine.replay.scoring import RunSummary, summarise
from outrider.engine.replay.testfiles import fill_command
from outrider.engine.text import counted
from outrider.errors import InputError, SourceError
from outrider.harness.executors import Executor, open_executor
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.home import cache_folder, make_private
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import Database, open_database
from outrider.workflows.replay.attempt import AttemptJob, TaskInputs, find_fault, make_attempt
from outrider.workflows.replay.grader import Grader
from outrider.workflows.replay.judge import Judge, judge_run

__all__ = ["replay_run"]


def replay_run(
    repo: StrPath = ".",
    *,
    agents: Sequence[str] | str,
    attempts: int = 1,
    tasks: int | None = None,
    timeout: float = 1800,
    resume: bool | None = None,
    judge: str | None = None,
    judge_attempts: int = 3,
    jobs: int | None = None,
    scheduler: str | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
    announce: Callable[[str], None] | None = None,
) -> RunSummary:
    """Run each agent on each mined task, or on the newest `tasks`, and store each attempt as it ends.

    An agent is `NAME=COMMAND`, or one of the controls `oracle`, `noop` and `map`. **The command runs with your
    rights.** The same request resumes its run if that is unfinished. With `resume=True` it also retries the attempts
    that the harness lost, and with `resume=False` it starts anew. `announce` is told how many runs are about to start.
    """
    chosen = _parse_agents(as_list(agents))
    if attempts < 1 or not 0 < timeout < 2**31 or (tasks is not None and tasks < 1):
        raise InputError("attempts, tasks and the time-out must be above 0")
    asked = None if judge is None else Judge(judge, judge_attempts)
    git = Git.open(repo)
    if Path(tempfile.gettempdir()).resolve().is_relative_to(git.root):
        raise InputError(f"snapshots would be made inside {git.root}; set TMPDIR to a folder outside it")
    with open_database() as database:
        mined = replays.load_tasks(database, git.root)
        if mined is None:
            raise InputError(f"{git.root} has no tasks yet; `outrider replay mine` must find some first")
        set_id, task_set = mined
        plan = ReplayPlan(chosen, [task.id for task in task_set.tasks[:tasks]], attempts, timeout)
        with open_executor(jobs, scheduler) as executor:
            header = _resumable(database, git.root, set_id, plan, resume)
            header = header or replays.start_run(database, git.root, set_id, plan, resolve_now(now))
            header = header._replace(plan=plan)  # The stored plan has lost the credentials in its commands.
            with _run_lock(header.id):
                _run_pending(database, git, replays.load_run(database, header), executor, progress, announce)
                if asked:
                    judge_run(database, header, asked, executor, progress)
        return summarise(replays.load_run(database, header))


def _parse_agents(texts: list[str]) -> list[ReplayAgent]:
    agents = [parse_agent(text) for text in texts]
    if not agents or len({agent.name for agent in agents}) < len(agents):
        raise InputError("give at least one agent, and each a name of its own")
    return agents


def _run_pending(
    database: Database,
    git: Git,
    run: ReplayRun,
    executor: Executor,
    progress: Progress,
    announce: Callable[[str], None] | None,
) -> None:
    """Make the attempts that are missing or were lost, and store each as it ends."""
    done = {attempt.key for attempt in run.attempts if attempt.outcome != "error"}
    if announce:
        announce(_announcement(run, done))
    total = len(run.plan.keys)
    progress("Running attempts", len(done), total)
    runner = _AttemptRunner(CommitReader(git), run, done, executor)
    for count, attempt in enumerate(runner.attempts(), len(done) + 1):
        replays.save_attempt(database, run.id, attempt)
        progress("Running attempts", count, total)


class _AttemptRunner:
    def __init__(self, history: CommitReader, run: ReplayRun, done: set[AttemptKey], executor: Executor) -> None:
        self._history, self._run, self._executor = history, run, executor
        self._agents = {agent.name: agent for agent in run.plan.agents}
        self._locations = history.locations()
        self._lost: list[Attempt] = []
        self._pending: dict[str, list[AttemptKey]] = {}
        for key in run.plan.keys:
            if key not in done:
                self._pending.setdefault(key.task, []).append(key)

    def attempts(self) -> Iterator[Attempt]:
        for job, result in self._executor.map(make_attempt, self._jobs()):
            key = AttemptKey(job.inputs.task.id, job.agent.name, job.number)
            yield _lost(key, result) if isinstance(result, BaseException) else result
        yield from self._lost

    def _jobs(self) -> Iterator[AttemptJob]:
        """Until one task has shown that the tests still work, no agent is started: its runs would be wasted."""
        is_proven = not self._run.task_set.test_command
        for task in self._run.task_set.tasks:
            if keys := self._pending.get(task.id):
                fault: object = None
                try:
                    inputs = self._inputs(task)
                except SourceError as error:
                    fault = error
                if not (fault or is_proven):
                    ((_, fault),) = self._executor.map(find_fault, [inputs])
                if fault:
                    self._lost += (_lost(key, fault) for key in keys)
                    continue
                is_proven = True
                yield from (
                    AttemptJob(inputs, self._agents[key.agent], key.number, self._run.plan.timeout) for key in keys
                )

    def _inputs(self, task: ReplayTask) -> TaskInputs:
        command, timeout = self._run.task_set.test_command, self._run.task_set.test_timeout
        changes = self._history.changes([HistoryCommit(task.commit, (task.base,), "")])[task.commit]
        snapshot = TaskSnapshot(*self._history.read(changes, task.base), command or "")
        grader = Grader(snapshot, fill_command(command, task.test_files), timeout) if command else None
        return TaskInputs(task, snapshot, grader, (*self._locations, task.commit))


def _lost(key: AttemptKey, error: object) -> Attempt:
    reason = redact_secrets(str(error) or repr(error))
    return Attempt(task=key.task, agent=key.agent, number=key.number, outcome="error", reason=reason)


def _resumable(
    database: Database, repo: Path, set_id: str, plan: ReplayPlan, resume: bool | None
) -> replays.RunHeader | None:
    if resume is False:
        return None
    for header in replays.list_runs(database, repo):
        if header.task_set == set_id and header.plan.redacted() == plan.redacted():
            is_unfinished = len(replays.load_run(database, header).attempts) < len(plan.keys)
            return header if resume or is_unfinished else None
    if resume:
        raise InputError("no run has these tasks, agents and options, so there is none to resume; leave out --resume")
    return None


@contextmanager
def _run_lock(run_id: str) -> Iterator[None]:
    """Keep a second process from paying for the same attempts. The lock ends with the process, however that ends."""
    import fcntl

    with make_private(cache_folder() / "replay" / f"{run_id}.lock").open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"run {run_id} is in progress in another process; wait for it, or pass --fresh") from error
        yield


def _announcement(run: ReplayRun, done: set[AttemptKey]) -> str:
    plan = run.plan
    sizes = (len(plan.task_ids), "task"), (len(plan.agents), "agent"), (plan.attempts, "attempt")
    shape = " × ".join(counted(*size) for size in sizes) + (f", less {len(done):,} already done" if done else "")
    rights = "; the agents run with your rights" if any(agent.command for agent in plan.agents) else ""
    return f"run {run.id}: starting {counted(len(plan.keys) - len(done), 'agent run')} ({shape}){rights}"
