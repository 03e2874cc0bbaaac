"""The past commits from which replay makes tasks. Nothing in the repository is written."""

import os
from collections.abc import Sequence
from datetime import datetime

from outrider.engine.edits import FileContent, is_safe_path
from outrider.engine.replay.history import BlobRef, HistoryCommit, PathChange
from outrider.errors import SourceError
from outrider.sources.blobs import MAX_SNAPSHOT_BYTES, blob_ref, list_tree, read_blobs
from outrider.sources.git import Git, split_fields

__all__ = ["CommitReader"]


class CommitReader:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes] = {}
        """Those of the last snapshot, most of which the next one shares."""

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
        before = list_tree(self.git, base).files if base else {path: old for path, old, _ in changes if old}
        after = {path: new for path, _, new in changes}
        for path in (*before, *after):
            if not is_safe_path(path):
                raise SourceError(f"the commit holds the unsafe path {path}")
        self._load([*before.values(), *filter(None, after.values())])
        files = {path: self._content(blob) for path, blob in before.items()}
        edits = {path: blob and self._content(blob) for path, blob in after.items()}
        return files, edits

    def locations(self) -> tuple[str, ...]:
        """Return the folders through which the repository can be reached."""
        common = os.fspath(self.git.common_folder)
        return tuple(sorted({str(self.git.root), common.removesuffix("/.git")}))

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
