"""A repository's documents and settings, wherever they are: in a folder, in a commit or on GitHub."""

import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple, Protocol

from outrider.engine.edits import SYMLINK
from outrider.errors import SourceError
from outrider.sources.files import StrPath, decode
from outrider.sources.git import Git

__all__ = [
    "GUIDE_FOLDERS",
    "MAX_DOCUMENT_BYTES",
    "CommitTree",
    "FolderTree",
    "SparseTree",
    "Tree",
    "open_project",
    "open_tree",
]

GUIDE_FOLDERS = (".github", "doc", "docs")
"""A guide in one of these speaks for the folder above."""
MAX_DOCUMENT_BYTES = 8 * 2**20
_MAX_SYMLINK_HOPS = 8
_PROJECT_MARK = re.compile(r"contributing(\.\w+)?|\.\w+-miner\.(ya?ml|json)", re.IGNORECASE)


class Tree(Protocol):
    """Paths are relative to the root, with `/`. What exists but cannot be read raises `SourceError`."""

    def entries(self, folder: str = "") -> list[str]:
        """The sorted names in a folder, those of folders ending in `/`. Empty if there is no such folder."""

    def read(self, path: str) -> str | None:
        """The text of a file, or None if there is no such file."""


def open_tree(folder: StrPath) -> Tree:
    """The work tree of the repository that holds this folder, HEAD if it is bare, or else the folder itself."""
    git = Git.find(folder)
    if git is None:
        return FolderTree(folder)
    return CommitTree(git, git.commit("HEAD")) if git.bare else FolderTree(git.root)


def open_project(folder: StrPath) -> Tree:
    """As `open_tree`, but a folder with a contributing guide or goal spec of its own is a project in itself."""
    tree, own = open_tree(folder), FolderTree(folder)
    return own if own.is_project() else tree


class FolderTree:
    """Files on disk. A symlink that leads out of the root counts as absent."""

    def __init__(self, root: StrPath) -> None:
        self.root = Path(root).resolve()

    def is_project(self) -> bool:
        """Whether the folder has a contributing guide or a goal spec that speaks for itself, and not for its parent."""
        return self.root.name not in GUIDE_FOLDERS and any(map(_PROJECT_MARK.fullmatch, self.entries()))

    def locate(self, path: str) -> Path | None:
        """Where a path really is, unless that is outside the root."""
        if "\0" in path:
            return None
        real = Path(os.path.realpath(self.root / path))
        return real if real.is_relative_to(self.root) else None

    def entries(self, folder: str = "") -> list[str]:
        real = self.locate(folder)
        if real is None or not os.path.isdir(real):
            return []
        try:
            return sorted(entry.name + "/" * os.path.isdir(entry) for entry in os.scandir(real))
        except OSError as error:
            raise SourceError(f"cannot list {real}: {error.strerror}") from error

    def read(self, path: str) -> str | None:
        real = self.locate(path)
        if real is None or not os.path.isfile(real):
            return None
        try:
            _check_size(path, real.stat().st_size)
            return decode(real.read_bytes())
        except OSError as error:
            raise SourceError(f"cannot read {real}: {error.strerror}") from error


class _TreeEntry(NamedTuple):
    mode: str
    kind: str
    object_id: str


class CommitTree:
    """Files as one commit has them. Symlinks to files are followed within it."""

    def __init__(self, git: Git, commit: str) -> None:
        self._git = git
        self._commit = commit
        self._listings: dict[str, dict[str, _TreeEntry]] = {}

    def entries(self, folder: str = "") -> list[str]:
        return sorted(name + "/" * (entry.kind != "blob") for name, entry in self._listing(folder.strip("/")).items())

    def read(self, path: str) -> str | None:
        for _ in range(_MAX_SYMLINK_HOPS):
            folder, name = posixpath.split(posixpath.normpath(path))
            entry = self._listing(folder).get(name)
            if entry is None or entry.kind != "blob":
                return None
            with self._git.start("cat-file", "blob", entry.object_id) as process:
                assert process.stdout
                data = process.stdout.read(MAX_DOCUMENT_BYTES + 1)
            _check_size(path, len(data))
            if process.returncode:
                raise SourceError(f"{path} is absent from this clone; fetch the commit in full")
            if entry.mode != SYMLINK:
                return decode(data)
            path = posixpath.join(folder, os.fsdecode(data))
        return None

    def _listing(self, folder: str) -> dict[str, _TreeEntry]:
        if folder not in self._listings:
            parent, _, name = folder.rpartition("/")
            entry = self._listing(parent).get(name) if folder else _TreeEntry("", "tree", self._commit)
            rows = self._git.run("ls-tree", "-z", entry.object_id) if entry and entry.kind == "tree" else b""
            fields = (row.split("\t", 1) for row in os.fsdecode(rows).split("\0") if row)
            self._listings[folder] = {name: _TreeEntry(*facts.split()) for facts, name in fields}
        return self._listings[folder]


class SparseTree:
    """A sparse checkout: the files on disk, and those of HEAD that were left out."""

    def __init__(self, on_disk: Tree, committed: Tree) -> None:
        self._on_disk = on_disk
        self._committed = committed

    def entries(self, folder: str = "") -> list[str]:
        return sorted({*self._on_disk.entries(folder), *self._committed.entries(folder)})

    def read(self, path: str) -> str | None:
        text = self._on_disk.read(path)
        return self._committed.read(path) if text is None else text


def _check_size(path: str, size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise SourceError(f"{path} is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes")
