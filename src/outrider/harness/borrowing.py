"""Letting a workspace use the packages that the user installed for the checkout, without the checkout's own code."""

import os
from collections.abc import Sequence
from pathlib import Path

from outrider.engine.edits import SYMLINK, FileContent
from outrider.engine.toolchain.installed import python_import_roots
from outrider.harness.supervisor import remove_folder
from outrider.harness.workspace import Workspace
from outrider.harness.worktree import read_file, stat_file, write_files
from outrider.sources.installed import Installed

__all__ = ["borrow_packages", "borrowed_folders", "python_variables", "return_packages"]

_MAX_GENERATED_BYTES = 256 * 2**20
# Tools write into these, and the user's folder is read-only.
_CACHES_AMONG_PACKAGES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")


def borrow_packages(workspace: Workspace, installed: Installed) -> list[str]:
    """Link the user's packages into the workspace, and copy the generated files. Return the paths that were made."""
    files: dict[str, FileContent] = {}
    for path in (*installed.python_environments, *installed.other_packages):
        files[path] = _link_to(installed.root / path)
    for path in installed.node_modules:
        files |= _node_links(installed.root, path, workspace.path)
    room = _MAX_GENERATED_BYTES
    for path in installed.generated_files:
        facts = stat_file(installed.root, path)
        file = read_file(installed.root, path) if facts and facts.st_size <= room else None
        if file:
            files[path] = file
            room -= len(file.data)

    files = {path: file for path, file in files.items() if path not in workspace.base}
    write_files(workspace.path, files)
    return [*installed.node_modules, *(path for path in files if "node_modules/" not in path)]


def return_packages(workspace: Workspace, paths: Sequence[str]) -> None:
    """Remove what an earlier `borrow_packages` made."""
    write_files(workspace.path, {path: None for path in paths if path not in workspace.base})
    for path in paths:
        folder = workspace.path / path
        if folder.name == "node_modules" and folder.resolve() == folder:
            remove_folder(os.fspath(folder))


def borrowed_folders(installed: Installed) -> list[Path]:
    """Return the folders in the checkout that tests may still read: its packages, and the toolchains on PATH."""
    packages = (*installed.python_environments, *installed.node_modules, *installed.other_packages)
    folders = [installed.root / path for path in packages]
    for entry in map(Path, os.get_exec_path()):
        is_toolchain = entry.name == "bin" and entry.parent != installed.root
        if entry.is_absolute() and entry.is_relative_to(installed.root) and is_toolchain:
            folders.append(entry.parent)
    return folders


def python_variables(workspace: Workspace, changed: Sequence[str], environment: Path | None) -> dict[str, str]:
    """Return the variables by which Python finds the copy first, and its dependencies in the user's environment."""
    roots = [os.fspath(workspace.path / root) for root in python_import_roots([*workspace.base, *changed], changed)]
    inherited = os.environ.get("PYTHONPATH", "")
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, [*roots, inherited]))} if roots else {}
    if environment is not None:
        variables["PATH"] = os.pathsep.join([os.fspath(environment / "bin"), *os.get_exec_path()])
        variables["VIRTUAL_ENV"] = variables["UV_PROJECT_ENVIRONMENT"] = os.fspath(environment)
        variables["UV_NO_SYNC"] = "1"
    return variables


def _node_links(checkout: Path, node_modules: str, copy: Path) -> dict[str, FileContent]:
    """Link each package by itself, so that a monorepo's links to its own packages can lead into the copy."""
    links = {}
    for package in _packages_in(checkout / node_modules):
        target = package.resolve()
        if target.is_relative_to(checkout) and "node_modules" not in target.relative_to(checkout).parts:
            target = copy / target.relative_to(checkout)
        links[package.relative_to(checkout).as_posix()] = _link_to(target)
    return links


def _packages_in(node_modules: Path) -> list[Path]:
    packages: list[Path] = []
    for entry in node_modules.glob("*"):
        if entry.name.startswith("@"):
            packages += entry.glob("*")
        elif entry.name not in _CACHES_AMONG_PACKAGES:
            packages.append(entry)
    return packages


def _link_to(target: Path) -> FileContent:
    return FileContent(SYMLINK, os.fsencode(target))
