"""The stored runs: a list of them, the full account of one, and two side by side."""

import os

from outrider.engine.records import Record
from outrider.engine.replay.joining import join_runs
from outrider.engine.replay.scoring import RunReport, RunSummary, report_run, summarise
from outrider.errors import InputError
from outrider.harness.executors import open_executor
from outrider.sources.files import StrPath
from outrider.sources.git import Git
from outrider.sources.progress import Progress, no_progress
from outrider.store import replay as replays
from outrider.store.database import open_database
from outrider.workflows.replay.judge import Judge, judge_run

__all__ = ["ReplayRuns", "replay_compare", "replay_list", "replay_report"]


class ReplayRuns(Record, frozen=True):
    runs: list[RunSummary]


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


def replay_list(repo: StrPath = ".") -> ReplayRuns:
    """Return the runs of a repository, the latest first. Outside any repository, return those of all."""
    git = Git.find(repo)
    with open_database(create=False) as database:
        headers = list(replays.list_runs(database, git.root if git else None))
        return ReplayRuns([summarise(replays.load_run(database, header)) for header in headers])


def replay_compare(first: str, second: str) -> RunReport:
    """Compare the agents of two runs on the tasks that they share. A name that both have becomes `NAME@RUN`."""
    with open_database(create=False) as database:
        headers = list(replays.list_runs(database))
        runs = [replays.load_run(database, _find_run(headers, run_id, None)) for run_id in (first, second)]
    return report_run(join_runs(*runs))


def _find_run(runs: list[replays.RunHeader], run_id: str | None, git: Git | None) -> replays.RunHeader:
    for header in runs:
        if run_id in (None, header.id) and (git is None or header.repo == str(git.root)):
            return header
    cure = "start one with `outrider replay run`"
    if runs:
        cure += f", or name one of the latest: {', '.join(header.id for header in runs[:5])}"
    wanted = run_id or (f"of {git.root}" if git else "yet")
    raise InputError(f"there is no replay run {wanted}; {cure}")
