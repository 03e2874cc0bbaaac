"""The options and output that commands share. Importing this must stay cheap, for the sake of `--help`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from outrider.engine.text import printable
from outrider.errors import InputError

if TYPE_CHECKING:
    from datetime import datetime

__all__ = [
    "at_most_one",
    "json_option",
    "now_option",
    "parse_time_option",
    "print_json",
    "print_text",
    "sandbox_option",
    "task_file_option",
    "test_options",
    "text_or_file",
    "warn",
]

_Command = TypeVar("_Command", bound=Callable[..., object])


def parse_time_option(context: click.Context, parameter: click.Parameter, value: str | None) -> "datetime | None":
    from outrider.engine.times import require_time

    try:
        return None if value is None else require_time(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
sandbox_option = click.option(
    "--no-sandbox",
    "sandbox",
    flag_value=False,
    default=True,
    show_default=False,  # The default is that of `sandbox`, and would read as the flag's.
    help="Run commands without a sandbox, with your rights.",
)
task_file_option = click.option(
    "--task-file", metavar="FILE", help="Read the task from a file, or from standard input with -."
)
now_option = click.option(
    "--now", metavar="TIME", callback=parse_time_option, help="Use this ISO 8601 time in place of the current time."
)


def test_options(command: _Command) -> _Command:
    """Add the two options by which a user says how a repository's tests are run."""
    setup_help = "The command that installs what the tests need. It is saved for this repository; '' clears it."
    test_help = "The test command, in place of the detected one. It is saved for this repository; '' clears it."
    command = click.option("--setup", metavar="CMD", help=setup_help)(command)
    return click.option("--test-cmd", metavar="CMD", help=test_help)(command)


def at_most_one(**options: object) -> None:
    """Refuse options that exclude each other. Each is named as on the command line, with underscores."""
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value not in (None, False)]
    if len(given) > 1:
        raise click.UsageError(f"give {given[0]} or {given[1]}, not both")


def text_or_file(name: str, text: str | None, file: str | None) -> str | None:
    """The text that was given as `--NAME` or in `--NAME-file`."""
    from outrider.sources.files import read_text

    at_most_one(**{name: text, f"{name}_file": file})
    return text if file is None else read_text(file)


def print_json(result: object, *, indent: int = 2) -> None:
    from outrider.engine.records import json_bytes

    _write(json_bytes(result, indent=indent))


def print_text(text: str) -> None:
    """Print plain text or Markdown, with nothing in it that could steer a terminal."""
    _write(printable(text).removesuffix("\n").encode())


def warn(message: str) -> None:
    click.echo(f"outrider: {printable(message)}", err=True)


def _write(data: bytes) -> None:
    # As bytes, so that the output is UTF-8 with LF whatever the platform's locale.
    sys.stdout.flush()
    click.echo(data)
