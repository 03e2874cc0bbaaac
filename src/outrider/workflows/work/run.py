"""Starting a run, or resuming one, and taking its items through an executor."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import TypedDict, Unpack

from msgspec.structs import replace

from outrider.engine.text import counted
from outrider.engine.work.records import WorkItem, WorkRun, WorkSettings
from outrider.errors import InputError, SourceError
from outrider.harness.executors import open_executor
from outrider.harness.sandbox import require_sandbox
from outrider.harness.shell import Shell
from outrider.sources.bases import Branches
from outrider.sources.clock import resolve_now
from outrider.sources.files import StrPath, as_list
from outrider.sources.git import Git
from outrider.sources.github.targets import remote_of
from outrider.sources.progress import Progress, no_progress
from outrider.store.work import add_run, load_run, save_item, update_run
from outrider.workflows.rules import folder_rules
from outrider.workflows.settings import load_operator_policy
from outrider.workflows.work.choosing import ChosenItem, IssueChooser
from outrider.workflows.work.claims import Claims, hold_run
from outrider.workflows.work.commits import has_identity
from outrider.workflows.work.context import RunContext
from outrider.workflows.work.history import find_run, with_diffs
from outrider.workflows.work.item import StoredItem, new_plan
from outrider.workflows.work.settings import absolute_paths, load_caps, require_installed, with_options
from outrider.workflows.work.workplaces import workspaces_folder

__all__ = ["WorkOptions", "work", "work_resume"]

_MOST_ERRORS_IN_A_ROW = 3
_NO_IDENTITY = "git does not know who you are; set user.name and user.email"


class WorkOptions(TypedDict, total=False):
    """How to work. `work_resume` takes from the stored run whatever is not given, apart from `scheduler`."""

    agents: Iterable[str] | str
    """Each is `NAME`, `NAME:MODEL` or `NAME=COMMAND`. The next takes over when one fails."""
    test_cmd: str | None
    setup: str | None
    submit: str | None
    """The operator's command that sends a branch. It runs only if the governor allows."""
    related_tests: bool | None
    """Accept a patch on the tests related to it, without the whole suite."""
    timeout: float | None
    sandbox: bool | None
    jobs: int | None
    scheduler: str | None
    now: datetime | str | None
    progress: Progress
    announce: Callable[[str], None]
    """It is given a line for each thing that happens."""


def work(
    repo: StrPath = ".",
    *,
    issue: Iterable[int] | int = (),
    task: str | None = None,
    top: int | None = None,
    issues: Iterable[StrPath] | StrPath = (),
    again: bool = False,
    **options: Unpack[WorkOptions],
) -> WorkRun:
    """Take issues or a task to proven branches in a clone, with the user's own agents.

    The work is the numbers in `issue`, a `task`, or scout's `top` issues, by default 1. Issues are read from the
    exports in `issues`, or else from GitHub. `WorkOptions` describes the other keywords. Raises `InputError` for bad
    input; what goes wrong with one item is in its `status` and `reason`.
    """
    numbers = [issue] if isinstance(issue, int) else list(issue)
    exports = absolute_paths(as_list(issues))
    _check_choice(numbers, task, top)
    git = Git.open(repo)
    run = _new_run(
        git, Path(repo).resolve(), _apply_options(WorkSettings(agents=(), exports=exports), options), options
    )
    context = _new_context(run, git, options)
    with ExitStack() as resources:
        chooser = IssueChooser(run, git, context.claims, again, run.started_at, context.progress, resources)
        if task is not None:
            chosen = chooser.task(task)
        else:
            chosen = chooser.numbered(numbers) if numbers else chooser.best(top or 1)
    context.run = replace(run, items=tuple(map(_planned, chosen)), notes=(*run.notes, *chooser.notes))
    with hold_run(run.run_id):
        add_run(git, context.run, [each.assignment for each in chosen])
        return _advance(context, options.get("scheduler"))


def work_resume(run_id: str | None = None, **options: Unpack[WorkOptions]) -> WorkRun:
    """Go on with the unfinished items of a run, by default the latest in the current repository.

    No finished round is repeated. The caps are read anew from the operator policy.
    """
    run_id = find_run(run_id).run_id
    with hold_run(run_id):
        run = load_run(run_id)
        if not any(item.can_resume for item in run.items):
            return with_diffs(run)
        git = Git.open(run.repo)
        git.commit(run.base)
        run = replace(run, settings=_apply_options(run.settings, options), caps=load_caps())
        context = _new_context(run, git, options)
        update_run(run)
        return _advance(context, options.get("scheduler"))


def _check_choice(numbers: Sequence[int], task: str | None, top: int | None) -> None:
    if bool(numbers) + (task is not None) + (top is not None) > 1:
        raise InputError("give only one of --issue, --task and --top")
    if task is not None and not task.strip():
        raise InputError("the task is empty; say what should change")
    if min(numbers, default=1) < 1 or (top is not None and top < 1):
        raise InputError("--issue and --top must be 1 or more")


def _apply_options(settings: WorkSettings, options: WorkOptions) -> WorkSettings:
    for name in options.keys() - WorkOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    stored = {name: value for name, value in options.items() if name in WorkSettings.__struct_fields__}
    stored["agents"] = tuple(as_list(options.get("agents", ()))) or None
    return with_options(settings, **stored)


def _new_run(git: Git, folder: Path, settings: WorkSettings, options: WorkOptions) -> WorkRun:
    notes = []
    default = Branches(git).default
    base = default.commit if default else git.find_commit("HEAD")
    if base is None:
        raise InputError(f"{git.root} has no commit to start from; make one")
    if default is None:
        notes.append("the clone has no default branch, so the work starts from HEAD")
    if not has_identity(git):
        notes.append(f"{_NO_IDENTITY}. Until then, commits are made under the name outrider")
    run_id = os.urandom(4).hex()
    return WorkRun(
        run_id=run_id,
        repo=os.fspath(git.root if git.bare else folder),
        started_at=resolve_now(options.get("now")),
        base=base,
        base_branch=default.short_name if default else "HEAD",
        workspaces=os.fspath(workspaces_folder(run_id, git.root)),
        caps=load_caps(),
        settings=settings,
        notes=tuple(notes),
    )


def _new_context(run: WorkRun, git: Git, options: WorkOptions) -> RunContext:
    """Refuse what would fail only after an agent had been paid."""
    if run.settings.sandbox:
        require_sandbox()
    if not options.get("scheduler"):
        require_installed(run.settings.agents)
    if run.settings.submit and not has_identity(git):
        raise InputError(f"--submit sends commits in your name, and {_NO_IDENTITY}")
    goal, remote = folder_rules(run.repo).goal, remote_of(git)
    # A repository without a goal spec has set no limit, so the user's own choice holds.
    limit = goal.spec.max_concurrent_claims if goal.path else run.settings.jobs
    now = options.get("now")
    return RunContext(
        run=run,
        git=git,
        claims=Claims(str(remote or git.common_folder), limit),
        now=None if now is None else resolve_now(now),
        progress=options.get("progress", no_progress),
        announce=options.get("announce", lambda _: None),
    )


def _planned(chosen: ChosenItem) -> WorkItem:
    return replace(chosen.item, plan=new_plan()) if chosen.assignment else chosen.item


def _advance(context: RunContext, scheduler: str | None) -> WorkRun:
    run_id = context.run.run_id
    positions = [position for position, item in enumerate(context.run.items) if item.can_resume]
    if positions:
        for line in _describe_start(context, len(positions)):
            context.announce(line)
        try:
            _advance_items(context, positions, scheduler)
        except KeyboardInterrupt:
            context.announce(f"Go on with `outrider work resume {run_id}`.")
            raise
        except (SourceError, OSError) as error:
            raise SourceError(f"{error}. Then go on with `outrider work resume {run_id}`") from error
        finally:
            with suppress(OSError):  # It stays if an interrupted round has a workspace in it.
                os.rmdir(context.run.workspaces)
    return with_diffs(load_run(run_id))


def _advance_items(context: RunContext, positions: Sequence[int], scheduler: str | None) -> None:
    ended: list[WorkItem] = []

    def advance(shell: Shell, position: int) -> WorkItem | None:
        if stop := _why_stop(ended):
            stopped = replace(context.run.items[position], status=stop[0], reason=f"it was not started: {stop[1]}")
            save_item(context.run.run_id, position, stopped)
            return None
        return StoredItem(context, position).advance(shell)

    with ExitStack() as executors:
        threads = executors.enter_context(open_executor(min(context.run.settings.jobs, context.claims.limit)))
        if scheduler:
            context.cluster = executors.enter_context(open_executor(scheduler=scheduler))
        executors.callback(context.cancelled.set)
        for _, outcome in threads.map(advance, positions):
            if isinstance(outcome, BaseException):
                raise outcome
            if outcome and outcome.status != "skipped":
                ended.append(outcome)


def _why_stop(ended: Sequence[WorkItem]) -> tuple[str, str] | None:
    """Return the status and the reason for the items that are left, if the last few went badly."""
    statuses = [item.status for item in ended]
    if statuses[-_MOST_ERRORS_IN_A_ROW:] == ["error"] * _MOST_ERRORS_IN_A_ROW:
        return "error", f"the run stopped after {_MOST_ERRORS_IN_A_ROW} errors in a row"
    most = max(1, int(load_operator_policy().spec.convergence_thresholds.max_consecutive_failures))
    if len(statuses) >= most and set(statuses[-most:]) == {"failed"}:
        return "skipped", f"the run stopped after {counted(most, 'failure')} in a row (maxConsecutiveFailures)"
    return None


def _describe_start(context: RunContext, count: int) -> Iterator[str]:
    run, caps = context.run, context.run.caps
    most = count * len(context.agents) * caps.rounds
    yield f"Run {run.run_id}: {counted(count, 'item')} from {run.base_branch}; at most {counted(most, 'agent run')}."
    limits = [f"{counted(caps.rounds, 'round')} an agent", f"${caps.cost_usd:.2f}", f"{caps.seconds / 60:.3g} min"]
    if caps.turns is not None:
        limits.append(f"{caps.turns:g} turns")
    if caps.turns_per_round is not None:
        limits.append(f"{caps.turns_per_round} turns a round")
    yield f"Caps for each item: {', '.join(limits)}."
    for agent in context.agents:
        if agent.client is None or "cost" not in agent.client.caps:
            yield f"The cap on money cannot stop {agent.name} during a round."
    if context.claims.limit < min(run.settings.jobs, count):
        yield f"The goal spec's maxConcurrentClaims allows {counted(context.claims.limit, 'issue')} at once."
