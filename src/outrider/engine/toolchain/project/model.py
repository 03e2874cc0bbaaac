"""The commands of one package, and what each language's module is given to find them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

from outrider.engine.records import Record
from outrider.engine.text import line_at
from outrider.engine.toolchain.runners.protocol import shell_path
from outrider.engine.toolchain.tree import FileTree

__all__ = ["Project", "ProjectQuery", "Purpose", "StatedCommand", "in_folder"]

Purpose = Literal["setup", "test", "test-file", "lint", "types", "all"]


class StatedCommand(Record, frozen=True):
    purpose: Purpose
    command: str
    """A shell line that runs from the repository's root."""
    path: str
    """The file that states it, or from which it follows."""
    line: int


class Project(Record, frozen=True):
    """How to work on one package of a repository. The other commands expect that `setup` has been run."""

    folder: str = ""
    language: str = ""
    setup: tuple[StatedCommand, ...] = ()
    """From a fresh clone to one whose tests can run, in order. It needs the network."""
    test: StatedCommand | None = None
    test_file: StatedCommand | None = None
    """Runs one test file: the one that was asked about, or the closest to it."""
    lint: StatedCommand | None = None
    types: StatedCommand | None = None
    check_setup: StatedCommand | None = None
    """Installs the linter and the type checker, where `setup` does not."""
    submodules: StatedCommand | None = None
    """Fills the submodules of a fresh clone. It is not part of `setup`, which also runs in copies without remotes."""
    also_stated: tuple[StatedCommand, ...] = ()
    """Other checks that the repository tells its contributors to run."""
    manifests: tuple[str, ...] = ()
    """The files on which `setup` depends."""

    @property
    def setup_line(self) -> str:
        """All of `setup` as one shell line. It is empty if there is nothing to set up."""
        steps = [step.command for step in self.setup]
        return " && ".join(f"({step})" if step.startswith("cd ") and len(steps) > 1 else step for step in steps)

    @property
    def commands(self) -> tuple[StatedCommand, ...]:
        """Every command, in the order in which a contributor needs them."""
        setup = (self.submodules, *self.setup, self.check_setup)
        return tuple(filter(None, (*setup, self.test, self.test_file, self.lint, self.types, *self.also_stated)))


@dataclass(frozen=True)
class ProjectQuery:
    tree: FileTree
    folder: str
    """Where the search for the package starts. It goes upwards from here."""
    tests: Sequence[str]
    """Test files in the package's language, the closest to the file in question first."""
    stated: Sequence[StatedCommand]
    """The checks that the repository's guides, tasks and CI state, the most deliberate first."""
    programs: Container[str] | None
    python: str

    def has(self, program: str) -> bool:
        return self.programs is None or program in self.programs

    def cite(self, purpose: Purpose, command: str, path: str, clue: str = "") -> StatedCommand:
        """Return a command whose source is the first line of a file that holds the clue."""
        text = self.tree.text(path)
        return StatedCommand(purpose, command, path, line_at(text, max(text.find(clue), 0)))


def in_folder(folder: str, command: str) -> str:
    return f"cd {shell_path(folder)} && {command}" if folder else command
