"""Failures that are not the code's: of the sandbox or environment, of a command's spelling, of a path."""

import re
from collections.abc import Iterator

from outrider.engine.learn.faults import Fault
from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.wording import command_name, is_plain
from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.output import signs_in
from outrider.engine.toolchain.shell import Command, program_name

__all__ = [
    "NO_FILE",
    "NO_MODULE",
    "NO_PROGRAM",
    "NO_TOOL",
    "find_obstacles",
    "main_commands",
    "missing_files",
    "not_found_line",
]

# The endings of signatures.
NO_PROGRAM = ": command not found"
NO_MODULE = ": no such module"
NO_TOOL = ": tool not installed"
NO_FILE = re.compile(
    r"(?:File|Path) (?:\S+ )?(?:does not exist|not found)|ENOENT: no such file or directory, (?:open|stat)"
    r"|Could not read file because no file was found"
)

# Their output is other files' text, and their exit code is an answer.
_ONLY_LOOK = frozenset(
    """cat head tail sed awk nl grep egrep rg ag ack diff cmp ls find fd tree wc sort uniq cut tr jq tee less stat file
    test [ [[ which type command cd pushd popd pwd echo printf export set source . true false sleep date pgrep
    select-object select-string out-string out-null write-host get-content get-childitem""".split()  # noqa: SIM905
)
_WORD = r"""['"`‘]?(?P<word>[\w.:@/+-]*\w)"""
# These endings are reserved (RFC 2606), so such a name is not found even where there is a network.
_MADE_UP_HOST = re.compile(r"(?:lookup|host(?:name)?:?|ENOTFOUND) [\w.-]{1,253}\.(?:invalid|example)(?![\w.-])")
_NO_PROGRAM = (
    ("not found", rf"command not found: {_WORD}"),
    ("not found", rf"(?:^|\s){_WORD}: (?:command )?not found$"),
    ("not found", rf"Command {_WORD}\" not found"),
    ("env: ", rf"env: {_WORD}['’]?: No such file"),
    ("is not recognized as", rf"'{_WORD}' is not recognized"),
)
_NO_MODULE = (("No module named", rf"No module named {_WORD}"),)
_UNKNOWN = r"(?i)(?:unknown|unrecogni[sz]ed|invalid|unexpected|illegal|no such) (?:shorthand )?(?:sub)?"
_BAD_WORD = (
    *((noun, rf"{_UNKNOWN}{noun}s?:? {_WORD}") for noun in ("flag", "option", "argument", "command")),
    ("option -- ", r"(?:illegal|invalid) option -- '?(?P<word>\w)"),
    ("not found", rf"Script not found {_WORD}"),
    ("not found", rf"(?:Command|Task) {_WORD}['\"] not found"),
    ("could not be found", rf"The task {_WORD}"),
    ("JSON field", rf"Unknown JSON field: {_WORD}"),
    ("not defined", rf"flag provided but not defined: {_WORD}"),
    ("issing script", rf"[Mm]issing script: {_WORD}"),
    ("No rule to make", rf"No rule to make target {_WORD}"),
    ("no task", rf"no task {_WORD}"),
    ("does not contain recipe", rf"recipe {_WORD}"),
)
_PATH = r"""['"]?(?P<word>[^\s:'"]+)['"]?"""
_NO_FILE = (
    ("No such file or directory", rf"(?:^|\s){_PATH}: (?:open: )?No such file or directory"),
    ("o such file or directory: ", rf"o such file or directory: {_PATH}$"),
    ("No such file or directory", rf"(?:can't open file|cannot open) {_PATH}(?: for reading)?:"),
    ("Cannot find path", rf"Cannot find path {_PATH}"),
    ("file or directory not found: ", rf"not found: {_PATH}"),
)
_NOT_HERE = (
    ("o such file or directory", ""),
    ("did not match any", r"pathspec|filters"),
    ("ambiguous argument", r"path not in the working tree"),
    ("not found", r"(?:directory|Script) not found"),
    ("issing script", ""),
    ("No rule to make target", ""),
    ("o test files found", ""),
    ("could not find `Cargo.toml`", ""),
)
_NEAR_START = 1000


def main_commands(line: str) -> list[Command]:
    """Return the commands of a line that do something, as opposed to looking or filtering."""
    return [command for command in commands_of(line) if command.program not in _ONLY_LOOK]


def not_found_line(output: str) -> str:
    """Return the line which says that a file or a task is not there, as one does in the wrong folder."""
    found = next(signs_in(output[:_NEAR_START], _NOT_HERE), None)
    return found.string if found else ""


def find_obstacles(line: str, output: str) -> list[Fault]:
    """Return why a command could not do its job at all."""
    if not output:
        return []
    faults = _known_obstacles(line, output)
    if faults:
        return faults
    fault = _missing_program(line, output) or _missing_module(line, output) or _unknown_word(line, output)
    return [fault] if fault else []


def missing_files(line: str, output: str) -> Iterator[tuple[str, str]]:
    """Yield each path that a line named and that does not exist, as seen from its start, with the output's line."""
    for found in signs_in(output, _NO_FILE):
        if path := _named_path(line, found["word"]):
            yield path, found.string


def _named_path(line: str, reported: str) -> str:
    for command in commands_of(line):
        if command.program in ("rm", "mv"):
            continue
        for word in command.argv:
            path = word.partition("::")[0]
            if path and f"/{reported}".endswith(f"/{path}"):
                return command.locate(path)
    return ""


def _known_obstacles(line: str, output: str) -> list[Fault]:
    faults: list[Fault] = []
    programs = {command.program for command in main_commands(line)}
    for obstacle in knowledge().obstacles:
        if not obstacle.applies_to(programs):
            continue
        signs = signs_in(output, obstacle.signs.items())
        found = next((sign for sign in signs if not _MADE_UP_HOST.search(sign.string)), None)
        # An obstacle without advice is a catch-all.
        if found and (obstacle.advice or not faults):
            faults.append(Fault(obstacle.kind, obstacle.signature, found.string))
    return faults


def _missing_program(line: str, output: str) -> Fault | None:
    for found in signs_in(output, _NO_PROGRAM):
        word = program_name(found["word"])
        if is_plain(word) and any(word in _programs_of(command) for command in commands_of(line)):
            return Fault("command", word + NO_PROGRAM, found.string, word)
        checks = find_checks(line)
        if checks and word not in checks[0].command.argv:
            return Fault("environment", command_name(checks[0].command.argv) + NO_TOOL, found.string)
    return None


def _programs_of(command: Command) -> tuple[str, ...]:
    return (program_name(launched(command.argv)[0]), command.program, *command.wrappers)


def _missing_module(line: str, output: str) -> Fault | None:
    for found in signs_in(output, _NO_MODULE):
        word = found["word"]
        if is_plain(word) and any(word in command.argv[1:3] for command in main_commands(line)):
            return Fault("command", word + NO_MODULE, found.string, word)
    return None


def _unknown_word(line: str, output: str) -> Fault | None:
    """Return the option, subcommand or task that the line names and that its program does not know."""
    for found in signs_in(output, _BAD_WORD):
        word = f"-{found['word']}" if " -- " in found[0] else found["word"]
        for command in commands_of(line) if is_plain(word) else ():
            if command.program == "git" and "unexpected argument" in found[0]:
                continue  # git has no such message, so a wrapper or a hook printed it.
            for at, argument in enumerate(command.argv[1:], 1):
                if word in re.split("[=,]", argument):
                    return Fault("command", f"{command_name(command.argv[:at])} {word}", found.string, word)
    return None
