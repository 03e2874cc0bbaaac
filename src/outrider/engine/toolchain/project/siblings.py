"""Which packages of one repository use which. A change to a package can break the tests of those that use it."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import FileTree, join, table_at

__all__ = ["dependent_packages", "package_folder", "python_siblings_used_by"]

_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
# Maven and Gradle are missing because their commands always test the whole build.
_MANIFESTS = (*_PYTHON_MANIFESTS, "package.json", "go.mod", "Cargo.toml", "Gemfile")
_NODE_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_SETUP_NAME = re.compile(r"""(?:^[ \t]*|[(,] ?)name ?= ?["']?([\w.-]+)""", re.MULTILINE)
_PYTHON_REQUIREMENT = re.compile(r"""(?:^[ \t]*|["'])([A-Za-z0-9][\w.-]*+)(?![/:])""", re.MULTILINE)
# A dependency by its path, in any of the manifests: `=> ../a`, `path = "a"`, `"file:../a"` or `-e ../a`.
_LOCAL_PATH = re.compile(r"""(?:=> |\bpath(?: ?=|:) ?["']|"(?:file|link):|^(?:-e )?(?=\.))([\w./-]+)""", re.MULTILINE)

_Name = tuple[str, str]
"""One way to refer to a package, such as by its folder or by its name for npm, and what it is called in that way."""


def package_folder(tree: FileTree, path: str) -> str:
    """Return the folder of the package that holds a file."""
    return posixpath.dirname(tree.nearest(posixpath.dirname(path), *_MANIFESTS) or "")


def dependent_packages(tree: FileTree, changed: Iterable[str]) -> list[str]:
    """Return a test of each package that uses, directly or not, a package with one of the changed files."""
    paths = list(tree.walk(""))
    pending = list(dict.fromkeys(package_folder(tree, path) for path in changed))
    others = [folder for folder in _package_folders(paths) if folder not in pending]
    uses = {folder: _used_by(tree, folder) for folder in others}
    dependents: list[str] = []
    while pending and others:
        known_as = _known_as(tree, pending.pop())
        users = [folder for folder in others if not known_as.isdisjoint(uses[folder])]
        others = [folder for folder in others if folder not in users]
        dependents += users
        pending += users
    return _a_test_of_each(tree, dependents, paths)


def python_siblings_used_by(tree: FileTree, folder: str) -> list[str]:
    """Return the folders beside a Python package that hold packages which it needs, directly or not."""
    if not folder:
        return []
    parent = posixpath.dirname(folder)
    beside = [join(parent, name) for name in sorted(tree.names_in(parent)) if name.endswith("/")]
    names = {other: _python_name(tree, other) for other in beside if other != folder}
    pending, needed = [folder], []
    while pending:
        uses = _used_by(tree, pending.pop())
        found = [other for other, name in names.items() if ("python", name) in uses and other not in needed]
        needed += found
        pending += found
    return needed


def _package_folders(paths: Iterable[str]) -> list[str]:
    folders = []
    for path in paths:
        folder, _, name = path.rpartition("/")
        if name in _MANIFESTS:
            kind = describe_file(path)
            if not (kind.is_test or kind.in_examples or kind.is_copy):
                folders.append(folder)
    return list(dict.fromkeys(folders))


def _known_as(tree: FileTree, folder: str) -> set[_Name]:
    node_name = str(tree.document(join(folder, "package.json")).get("name"))
    return {("folder", folder), ("node", node_name), ("python", _python_name(tree, folder)), *_go_work(tree, folder)}


def _used_by(tree: FileTree, folder: str) -> set[_Name]:
    """Return what a package may use."""
    used = _go_work(tree, folder)
    for table in _NODE_TABLES:
        used.update(("node", name) for name in table_at(tree.document(join(folder, "package.json")), table))
    for path in tree.files_in(folder):
        name = posixpath.basename(path)
        is_python = name in _PYTHON_MANIFESTS or (name.startswith("requirements") and name.endswith(".txt"))
        if is_python:
            text = "\n".join(_declared_in(tree.document(path))) if name == "pyproject.toml" else tree.text(path)
            used.update(("python", _canonical(word)) for word in _PYTHON_REQUIREMENT.findall(text))
        if is_python or name in _MANIFESTS:
            used.update(("folder", join(folder, target)) for target in _LOCAL_PATH.findall(tree.text(path)))
    return used


def _declared_in(table: dict[str, object], *, holds_dependencies: bool = False) -> Iterator[str]:
    """Yield the requirements of a `pyproject.toml`. They stand in lists, or as the keys of Poetry's tables."""
    for key, value in table.items():
        is_wanted = holds_dependencies or "dependenc" in key
        if isinstance(value, dict):
            yield from _declared_in(value, holds_dependencies=is_wanted)
        if isinstance(value, list) and is_wanted:
            yield from map(str, value)
        elif holds_dependencies:
            yield key


def _go_work(tree: FileTree, folder: str) -> set[_Name]:
    """The modules of a Go workspace can import each other without declaring it."""
    workspace = tree.nearest(folder, "go.work")
    if workspace is None or not tree.is_file(join(folder, "go.mod")):
        return set()
    members = {join(posixpath.dirname(workspace), word.strip('"')) for word in tree.text(workspace).split()}
    return {("go.work", workspace)} if folder in members else set()


def _python_name(tree: FileTree, folder: str) -> str:
    pyproject = tree.document(join(folder, "pyproject.toml"))
    name = table_at(pyproject, "project").get("name") or table_at(pyproject, "tool", "poetry").get("name")
    if name:
        return _canonical(str(name))
    found = _SETUP_NAME.search(tree.text(join(folder, "setup.cfg")) + tree.text(join(folder, "setup.py")))
    return _canonical(found[1]) if found else ""


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()  # PEP 503


def _a_test_of_each(tree: FileTree, folders: Sequence[str], paths: Sequence[str]) -> list[str]:
    """A root that only gathers its members has no test of its own, and is left out. Rust's tests can be anywhere."""
    if not folders:
        return []
    tests: dict[str, str] = {}
    for path in paths:
        if path.endswith(".rs") or describe_file(path).role == "test":
            tests.setdefault(package_folder(tree, path), path)
    return [tests[folder] for folder in folders if folder in tests]
