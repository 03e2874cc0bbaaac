"""Running agents on the mined tasks."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from outrider.engine.replay.grading import Exam
from outrider.engine.replay.history import PastCommit
from outrider.engine.replay.records import Attempt, AttemptKey, Plan, Run, Task, parse_agent
from outrider.engine.replay.scoring import RunSummary, summarise
from outrider.engine.replay.testfiles import fill_command
from outrider.engine.text import counted
from outrider.errors import InputError, SourceError
from outrider.harness.executors import Executor, open_executor
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.home import cache_folder, make_private
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import Database, open_database
from outrider.workflows.replay.attempt import Job, Material, find_fault, make_attempt
from outrider.workflows.replay.grader import Grader
from outrider.workflows.replay.judge import Judge, judge_run

__all__ = ["replay_run"]


def replay_run(
    repo: StrPath = ".",
    *,
    agents: Sequence[str],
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
    chosen = [parse_agent(agent) for agent in agents]
    if not chosen or len({agent.name for agent in chosen}) < len(chosen):
        raise InputError("give at least one agent, and each a name of its own")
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
        plan = Plan(chosen, [task.id for task in task_set.tasks[:tasks]], attempts, timeout)
        with open_executor(jobs, scheduler) as executor:
            header = _resumable(database, git.root, set_id, plan, resume)
            header = header or replays.start_run(database, git.root, set_id, plan, resolve_now(now))
            with _claimed(header.id):
                run = replays.load_run(database, header)
                done = {attempt.key for attempt in run.attempts if attempt.outcome != "error"}
                if announce:
                    announce(_announcement(run, done))
                progress("Running attempts", len(done), total := len(plan.keys))
                for count, attempt in enumerate(
                    _Runner(CommitReader(git), run, done, executor).attempts(), len(done) + 1
                ):
                    replays.save_attempt(database, run.id, attempt)
                    progress("Running attempts", count, total)
                if asked:
                    judge_run(database, header, asked, executor, progress)
        return summarise(replays.load_run(database, header))


class _Runner:
    def __init__(self, history: CommitReader, run: Run, done: set[AttemptKey], executor: Executor) -> None:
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
            key = AttemptKey(job.material.task.id, job.agent.name, job.number)
            yield _lost(key, result) if isinstance(result, BaseException) else result
        yield from self._lost

    def _jobs(self) -> Iterator[Job]:
        """Until one task has shown that the tests still work, no agent is started: its runs would be wasted."""
        is_proven = not self._run.task_set.test_command
        for task in self._run.task_set.tasks:
            if keys := self._pending.get(task.id):
                fault: object = None
                try:
                    material = self._material(task)
                except SourceError as error:
                    fault = error
                if not (fault or is_proven):
                    ((_, fault),) = self._executor.map(find_fault, [material])
                if fault:
                    self._lost += (_lost(key, fault) for key in keys)
                    continue
                is_proven = True
                yield from (Job(material, self._agents[key.agent], key.number, self._run.plan.timeout) for key in keys)

    def _material(self, task: Task) -> Material:
        command, timeout = self._run.task_set.test_command, self._run.task_set.test_timeout
        changes = self._history.changes([PastCommit(task.commit, (task.base,), "")])[task.commit]
        exam = Exam(*self._history.read(changes, task.base), command or "")
        grader = Grader(exam, fill_command(command, task.test_files), timeout) if command else None
        return Material(task, exam, grader, (*self._locations, task.commit))


def _lost(key: AttemptKey, error: object) -> Attempt:
    return Attempt(task=key.task, agent=key.agent, number=key.number, outcome="error", reason=str(error) or repr(error))


def _resumable(
    database: Database, repo: Path, set_id: str, plan: Plan, resume: bool | None
) -> replays.RunHeader | None:
    same = (run for run in replays.list_runs(database, repo) if (run.task_set, run.plan) == (set_id, plan))
    header = None if resume is False else next(same, None)
    if resume and header is None:
        raise InputError("no run has these tasks, agents and options, so there is none to resume; leave out --resume")
    return header if header and (resume or len(replays.load_run(database, header).attempts) < len(plan.keys)) else None


@contextmanager
def _claimed(run_id: str) -> Iterator[None]:
    """Keep a second process from paying for the same attempts. The lock ends with the process, however that ends."""
    import fcntl

    with make_private(cache_folder() / "replay" / f"{run_id}.lock").open("rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(f"run {run_id} is in progress in another process; wait for it, or pass --fresh") from error
        yield


def _announcement(run: Run, done: set[AttemptKey]) -> str:
    plan = run.plan
    sizes = (len(plan.task_ids), "task"), (len(plan.agents), "agent"), (plan.attempts, "attempt")
    shape = " × ".join(counted(*size) for size in sizes) + (f", less {len(done):,} already done" if done else "")
    rights = "; the agents run with your rights" if any(agent.command for agent in plan.agents) else ""
    return f"run {run.id}: starting {counted(len(plan.keys) - len(done), 'agent run')} ({shape}){rights}"
