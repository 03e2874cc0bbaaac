"""`outrider hook`. An installed hook is answered by `hook_entry`, before click is loaded."""

import click

from outrider.cli.common import at_most_one, json_option, print_json, print_text, warn
from outrider.engine.hook.clients import HOOK_CLIENTS


@click.command("hook")
@click.option(
    "--client", type=click.Choice(list(HOOK_CLIENTS)), help="The agent that sends the event. By default it is detected."
)
@click.option("--init-only", is_flag=True, help="Guard submissions only in repositories where `init` was run.")
@click.option(
    "--install",
    "settings",
    metavar="FILE",
    help="Guard submissions in every repository, through this Claude Code settings file.",
)
@json_option
def command(client: str | None, init_only: bool, settings: str | None, as_json: bool) -> None:
    """Handle a hook event from a coding agent.

    `outrider init` installs the hook, and the agent runs it with an event on standard input. It asks the governor
    before each pull request, issue and comment, and sends the agent back if it stops with a broken patch. It guards
    against mistakes, and is not a sandbox.

    \b
    Example:
      outrider hook --install ~/.claude/settings.json
    """
    if settings is None:
        from outrider.cli.hook_entry import answer_hook

        answer_hook(client, init_only=init_only)
        return
    from outrider.workflows.hook.install import install_hook

    at_most_one(install=settings, client=client, init_only=init_only)
    done = install_hook(settings)
    if done.disabled:
        warn(f"{done.path} sets disableAllHooks; remove that, or the hook will not run")
    if as_json:
        print_json(done)
    else:
        print_text(f"{'Added the hook to' if done.changed else 'The hook is already in'} {done.path}: {done.command}")
