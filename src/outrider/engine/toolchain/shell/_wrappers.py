"""Programs whose job is to run another command."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple


class _Wrapper(NamedTuple):
    valued: str = ""
    """The options that take a value."""
    operands: int = 0
    """The words between the options and the command."""
    inert: str = ""
    """The options with which it runs nothing."""


_WRAPPERS = {
    "builtin": _Wrapper(),
    "caffeinate": _Wrapper("-t -w"),
    "command": _Wrapper(inert="-v -V"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u --unset -C --chdir -P"),
    "exec": _Wrapper("-a"),
    "gtimeout": _Wrapper("-s --signal -k --kill-after", operands=1),
    "ionice": _Wrapper("-c -n"),
    "nice": _Wrapper("-n --adjustment"),
    "noglob": _Wrapper(),
    "nohup": _Wrapper(),
    "setsid": _Wrapper(),
    "stdbuf": _Wrapper("-i -o -e"),
    "sudo": _Wrapper("-u --user -g --group -C -D --chdir -h -p -r -t -T -U", inert="-l --list"),
    "time": _Wrapper("-f --format -o --output"),
    "timeout": _Wrapper("-s --signal -k --kill-after", operands=1),
    "xargs": _Wrapper("-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s"),
}
_CHANGES_FOLDER = {("env", "-C"), ("env", "--chdir"), ("sudo", "-D"), ("sudo", "--chdir")}
_UNSETS = {("env", "-u"), ("env", "--unset")}
_SPLITS_STRING = {("env", "-S"), ("env", "--split-string")}
_SHELLS = {"ash", "bash", "dash", "fish", "ksh", "sh", "zsh"}
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*\+?)=")


class Unwrapped(NamedTuple):
    argv: Sequence[str]
    wrappers: tuple[str, ...]
    variables: dict[str, str]
    folders: list[str]


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """`gh`, for `gh`, `/usr/bin/gh` and `C:\\bin\\GH.exe`."""
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def unwrap(argv: Sequence[str]) -> Unwrapped:
    """Return the command inside any wrappers, with the variables and folders that they give it."""
    wrappers: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    folders: list[str] = []
    start = 0
    while (name := program_name(argv[start])) in _WRAPPERS:
        options, end = _read_options(_WRAPPERS[name], argv, start + 1)
        for option, value, following in options:
            if not option.startswith("-"):
                variables[option] = value
            elif (name, option) in _CHANGES_FOLDER:
                folders.append(value)
            elif (name, option) in _UNSETS:
                variables[value] = ""
            elif (name, option) in _SPLITS_STRING:
                script = " ".join([value, *argv[following:]])
                return Unwrapped(["sh", "-c", script], (*wrappers, name), variables, folders)
        if end >= len(argv):
            break
        wrappers += (name,)
        start = end
    return Unwrapped(argv[start:], wrappers, variables, folders)


def _read_options(wrapper: _Wrapper, argv: Sequence[str], at: int) -> tuple[list[tuple[str, str, int]], int]:
    """Return each option with its value and the position after it, and the position of the wrapped command."""
    options: list[tuple[str, str, int]] = []
    while at < len(argv) and (argv[at].startswith("-") or ASSIGNMENT.match(argv[at])):
        option, equals, value = argv[at].partition("=")
        if option in ("--help", "--version", *wrapper.inert.split()):
            return options, len(argv)
        at += 1
        if not equals and option in wrapper.valued.split():
            value = "".join(argv[at : at + 1])
            at += 1
        options.append((option, value, at))
    return options, at + wrapper.operands


def shell_operands(argv: Sequence[str]) -> tuple[str, Sequence[str]] | None:
    """If this starts a shell that runs something: its one-letter options, and the words after them."""
    if program_name(argv[0]) not in _SHELLS:
        return None
    letters, at = "", 1
    while at < len(argv) and argv[at].startswith(("-", "+")):
        short = "" if argv[at].startswith("--") else argv[at][1:]
        letters += short
        at += 2 if short.endswith(("o", "O")) or argv[at] in ("--rcfile", "--init-file") else 1
    return None if "n" in letters else (letters, argv[at:])
