"""`outrider mcp`."""

import click

from outrider.cli.common import json_option


@click.command("mcp")
@json_option
def command(as_json: bool) -> None:
    """Serve some of these commands to an agent, over MCP.

    They are policy, scout, map, brief, check and learn. It speaks the Model Context Protocol, which is always JSON, on
    standard input and output. `outrider init` registers it.

    \b
    Example:
      claude mcp add --scope project outrider -- outrider mcp
    """
    from outrider.mcp.server import serve

    serve()
