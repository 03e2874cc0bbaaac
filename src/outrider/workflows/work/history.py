"""Looking at stored runs, and cleaning up after them."""

import os
import tempfile
from pathlib import Path

from msgspec.structs import replace

from outrider.engine.edits import Edits, fit_patch
from outrider.engine.records import Record
from outrider.engine.redaction import redact_secrets
from outrider.engine.text import counted
from outrider.engine.work.records import WorkItem, WorkRun
from outrider.errors import InputError, OutriderError
from outrider.harness.repository import CommitFiles, make_patch
from outrider.harness.supervisor import remove_folder
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.store.work import delete_run, list_runs, load_patch, load_run, save_item
from outrider.workflows.work.claims import hold_run, is_running
from outrider.workflows.work.commits import trial_commit
from outrider.workflows.work.delivery import sending_commands
from outrider.workflows.work.ledger import record_round
from outrider.workflows.work.rounds import Journal
from outrider.workflows.work.workplaces import recover_work

__all__ = [
    "CleanedRuns",
    "WorkRuns",
    "find_run",
    "pull_request_body",
    "with_diffs",
    "work_clean",
    "work_list",
    "work_patch",
    "work_show",
]


class WorkRuns(Record, frozen=True):
    runs: tuple[WorkRun, ...]
    """The newest first, without their diffs."""


class CleanedRuns(Record, frozen=True):
    workspaces: tuple[str, ...]
    """The folders that were removed."""
    forgotten: tuple[str, ...]
    running: tuple[str, ...]
    """The runs that are going on, and were left alone."""


def work_list(repo: StrPath | None = None) -> WorkRuns:
    """List the runs in a repository, or all runs."""
    return WorkRuns(tuple(map(_with_state, list_runs(None if repo is None else Git.open(repo)))))


def work_show(run_id: str | None = None, issue: int | None = None) -> WorkRun:
    """Return a run with the diff of each item, or of one issue's. By default it is the current repository's latest."""
    run = _with_present_remotes(_with_state(find_run(run_id)))
    return with_diffs(run if issue is None else replace(run, items=(_find_item(run, issue),)))


def pull_request_body(run_id: str | None, issue: int | None) -> str:
    item = _find_item(find_run(run_id), issue)
    if item.pull_request is None:
        raise InputError(f"{item.name} is not ready, so it has no pull request")
    return item.pull_request.body


def work_patch(run_id: str | None = None, issue: int | None = None) -> bytes:
    """Return an item's last patch exactly, as `git apply` takes it."""
    run = find_run(run_id)
    item = _find_item(run, issue)
    if not item.last_patch_id:
        raise InputError(f"no agent changed anything for {item.name} in the run {run.run_id}")
    with trial_commit(Git.open(run.repo), run.base, load_patch(run.run_id, item.last_patch_id), "patch") as (git, tip):
        return git.run("diff-tree", "--patch", "--binary", "--full-index", run.base, tip)


def work_clean(repo: StrPath | None = None, *, forget: bool = False) -> CleanedRuns:
    """Remove the workspaces that interrupted runs left, once their patches are stored. No branch is touched.

    With `forget`, the records and patches of the runs are deleted too.
    """
    removed, forgotten, running = [], [], []
    for listed in work_list(repo).runs:
        if listed.is_running:
            running.append(listed.run_id)
            continue
        with hold_run(listed.run_id):
            removed += _remove_workspaces(load_run(listed.run_id))
            if forget:
                delete_run(listed.run_id)
                forgotten.append(listed.run_id)
    return CleanedRuns(tuple(removed), tuple(forgotten), tuple(running))


def find_run(run_id: str | None) -> WorkRun:
    if run_id is not None:
        return load_run(run_id)
    runs = list_runs(Git.open("."))
    if not runs:
        raise InputError("this repository has no run; start one with `outrider work --agent NAME`")
    return runs[0]


def _find_item(run: WorkRun, issue: int | None) -> WorkItem:
    """Return the item for an issue, or the only item. Raises `InputError`."""
    found = [item for item in run.items if issue in (None, item.issue_number)]
    if len(found) != 1:
        names = ", ".join(item.name for item in run.items)
        raise InputError(f"the run {run.run_id} has {names}; choose one with --issue")
    return found[0]


def with_diffs(run: WorkRun) -> WorkRun:
    return replace(run, items=tuple(_with_diff(run, item) for item in run.items))


def _with_diff(run: WorkRun, item: WorkItem) -> WorkItem:
    if not item.last_patch_id:
        return item
    try:
        diff, left_out = fit_patch(_diff_of(run, load_patch(run.run_id, item.last_patch_id)))
    except (OutriderError, OSError) as error:
        return replace(item, notes=(*item.notes, f"The diff cannot be shown: {error}"))
    notes = [f"The diff leaves out {counted(left_out, 'large file')}."] if left_out else []
    return replace(item, diff=redact_secrets(diff), notes=(*item.notes, *notes))


def _diff_of(run: WorkRun, edits: Edits) -> str:
    base = CommitFiles(Git.open(run.repo), run.base)
    base.load(edits)
    with tempfile.TemporaryDirectory(prefix="outrider-") as scratch:
        return make_patch(Path(scratch), base, edits)


def _with_state(run: WorkRun) -> WorkRun:
    is_unfinished = any(item.can_resume for item in run.items)
    return replace(run, is_running=is_unfinished and is_running(run.run_id))


def _with_present_remotes(run: WorkRun) -> WorkRun:
    """Someone who may not push to the project makes a fork after the run, and the branch must then go there."""
    if not any(item.commands for item in run.items):
        return run
    try:
        git = Git.open(run.repo)
    except OutriderError:
        return run  # The clone is gone, and the diff's note says so.
    items = []
    for item in run.items:
        commands = sending_commands(git, run.run_id, item) if item.commands else ()
        items.append(replace(item, commands=commands))
    return replace(run, items=tuple(items))


def _remove_workspaces(run: WorkRun) -> list[str]:
    folder = Path(run.workspaces)
    if not folder.exists():
        return []
    for position, item in enumerate(run.items):
        if item.running_agent and (work := recover_work(folder / str(position), item.running_agent)):
            journal = Journal(item)
            latest = journal.end_round(work)
            save_item(run.run_id, position, journal.item, work.edits)
            record_round(run, item, latest)
    remove_folder(os.fspath(folder))
    return [os.fspath(folder)]
