"""`outrider hook`. Without options it is answered by `hook_entry`, before click is loaded."""

import click

from outrider.cli.common import json_option, print_json, print_text, warn


@click.command("hook")
@click.option("--install", "settings", metavar="FILE", help="Add the hook to this settings file of Claude Code.")
@json_option
def command(settings: str | None, as_json: bool) -> None:
    """Put the governor before Claude Code's submissions.

    This is a PreToolUse hook for pull requests, issues and comments: it reads the event on standard input, and prints
    `deny`, `ask` or nothing. It guards against mistakes, and is no sandbox.

    \b
    Example:
      outrider hook --install ~/.claude/settings.json
    """
    if settings is None:
        from outrider.cli.hook_entry import answer_hook

        answer_hook()
        return
    from outrider.workflows.hook.install import install_hook

    done = install_hook(settings)
    if done.disabled:
        warn(f"{done.path} sets disableAllHooks; remove that, or the hook will not run")
    if as_json:
        print_json(done)
    else:
        print_text(f"{'Added the hook to' if done.changed else 'The hook is already in'} {done.path}: {done.command}")
