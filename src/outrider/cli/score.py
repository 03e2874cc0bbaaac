"""`outrider score`."""

from typing import Any

import click

from outrider.cli.common import json_option, now_option, print_json


@click.command("score")
@click.argument("repo", default=".")
@click.option("--base", metavar="REF", help="The branch that the work goes into. By default it is detected.")
@click.option("--diff", metavar="FILE", help="Score this diff instead of the branch.")
@click.option("--registry", metavar="FILE", help="Gittensor's master_repositories.json, or this repository's entry.")
@click.option("--constants", metavar="FILE", help="Gittensor's constants.py. It is read, and never run.")
@click.option("--facts", metavar="FILE", help="Your record as a contributor, as JSON or YAML.")
@click.option("--issues", metavar="FILE", multiple=True, help="A saved `gh` export of issues or pull requests.")
@click.option("--label", "labels", metavar="LABEL", multiple=True, help="A label that the pull request will have.")
@click.option("--login", default="", help="Your GitHub login, to find your open work in the exports.")
@click.option("--target", "name", metavar="OWNER/NAME", help="The repository's name, if its remotes do not give it.")
@now_option
@json_option
def command(as_json: bool, **options: Any) -> None:
    """Estimate the reward that a branch would earn if merged.

    This is only for contributors to Gittensor, a network that pays for merged pull requests in the repositories of its
    registry. It also says whether the repository is worth more work. It fetches nothing, and promises no payout.

    \b
    Example:
      outrider score --registry master_repositories.json --facts me.yml --label bug
    """
    from outrider.workflows.score import score

    report = score(**options)
    if as_json:
        print_json(report)
    else:
        from outrider.report.score import show_score

        show_score(report)
