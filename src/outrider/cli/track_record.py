"""`outrider track-record`."""

from typing import Any

import click

from outrider.cli.common import json_option, now_option, print_json, print_text, warn


@click.command("track-record")
@click.argument("login")
@click.argument("repo", default=".")
@click.option("--prs", "pulls", metavar="FILE", multiple=True, help="Read a saved `gh` export instead of GitHub.")
@click.option("--incidents", metavar="FILE", help="Conduct records to check, as a JSON or YAML list.")
@now_option
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Summarise a contributor's public pull requests.

    It prints a Markdown block on the GitHub user LOGIN, for a pull request's description. The block is printed only if
    REPO, a folder or owner/name, has turned it on in its repo config (see docs/configuration.md).

    \b
    Example:
      outrider track-record octocat --prs prs.json
    """
    from outrider.report.progress import progress_bar
    from outrider.workflows.track_record import track_record

    with progress_bar() as progress:
        record = track_record(**options, progress=progress)
    if as_json:
        print_json(record)
        return
    for note in record.notes:
        warn(note)
    if record.markdown:
        print_text(record.markdown)
