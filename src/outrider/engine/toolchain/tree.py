"""A read-only view of a repository's files, from a commit or from a folder."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Any, Self

from outrider.engine.documents import load_json, load_toml, value_at
from outrider.engine.toolchain.file_names import name_set
from outrider.errors import InputError

__all__ = ["FileTree", "folders_above", "is_inside", "join", "list_at", "table_at"]

_INSTALLED_FOLDERS = name_set("node_modules venv target __pycache__ site-packages")


class FileTree:
    """Paths run from the repository's root, which is the empty string. Each file is read at most once."""

    def __init__(self, list_folder: Callable[[str], Collection[str]], read: Callable[[str], str | None]) -> None:
        """`list_folder` gives the names in a folder, each folder's with a final `/`. `read` gives a file's text."""
        self.names_in = cache(list_folder)
        self._read = cache(read)
        self._documents: dict[str, dict[str, Any]] = {}

    @classmethod
    def from_paths(cls, paths: Iterable[str], read: Callable[[str], str | None]) -> Self:
        folders: defaultdict[str, set[str]] = defaultdict(set)
        for path in paths:
            folder, _, name = path.rpartition("/")
            while folder and folder not in folders:
                folders[folder].add(name)
                folder, _, name = folder.rpartition("/")
                name += "/"
            folders[folder].add(name)
        return cls(lambda folder: folders.get(folder, ()), read)

    def is_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return name in self.names_in(folder)

    def is_folder(self, path: str) -> bool:
        return not path or (self.is_file_or_folder(path) and not self.is_file(path))

    def is_file_or_folder(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        names = self.names_in(folder)
        return not path or name in names or f"{name}/" in names

    def text(self, path: str) -> str:
        """Return a file's text without a byte order mark or carriage returns. A missing file is empty."""
        if not self.is_file(path):
            return ""
        return (self._read(path) or "").removeprefix("\ufeff").replace("\r\n", "\n")

    def document(self, path: str) -> dict[str, Any]:
        """Return the content of a JSON or TOML file. One that is missing or broken is empty."""
        if path not in self._documents:
            self._documents[path] = _parse_document(path, self.text(path))
        return self._documents[path]

    def files_in(self, folder: str) -> list[str]:
        """Return the paths of the files directly in a folder, sorted."""
        return [posixpath.join(folder, name) for name in sorted(self.names_in(folder)) if not name.endswith("/")]

    def walk(self, folder: str = "") -> Iterator[str]:
        """Yield the files below a folder, the shallowest first, without hidden folders and installed packages."""
        folders = [folder]
        for current in folders:
            yield from self.files_in(current)
            for name in sorted(self.names_in(current)):
                if name.endswith("/") and not name.startswith(".") and name[:-1] not in _INSTALLED_FOLDERS:
                    folders.append(posixpath.join(current, name[:-1]))

    def nearest(self, folder: str, *names: str) -> str | None:
        """Return the path of the first of these files that is in the folder, or in the closest folder above it."""
        for candidate in folders_above(folder):
            for name in names:
                if name in self.names_in(candidate):
                    return posixpath.join(candidate, name)
        return None


def join(folder: str, path: str) -> str:
    """Return the normal form of a path that is relative to a folder. The root is the empty string."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def is_inside(path: str, folder: str) -> bool:
    """Return whether a path is the folder itself or lies below it."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def folders_above(folder: str) -> Iterator[str]:
    """Yield a folder, and then each of its parents up to the root."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def table_at(document: object, *keys: str) -> dict[str, Any]:
    """Return the table under a path of keys. It is empty if the document has something else there."""
    value = value_at(document, keys)
    return value if isinstance(value, dict) else {}


def list_at(document: object, *keys: str) -> list[Any]:
    """Return the list under a path of keys. It is empty if the document has something else there."""
    value = value_at(document, keys)
    return value if isinstance(value, list) else []


def _parse_document(path: str, text: str) -> dict[str, Any]:
    try:
        return table_at(load_json(text) if path.endswith(".json") else load_toml(text))
    except InputError:
        return {}
