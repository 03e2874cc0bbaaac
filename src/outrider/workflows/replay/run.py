"""Running agents on the mined tasks."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.redaction import redact_secrets
from outrider.engine.replay.configurations import read_configurations
from outrider.engine.replay.records import ReplayAgent, ReplayPlan, ReplayRun, ReplayTask, TaskCommands, TaskSet
from outrider.engine.replay.scoring import RunSummary, summarise
from outrider.engine.replay.selection import counted_tasks
from outrider.engine.text import counted
from outrider.errors import InputError
from outrider.harness.executors import open_executor
from outrider.harness.pool import try_lock
from outrider.harness.shell import require_timeout
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.home import cache_folder
from outrider.sources.progress import Progress, no_progress
from outrider.sources.replay import CommitReader
from outrider.store import replay as replays
from outrider.store.database import Database, open_database
from outrider.workflows.replay.environment import open_checkout
from outrider.workflows.replay.judge import Judge, judge_run
from outrider.workflows.replay.overlays import read_overlays
from outrider.workflows.replay.pending import AttemptRunner, RunSettings
from outrider.workflows.replay.tasks import require_tasks
from outrider.workflows.work.settings import load_caps, require_installed

__all__ = ["replay_run"]


def replay_run(
    repo: StrPath = ".",
    *,
    agents: Sequence[str] | str,
    overlays: Mapping[str, StrPath] | None = None,
    brief: Sequence[str] | str = (),
    work: Sequence[str] | str = (),
    attempts: int = 1,
    tasks: int | None = None,
    timeout: float = 1800,
    related_tests: bool = False,
    test_command: str | None = None,
    setup: str | None = None,
    resume: bool | None = None,
    judge: str | None = None,
    judge_attempts: int = 3,
    sandbox: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    now: datetime | str | None = None,
    progress: Progress = no_progress,
    announce: Callable[[str], None] = lambda _: None,
) -> RunSummary:
    """Run each agent on each task that counts, or on the newest `tasks`, and store each attempt as it ends.

    An agent is a known client such as `claude:sonnet`, `NAME=CLIENT`, `NAME=COMMAND`, or one of the controls `oracle`,
    `noop` and `map`. `overlays` gives a folder of files for an agent's snapshot. The agents named in `brief` get
    outrider's brief, and those in `work` its whole loop. `test_command` and `setup` repeat those of the mining, if
    they held a credential and so were not stored.

    The same request resumes its run if that is unfinished. With `resume=True` it also retries the errors, and with
    `resume=False` it starts anew. `announce` is told how many runs are about to start, and each agent's first error.
    """
    files = read_overlays(overlays or {})
    chosen = read_configurations(as_list(agents), files, as_list(brief), as_list(work))
    if attempts < 1 or (tasks is not None and tasks < 1):
        raise InputError("attempts and tasks must be above 0")
    require_timeout(timeout)
    if not scheduler:
        for client in filter(None, (agent.client for agent in chosen)):
            require_installed([client])
    asked = None if judge is None else Judge(judge, judge_attempts)
    git = Git.open(repo)
    if Path(tempfile.gettempdir()).resolve().is_relative_to(git.root):
        raise InputError(f"snapshots would be made inside {git.root}; set TMPDIR to a folder outside it")
    with open_database() as database:
        set_id, task_set = require_tasks(database, git)
        wanted = _choose_tasks(task_set, chosen)[:tasks]
        plan = ReplayPlan(chosen, [task.id for task in wanted], attempts, timeout, related_tests)
        history = CommitReader(git)
        settings = RunSettings(
            open_checkout(history, sandbox=sandbox, timeout=task_set.test_timeout),
            {task.id: _whole_commands(task_set.commands_of(task), test_command, setup) for task in wanted},
            files,
            replace(load_caps(), seconds=timeout),
        )
        with open_executor(jobs, scheduler) as executor:
            header = _resumable(database, git.root, plan, wanted, resume)
            header = header or replays.start_run(database, git.root, set_id, plan, resolve_now(now))
            header = header._replace(plan=replace(header.plan, agents=chosen))  # The stored ones lack credentials.
            with _run_lock(header.id):
                run = replays.load_run(database, header)
                runner = AttemptRunner(history, run, settings, executor)
                _run_pending(database, run, runner, progress, announce)
                if asked:
                    judge_run(database, header, asked, executor, progress)
        return summarise(replays.load_run(database, header))


def _choose_tasks(task_set: TaskSet, agents: Sequence[ReplayAgent]) -> list[ReplayTask]:
    if task_set.test_command is None and any(agent.mode == "work" for agent in agents):
        raise InputError("--work needs tests, and these tasks have none; mine again without --no-tests")
    tasks = counted_tasks(task_set)
    if not tasks:
        cure = "`outrider replay tasks` says why, and `replay edit` or `replay keep` brings one back"
        raise InputError(f"every task is left out; {cure}")
    return tasks


def _whole_commands(stored: TaskCommands | None, test: str | None, setup: str | None) -> TaskCommands | None:
    """Put back the credentials that were not stored."""
    if stored is None or not stored.withheld:
        if test or setup:
            raise InputError("the tasks have their commands; to change them, give them to `outrider replay mine`")
        return stored
    given = {redact_secrets(command.strip()): command.strip() for command in (test, setup) if command}
    if not given or not given.keys() <= {stored.test, stored.setup}:
        raise InputError("a command of the mining held a credential, and was not stored; repeat --test-cmd or --setup")
    return replace(stored, test=given.get(stored.test, stored.test), setup=given.get(stored.setup, stored.setup))


def _run_pending(
    database: Database, run: ReplayRun, runner: AttemptRunner, progress: Progress, announce: Callable[[str], None]
) -> None:
    """Make the attempts that are missing or were lost, and store each as it ends."""
    done = {attempt.key for attempt in run.attempts if attempt.outcome != "error"}
    pending = [key for key in run.plan.keys if key not in done]
    announce(_announcement(run, len(pending), len(done)))
    total = len(done) + len(pending)
    progress("Running attempts", len(done), total)
    with_errors: set[str] = set()
    for count, attempt in enumerate(runner.attempts(pending), len(done) + 1):
        replays.save_attempt(database, run.id, attempt)
        # A missing login would otherwise look like progress until the run ends.
        if attempt.outcome == "error" and attempt.agent not in with_errors and count < total:
            with_errors.add(attempt.agent)
            announce(f"{attempt.agent} lost an attempt, which --resume will retry: {attempt.reason}")
        progress("Running attempts", count, total)


def _resumable(
    database: Database, repo: Path, plan: ReplayPlan, tasks: list[ReplayTask], resume: bool | None
) -> replays.RunHeader | None:
    if resume is False:
        return None
    for header in replays.list_runs(database, repo):
        if replace(header.plan, task_ids=plan.task_ids).redacted() != plan.redacted():
            continue
        run = replays.load_run(database, header)
        if _without_choices(run.tasks) == _without_choices(tasks):
            return header if resume or run.pending else None
    if resume:
        raise InputError("no run has these tasks, agents and options, so there is none to resume; leave out --resume")
    return None


def _without_choices(tasks: list[ReplayTask]) -> list[ReplayTask]:
    return [replace(task, choice=None) for task in tasks]


@contextmanager
def _run_lock(run_id: str) -> Iterator[None]:
    """Keep a second process from paying for the same attempts."""
    with ExitStack() as held:
        if not try_lock(cache_folder() / "replay" / run_id, held):
            raise InputError(f"run {run_id} is in progress in another process; wait for it, or pass --fresh")
        yield


def _announcement(run: ReplayRun, pending: int, done: int) -> str:
    plan = run.plan
    sizes = (len(plan.task_ids), "task"), (len(plan.agents), "agent"), (plan.attempts, "attempt")
    shape = " × ".join(counted(*size) for size in sizes) + (f", less {done:,} already done" if done else "")
    return f"run {run.id}: starting {counted(pending, 'agent run')} ({shape})"
