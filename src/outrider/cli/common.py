"""The options and output that commands share. Importing this must stay cheap, for the sake of `--help`."""

import sys
from typing import TYPE_CHECKING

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
    "text_or_file",
    "warn",
]


def parse_time_option(context: click.Context, parameter: click.Parameter, value: str | None) -> "datetime | None":
    from outrider.engine.times import require_time

    try:
        return None if value is None else require_time(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from error


json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
now_option = click.option(
    "--now", metavar="TIME", callback=parse_time_option, help="Take this ISO 8601 time as the present."
)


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
