"""`outrider brief`."""

from typing import TYPE_CHECKING

import click

from outrider.cli.common import json_option, now_option, print_json, print_text, task_file_option, text_or_file

if TYPE_CHECKING:
    from datetime import datetime


@click.command("brief")
@click.argument("repo", default=".", type=click.Path())
@click.option("--issue", metavar="N", type=click.IntRange(1), help="The number of the issue to work on.")
@click.option(
    "--issues",
    multiple=True,
    metavar="FILE",
    type=click.Path(),
    help="Read the issue from this saved `gh` export. Repeatable.",
)
@click.option("--task", metavar="TEXT", help="Describe a task instead of naming an issue; - reads standard input.")
@task_file_option
@click.option(
    "--budget", metavar="CHARS", type=int, default=16000, show_default=True, help="The length limit of the page."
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
    """Write an agent's prompt for an issue or a task.

    The Markdown page holds the task, the project's rules, the likely code and the test commands. REPO is a folder (by
    default the current one), owner/name or a GitHub URL. Code is read only from a folder.

    If the repository bans AI work, takes no pull requests or opts out, the page says only that and the exit code is 1.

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
