"""What each runner's module provides, and what it is given."""

import posixpath
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from outrider.engine.toolchain.runners.results import CaseResult
from outrider.engine.toolchain.runners.words import unquote
from outrider.engine.toolchain.tree import FileTree, join

__all__ = ["DEEPEST_MODULE", "GLOB", "Launch", "Runner", "RunnerCall", "RunnerJob", "RunnerReport", "shell_path"]

DEEPEST_MODULE = 30
"""How many parts of a test's name may lead to its file. The rest may be any text, of any length."""
GLOB = re.compile(r"[*?{\[]|\.\.\.$|\$\(|`")
"""The start of the part of an operand that stands for many paths."""
_TAKES_A_PATH = re.compile(r"[<>]$|^--[\w.-]*(?:[dD]ir|directory|-path|[fF]ile|config|root|output|report)$")
"""A redirection, or an option of some plugin whose name shows that the next word is its value."""


@dataclass(frozen=True)
class RunnerCall:
    """The simple command that starts a runner. Its words are as they were written, with their quotes."""

    launcher: Sequence[str]
    """Variables, wrappers and launchers, such as `TZ=UTC uv run python -m`."""
    program: Sequence[str]
    """The words that name the runner, such as `go test`."""
    arguments: Sequence[str]
    folder: str
    """Where it runs, from the repository's root."""
    tree: FileTree

    def split_arguments(self, valued: Collection[str]) -> tuple[list[str], list[str]]:
        """Return the options, and the operands that name tests. `valued` are the options that take the next word."""
        options, operands = [], []
        previous = ""
        for word in self.arguments:
            is_value = previous in valued or _TAKES_A_PATH.search(previous)
            if not is_value and self._names_files(unquote(word)):
                operands.append(word)
            elif word != "--":
                options.append(word)
            previous = word
        return options, operands

    def with_operands(self, valued: Collection[str], operands: Sequence[str]) -> list[str]:
        """Return the arguments with other operands. With none, they stay as they are."""
        if not operands:
            return [word for word in self.arguments if word != "--"]
        return [*self.split_arguments(valued)[0], *operands]

    def _names_files(self, text: str) -> bool:
        if text.startswith("-") or not text:
            return False
        if GLOB.search(text):
            return True
        path = join(self.folder, text.partition(":")[0])
        return any(self.tree.is_file_or_folder(path + ending) for ending in ("", ".js"))

    def words(self, *arguments: str) -> list[str]:
        """Return the whole command, with these arguments in place of its own."""
        return [*self.launcher, *self.program, *arguments]

    def relative(self, path: str) -> str:
        """Return a path from the repository's root as the runner sees it."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}")


@dataclass(frozen=True)
class RunnerJob:
    """One start of a runner."""

    call: RunnerCall
    root: str
    """The absolute path of the repository."""
    reports: str
    """The absolute path of an empty folder for this job's reports and scripts."""
    files: Sequence[str] = ()
    """The test files to run, from the repository's root. With none, all that the command names are run."""
    names: Sequence[str] = ()
    """The tests to run within those files. With none, all of them are run."""

    def file_words(self) -> list[str]:
        return [shell_path(self.call.relative(path)) for path in self.files]

    def report_path(self, name: str) -> str:
        """Return the quoted path of a file in the folder for reports."""
        return shlex.quote(f"{self.reports}/{name}")

    def locate(self, path: str) -> str:
        """Return a path that the runner printed, as seen from the repository's root. It is empty if it lies outside."""
        absolute = posixpath.normpath(posixpath.join(self.root, self.call.folder, path))
        if not path or not absolute.startswith(f"{self.root}/"):
            return ""
        return absolute.removeprefix(f"{self.root}/")


class Launch(NamedTuple):
    words: Sequence[str]
    """The whole command, quoted for the shell."""
    scripts: Sequence[str] = ()
    """The files of the `reporters` folder that it needs in its folder for reports."""
    report_names: str = ""
    """For a runner that writes its reports inside the repository: their paths from there, as a glob."""
    settings: Mapping[str, str] = {}
    """Files of settings to write in the folder for reports, each with its text."""


@dataclass
class RunnerReport:
    cases: list[CaseResult] = field(default_factory=list)
    load_errors: dict[str, str] = field(default_factory=dict)
    is_complete: bool = False
    """Whether the runner reached its end."""
    output: str = ""
    """What the runner would have printed, if its report took the place of that."""
    unreached: Sequence[str] = ()
    """The test files that did not run because another one failed to compile."""

    def extend(self, other: "RunnerReport") -> None:
        self.cases += other.cases
        self.load_errors.update(other.load_errors)
        self.is_complete = self.is_complete and other.is_complete
        self.output += other.output
        self.unreached = [*self.unreached, *other.unreached]

    def add_load_error(self, path: str, text: str) -> None:
        """Add to a file's errors. Build tools print each one more than once."""
        known = self.load_errors.get(path, "")
        self.load_errors[path] = known if text in known else known + text


class Runner(Protocol):
    """A module of this package. Adding a runner is one such file, and its row in `registry`."""

    NAME: str
    """Empty if only its exit code counts."""

    def recognise(self, argv: Sequence[str]) -> int:
        """Return how many of the first words name this runner, or 0 if the command is something else."""

    def takes(self, call: RunnerCall, path: str) -> bool:
        """Return whether the file holds tests of a kind that this runner runs."""

    def operands(self, call: RunnerCall) -> Sequence[str]:
        """Return the words that name the files, folders or globs to which the command is limited."""

    def file_of(self, call: RunnerCall, name: str) -> str | None:
        """Return a file that `takes` accepts and that leads to the test with this name."""

    def narrow(self, job: RunnerJob) -> list[str]:
        """Return the arguments that a person would type to run the job's files and names."""

    def launch(self, job: RunnerJob) -> Launch:
        """Return the command that runs the job to its end and writes a report."""

    def variables(self, job: RunnerJob) -> Mapping[str, str]:
        """Return the text to add to variables so that the runner reports from inside a task, if that is possible."""

    def read(self, job: RunnerJob, reports: Mapping[str, str], output: str) -> RunnerReport:
        """Read the reports, which are given by their file names. This never raises, whatever they hold."""


def shell_path(path: str) -> str:
    """Quote a relative path so that neither the shell nor a runner takes it for anything else."""
    return shlex.quote(f"./{path}" if path.startswith(("-", "@", "+")) else path)
