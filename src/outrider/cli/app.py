"""The `outrider` command: its table of subcommands, and how failures reach the user."""

import os
from importlib import import_module
from itertools import chain
from typing import Any

import click

from outrider import __version__
from outrider.cli.common import warn
from outrider.errors import explain

__all__ = ["app"]

# The commands, under the headings of `--help`. Each is the `command` of the module of that name, which imports its
# workflow only when it runs.
_SECTIONS = {
    "Everyday commands": ("work", "init", "check", "scout", "learn"),
    "Prepare a task": ("policy", "brief", "map", "plan"),
    "Limit and measure an agent": ("governor", "replay", "calibrate", "config"),
    "For agents and other programs": ("mcp", "hook", "call"),
    "Less common": ("track-record", "score"),
}
_COMMANDS = tuple(chain.from_iterable(_SECTIONS.values()))
_INTERRUPTED = 130
_READER_LEFT = 141


def _load_command(name: str) -> click.Command:
    command: click.Command = import_module(f"outrider.cli.{name.replace('-', '_')}").command
    return command


class _App(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return _load_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # Names are padded to one width, so that the summaries line up across the sections.
        name_width = max(map(len, _COMMANDS))
        for heading, names in _SECTIONS.items():
            rows = []
            for name in names:
                summary = _load_command(name).get_short_help_str(formatter.width)
                rows.append((name.ljust(name_width), summary))
            with formatter.section(heading):
                formatter.write_dl(rows)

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


@click.group(
    cls=_App,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`outrider COMMAND --help` explains a command. The exit code is 0 for success, 1 for a verdict of no, 2 for "
    "bad usage or input, and 3 if GitHub, git, the disk or the agent's provider failed.",
)
@click.version_option(__version__, message="outrider %(version)s")
def app() -> None:
    """Take an issue to a tested branch with your own coding agent.

    outrider picks the issue, briefs the agent and checks its patch. It never calls a model and never writes to GitHub.

    \b
    Examples, in a clone of your project:
      outrider work --agent claude   # take the best issue to a branch
      outrider init                  # add the checks to your agent's chats
    """
