"""The `outrider` command: its table of subcommands, and how failures reach the user."""

import os
from importlib import import_module
from typing import Any

import click

from outrider import __version__
from outrider.cli.common import warn
from outrider.errors import explain

__all__ = ["app"]

# Each is the `command` of the module of that name, which imports its workflow only when it runs.
_COMMANDS = (
    "work",
    "init",
    "policy",
    "scout",
    "map",
    "brief",
    "plan",
    "check",
    "score",
    "governor",
    "hook",
    "track-record",
    "replay",
    "calibrate",
    "learn",
    "mcp",
    "call",
    "config",
)
_INTERRUPTED = 130
_READER_LEFT = 141


class _App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"outrider.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            os._exit(_READER_LEFT)  # not click's 1, which would read as a verdict
        except (KeyboardInterrupt, click.Abort):
            warn("interrupted")
            ctx.exit(_INTERRUPTED)
        except Exception as error:
            if os.environ.get("OUTRIDER_DEBUG"):
                raise
            failure = explain(error)
            warn(str(failure))
            ctx.exit(failure.exit_code)


@click.group(cls=_App, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, message="outrider %(version)s")
def app() -> None:
    """The deterministic layer around a coding agent. It never calls a model and never writes to GitHub.

    \b
    Example:
      outrider scout pallets/click

    Exit codes: 0 done; 1 a verdict of no; 2 bad usage or input; 3 GitHub, git or the disk failed.
    """
