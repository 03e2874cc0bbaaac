"""One simple command, with all that its line tells of it."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from outrider.engine.toolchain.shell._wrappers import program_name

LOOPS = ("for", "select", "while", "until")


class Redirection(NamedTuple):
    operator: str
    """With its descriptor: `>`, `2>&`, `<<`."""
    target: str
    """A file, a descriptor, or the text of a here-document."""


class Command(NamedTuple):
    """One simple command. Quotes are removed, and an expansion whose value is not known stays as it was written."""

    argv: tuple[str, ...]
    """Without variable prefixes and wrappers. Never empty."""
    text: str
    """As it was written, with them and its redirections."""
    before: str
    """The operator on its left: `&&`, `||`, `|`, `&` or `;` (a line break too). Empty for the first command."""
    after: str
    """The operator on its right. Empty for the last command, whose exit code is the line's."""
    wrappers: tuple[str, ...]
    """What it runs within, outermost first: `env`, `timeout`, `bash`, `eval`, `for`, or `$()` for a substitution."""
    variables: Mapping[str, str]
    """What the line puts in its environment, by prefix, `env` or `export`. An unset variable is empty."""
    redirections: tuple[Redirection, ...]
    folder: str
    """Where `cd` has led: `.` if nowhere, else relative to the start, or absolute."""
    stdin: str | None
    """What it is fed, if the line shows that."""
    files: Mapping[str, str | None]
    """The files that the line wrote before it, by their path from the start, with their text if that is known."""
    unknown: set[str]
    """The line's expansions whose value is not known."""

    @property
    def program(self) -> str:
        return program_name(self.argv[0])

    @property
    def repeats(self) -> bool:
        """Whether it may run any number of times."""
        return any(wrapper in (*LOOPS, "xargs") for wrapper in self.wrappers)

    def knows(self, text: str) -> bool:
        """Whether an argument, or a part of one, is what the program will really get."""
        return not (("$" in text or "`" in text) and any(source in text for source in self.unknown))

    def locate(self, path: str) -> str:
        """A path that it names, as seen from the start."""
        return join_path(self.folder, path)


def join_path(folder: str, path: str) -> str:
    return posixpath.normpath(path if re.match(r"~|[A-Za-z]:[/\\]", path) else posixpath.join(folder, path))
