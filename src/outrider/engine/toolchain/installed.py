"""What lies in a working checkout besides its tracked files, and how the tests of a copy can use it."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from outrider.engine.toolchain.roles import describe_file
from outrider.engine.toolchain.tree import is_inside

__all__ = ["is_generated_folder", "is_needed_by_tests", "lacks_package", "python_import_roots"]

_COMPILED_ENDINGS = (".so", ".pyd", ".dylib", ".node", ".wasm", ".mo")
_VERSION_FILE = re.compile(r"_*version_*(?:\.(?:txt|json))?", re.IGNORECASE)
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src", "lib")
_MOST_IMPORT_ROOTS = 100
_MISSING_PACKAGE = re.compile(
    r"No module named|PackageNotFoundError|Cannot find (?:module|package) '[^./]|Failed to (?:resolve import|load url)"
    r"|fixture '\w+' not found|async def functions are not natively supported|cannot load such file"
    r"|Could not find (?:gem )?\S+ in|missing go\.sum entry|dial tcp|failed to download|no matching package named"
    r"|Could not resolve dependencies"
)


def is_needed_by_tests(path: str) -> bool:
    """Return whether an ignored file is one that a build writes among the source, such as `_version.py`."""
    kind = describe_file(path)
    if kind.is_test or kind.role == "settings":
        return False  # A local `conftest.py` or `.env` is the user's own.
    name = posixpath.basename(path)
    is_built = name.endswith(_COMPILED_ENDINGS) or bool(_VERSION_FILE.fullmatch(name))
    return is_built or kind.language is not None or kind.role == "lockfile"


def is_generated_folder(path: str) -> bool:
    """Return whether an ignored folder holds generated source or a package's metadata."""
    name = posixpath.basename(path)
    return name.endswith(".egg-info") or name.strip("_") in ("generated", "gen")


def python_import_roots(paths: Iterable[str], changed: Sequence[str]) -> list[str]:
    """Return the folders from which a repository's Python packages are imported, those of the changed files first.

    An editable install points at the user's checkout, so the copy's own folders must come before it on the path.
    """
    files = {path for path in paths if path.endswith((".py", *_PYTHON_MANIFESTS))}
    roots = [_root_of_package(path, files) for path in changed if path.endswith(".py") and _is_product(path)]
    folders = {posixpath.dirname(path) for path in files}
    for manifest in sorted(path for path in files if posixpath.basename(path) in _PYTHON_MANIFESTS):
        if _is_product(manifest):
            roots += _roots_of_project(posixpath.dirname(manifest), folders)
    return list(dict.fromkeys(root for root in roots if root is not None))[:_MOST_IMPORT_ROOTS]


def lacks_package(output: str) -> bool:
    """Return whether a failure reads like one that installing the project's dependencies would cure."""
    return bool(_MISSING_PACKAGE.search(output))


def _is_product(path: str) -> bool:
    kind = describe_file(path)
    return not (kind.is_test or kind.in_examples or kind.is_copy)


def _root_of_package(path: str, files: set[str]) -> str | None:
    """Return the folder above a file's outermost package, or None if it is in no package."""
    folder, root = posixpath.dirname(path), None
    while folder and f"{folder}/__init__.py" in files:
        folder = root = posixpath.dirname(folder)
    return root


def _roots_of_project(project: str, folders: set[str]) -> list[str]:
    for name in _SOURCE_FOLDERS:
        source = posixpath.join(project, name)
        if any(is_inside(folder, source) for folder in folders):
            return [source, project]
    return [project]
