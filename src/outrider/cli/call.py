"""`outrider call`."""

import click

from outrider.cli.common import json_option, print_json


@click.command("call")
@click.argument("file", default="-")
@click.option("--list", "listing", is_flag=True, help="Print the operations with their JSON Schemas.")
@json_option
def command(file: str, listing: bool, as_json: bool) -> None:
    """Call outrider's pure functions over JSON Lines.

    Each line of FILE (by default, standard input) is a request, {"id", "op", "input"}. Each is answered at once and in
    order, with {"id", "output"} or {"id", "error"}. The output is always JSON.

    \b
    Example:
      echo '{"id": 1, "op": "classify_path", "input": {"path": "src/app.py"}}' | outrider call
    """
    from outrider.operations import describe_operations
    from outrider.workflows.call import answer_requests

    if listing:
        print_json(describe_operations())
        return
    for answer in answer_requests(file):
        print_json(answer, indent=0)
