"""Commands that fail for where they were run: in a subfolder, or in a checkout without its dependencies."""

import re
from collections.abc import Sequence

from outrider.engine.learn.events import NEVER_RAN
from outrider.engine.learn.faults import Fault
from outrider.engine.learn.obstacles import NO_TOOL
from outrider.engine.learn.occurrences import Lesson, Occurrence
from outrider.engine.learn.paths import checkout_path, is_in_checkout, normal_path
from outrider.engine.learn.steps import LogStep
from outrider.engine.learn.wording import bypasses_guard, safe_command
from outrider.engine.toolchain.commands import commands_of
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.shell import Command

__all__ = ["left_in_subfolder", "not_installed"]

_SUBFOLDER = Lesson(
    "The shell stays in the folder of the last `cd`, where paths from the repository's root fail: "
    "write `(cd FOLDER && COMMAND)`, or use absolute paths.",
    phrases=(("absolute paths", "cd"), ("subshell", "cd"), ("working directory", "cd"), ("repo root", "cd")),
)
_KEEPS_ITS_FOLDER = ("claude-code", "copilot-cli", "specstory", "cursor")
_RETURN_WITHIN = 4
_MISSING_PACKAGE = re.compile(
    r"""(?:Cannot find (?:module|package)|Failed to resolve import|Can't resolve) ['"](?![./~]|@/)|No module named"""
    r"|node_modules (?:missing|state file)|Could not find .* in locally installed gems|Unchecked dependencies"
)
_INSTALL = re.compile(
    r"(?:corepack )?(?:(?:npm|pnpm|bun) (?:install|i|ci)|yarn(?: install)?|uv sync"
    r"|(?:poetry|pipenv|pdm|bundle|composer) install"
    r"|mix deps\.get|(?:uv |python3? -m )?pip3? install (?:-r \S+|-e \.\S*))(?: --?[\w=-]+)*"
)


def left_in_subfolder(earlier: Sequence[LogStep], step: LogStep, following: Sequence[LogStep]) -> Occurrence | None:
    """Return an occurrence if a command missed a file or a task because an earlier `cd` still held."""
    if not step.not_found or step.origin.agent not in _KEEPS_ITS_FOLDER:
        return None
    logged = checkout_path(step.event.cwd, "", normal_path(step.origin.cwd)) if step.event.cwd else "."
    folder = logged if logged != "." else _last_cd(earlier)
    if folder == "." or not is_in_checkout(folder):
        return None
    calls, cure = _way_back(step, following)
    if not (cure or (logged != "." and _repeats_folder(step, folder))):
        return None
    return Occurrence(Fault("environment", "shell left in a subfolder", step.not_found), step, calls, _SUBFOLDER, cure)


def not_installed(earlier: Sequence[LogStep], step: LogStep, following: Sequence[LogStep]) -> Occurrence | None:
    """Return an occurrence if a package was missing, and the agent then installed what the project declares."""
    shown = _missing_package(step)
    if not shown or any(describe_file(path).role == "manifest" for path in _edited(earlier)):
        return None
    for calls, later in enumerate(following, 2):
        if install := _install_in(later):
            rule = f"A new checkout or worktree lacks the project's dependencies: run `{install}` first."
            lesson = Lesson(rule, phrases=((install, "worktree"), (install, "first"), (install, "before")))
            fault = Fault("environment", "dependencies not installed", shown)
            return Occurrence(fault, step, calls, lesson, later.event.text)
    return None


def _last_cd(earlier: Sequence[LogStep]) -> str:
    """Return where the latest `cd` led, for a log that does not follow the shell's folder."""
    for step in reversed(earlier):
        if step.event.kind == "shell" and step.event.text.startswith("cd "):
            commands = commands_of(step.event.text)
            if commands and commands[0].argv[1:]:
                return checkout_path(commands[0].argv[1], "", step.root)
    return "."


def _repeats_folder(step: LogStep, folder: str) -> bool:
    """Return whether a command names a path as it is seen from above the folder that it runs in."""
    parts = folder.split("/")
    for command in commands_of(step.event.text):
        for word in command.argv[1:]:
            start = word.removeprefix("./").partition("/")[0]
            if command.folder == "." and start in (parts[0], parts[-1]) and ("/" in word or command.program == "cd"):
                return True
    return False


def _way_back(step: LogStep, following: Sequence[LogStep]) -> tuple[int, str]:
    """Return the calls that it cost, and the line that went back to the root and ran the same command there."""
    failed = set(_unpiped(commands_of(step.event.text)))
    went_back = False
    for calls, later in enumerate(following[:_RETURN_WITHIN], 2):
        if later.event.kind != "shell":
            continue
        commands = commands_of(later.event.text)
        went_back |= any(_goes_up(command.argv, step.root) for command in commands)
        if went_back and not failed.isdisjoint(_unpiped(commands)) and not later.not_found:
            return calls, later.event.text
    return 2, ""


def _unpiped(commands: Sequence[Command]) -> list[tuple[str, ...]]:
    return [command.argv for command in commands if command.before != "|" and command.program not in ("cd", "echo")]


def _goes_up(argv: Sequence[str], root: str) -> bool:
    if argv[0] != "cd" or len(argv) != 2:
        return False
    target = normal_path(argv[1])
    return target in (root, "-") or set(target.split("/")) == {".."} or "--show-toplevel" in target


def _missing_package(step: LogStep) -> str:
    lines = [fault.line for fault in step.faults if fault.signature.endswith(NO_TOOL)]
    for line in (*step.error_lines, *(fault.line for fault in step.faults), *step.error.splitlines()):
        if _MISSING_PACKAGE.search(line):
            lines.append(line)
    return lines[0] if lines else ""


def _edited(steps: Sequence[LogStep]) -> list[str]:
    return [path for step in steps if step.changed_files for path in step.event.paths]


def _install_in(step: LogStep) -> str:
    if step.event.kind != "shell" or step.outcome in NEVER_RAN:
        return ""
    for command in commands_of(step.event.text):
        line = " ".join(command.argv)
        if _INSTALL.fullmatch(line) and not bypasses_guard(line) and "-g" not in command.argv:
            return safe_command([word for word in command.argv if word not in ("-q", "--silent", "--quiet")])
    return ""
