"""Finding the runners in a command line, behind launchers, package scripts and tasks."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from outrider.engine.toolchain.commands import commands_of, find_checks, launched
from outrider.engine.toolchain.runners.protocol import Runner, RunnerCall
from outrider.engine.toolchain.runners.registry import RUNNERS
from outrider.engine.toolchain.runners.words import split_words, unquote
from outrider.engine.toolchain.shell import Command, program_name
from outrider.engine.toolchain.tasks import NODE_MANAGERS, PackageScript, package_script, task_lines
from outrider.engine.toolchain.tree import FileTree, folders_above, join

__all__ = ["OtherStep", "Piece", "RunnerStep", "split_line"]

_MAX_DEPTH = 5
_MAX_SCRIPTS = 100
_COVERAGE_WRAPPERS = ("c8", "nyc")
_NODE_WRAPPERS = (*_COVERAGE_WRAPPERS, "cross-env", "dotenv", "env-cmd", "istanbul", "node", *NODE_MANAGERS)
_OTHER_PACKAGES = frozenset(("-r", "--recursive", "-F", "--filter", "workspace", "workspaces", "-w", "--workspace"))
"""With these, a package manager starts the runner in folders that the command does not show."""
_PYTHON_WRAPPERS = ("pdm", "hatch", "pixi", "rye")
_COVERAGE_REPORT = re.compile(
    r"(?:coverage|c8|nyc|istanbul) (?:report|check-coverage|combine|html|xml)|codecov|coveralls"
)
_CHECKER = re.compile(r"--noEmit|(?:^|npx |-m |run |bin/)(?:mypy|pyright|tsd|attw|publint|xo|standard|eslint)(?!\S)")
"""Linters that have no row in `commands`, and type checkers. `tsc` is one only if it writes no files."""
_PREPARATION = re.compile(r"(?<![\w/.])(?:build|compile|prepare|pretest|setup|generate|fixtures|fix[:-]\w+)(?![\w/.])")
"""A step that the tests need, although its name, such as `build:test` or `fix-imports`, reads like a check."""
_REQUOTING_WRAPPERS = frozenset(("sh", "bash", "dash", "zsh", "eval", "xargs", "for", "while", "until"))


class RunnerStep(NamedTuple):
    runner: Runner
    call: RunnerCall
    task: str = ""
    """The command that hides the runner, such as `make test`. Only variables reach a runner in there."""


class OtherStep(NamedTuple):
    """A command that checks something, and that a run of a few tests leaves out."""

    text: str


Piece = str | RunnerStep | OtherStep


def split_line(line: str, tree: FileTree, folder: str = "") -> list[Piece]:
    """Cut a shell line into its runners and the text between them. Package scripts are written out."""
    return _Splitter(tree).split(line, folder, depth=0)


class _Splitter:
    def __init__(self, tree: FileTree) -> None:
        self._tree = tree
        self._scripts_read = 0

    def split(self, line: str, folder: str, depth: int) -> list[Piece]:
        pieces: list[Piece] = []
        done = 0
        for command in commands_of(line):
            start = line.find(command.text, done)
            if start < 0 or not _REQUOTING_WRAPPERS.isdisjoint(command.wrappers):
                return self._task(line, [line], folder, depth) if depth == 0 else [line]
            pieces.append(line[done:start])
            pieces += self._split_command(command, join(folder, command.folder), depth)
            done = start + len(command.text)
        return [*pieces, line[done:]]

    def _split_command(self, command: Command, folder: str, depth: int) -> list[Piece]:
        if _COVERAGE_REPORT.match(" ".join(launched(command.argv))):
            return ["true"] if depth else [OtherStep(command.text)]
        script = package_script(launched(command.argv), folder, self._tree)
        if script:
            return self._split_script(command, script, folder, depth)
        if step := self._find_runner(command, folder):
            return [self._with_yarn(step) if depth else step]
        task = self._task(command.text, task_lines(launched(command.argv), folder, self._tree), folder, depth)
        return task if _has_runner(task) else [_other_piece(command.text, command.text, depth)]

    def _split_script(self, command: Command, script: PackageScript, folder: str, depth: int) -> list[Piece]:
        self._scripts_read += 1
        piece = _other_piece(command.text, script.line, depth)
        if depth >= _MAX_DEPTH or self._scripts_read > _MAX_SCRIPTS or "npm_package_" in script.line:
            return [piece]
        inner = self.split(script.line, script.folder, depth + 1)
        # A step such as `pnpm build` is written out too, since pnpm may have been there only for the set-up.
        if _has_runner(inner) or (depth and command.program == "pnpm" and piece == command.text):
            return [_script_opening(command, script, folder), *inner, " )"]
        return [piece]

    def _with_yarn(self, step: RunnerStep) -> RunnerStep:
        """Start a script's runner through Yarn if Plug'n'Play takes the place of `node_modules`."""
        launcher = step.call.launcher
        if not self._tree.nearest(step.call.folder, ".pnp.cjs") or "yarn" in launcher:
            return step
        variables = [word for word in launcher if re.match(r"\w+=", word)]
        others = [word for word in launcher if word not in variables]
        return step._replace(call=replace(step.call, launcher=[*variables, "yarn", "exec", *others]))

    def _find_runner(self, command: Command, folder: str) -> RunnerStep | None:
        if program_name(command.argv[0]) in NODE_MANAGERS and not _OTHER_PACKAGES.isdisjoint(command.argv[1:3]):
            return None
        words = split_words(command.text)
        texts = [unquote(word) for word in words]
        for argv in _possible_programs(command.argv):
            for runner in RUNNERS:
                length = runner.recognise(argv)
                if length and argv[0] in texts and {"--help", "--version"}.isdisjoint(argv):
                    start = _position(argv, command.argv, texts)
                    launcher = _without_coverage(words[:start])
                    program, arguments = words[start : start + length], words[start + length :]
                    return RunnerStep(runner, RunnerCall(launcher, program, arguments, folder, self._tree))
        return None

    def _task(self, text: str, lines: Sequence[str], folder: str, depth: int) -> list[Piece]:
        steps = self._steps_in(lines, folder, depth)
        # A second runner would overwrite the report of the first, or go unread.
        if len(steps) != 1:
            return [text]
        return [steps[0]._replace(task=text)]

    def _steps_in(self, lines: Sequence[str], folder: str, depth: int) -> list[RunnerStep]:
        steps = []
        for line in lines if depth < _MAX_DEPTH else ():
            for command in commands_of(line):
                place = join(folder, command.folder) if command.knows(command.folder) else folder
                if step := self._find_runner(command, place):
                    steps.append(step)
                elif self._scripts_read < _MAX_SCRIPTS and (inner := task_lines(command.argv, place, self._tree)):
                    self._scripts_read += 1
                    steps += self._steps_in(inner, place, depth + 1)
        return steps


def _has_runner(pieces: Sequence[Piece]) -> bool:
    return any(isinstance(piece, RunnerStep) for piece in pieces)


def _possible_programs(argv: Sequence[str]) -> list[Sequence[str]]:
    """Return the tails of a command at which a runner's name may stand."""
    started = launched(argv)
    tails = [started]
    if program_name(started[0]) in (*_NODE_WRAPPERS, *_PYTHON_WRAPPERS) and {"add", "install", "i"}.isdisjoint(
        started[1:2]
    ):
        tails += [started[index:] for index in range(1, len(started)) if not started[index].startswith("-")]
    return tails


def _position(tail: Sequence[str], argv: Sequence[str], texts: Sequence[str]) -> int:
    """Return where a tail starts among the written words. Its name may come earlier, as in `--with pytest pytest`."""
    earlier = argv[: len(argv) - len(tail)].count(tail[0])
    positions = [index for index, text in enumerate(texts) if text == tail[0]]
    return positions[min(earlier, len(positions) - 1)]


def _without_coverage(launcher: list[str]) -> list[str]:
    """Remove `c8` or `nyc` with its options, since its thresholds would fail a run of a few tests."""
    for start, word in enumerate(launcher):
        if program_name(word) in _COVERAGE_WRAPPERS:
            # nyc also loads compilers for the tests, and then it has to stay.
            if "--require" in " ".join(launcher[start:]):
                return [*launcher[: start + 1], "--check-coverage=false", *launcher[start + 1 :]]
            rest = [index for index in range(start + 1, len(launcher)) if launcher[index] in _NODE_WRAPPERS]
            return launcher[:start] + launcher[min(rest, default=len(launcher)) :]
    return launcher


def _script_opening(command: Command, script: PackageScript, folder: str) -> str:
    """Open a subshell with the folder and the variables that a package manager gives its scripts."""
    depth = len(list(folders_above(script.folder)))
    programs = ":".join(f"$PWD/{'../' * level}node_modules/.bin" for level in range(depth))
    assignments = [word for word in split_words(command.text) if word.partition("=")[0] in command.variables]
    if script.name:
        assignments.append(f"npm_lifecycle_event={shlex.quote(script.name)}")
    target = shlex.quote("./" + posixpath.relpath(f"/{script.folder}", f"/{folder}"))
    return f'( cd {target} && export PATH="{programs}:$PATH" {" ".join(assignments)} && '


def _other_piece(text: str, content: str, depth: int) -> Piece:
    """Return what becomes of a command without a runner. For a script, `content` is what the script runs."""
    if _PREPARATION.search(text) and not _CHECKER.search(text):
        return text
    families = {check.family for check in find_checks(text)}
    only_checks = bool(commands_of(content)) and all(_CHECKER.search(command.text) for command in commands_of(content))
    is_linter = bool(families & {"lint", "audit", "format"}) or only_checks
    if is_linter and depth:
        return "true"  # A script's linter is not a test, and its complaint would keep the tests from starting.
    if is_linter or "test" in families:
        return OtherStep(text)
    return text
