"""The packages that the user has installed for a checkout, and the files that its build has generated."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from outrider.engine.toolchain.by_products import is_by_product
from outrider.engine.toolchain.installed import is_generated_folder, is_needed_by_tests
from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import folders_above
from outrider.sources.git import Git, split_fields

__all__ = ["Installed", "find_installed", "is_python_environment", "untracked_by_products"]

_MOST_GENERATED_FILES = 5000
_METADATA = ".egg-info"


class Installed(NamedTuple):
    """Paths run from the checkout's root."""

    root: Path
    python_environments: list[str]
    node_modules: list[str]
    generated_files: list[str]
    other_packages: Sequence[str] = ()
    """Folders such as `vendor/bundle`, which are too large to copy."""

    def python_for(self, folder: str) -> Path | None:
        """Return the environment of the package in a folder: one beside or above it, or else the active one."""
        active = os.environ.get("VIRTUAL_ENV")
        for above in folders_above(folder):
            beside = [self.root / path for path in self.python_environments if os.path.dirname(path) == above]
            if beside:
                return min(beside, key=lambda path: (os.fspath(path) != active, path.name != ".venv", path))
        return Path(active) if active and is_python_environment(Path(active)) else None

    @property
    def stamp(self) -> str:
        """Text that changes when a package is installed or removed."""
        environments = [self.root / path for path in self.python_environments]
        environments += [Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)]
        folders = [self.root / path for path in self.node_modules]
        folders += [packages for path in environments for packages in path.glob("lib/*/site-packages")]
        return " ".join(f"{folder}:{folder.stat().st_mtime_ns}" for folder in sorted(folders) if folder.exists())


def find_installed(git: Git) -> Installed:
    installed = Installed(git.root, [], [], [])
    if git.bare:
        return installed
    ignored = _untracked(git, "--ignored")
    # A virtual environment may be ignored by nothing, or by a `.gitignore` inside it.
    for path in dict.fromkeys(path.removesuffix("/") for path in [*_untracked(git), *ignored]):
        if os.path.basename(path) == "node_modules":
            installed.node_modules.append(path)
        elif is_python_environment(git.root / path):
            installed.python_environments.append(path)
        elif path.endswith(_METADATA) and f"{path}/" not in ignored:
            ignored.append(f"{path}/")
    environments = tuple(f"{path}/" for path in installed.python_environments)
    for path in ignored:
        if not path.startswith(environments):
            installed.generated_files.extend(_generated_files(git.root, path))
    del installed.generated_files[_MOST_GENERATED_FILES:]
    return installed


def untracked_by_products(git: Git) -> set[str]:
    """Return the installed packages and the tools' caches that nothing ignores. They are no part of a patch's code."""

    @cache
    def is_made_by_a_tool(path: str) -> bool:
        if not path:
            return False
        if is_made_by_a_tool(os.path.dirname(path)):
            return True
        name = os.path.basename(path)
        if name == "node_modules":
            return describe_file(path).role != "fixture"
        is_cache = os.path.isfile(git.root / path / "CACHEDIR.TAG")
        return is_by_product(name) or name.endswith(_METADATA) or is_cache or is_python_environment(git.root / path)

    return set(filter(is_made_by_a_tool, git.untracked_files()))


def _untracked(git: Git, *options: str) -> list[str]:
    """A folder that holds no tracked file is listed once, with a slash."""
    return split_fields(git.run("ls-files", "-z", "--others", "--directory", "--exclude-standard", *options))


def is_python_environment(folder: Path) -> bool:
    is_marked = os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")
    return is_marked and os.path.exists(folder / "bin" / "python")


def _generated_files(root: Path, ignored: str) -> Iterator[str]:
    if not ignored.endswith("/"):
        if is_needed_by_tests(ignored):
            yield ignored
    elif is_generated_folder(ignored.removesuffix("/")):
        for folder, _, names in os.walk(root / ignored):
            if os.path.basename(folder) != "__pycache__":
                yield from (os.path.relpath(os.path.join(folder, name), root) for name in names)
