"""`outrider replay`."""

from typing import Any

import click

from outrider.cli.common import at_most_one, json_option, now_option, parse_time_option, print_json, print_text, warn
from outrider.errors import SourceError

_COUNT = click.IntRange(1)
_SECONDS = click.FloatRange(0, min_open=True)

_jobs_option = click.option(
    "--jobs", "-j", type=_COUNT, metavar="N", help="How many at once. By default, up to 4 cores."
)
_judge_option = click.option(
    "--judge", metavar="COMMAND", help="Have this command compare each patch with the real one."
)
_judge_attempts_option = click.option(
    "--judge-attempts", type=_COUNT, default=3, metavar="N", help="Ask a judge that contradicts itself this often."
)


@click.group("replay", context_settings={"show_default": True})
def command() -> None:
    """Measure an agent on this repository's own history.

    \b
    Example:
      outrider replay mine --since 2026-06-01 --test-cmd 'python -m pytest -q {files}'
      outrider replay run --agent oracle --agent 'mine=my-agent "$OUTRIDER_TASK_FILE"'
      outrider replay report --html replay.html
    """


@command.command()
@click.argument("repo", default=".")
@click.option("--since", metavar="DATE", callback=parse_time_option, help="Only commits from this date on.")
@click.option("--test-cmd", "test_command", metavar="CMD", help="Runs the tests; {files} or {dirs} names a task's own.")
@click.option("--rev", default="HEAD", metavar="REV", help="Where the history ends.")
@click.option("--issues", multiple=True, metavar="FILE", help="An export of issues or pull requests, for the prompts.")
@click.option("--max-commits", type=click.IntRange(0), metavar="N", help="300 unless --since is given; 0 for all.")
@click.option("--max-files", type=_COUNT, default=20, metavar="N", help="Drop changes to more source files.")
@click.option("--repeats", type=_COUNT, default=3, metavar="N", help="How often the tests must fail, then pass.")
@click.option("--test-timeout", type=_SECONDS, default=600, metavar="SECONDS", help="For one run of the tests.")
@_jobs_option
@json_option
def mine(as_json: bool, **options: Any) -> None:
    """Turn past commits into tasks.

    With --test-cmd, a task is a change whose tests fail before it and pass after it. The command runs the repository's
    code, in a copy. Without it, an attempt is scored only by the paths that it changes.

    \b
    Example:
      outrider replay mine --since 2026-06-01 --test-cmd 'PYTHONPATH=src python -m pytest -q {files}'
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.replay import replay_mine

    with progress_bar() as progress:
        result = replay_mine(**options, progress=progress)
    if as_json:
        print_json(result)
    else:
        from outrider.report.replay import show_mined

        show_mined(result)
    for advice in result.advice:
        warn(advice)


@command.command()
@click.argument("repo", default=".")
@click.option(
    "--agent",
    "agents",
    multiple=True,
    required=True,
    metavar="NAME[=COMMAND]",
    help="A control, or your own. Repeatable.",
)
@click.option("--attempts", type=_COUNT, default=1, metavar="N", help="For each task and agent.")
@click.option("--tasks", type=_COUNT, metavar="N", help="Only the newest tasks.")
@click.option("--timeout", type=_SECONDS, default=1800, metavar="SECONDS", help="For one attempt of an agent.")
@click.option("--resume/--fresh", default=None, help="Retry what the harness lost in the last such run, or start anew.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the attempts on this Dask cluster.")
@_jobs_option
@_judge_option
@_judge_attempts_option
@now_option
@json_option
def run(as_json: bool, **options: Any) -> None:
    """Run agents on the mined tasks.

    A command runs in a sealed snapshot, with the prompt in the file $OUTRIDER_TASK_FILE. It runs with your rights:
    the snapshot is not a sandbox. The controls oracle (the real change), noop and map need no command. Repeating an
    interrupted command resumes it.

    \b
    Example:
      outrider replay run --agent oracle --agent noop --agent 'aider=aider --yes -f "$OUTRIDER_TASK_FILE"'
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.replay import replay_run

    with progress_bar() as progress:
        result = replay_run(**options, progress=progress, announce=warn)
    if as_json:
        print_json(result)
    else:
        from outrider.report.replay import show_run

        show_run(result)
    if result.harness_status == "unavailable":
        raise SourceError(f"no attempt could be run: {result.problems[0]}")


@command.command()
@click.argument("run", required=False)
@click.option("--html", metavar="FILE", help="Also write a page with charts and every diff.")
@click.option("--markdown", is_flag=True, help="Print the report as Markdown.")
@_judge_option
@_judge_attempts_option
@_jobs_option
@json_option
def report(html: str | None, markdown: bool, as_json: bool, **options: Any) -> None:
    """Show the scores of a run.

    RUN is its id, or a repository for its latest run. By default it is the current repository.

    \b
    Example:
      outrider replay report --html replay.html
    """
    from outrider.report import replay
    from outrider.report.progress import progress_bar
    from outrider.sources.outputs import check_page_target
    from outrider.workflows.replay import replay_report

    at_most_one(markdown=markdown, json=as_json)
    if html:
        check_page_target(html)
    with progress_bar() as progress:
        result = replay_report(**options, progress=progress)
    if html:
        replay.write_report_page(html, result)
    if as_json:
        print_json(result)
    elif markdown:
        print_text(replay.render_markdown(result))
    else:
        replay.show_run(result)
