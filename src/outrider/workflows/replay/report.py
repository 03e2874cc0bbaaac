"""The full account of a stored run."""

import os

from outrider.engine.replay.scoring import RunReport, report_run
from outrider.errors import InputError
from outrider.harness.executors import open_executor
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.progress import Progress, no_progress
from outrider.store import replay as replays
from outrider.store.database import open_database
from outrider.workflows.replay.judge import Judge, judge_run

__all__ = ["replay_report"]


def replay_report(
    run: str | None = None,
    *,
    repo: StrPath = ".",
    judge: str | None = None,
    judge_attempts: int = 3,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> RunReport:
    """The scores of a run, with each task and attempt. By default it is the latest of `repo`.

    `run` is a run's id, or a folder that stands for `repo`. Outside any repository, it is the latest of all.

    `judge` is a command that compares each attempt with the real change. It is asked in both orders, and again up to
    `judge_attempts` times while it contradicts itself. Its verdicts are stored with the run.
    """
    if run is not None and os.path.isdir(run):
        git: Git | None = Git.open(run)
        run = None
    else:
        git = Git.find(repo) if run is None else None
    with open_database(create=False) as database:
        header = _find_run(list(replays.list_runs(database)), run, git)
        if judge is not None:
            with open_executor(jobs) as executor:
                judge_run(database, header, Judge(judge, judge_attempts), executor, progress)
        return report_run(replays.load_run(database, header))


def _find_run(runs: list[replays.RunHeader], run_id: str | None, git: Git | None) -> replays.RunHeader:
    for header in runs:
        if run_id in (None, header.id) and (git is None or header.repo == str(git.root)):
            return header
    cure = "start one with `outrider replay run`"
    if runs:
        cure += f", or name one of the latest: {', '.join(header.id for header in runs[:5])}"
    wanted = run_id or (f"of {git.root}" if git else "yet")
    raise InputError(f"there is no replay run {wanted}; {cure}")
