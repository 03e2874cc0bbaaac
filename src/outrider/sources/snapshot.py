"""The files of a commit, a work tree or a plain folder, each known by the id that git gives its content."""

import hashlib
import os
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Thread
from typing import IO

from outrider.engine.map.outline import MAX_FILE_BYTES, OVERSIZED, UNSUPPORTED
from outrider.engine.map.roles import is_code
from outrider.errors import SourceError
from outrider.sources.files import StrPath
from outrider.sources.folders import walk_unignored
from outrider.sources.git import Git
from outrider.sources.history import identify_history, read_history
from outrider.sources.progress import Progress
from outrider.sources.trees import FolderTree

__all__ = ["Snapshot", "Stamps", "open_snapshot"]

Stamps = dict[bytes, str]
"""Blob ids by a file's inode, size and times, which spare reading a file that has not changed."""

_ABSENT = "absent from this clone"
_SYMLINK = "symbolic link"
_SUBMODULE = "submodule"
_REASON_BY_MODE = {"120000": _SYMLINK, "160000": _SUBMODULE}
# A second edit within the tick of a coarse clock would leave the stamp as it was.
_SETTLED_NANOSECONDS = 2 * 10**9


def open_snapshot(folder: StrPath, rev: str | None, known: Stamps, progress: Progress) -> "Snapshot":
    """The code at and below a folder: that of a revision, or else what is on disk, or else a bare repository's HEAD."""
    git = Git.find(folder) if rev is None else Git.open(folder)
    real = Path(folder).resolve()
    if git and not git.bare and git.root != real:
        git = Git(real)
        if rev is None and git.attempt("check-ignore", "--quiet", ".").returncode == 0:
            git = None  # the repository around it knows nothing of it
    if git and (git.bare or rev is not None):
        return _CommitSnapshot(git, git.commit("HEAD" if rev is None else rev))
    return _FolderSnapshot(FolderTree(real), git, known, progress)


class Snapshot(ABC):
    def __init__(self, git: Git | None, commit: str | None) -> None:
        self._git, self._commit = git, commit
        self.blobs: dict[str, str] = {}
        """The blob id of each file of code."""
        self.skipped: dict[str, str] = {}
        """The reason for each other file, and for each that `read` could not give."""
        self.stamps: Stamps = {}
        """What the next snapshot of this folder may take as known."""
        self.history_key = identify_history(git, commit) if git and commit else ""

    def log(self, limit: int) -> list[tuple[str, list[str]]]:
        return read_history(self._git, self._commit, limit) if self._git and self._commit else []

    @abstractmethod
    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The content of those of these files that can be read."""


class _CommitSnapshot(Snapshot):
    _git: Git

    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git, commit)
        # In a partial clone, asking for an absent blob ends the command, so they are listed beforehand.
        absent = set(git.text("rev-list", "--objects", "--missing=print", "--quiet", f"{commit}^{{tree}}").split())
        for row in os.fsdecode(git.run("ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
            mode, _, rest = row.split(" ", 2)
            blob, _, path = rest.partition("\t")
            if mode in _REASON_BY_MODE or not is_code(path):
                self.skipped[path] = _REASON_BY_MODE.get(mode, UNSUPPORTED)
            elif f"?{blob}" in absent:
                self.skipped[path] = _ABSENT
            else:
                self.blobs[path] = blob

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        if not (paths := list(paths)):
            return
        request = "".join(f"{self.blobs[path]}\n" for path in paths).encode()
        with self._git.start("cat-file", "--batch", "--buffer") as process:
            assert process.stdin and process.stdout
            Thread(target=_feed, args=(process.stdin, request), daemon=True).start()
            for path in paths:
                match process.stdout.readline().split():
                    case [_, b"blob", size] if int(size) <= MAX_FILE_BYTES:
                        data = process.stdout.read(int(size) + 1)
                        if len(data) <= int(size):
                            raise self._failure(path)
                        yield path, data[:-1]
                    case [_, b"blob", size]:
                        for left in range(int(size) + 1, 0, -MAX_FILE_BYTES):
                            process.stdout.read(min(left, MAX_FILE_BYTES))
                        self.skipped[path] = OVERSIZED
                    case [_, b"missing"]:
                        self.skipped[path] = _ABSENT
                    case _:
                        raise self._failure(path)

    def _failure(self, path: str) -> SourceError:
        return SourceError(f"git cannot read {path} in {self._git.root}; `git fsck` may say why")


def _feed(pipe: IO[bytes], request: bytes) -> None:
    with suppress(OSError, ValueError), pipe:  # the reader may have stopped early
        pipe.write(request)


class _FolderSnapshot(Snapshot):
    """The files on disk, tracked or not, that no `.gitignore` excludes."""

    def __init__(self, tree: FolderTree, git: Git | None, known: Stamps, progress: Progress) -> None:
        super().__init__(git, git.find_commit("HEAD") if git else None)
        self._root = os.path.join(tree.root, "")
        listing = self._list(git) if git else walk_unignored(tree, self.skipped)

        @cache
        def is_linked(folder: str) -> bool:
            return bool(folder) and (is_linked(folder.rpartition("/")[0]) or os.path.islink(self._root + folder))

        settled = time.time_ns() - _SETTLED_NANOSECONDS
        for done, path in enumerate(sorted(listing)):
            if done % 1000 == 0:
                progress("Listing files", done, len(listing))
            try:
                facts = os.lstat(self._root + path)
                if stat.S_ISLNK(facts.st_mode) or is_linked(path.rpartition("/")[0]):
                    self.skipped[path] = _SYMLINK
                elif stat.S_ISDIR(facts.st_mode):
                    self.skipped[path] = _SUBMODULE
                elif not stat.S_ISREG(facts.st_mode) or not is_code(path):
                    self.skipped[path] = UNSUPPORTED
                elif facts.st_size > MAX_FILE_BYTES:
                    self.skipped[path] = OVERSIZED
                else:
                    stamp = b"%d %d %d %d" % (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
                    self.blobs[path] = known.get(stamp) or _blob_id(self._content(path))
                    if facts.st_ino and facts.st_ctime_ns < settled and facts.st_mtime_ns < settled:
                        self.stamps[stamp] = self.blobs[path]
            except (FileNotFoundError, NotADirectoryError):
                continue  # deleted, and not yet committed
            except OSError as error:
                self.skipped[path] = f"unreadable: {error.strerror}"

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            try:
                data = self._content(path)
            except OSError as error:
                self.skipped[path] = f"unreadable: {error.strerror}"
                continue
            if _blob_id(data) == self.blobs[path]:
                yield path, data
            else:
                self.skipped[path] = "changed while it was being read"

    def _list(self, git: Git) -> set[str]:
        rows = os.fsdecode(git.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")).split("\0")
        sparse = (row[2:] for row in rows if row.startswith("S "))
        self.skipped |= {path: _ABSENT for path in sparse if not os.path.lexists(self._root + path)}
        return {row[2:].removesuffix("/") for row in rows if row}

    def _content(self, path: str) -> bytes:
        with open(self._root + path, "rb", buffering=0) as stream:
            return stream.read()


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
