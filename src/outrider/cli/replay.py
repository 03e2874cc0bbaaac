"""`outrider replay`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import (
    at_most_one,
    json_option,
    now_option,
    parse_time_option,
    print_json,
    print_text,
    sandbox_option,
    text_or_file,
    warn,
)
from outrider.errors import SourceError

if TYPE_CHECKING:
    from outrider.engine.replay.scoring import RunReport
    from outrider.workflows.replay.tasks import TaskList

_COUNT = click.IntRange(1)

_jobs_option = click.option(
    "--jobs", "-j", type=_COUNT, metavar="N", help="Run this many at once. By default it is the cores, at most 4."
)
_judge_option = click.option(
    "--judge", metavar="COMMAND", help="Have this command compare each patch with the real one."
)
_judge_attempts_option = click.option(
    "--judge-attempts", type=_COUNT, default=3, metavar="N", help="Ask a judge that contradicts itself this often."
)
_repo_option = click.option("--repo", default=".", metavar="REPO", help="The repository whose tasks are meant.")
_html_option = click.option("--html", metavar="FILE", help="Also write an HTML page with charts and every diff.")
_markdown_option = click.option("--markdown", is_flag=True, help="Print the report as Markdown.")


@click.group("replay", context_settings={"show_default": True})
def command() -> None:
    """Find out which agent set-up is better, and at what price.

    Past commits become tasks, and each commit's own tests grade an agent's attempt at it.

    \b
    Example:
      outrider replay mine --since 2026-06-01
      outrider replay run --agent claude --agent codex
      outrider replay report --html replay.html
    """


@command.command()
@click.argument("repo", default=".")
@click.option("--since", metavar="DATE", callback=parse_time_option, help="Examine only commits from this date on.")
@click.option(
    "--test-cmd",
    "test_command",
    metavar="CMD",
    help="The command that runs the tests. By default it is found. {files} or {dirs} stands for a task's own tests.",
)
@click.option("--setup", metavar="CMD", help="The command that installs what the tests need. By default it is found.")
@click.option("--no-tests", is_flag=True, help="Run nothing, and make a task of every change to source.")
@click.option("--rev", default="HEAD", metavar="REV", help="The commit at which the history ends.")
@click.option("--issues", multiple=True, metavar="FILE", help="Take prompts from this saved `gh` export. Repeatable.")
@click.option(
    "--max-commits",
    type=click.IntRange(0),
    metavar="N",
    help="Examine this many commits, or all with 0. It is 300 unless --since is given.",
)
@click.option("--max-files", type=_COUNT, default=20, metavar="N", help="Drop changes to more source files than this.")
@click.option("--repeats", type=_COUNT, default=3, metavar="N", help="How often the tests must fail, and then pass.")
@click.option(
    "--test-timeout", type=float, default=600, metavar="SECONDS", help="The time limit for set-up and each test run."
)
@sandbox_option
@_jobs_option
@json_option
def mine(no_tests: bool, as_json: bool, **options: Any) -> None:
    """Turn past commits into tasks.

    A task is a change whose tests fail before it and pass after it. The tests run in a sandbox, on a copy. If mining
    is interrupted, the tasks so far are kept, and the same command goes on from there.

    \b
    Example:
      outrider replay mine --since 2026-06-01
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.replay import replay_mine

    try:
        with progress_bar() as progress:
            result = replay_mine(**options, tests=not no_tests, progress=progress)
    except KeyboardInterrupt:
        if not no_tests:
            warn("the tasks found so far are kept; the same command goes on from there")
        raise
    if as_json:
        print_json(result)
    else:
        from outrider.report.replay.tasks import show_mined

        show_mined(result)
    for advice in result.advice:
        warn(advice)
    if result.lost:
        raise SourceError("the harness failed on some commits, whose earlier tasks are kept; mend the cause and repeat")


@command.command()
@click.argument("repo", default=".")
@click.option("--task", "task_ids", multiple=True, metavar="ID", help="Show this task's whole prompt and its tests.")
@json_option
def tasks(repo: str, task_ids: tuple[str, ...], as_json: bool) -> None:
    """List the mined tasks, and say why any is left out.

    \b
    Example:
      outrider replay tasks --task 3f2b95a1
    """
    from outrider.workflows.replay import replay_tasks

    result = replay_tasks(repo, tasks=task_ids)
    if task_ids and not as_json:
        from outrider.report.replay.tasks import show_tasks_in_full

        show_tasks_in_full(result)
    else:
        _print_tasks(result, as_json, "{tasks}")


@command.command()
@click.argument("task_ids", metavar="TASK...", nargs=-1, required=True)
@_repo_option
@json_option
def drop(task_ids: tuple[str, ...], repo: str, as_json: bool) -> None:
    """Leave tasks out of every run and report.

    \b
    Example:
      outrider replay drop 3f2b95a1
    """
    from outrider.workflows.replay import replay_drop

    _print_tasks(replay_drop(task_ids, repo=repo), as_json, "Dropped {tasks}. `outrider replay keep` undoes that.")


@command.command()
@click.argument("task_ids", metavar="TASK...", nargs=-1, required=True)
@_repo_option
@json_option
def keep(task_ids: tuple[str, ...], repo: str, as_json: bool) -> None:
    """Count tasks that were flagged or dropped.

    \b
    Example:
      outrider replay keep 3f2b95a1
    """
    from outrider.workflows.replay import replay_keep

    _print_tasks(replay_keep(task_ids, repo=repo), as_json, "Kept {tasks}.")


@command.command()
@click.argument("task_id", metavar="TASK")
@click.option("--prompt", metavar="TEXT", help="The new prompt.")
@click.option("--prompt-file", metavar="FILE", help="Read the new prompt from a file, or from standard input with -.")
@_repo_option
@json_option
def edit(task_id: str, prompt: str | None, prompt_file: str | None, repo: str, as_json: bool) -> None:
    """Change a task's prompt, and count the task.

    Without a new prompt, your editor opens on the old one.

    \b
    Example:
      outrider replay edit 3f2b95a1 --prompt 'Reject a negative width with "width must be positive"'
    """
    from outrider.workflows.replay import replay_edit, replay_tasks

    text = text_or_file("prompt", prompt, prompt_file)
    if text is None and sys.stdin.isatty():
        text = click.edit(replay_tasks(repo, tasks=task_id).tasks[0].prompt, extension=".md")
    if text is None:
        raise click.UsageError("the prompt is unchanged; give the new one with --prompt or --prompt-file")
    _print_tasks(replay_edit(task_id, text, repo=repo), as_json, "Saved the prompt, which later runs will use.")


@command.command()
@click.argument("repo", default=".")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    required=True,
    metavar="NAME[=COMMAND]",
    help="An agent such as claude or codex:MODEL, the same under another name such as tuned=claude, a shell command "
    "of your own, or one of the controls oracle, noop and map. Repeatable.",
)
@click.option(
    "--overlay", multiple=True, metavar="NAME=FOLDER", help="Lay a folder's files over this agent's snapshot."
)
@click.option("--brief", multiple=True, metavar="NAME", help="Give this agent outrider's brief. Repeatable.")
@click.option(
    "--work", multiple=True, metavar="NAME", help="Run this agent in the loop of `outrider work`. Repeatable."
)
@click.option("--attempts", type=_COUNT, default=1, metavar="N", help="The attempts for each task and agent.")
@click.option("--tasks", type=_COUNT, metavar="N", help="Run only the newest N tasks.")
@click.option("--timeout", type=float, default=1800, metavar="SECONDS", help="An agent's time for one attempt.")
@click.option("--related-tests", is_flag=True, help="Look for broken tests only among the related ones.")
@click.option("--test-cmd", "test_command", metavar="CMD", help="Repeat the mining's, if it held a credential.")
@click.option("--setup", metavar="CMD", help="Repeat the mining's, if it held a credential.")
@click.option("--resume/--fresh", default=None, help="Retry the errors of the last such run, or start anew.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the attempts on this Dask cluster.")
@sandbox_option
@_jobs_option
@_judge_option
@_judge_attempts_option
@now_option
@json_option
def run(overlay: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Run agents on the mined tasks.

    Each attempt runs in a sandbox, on a snapshot that holds nothing of the future. A shell command finds the prompt in
    the file $OUTRIDER_TASK_FILE. Repeating an interrupted command resumes it.

    \b
    Example:
      outrider replay run --agent claude --agent tuned=claude --overlay tuned=../overlay
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.replay import replay_run
    from outrider.workflows.replay.overlays import split_overlays

    try:
        with progress_bar() as progress:
            result = replay_run(**options, overlays=split_overlays(overlay), progress=progress, announce=warn)
    except KeyboardInterrupt:
        without = " without --fresh" if options["resume"] is False else ""
        warn(f"the attempts that ended are kept; the same command{without} goes on from there")
        raise
    if as_json:
        print_json(result)
    else:
        from outrider.report.replay.runs import show_run

        show_run(result)
    if result.harness_status == "unavailable":
        raise SourceError(f"no attempt could be graded: {result.problems[0]}")


@command.command("list")
@click.argument("repo", default=".")
@json_option
def list_runs(repo: str, as_json: bool) -> None:
    """List the runs, the latest first.

    \b
    Example:
      outrider replay list
    """
    from outrider.report.replay.runs import show_runs
    from outrider.workflows.replay import replay_list

    result = replay_list(repo)
    if as_json:
        print_json(result)
    else:
        show_runs(result)


@command.command()
@click.argument("run", required=False)
@_html_option
@_markdown_option
@_judge_option
@_judge_attempts_option
@_jobs_option
@json_option
def report(html: str | None, markdown: bool, as_json: bool, **options: Any) -> None:
    """Show the scores and the costs of a run.

    RUN is its id, or a repository for its latest run. By default it is the current repository.

    \b
    Example:
      outrider replay report --html replay.html
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.replay import replay_report

    def make_report() -> "RunReport":
        with progress_bar() as progress:
            return replay_report(**options, progress=progress)

    _print_report(make_report, html, markdown, as_json)


@command.command()
@click.argument("first")
@click.argument("second")
@_html_option
@_markdown_option
@json_option
def compare(first: str, second: str, html: str | None, markdown: bool, as_json: bool) -> None:
    """Compare the agents of two runs, on the tasks that they share.

    \b
    Example:
      outrider replay compare 20260701-1 20260708-2
    """
    from outrider.workflows.replay import replay_compare

    _print_report(lambda: replay_compare(first, second), html, markdown, as_json)


def _print_tasks(result: "TaskList", as_json: bool, heading: str) -> None:
    from outrider.engine.text import counted
    from outrider.report.replay.tasks import show_tasks
    from outrider.report.terminal import show

    if as_json:
        print_json(result)
    else:
        show(heading.format(tasks=counted(len(result.tasks), "task")))
        show_tasks(result.tasks, result.left_out)


def _print_report(make_report: Callable[[], "RunReport"], html: str | None, markdown: bool, as_json: bool) -> None:
    from outrider.report.replay.page import write_report_page
    from outrider.report.replay.runs import render_markdown, show_run
    from outrider.sources.outputs import check_page_target

    at_most_one(markdown=markdown, json=as_json)
    if html:
        check_page_target(html)
    result = make_report()
    if html:
        write_report_page(html, result)
    if as_json:
        print_json(result)
    elif markdown:
        print_text(render_markdown(result))
    else:
        show_run(result)
