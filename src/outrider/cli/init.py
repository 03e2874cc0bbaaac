"""`outrider init`."""

import sys
from typing import Any

import click

from outrider.cli.common import at_most_one, json_option, print_json, print_text, test_options


@click.command("init")
@click.argument("repo", default=".")
@click.option("--agent", "agents", metavar="NAME", multiple=True, help="Set up only this agent. Repeatable.")
@test_options
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--undo", is_flag=True, help="Remove what `init` added.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation. It asks only in a terminal.")
@json_option
def command(repo: str, undo: bool, yes: bool, as_json: bool, dry_run: bool, **options: Any) -> None:
    """Add outrider's checks and tools to your coding agents.

    It sets up whichever of claude, codex, gemini, copilot, opencode and cursor are installed. Each gets the MCP server,
    a skill and hooks. In REPO, by default the current folder, the hooks send the agent back when its patch breaks a
    test, and hold its pull requests, issues and comments for your approval.

    It edits your agents' own settings, and no tracked file. Run it again to repair the set-up. The exit code is 1 if
    something is left for you to fix.

    \b
    Example:
      outrider init --agent claude --test-cmd "make test"
    """
    from outrider.mcp.server import list_tools
    from outrider.report.init import describe_init, describe_undo
    from outrider.workflows.init.setup import init, undo_init

    at_most_one(undo=undo, test_cmd=options["test_cmd"])
    at_most_one(undo=undo, setup=options["setup"])
    if undo:
        result = undo_init(repo, agents=options["agents"], dry_run=dry_run)
    else:
        if not (yes or dry_run or as_json):
            _confirm(repo, options)
        result = init(repo, dry_run=dry_run, **options)
        if not dry_run:
            list_tools()  # This fills a cache, so that even the server's first start is quick.
    if as_json:
        print_json(result)
    else:
        print_text(describe_undo(result) if undo else describe_init(result))
    if result.problems:
        raise click.exceptions.Exit(1)


def _confirm(repo: str, options: dict[str, Any]) -> None:
    from outrider.report.init import describe_init
    from outrider.workflows.init.setup import init

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return
    plan = init(repo, dry_run=True, **options)
    if plan.changed:
        print_text(describe_init(plan))
        if not click.confirm("\nGo ahead?", default=True):
            raise click.exceptions.Exit(1)
