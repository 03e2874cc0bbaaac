"""`outrider map`."""

import click

from outrider.cli.common import json_option, print_json, print_text, task_file_option, text_or_file, warn


@click.command("map")
@click.argument("repo", default=".")
@click.option("--rev", metavar="REV", help="Read this commit instead of the files on disk.")
@click.option("--task", metavar="TEXT", help="Rank the files for this task. Its first line is its title.")
@task_file_option
@click.option(
    "--budget",
    metavar="CHARS",
    type=click.IntRange(0),
    default=8000,
    show_default=True,
    help="The length limit of the output, or with --json of the outline.",
)
@click.option("--limit", metavar="N", type=int, default=20, show_default=True, help="How many files to list.")
@json_option
def command(
    repo: str, rev: str | None, task: str | None, task_file: str | None, budget: int, limit: int, as_json: bool
) -> None:
    """Outline a repository, and rank its files for a task.

    REPO is a folder, with or without git, or a bare repository. With a task, it shows the files and the lines that
    the fix is likely to change, with their symbols and tests. Without a task, it gives an overview.

    \b
    Example:
      outrider map --task "Dates in the CSV export lose their time zone"
    """
    from outrider.report.map import describe_map, map_notes, outline_budget
    from outrider.report.progress import progress_bar
    from outrider.workflows.map import map_repository

    text = text_or_file("task", task, task_file)
    with progress_bar() as progress:
        room = budget if as_json else outline_budget(budget)
        result = map_repository(repo, rev=rev, task=text, budget=room, limit=limit, progress=progress)
    if as_json:
        print_json(result)
        return
    if page := describe_map(result, budget):
        print_text(page)
    for note in map_notes(result):
        warn(note)
