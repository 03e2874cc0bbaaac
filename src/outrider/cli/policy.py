"""`outrider policy`."""

import click

from outrider.cli.common import json_option, print_json, print_text, warn
from outrider.errors import SourceError


@click.command("policy")
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@json_option
def command(targets: tuple[str, ...], as_json: bool) -> None:
    """Read a project's AI policy: is AI work welcome there?

    A TARGET is a file, a folder, owner/name or a GitHub URL, by default the current folder; - is standard input. The
    answer is banned, conditional, welcome, silent or unclear, with the sentences that show it. The exit code is 1 if
    any target bans AI work.

    \b
    Example:
      outrider policy . pallets/click
    """
    from outrider.report.policy import describe_policies
    from outrider.report.progress import progress_bar
    from outrider.workflows.policy import policy

    with progress_bar() as progress:
        results = policy(*targets or ["."], progress=progress)
    if as_json:
        print_json(results)
    else:
        print_text(describe_policies(results))
    failures = dict.fromkeys(result.error for result in results if result.error)
    for failure in failures:
        warn(failure)
    if not all(result.allowed for result in results):
        raise click.exceptions.Exit(1)
    if failures:
        raise click.exceptions.Exit(SourceError.exit_code)
