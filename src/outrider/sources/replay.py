"""The past commits from which replay makes tasks. Nothing in the repository is written."""

import os
import re
from collections.abc import Sequence
from datetime import datetime

from outrider.engine.edits import BlobRef, FileContent, is_safe_path
from outrider.engine.replay.history import HistoryCommit, PathChange
from outrider.errors import SourceError
from outrider.sources.blobs import MAX_SNAPSHOT_BYTES, TreeListing, alternate_folders, blob_ref, list_tree, read_blobs
from outrider.sources.git import Git, split_fields

__all__ = ["CommitReader"]


class CommitReader:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes] = {}
        """Those of the last snapshot, most of which the next one shares."""
        self._submodules: dict[str, CommitReader] = {}

    def commits(self, tip: str, since: datetime | None, limit: int | None) -> list[HistoryCommit]:
        """Return the newest commits, children before parents."""
        # The dates are compared here, since git's own --since stops at the first commit that a wrong clock made older.
        chosen = []
        for row in self.git.text("rev-list", "--date-order", "--timestamp", tip, "--").splitlines():
            time, commit = row.split()
            if since is None or int(time) >= since.timestamp():
                chosen.append(commit)
        if not chosen:
            return []
        options = "-z", "--stdin", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%H %P%n%B"
        log = self.git.run("log", *options, stdin="\n".join(chosen[: limit or None]).encode())
        return [_parse_commit(record) for record in log.decode(errors="replace").split("\0") if record]

    def short_ids(self) -> set[str]:
        return {commit[:7] for commit in self.git.text("rev-list", "--all").split()}

    def changes(self, commits: Sequence[HistoryCommit]) -> dict[str, list[PathChange]]:
        """Return what each commit changes from its first parent."""
        pairs = "".join(f"{commit.id} {commit.parents[0]}\n" for commit in commits if commit.parents)
        output = self.git.run("diff-tree", "--stdin", "-z", "-r", "--no-renames", stdin=pairs.encode())
        fields = iter(split_fields(output))
        changes: dict[str, list[PathChange]] = {commit.id: [] for commit in commits}
        current: list[PathChange] = []
        for field in fields:
            if not field.startswith(":"):
                current = changes[field]
                continue
            old_mode, new_mode, old_id, new_id, _ = field[1:].split()
            change = PathChange(next(fields), blob_ref(old_mode, old_id), blob_ref(new_mode, new_id))
            if change.old != change.new:
                current.append(change)
        return changes

    def read(
        self, changes: Sequence[PathChange], base: str | None
    ) -> tuple[dict[str, FileContent], dict[str, FileContent | None]]:
        """Return the files of `base`, or else only those that change, and the edits. Raises `SourceError`."""
        listing = list_tree(self.git, base) if base else TreeListing({c.path: c.old for c in changes if c.old}, {})
        before = listing.files
        after = {path: new for path, _, new in changes}
        for path in (*before, *after):
            if not is_safe_path(path):
                raise SourceError(f"the commit holds the unsafe path {path}")
        self._load([*before.values(), *filter(None, after.values())])
        files = {path: self._content(blob) for path, blob in before.items()}
        edits = {path: blob and self._content(blob) for path, blob in after.items()}
        return self._submodule_files(listing) | files, edits

    def blobs_at(self, commit: str, paths: Sequence[str]) -> dict[str, BlobRef]:
        return list_tree(self.git, commit, paths).files if paths else {}

    def locations(self) -> tuple[str, ...]:
        """Return the folders through which the repository can be reached."""
        folders = {os.fspath(self.git.root), os.fspath(self.git.common_folder)}
        for field in split_fields(self.git.run("worktree", "list", "--porcelain").replace(b"\n", b"\0")):
            if field.startswith("worktree "):
                folders.add(field.removeprefix("worktree "))
        folders.update(alternate_folders(self.git))
        origin = self.git.attempt("config", "--get", "remote.origin.url").stdout
        if origin.startswith((b"/", b"file:///")):
            folders.add(os.fsdecode(origin).strip().removeprefix("file://"))
        return tuple(sorted(folders | {re.sub(r"/\.git(?:/objects)?/?$", "", folder) for folder in folders}))

    def _submodule_files(self, listing: TreeListing) -> dict[str, FileContent]:
        """Return the files of the submodules whose commits the user's checkout has."""
        files = {}
        for folder, commit in listing.submodules.items():
            reader = self._submodules.setdefault(folder, CommitReader(Git(self.git.root / folder)))
            if (reader.git.root / ".git").exists() and reader.git.find_commit(commit):
                inner, _ = reader.read([], commit)
                files.update({f"{folder}/{path}": file for path, file in inner.items()})
        return files

    def _content(self, blob: BlobRef) -> FileContent:
        return FileContent(blob.mode, self._blobs[blob.id])

    def _load(self, blobs: list[BlobRef]) -> None:
        wanted = {blob.id for blob in blobs}
        self._blobs = {object_id: data for object_id, data in self._blobs.items() if object_id in wanted}
        room = MAX_SNAPSHOT_BYTES - sum(map(len, self._blobs.values()))
        self._blobs.update(read_blobs(self.git, sorted(wanted - self._blobs.keys()), room))


def _parse_commit(record: str) -> HistoryCommit:
    ids, _, message = record.partition("\n")
    commit, *parents = ids.split()
    return HistoryCommit(commit, tuple(parents), message.strip())
