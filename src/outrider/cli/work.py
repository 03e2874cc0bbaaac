"""`outrider work` and its subcommands."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from outrider.cli.common import (
    at_most_one,
    json_option,
    now_option,
    print_json,
    print_text,
    sandbox_option,
    task_file_option,
    test_options,
    text_or_file,
)
from outrider.cli.subcommands import CommandWithSubcommands
from outrider.engine.text import printable

if TYPE_CHECKING:
    from outrider.engine.work.records import WorkRun

_Function = Callable[..., None]
_COUNT = click.IntRange(1)

_html_option = click.option("--html", metavar="FILE", help="Also write an HTML page of the diffs, rounds and tests.")
_all_option = click.option("--all", "everywhere", is_flag=True, help="Include the runs of every repository.")
_RUN_OPTIONS = (
    click.option(
        "--agent",
        "agents",
        multiple=True,
        metavar="NAME[=COMMAND]",
        help="The agent: claude, codex, gemini, opencode, copilot, aider or mini, optionally as NAME:MODEL, or a "
        "shell command of your own. If you give several, the next one takes over when one fails.",
    ),
    test_options,
    click.option("--related-tests", is_flag=True, default=None, help="Require only the related tests, not the suite."),
    click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help="The time limit for set-up and for each test run.  [default: 900]",
    ),
    click.option(
        "--submit",
        metavar="COMMAND",
        help="Run this command to send a ready branch, if `outrider governor` allows it.",
    ),
    click.option("--jobs", "-j", type=_COUNT, metavar="N", help="Work on this many issues at once."),
    click.option("--scheduler", metavar="ADDRESS", help="Run the agents on this Dask cluster."),
    sandbox_option,
    _html_option,
    now_option,
    json_option,
)


def _run_options(function: _Function) -> _Function:
    for option in reversed(_RUN_OPTIONS):
        function = option(function)
    return function


@click.command("work", cls=CommandWithSubcommands)
@click.argument("repo", default=".", type=click.Path())
@click.option("--issue", multiple=True, type=_COUNT, metavar="N", help="Work on this issue. Repeatable.")
@click.option("--task", metavar="TEXT", help="Work on this task instead of an issue.")
@task_file_option
@click.option("--top", type=_COUNT, metavar="N", help="Work on the N issues that `scout` ranks best.  [default: 1]")
@click.option("--issues", multiple=True, metavar="FILE", help="Read issues from this saved `gh` export. Repeatable.")
@click.option("--again", is_flag=True, help="Also take an issue that was tried before and has not changed.")
@_run_options
def command(task: str | None, task_file: str | None, **options: Any) -> None:
    """Take an issue to a proven branch, with your own agent.

    The agent works in a sandboxed copy of the default branch. outrider sends its patch back until a test fails without
    the fix and passes with it, and no other test breaks. It then creates a branch in REPO, a clone that is by default
    the current folder. It pushes nothing.

    The exit code is 0 if a branch is ready, 3 if every issue ended in an error, and otherwise 1.

    \b
    Subcommands:
      list     List the runs.
      show     Show a run's diffs, rounds and proofs.
      resume   Continue an unfinished run.
      clean    Remove the workspaces of interrupted runs.

    \b
    Example:
      outrider work --agent claude
      outrider work --issue 42 --agent claude:haiku --agent claude:opus
    """
    from outrider.workflows.work.run import work

    _run(work, task=text_or_file("task", task, task_file), **options)


@click.command("resume")
@click.argument("run_id", metavar="[ID]", required=False)
@_run_options
def resume(sandbox: bool, **options: Any) -> None:
    """Continue an unfinished run, by default this repository's latest.

    No finished round is repeated. The run keeps its options unless you give new ones, except for --scheduler.

    \b
    Example:
      outrider work resume 3f9a1c2e
    """
    from outrider.workflows.work.run import work_resume

    _run(work_resume, sandbox=None if sandbox else False, **options)


@click.command("list")
@click.argument("repo", required=False, type=click.Path())
@_all_option
@json_option
def list_runs(repo: str | None, everywhere: bool, as_json: bool) -> None:
    """List a repository's runs, newest first. Outside a repository, list all runs.

    \b
    Example:
      outrider work list
    """
    from outrider.report.work import show_runs
    from outrider.workflows.work.history import work_list

    result = work_list(_scope(repo, everywhere))
    if as_json:
        print_json(result)
    else:
        show_runs(result.runs)


@click.command("show")
@click.argument("run_id", metavar="[ID]", required=False)
@click.option("--issue", type=_COUNT, metavar="N", help="Show only this issue.")
@click.option("--patch", is_flag=True, help="Print only the last patch, exactly, for `git apply`.")
@click.option("--body", is_flag=True, help="Print only the pull request's description.")
@_html_option
@json_option
def show(run_id: str | None, issue: int | None, patch: bool, body: bool, html: str | None, as_json: bool) -> None:
    """Show a run's diffs, each round's problems, and the test results.

    Without an ID, it shows this repository's latest run.

    \b
    Example:
      outrider work show --html work.html
      outrider work show 3f9a1c2e --issue 42 --patch | git apply
    """
    from outrider.report.work import show_details, write_run_page
    from outrider.workflows.work.history import pull_request_body, work_patch, work_show

    at_most_one(patch=patch, body=body, json=as_json)
    if patch:
        _print_patch(work_patch(run_id, issue))
        return
    if body:
        print_text(pull_request_body(run_id, issue))
        return
    run = work_show(run_id, issue)
    if html:
        write_run_page(html, run)
    if as_json:
        print_json(run)
    else:
        show_details(run)


@click.command("clean")
@click.argument("repo", required=False, type=click.Path())
@_all_option
@click.option("--forget", is_flag=True, help="Also delete the runs' records and kept patches.")
@json_option
def clean(repo: str | None, everywhere: bool, forget: bool, as_json: bool) -> None:
    """Remove the workspaces that interrupted runs left. Their patches are kept, and no branch is touched.

    \b
    Example:
      outrider work clean
    """
    from outrider.report.work import describe_cleaning
    from outrider.workflows.work.history import work_clean

    if forget and not everywhere:
        repo = repo or "."  # Outside a repository, forgetting every run must be asked for.
    result = work_clean(_scope(repo, everywhere), forget=forget)
    if as_json:
        print_json(result)
    else:
        print_text(describe_cleaning(result))


command.subcommands = {"list": list_runs, "show": show, "resume": resume, "clean": clean}


def _run(workflow: "Callable[..., WorkRun]", *, html: str | None, as_json: bool, **options: Any) -> None:
    from outrider.report.progress import progress_bar
    from outrider.report.work import show_summary, write_run_page
    from outrider.sources.outputs import check_page_target

    if html:
        check_page_target(html)
    with progress_bar() as progress:
        run = workflow(**options, progress=progress, announce=_announce)
    if as_json:
        print_json(run)
    else:
        show_summary(run)
    if html:
        write_run_page(html, run)
    raise click.exceptions.Exit(run.exit_code)


def _announce(line: str) -> None:
    sys.stderr.write(f"{printable(line)}\n")
    sys.stderr.flush()


def _scope(repo: str | None, everywhere: bool) -> str | None:
    """Return the repository whose runs are meant, or None for all."""
    from outrider.sources.git import Git

    if everywhere or (repo is None and Git.find(".") is None):
        return None
    return repo or "."


def _print_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        print_text(patch.decode(errors="replace"))
    else:
        click.echo(patch, nl=False)
