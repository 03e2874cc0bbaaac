"""`outrider brief`."""

from typing import TYPE_CHECKING

import click

from outrider.cli.common import json_option, now_option, print_json, print_text, text_or_file

if TYPE_CHECKING:
    from datetime import datetime


@click.command("brief")
@click.argument("repo", default=".", type=click.Path())
@click.option("--issue", metavar="N", type=click.IntRange(1), help="The number of the issue to work on.")
@click.option(
    "--issues", multiple=True, metavar="FILE", type=click.Path(), help="Read the issue from this export. Repeatable."
)
@click.option("--task", metavar="TEXT", help="Work on this in place of an issue; - reads standard input.")
@click.option("--task-file", metavar="FILE", help="Read the task from a file, or from standard input with -.")
@click.option(
    "--budget", metavar="CHARS", type=int, default=16000, show_default=True, help="The most that the page should take."
)
@now_option
@json_option
def command(
    repo: str,
    issue: int | None,
    issues: tuple[str, ...],
    task: str | None,
    task_file: str | None,
    budget: int,
    now: "datetime | None",
    as_json: bool,
) -> None:
    """Print the one page that an agent needs for a task.

    The task is an issue, or a text. REPO is a folder, owner/name or a GitHub address; code is read only from a clone.
    Exits 1, and prints the reason in place of a brief, if the repository bans AI work, takes no pull requests or
    opts out.

    \b
    Example:
      outrider brief --issue 42 > brief.md
      outrider brief --task "Dates in the CSV export lose their time zone"
    """
    from outrider.report.brief import brief_markdown
    from outrider.report.progress import progress_bar
    from outrider.sources.files import read_text
    from outrider.workflows.brief import brief

    text = text_or_file("task", task, task_file)
    text = read_text("-") if task == "-" else text
    with progress_bar() as progress:
        result = brief(repo, issue=issue, issues=issues, task=text, budget=budget, now=now, progress=progress)
    if as_json:
        print_json(result)
    else:
        print_text(brief_markdown(result))
    raise click.exceptions.Exit(0 if result.allowed else 1)
