"""Which commands test a patch, and the ways to get an environment in which they run."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from outrider.engine.edits import Edits, Files
from outrider.engine.toolchain.project import Project, find_project
from outrider.engine.toolchain.project.siblings import dependent_packages, package_folder
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import FileTree
from outrider.harness.environment import EnvironmentRequest
from outrider.harness.testrun import InstalledPrograms
from outrider.sources.files import decode
from outrider.sources.git import Git
from outrider.sources.installed import Installed
from outrider.sources.progress import Progress, no_progress
from outrider.store.projects import ProjectCommands

__all__ = ["DEFAULT_TIMEOUT", "ProofSettings", "RunPlan", "environment_request", "plan_runs", "tree_of"]

_MOST_PACKAGES = 4
_MOST_FOLDERS_ASKED = 12
DEFAULT_TIMEOUT = 900.0


@dataclass(frozen=True, kw_only=True)
class ProofSettings:
    commands: ProjectCommands
    all_tests: bool = False
    timeout: float = DEFAULT_TIMEOUT
    """The most seconds that set-up, or one run of the tests, may take."""
    sandbox: bool = True
    rerun: bool = False
    """Whether to pass over a remembered result."""
    progress: Progress = no_progress
    is_cancelled: Callable[[], bool] = lambda: False
    """For a proof in a thread, which Ctrl-C does not reach."""


class RunPlan(NamedTuple):
    test: str
    setup: str = ""
    """Empty if the tests use what the user has installed already."""
    manifests: tuple[str, ...] = ()
    """The files on which `setup` depends."""
    python: Path | None = None
    """The user's Python environment, if the tests use it."""
    is_users_own: bool = False
    """The user installed these packages for this very project, so one that is missing is probably optional."""


def tree_of(files: Files, edits: Edits | None = None) -> FileTree:
    """Return a view of the files with these edits, which reads only what it is asked for."""
    edited = edits or {}
    deleted = {path for path, file in edited.items() if file is None}
    paths = {*files, *edited} - deleted
    return FileTree.from_paths(paths, lambda path: decode((edited.get(path) or files[path]).data))


def plan_runs(tree: FileTree, changed: Sequence[str], given: ProjectCommands, installed: Installed) -> list[RunPlan]:
    """Return the plans to try in turn: with the user's own packages, and then after a fresh set-up.

    `tree` is the base commit, so that a patch cannot choose the command that judges it.
    """
    programs = InstalledPrograms()
    projects = _projects(tree, programs, changed)
    manifests = tuple(dict.fromkeys(path for project in projects.values() for path in project.manifests))
    fresh_test = given.test or _joined([_test_line(project) for project in projects.values()])
    fresh = RunPlan(fresh_test, given.setup or _joined([each.setup_line for each in projects.values()]), manifests)

    test, python = _borrowed_command(tree, projects, installed)
    is_users_own = bool(installed.node_modules) or (python is not None and python.is_relative_to(installed.root))
    borrowed = RunPlan(given.test or test, "", manifests, python, is_users_own)

    if given.setup:
        # The user's set-up need not make the environment in which the found command expects to run.
        plans = [fresh, fresh._replace(test=borrowed.test)]
    else:
        plans = [borrowed, fresh] if fresh.setup else [borrowed]
    return [plan for plan in dict.fromkeys(plans) if plan.test]


def _borrowed_command(tree: FileTree, projects: dict[str, Project], installed: Installed) -> tuple[str, Path | None]:
    """Return the test command for the user's own packages, and the Python environment that it uses."""
    python = None
    lines = []
    for path, project in projects.items():
        if project.language == "python":
            own = installed.python_for(project.folder)
            python = python or own
            if python or project.setup_line:
                program = _python_program(own, python, installed.root / project.folder)
                project = find_project(tree, InstalledPrograms(), path, python=program)
        lines.append(_test_line(project))
    return _joined(lines), python


def _python_program(own: Path | None, active: Path | None, folder: Path) -> str:
    """Return how a package in this folder starts Python. It may have another environment than the active one."""
    if active is None:
        return "python3"
    if own is None or own == active:
        return "python"
    return shlex.quote(f"{own.name if own.parent == folder else own}/bin/python")


def environment_request(
    plan: RunPlan, git: Git, base: str, edits: Edits, installed: Installed, settings: ProofSettings
) -> EnvironmentRequest:
    return EnvironmentRequest(
        git=git,
        base=base,
        edits=edits,
        installed=installed,
        setup=plan.setup,
        manifests=plan.manifests,
        python=plan.python,
        sandbox=settings.sandbox,
        timeout=settings.timeout,
        is_cancelled=settings.is_cancelled,
    )


def _projects(tree: FileTree, programs: InstalledPrograms, changed: Sequence[str]) -> dict[str, Project]:
    """Return each package that the patch touches or that depends on one, under one of its files."""
    by_command: dict[str, tuple[str, Project]] = {}
    for path in _samples(tree, changed) or [""]:
        project = find_project(tree, programs, path)
        by_command.setdefault(_test_line(project), (path, project))
    product = [path for path in changed if describe_file(path).role not in ("document", "test", "fixture")]
    for path in dependent_packages(tree, product):
        project = find_project(tree, programs, path)
        if project.test:
            by_command.setdefault(_test_line(project), (path, project))
    projects = dict(by_command.values())
    # Only in JavaScript does the command at the root usually test all the packages.
    if len(projects) > _MOST_PACKAGES and all(project.language == "javascript" for project in projects.values()):
        whole = find_project(tree, programs)
        if whole.test and not whole.folder:
            return {"": whole}
    return projects


def _samples(tree: FileTree, changed: Sequence[str]) -> list[str]:
    """Return a changed file of each ending from the first folders, and from every package. Code decides, if any."""
    code = [path for path in changed if describe_file(path).role in ("source", "test")]
    others = [path for path in changed if describe_file(path).role != "document"]
    samples = list({(path.rpartition("/")[0], path.rpartition(".")[2]): path for path in code or others}.values())
    first, rest = samples[:_MOST_FOLDERS_ASKED], samples[_MOST_FOLDERS_ASKED:]
    by_package = {(package_folder(tree, path), path.rpartition(".")[2]): path for path in rest}
    return [*first, *by_package.values()]


def _test_line(project: Project) -> str:
    return project.test.command if project.test else ""


def _joined(lines: Sequence[str]) -> str:
    distinct = [line for line in dict.fromkeys(lines) if line]
    return distinct[0] if len(distinct) == 1 else " && ".join(f"({line})" for line in distinct)
