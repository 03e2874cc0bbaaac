"""`outrider config`."""

import click

from outrider.cli.common import json_option, print_json, print_text


@click.command("config")
@click.argument("repo", default=".", type=click.Path())
@json_option
def command(repo: str, as_json: bool) -> None:
    """Show the settings in force, and where data is stored.

    It lists your own limits (the operator policy) and the settings of the repository in the folder REPO. It creates
    nothing and shows no token.

    \b
    Example:
      outrider config
    """
    from outrider.report.config import describe_config
    from outrider.workflows.config import show_config

    config = show_config(repo)
    if as_json:
        print_json(config)
    else:
        print_text(describe_config(config))
