"""`outrider mcp`."""

import click

from outrider.cli.common import json_option


@click.command("mcp")
@json_option
def command(as_json: bool) -> None:
    """Run the MCP server that gives an agent outrider's tools.

    The tools are `policy`, `scout`, `map`, `brief`, `check`, `learn` and `keep_rule`. The server speaks the Model
    Context Protocol on standard input and output, so --json changes nothing. `outrider init` registers it for you.

    \b
    Example:
      claude mcp add --scope project outrider -- outrider mcp
    """
    from outrider.mcp.server import serve

    serve()
