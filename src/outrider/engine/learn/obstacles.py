"""Failures that are not the code's: of the sandbox or environment, of a command's spelling, of a path."""

import re
from collections.abc import Iterator

from outrider.engine.learn.knowledge import knowledge
from outrider.engine.learn.output import Fault, signs_in
from outrider.engine.learn.wording import command_name, is_plain
from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.shell import Command, program_name

__all__ = ["NO_FILE", "NO_MODULE", "NO_PROGRAM", "find_obstacles", "missing_files", "principals"]

NO_PROGRAM, NO_MODULE = ": command not found", ": no such module"
NO_FILE = re.compile(
    r"(?:File|Path) (?:\S+ )?(?:does not exist|not found)|ENOENT: no such file or directory, (?:open|stat)"
    r"|Could not read file because no file was found"
)

# Their output is other files' text, and their exit code is an answer.
_LOOKERS = frozenset(
    """cat head tail sed awk nl grep egrep rg ag ack diff cmp ls find fd tree wc sort uniq cut tr jq tee less stat file
    test [ [[ which type command cd pushd popd pwd echo printf export set source . true false sleep date pgrep
    select-object select-string out-string out-null write-host get-content get-childitem""".split()  # noqa: SIM905
)
_WORD = r"""['"`‘]?(?P<word>[\w.:@/+-]*\w)"""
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


def principals(line: str) -> list[Command]:
    """The commands of a line that do something, as opposed to looking or filtering."""
    return [command for command in commands_of(line) if command.program not in _LOOKERS]


def find_obstacles(line: str, output: str) -> list[Fault]:
    """Why a command could not do its job at all."""
    if not output:
        return []
    faults: list[Fault] = []
    programs = {command.program for command in principals(line)}
    for obstacle in knowledge().obstacles:
        applies = programs.intersection(obstacle.programs) if obstacle.programs else programs or obstacle.of_the_shell
        found = next(signs_in(output, obstacle.signs.items()), None) if applies else None
        if found and (obstacle.advice or not faults):
            faults.append(Fault(obstacle.kind, obstacle.signature, found.string))
    return faults or list(filter(None, [_misspelling(line, output)]))


def _misspelling(line: str, output: str) -> Fault | None:
    """The program, module, option or task that the line names and that is not there."""
    for found in signs_in(output, _NO_PROGRAM):
        word = program_name(found["word"])
        programs = ((program_name(launched(it.argv)[0]), it.program, *it.wrappers) for it in commands_of(line))
        if any(word in names for names in programs) and is_plain(word):
            return Fault("command", word + NO_PROGRAM, found.string, word)
        if (checks := find_checks(line)) and word not in checks[0].command.argv:
            name = command_name(checks[0].command.argv)
            return Fault("environment", f"{name}: tool not installed", found.string)
    for found in signs_in(output, _NO_MODULE):
        if any(found["word"] in command.argv[1:3] for command in principals(line)) and is_plain(found["word"]):
            return Fault("command", found["word"] + NO_MODULE, found.string, found["word"])
    for found in signs_in(output, _BAD_WORD):
        word = "-" * (" -- " in found[0]) + found["word"]
        for argv in (command.argv for command in commands_of(line)):
            at = next((at for at, argument in enumerate(argv) if at and word in re.split("[=,]", argument)), 0)
            if at and is_plain(word):
                return Fault("command", f"{command_name(argv[:at])} {word}", found.string, word)
    return None


def missing_files(line: str, output: str) -> Iterator[tuple[str, str]]:
    """The paths that a line named and that do not exist, as seen from where it started, with the output's line."""
    for found in signs_in(output, _NO_FILE):
        for command in (it for it in commands_of(line) if it.program not in ("rm", "mv")):
            named = (word.partition("::")[0] for word in command.argv)
            if path := next((it for it in named if it and f"/{found['word']}".endswith(f"/{it}")), None):
                yield command.locate(path), found.string
                break
