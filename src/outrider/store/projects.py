"""The repositories that the user has set up to run tests, each with the commands that the user gave."""

from typing import NamedTuple

from outrider.engine.text import printable
from outrider.sources.git import Git
from outrider.store.database import open_database

__all__ = ["ProjectCommands", "forget_project", "read_project", "save_project"]


class ProjectCommands(NamedTuple):
    """None means that the command is found from the repository's files."""

    test: str | None = None
    setup: str | None = None

    def replaced_by(self, test: str | None, setup: str | None) -> "ProjectCommands":
        """Return these commands with those that the user gives now. None keeps one, and an empty text forgets it."""
        return ProjectCommands(_chosen(test, self.test), _chosen(setup, self.setup))


def read_project(git: Git) -> ProjectCommands | None:
    """Return None if the user has not set this repository up."""
    query = "SELECT test_command, setup_command FROM projects WHERE git_folder = ?"
    with open_database(create=False) as database:
        row = database.execute(query, (_key(git),)).fetchone()
    return ProjectCommands(*row) if row else None


def save_project(git: Git, commands: ProjectCommands) -> None:
    """The commands are stored as they are, so the caller must keep credentials out of them."""
    with open_database() as database:
        database.execute("INSERT OR REPLACE INTO projects VALUES (?, ?, ?)", (_key(git), *commands))


def forget_project(git: Git) -> None:
    with open_database(create=False) as database:
        database.execute("DELETE FROM projects WHERE git_folder = ?", (_key(git),))


def _chosen(given: str | None, known: str | None) -> str | None:
    if given is None:
        return known
    return given.strip() or None


def _key(git: Git) -> str:
    return printable(str(git.common_folder))
