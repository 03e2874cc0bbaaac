"""The commands that the hooks will run in a repository."""

from outrider.engine.records import Record
from outrider.engine.toolchain.project import find_project
from outrider.harness.testrun import InstalledPrograms, folder_tree
from outrider.sources.git import Git
from outrider.sources.installed import find_installed
from outrider.store.projects import ProjectCommands
from outrider.workflows.proof.plans import plan_runs

__all__ = ["InitCommands", "commands_to_show"]


class InitCommands(Record, frozen=True):
    test: str | None = None
    setup: str | None = None
    """Unless the user gave it, it runs only if the tests cannot start with what is installed."""


def commands_to_show(git: Git, given: ProjectCommands) -> InitCommands:
    """Return the commands of the main package. A change to another package gets that package's."""
    tree = folder_tree(git.root)
    plans = plan_runs(tree, [], given, find_installed(git))
    setup = given.setup or find_project(tree, InstalledPrograms()).setup_line
    return InitCommands(plans[0].test if plans else None, setup or None)
