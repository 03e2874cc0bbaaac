"""The files of a commit, a work tree or a plain folder, each known by the id that git gives its content."""

import hashlib
import os
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from outrider.engine.map.outline import MAX_FILE_BYTES, OVERSIZED, UNSUPPORTED
from outrider.engine.map.roles import is_code
from outrider.errors import SourceError
from outrider.sources.files import StrPath
from outrider.sources.folders import walk_unignored
from outrider.sources.git import Git, split_fields
from outrider.sources.git_objects import stream_blobs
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
    """List the code at and below a folder: that of a revision, or else what is on disk or at a bare one's HEAD."""
    git = Git.find(folder) if rev is None else Git.open(folder)
    real = Path(folder).resolve()
    if git is None:
        return _FolderSnapshot(FolderTree(real), None, known, progress)
    # Run in a subfolder, git lists that folder alone.
    here = git if git.bare else Git(real)
    if git.bare or rev is not None:
        return _CommitSnapshot(here, here.commit("HEAD" if rev is None else rev))
    is_ignored = git.root != real and here.attempt("check-ignore", "--quiet", ".").returncode == 0
    return _FolderSnapshot(FolderTree(real), None if is_ignored else here, known, progress)


class Snapshot(ABC):
    def __init__(self, root: Path, git: Git | None, commit: str | None) -> None:
        self.root = root
        self.git, self.commit = git, commit
        self.blobs: dict[str, str] = {}
        """The blob id of each file of code."""
        self.skipped: dict[str, str] = {}
        """The reason for each other file, and for each that `read` could not give."""
        self.stamps: Stamps = {}
        """What the next snapshot of this folder may take as known."""
        self.history_key = identify_history(git, commit) if git and commit else ""

    def log(self, limit: int) -> list[tuple[str, str, list[str]]]:
        return read_history(self.git, self.commit, limit) if self.git and self.commit else []

    @abstractmethod
    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yield the content of those of these files that can be read, in any order."""

    def _add(self, path: str, mode: str, blob: str) -> None:
        """Add a file that git has listed."""
        if mode in _REASON_BY_MODE or not is_code(path):
            self.skipped[path] = _REASON_BY_MODE.get(mode, UNSUPPORTED)
        else:
            self.blobs[path] = blob

    def _read_blobs(self, paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        if self.git is None:
            return
        contents = stream_blobs(self.git, [self.blobs[path] for path in paths], MAX_FILE_BYTES)
        for path, content in zip(paths, contents, strict=True):
            if isinstance(content, bytes):
                yield path, content
            elif content == "failed":
                raise SourceError(f"git cannot read {path} in {self.root}; `git fsck` may say why")
            else:
                self.skipped[path] = OVERSIZED if content == "too-large" else _ABSENT


class _CommitSnapshot(Snapshot):
    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git.root, git, commit)
        # In a partial clone, asking for an absent blob ends the command, so they are listed beforehand.
        absent = set(git.text("rev-list", "--objects", "--missing=print", "--quiet", f"{commit}^{{tree}}").split())
        for row in split_fields(git.run("ls-tree", "-r", "-z", commit)):
            facts, _, path = row.partition("\t")
            mode, _, blob = facts.split(" ")
            if absent and f"?{blob}" in absent and is_code(path):
                self.skipped[path] = _ABSENT
            else:
                self._add(path, mode, blob)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        return self._read_blobs(list(paths))


class _FolderSnapshot(Snapshot):
    """The files on disk, tracked or not, that no `.gitignore` excludes."""

    def __init__(self, tree: FolderTree, git: Git | None, known: Stamps, progress: Progress) -> None:
        super().__init__(tree.root, git, git.find_commit("HEAD") if git else None)
        self._prefix = os.path.join(tree.root, "")
        self._is_linked: dict[str, bool] = {"": False}
        self._on_disk = self._add_unchanged(git) if git else walk_unignored(tree, self.skipped)
        """The files whose content git does not vouch for."""
        settled = time.time_ns() - _SETTLED_NANOSECONDS
        for done, path in enumerate(sorted(self._on_disk)):
            if done % 1000 == 0:
                progress("Listing files", done, len(self._on_disk))
            try:
                self._add_from_disk(path, known, settled)
            except (FileNotFoundError, NotADirectoryError):
                continue  # It was deleted, and that is not yet committed.
            except OSError as error:
                self.skipped[path] = f"unreadable: {error.strerror}"

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        converted = []
        for path in paths:
            try:
                data = self._content(path)
            except OSError as error:
                self.skipped[path] = f"unreadable: {error.strerror}"
                continue
            if len(data) > MAX_FILE_BYTES:
                self.skipped[path] = OVERSIZED
            elif _blob_id(data) == self.blobs[path]:
                yield path, data
            elif path in self._on_disk:
                self.skipped[path] = "changed while it was being read"
            else:
                converted.append(path)  # A checkout may change line endings, and the id is that of git's copy.
        yield from self._read_blobs(converted)

    def _add_unchanged(self, git: Git) -> set[str]:
        """Add the files that are as git's index has them, which git finds out fastest. Return the others."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(2) as pool:
            changed = pool.submit(git.run, "diff-files", "--name-only", "-z", "--relative", "--ignore-submodules")
            untracked = pool.submit(git.untracked_files)
            rows = split_fields(git.run("ls-files", "-z", "-v", "--stage"))
        others = {path.removesuffix("/") for path in split_fields(changed.result()) + untracked.result()}
        for row in rows:
            facts, _, path = row.partition("\t")
            tag, mode, blob, _ = facts.split(" ")
            if tag == "H" and path not in others:
                self._add(path, mode, blob)
            elif tag in "Ss" and not os.path.lexists(self._prefix + path):
                self.skipped[path] = _ABSENT
            else:
                others.add(path)  # It has changed, is in conflict, or is one that git was told not to look at.
        return others

    def _add_from_disk(self, path: str, known: Stamps, settled: int) -> None:
        facts = os.lstat(self._prefix + path)
        if stat.S_ISLNK(facts.st_mode) or self._is_below_link(path):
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
            if facts.st_ino and max(facts.st_ctime_ns, facts.st_mtime_ns) < settled:
                self.stamps[stamp] = self.blobs[path]

    def _is_below_link(self, path: str) -> bool:
        folder = path.rpartition("/")[0]
        if folder not in self._is_linked:
            self._is_linked[folder] = self._is_below_link(folder) or os.path.islink(self._prefix + folder)
        return self._is_linked[folder]

    def _content(self, path: str) -> bytes:
        """Read one byte more than a file may have, at most."""
        with open(self._prefix + path, "rb") as stream:
            return stream.read(min(os.fstat(stream.fileno()).st_size, MAX_FILE_BYTES) + 1)


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
