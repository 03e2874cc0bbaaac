"""`outrider scout`."""

import gc
from typing import TYPE_CHECKING

import click

from outrider.cli.common import json_option, now_option, print_json, print_text, warn

if TYPE_CHECKING:
    from datetime import datetime


@click.command("scout")
@click.argument("targets", nargs=-1, metavar="[TARGET]...", type=click.Path())
@click.option(
    "--issues",
    multiple=True,
    metavar="FILE",
    type=click.Path(),
    help="Read issues or pull requests from this saved `gh` export, and fetch nothing. Repeatable.",
)
@click.option(
    "--prs",
    "pulls",
    multiple=True,
    metavar="FILE",
    type=click.Path(),
    help="Read everything in this export as a pull request. Repeatable.",
)
@click.option(
    "--limit",
    default=20,
    show_default=True,
    metavar="N",
    type=click.IntRange(0),
    help="How many issues to list; 0 lists all.",
)
@click.option(
    "--max-issues",
    metavar="N",
    type=click.IntRange(1),
    help="How many open issues to fetch from each repository.  [default: 3000, or 500 without a token]",
)
@click.option(
    "--html",
    "page",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="Also write the result as a self-contained HTML page.",
)
@now_option
@json_option
def command(
    targets: tuple[str, ...],
    issues: tuple[str, ...],
    pulls: tuple[str, ...],
    limit: int,
    max_issues: int | None,
    page: str | None,
    now: "datetime | None",
    as_json: bool,
) -> None:
    """Rank the open issues that an agent could take.

    It leaves out issues that are taken, blocked or declined, and ranks the rest by how likely they are to be wanted and
    fixed. A TARGET is owner/name, a GitHub URL or a clone, by default the current folder. With --issues it is the
    folder from which the project's rules are read.

    \b
    Example:
      outrider scout pallets/click
      outrider scout --issues issues.json --issues prs.json --limit 5
    """
    from outrider.report.progress import progress_bar
    from outrider.sources.outputs import check_page_target
    from outrider.workflows.scout.shortlist import scout

    if page:
        check_page_target(page)
    gc.disable()  # a large export makes millions of objects, and none of them is in a cycle
    with progress_bar() as progress:
        shortlist = scout(
            *targets, issues=issues, pulls=pulls, limit=limit, max_issues=max_issues, now=now, progress=progress
        )
    for repo in shortlist.repos:
        if repo.error:
            warn(f"{repo.repo_full_name} was skipped: {repo.error}")
    if page:
        from outrider.report.scout import write_scout_page

        write_scout_page(page, shortlist)
    if as_json:
        print_json(shortlist)
    else:
        from outrider.report.scout import drawn_part, plain_part
        from outrider.report.terminal import show

        show(*drawn_part(shortlist))
        print_text(plain_part(shortlist))
