"""One program on a command line: its options, and what can be known of their values before it runs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from outrider.engine.governor.submission import UNKNOWN_TARGET, Submission
from outrider.engine.toolchain.shell import Command

__all__ = ["FileReader", "Invocation", "ParsedOptions"]

FileReader = Callable[[str], str | None]
"""Returns the text of a file by its path from the line's starting folder, or None."""

_UNKNOWN_TEXT = "Its text or branch is not known until it runs; write them out, or put the text in a file."


class ParsedOptions(NamedTuple):
    values: dict[str, list[str]]
    """By long name, or by letter for a short switch."""
    operands: list[str]

    def all(self, name: str) -> list[str]:
        return self.values.get(name, [])

    def last(self, name: str) -> str | None:
        return self.values.get(name, [None])[-1]

    def has(self, *switches: str) -> bool:
        return any(self.last(switch) not in (None, "false", "0") for switch in switches)

    def split(self, name: str) -> list[str]:
        """Return the items of an option that takes a list with commas, and may be repeated."""
        return [item for value in self.all(name) for item in value.split(",")]


class Invocation(NamedTuple):
    command: Command
    arguments: Sequence[str]
    environment: Mapping[str, str]
    read: FileReader

    def options(self, valued: str) -> ParsedOptions:
        """Read the arguments as getopt_long and Go's pflag do.

        `valued` lists the options that take a value, each as `short/long` or `long`.
        """
        long_names: dict[str, str] = {}
        for entry in valued.split():
            long_names |= dict.fromkeys(entry.split("/"), entry.rpartition("/")[2])
        options = ParsedOptions({}, [])
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                options.operands.extend(words)
            elif word == "-" or not word.startswith("-"):
                options.operands.append(word)
            else:
                for name, value in _read_option(word, words, long_names):
                    options.values.setdefault(name, []).append(value)
        return options

    def known(self, text: object) -> str | None:
        """Return an argument if it is what the program will really get."""
        return text if isinstance(text, str) and self.command.knows(text) else None

    def read_file(self, name: str) -> str | None:
        if name in ("-", "/dev/stdin"):
            return self.command.stdin
        path = self.command.locate(name)
        if path in self.command.files:
            return self.command.files[path]
        return self.read(path)

    def keep_known(self, found: Submission, *, has_text: bool, host: str | None = None) -> Submission:
        """Keep of a submission only what is known, with a doubt for what is not."""
        doubts = list(found.doubts)
        target = self._target(found.target, host)
        if target and not self.known(target):
            doubts.append(UNKNOWN_TARGET)
        given = (found.title, found.description, found.base, found.head)
        title, description, base, head = known = tuple(map(self.known, given))
        is_incomplete = known != given or (has_text and description is None)
        if found.action == "open_pr" and is_incomplete:
            doubts.append(_UNKNOWN_TEXT)
        return found._replace(
            target=self.known(target), title=title, description=description, base=base, head=head, doubts=tuple(doubts)
        )

    def _target(self, named: str | None, host: str | None) -> str | None:
        target = named or self.environment.get("GH_REPO") or None
        host = host or self.command.variables.get("GH_HOST")
        if host and target and target.count("/") == 1:
            return f"https://{host}/{target}"
        return target


def _read_option(word: str, following: Iterator[str], long_names: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yield the names and values of `--name`, `--name=value` or a cluster of letters such as `-am`."""
    if word.startswith("--"):
        name, equals, value = word[2:].partition("=")
        yield name, next(following, "") if name in long_names and not equals else value
        return
    for end, letter in enumerate(word[1:], 2):
        if letter in long_names:
            yield long_names[letter], word[end:].removeprefix("=") or next(following, "")
            return
        yield letter, ""
