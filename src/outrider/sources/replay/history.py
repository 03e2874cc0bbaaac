"""Commits and their files, read from the object store. Nothing in the repository is written."""

import os
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from outrider.engine.replay.files import EXECUTABLE, REGULAR, SYMLINK, File
from outrider.engine.replay.history import Blob, Change, Commit
from outrider.errors import SourceError
from outrider.sources.git import Git

__all__ = ["MAX_SNAPSHOT_BYTES", "History"]

MAX_SNAPSHOT_BYTES = 2**30
_NOT_FILES = ("000000", "160000")  # deleted, or a submodule
_UNSAFE_PATH = re.compile(r"(?:^|/)(?:\.{0,2}|\.git)(?:/|\Z)", re.IGNORECASE)


class History:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes] = {}
        """Those of the last snapshot, most of which the next one shares."""

    def commits(self, tip: str, since: datetime | None, limit: int | None) -> list[Commit]:
        """The newest commits, children before parents."""
        # The dates are compared here, since git's own --since stops at the first commit that a wrong clock made older.
        rows = map(str.split, self.git.text("rev-list", "--date-order", "--timestamp", tip, "--").splitlines())
        chosen = [commit for time, commit in rows if since is None or int(time) >= since.timestamp()][: limit or None]
        if not chosen:
            return []
        options = "-z", "--stdin", "--no-walk=unsorted", "--encoding=UTF-8", "--format=%H %P%n%B"
        log = self.git.run("log", *options, stdin="\n".join(chosen).encode())
        records = (record.partition("\n") for record in log.decode(errors="replace").split("\0") if record)
        return [Commit(ids.split()[0], tuple(ids.split()[1:]), message.strip()) for ids, _, message in records]

    def short_ids(self) -> set[str]:
        return {commit[:7] for commit in self.git.text("rev-list", "--all").split()}

    def changes(self, commits: Sequence[Commit]) -> dict[str, list[Change]]:
        """What each commit changes from its first parent."""
        pairs = "".join(f"{commit.id} {commit.parents[0]}\n" for commit in commits if commit.parents)
        fields = iter(self._fields("diff-tree", "--stdin", "-z", "-r", "--no-renames", stdin=pairs.encode()))
        changes: dict[str, list[Change]] = {commit.id: [] for commit in commits}
        current: list[Change] = []
        for field in fields:
            if field.startswith(":"):
                old_mode, new_mode, old_id, new_id, _ = field[1:].split()
                change = Change(next(fields), _blob(old_mode, old_id), _blob(new_mode, new_id))
                current += [change] if change.old != change.new else []
            else:
                current = changes[field]
        return changes

    def read(self, changes: Sequence[Change], base: str | None) -> tuple[dict[str, File], dict[str, File | None]]:
        """The files of `base`, or else only those that change, and the edits. Raises `SourceError` if it cannot."""
        before = self._listing(base) if base else {path: old for path, old, _ in changes if old}
        after = {path: new for path, _, new in changes}
        if unsafe := next(filter(_UNSAFE_PATH.search, (*before, *after)), None):
            raise SourceError(f"the commit holds the unsafe path {unsafe}")
        self._load({blob.id for blob in (*before.values(), *after.values()) if blob})
        files = {path: File(blob.mode, self._blobs[blob.id]) for path, blob in before.items()}
        return files, {path: File(blob.mode, self._blobs[blob.id]) if blob else None for path, blob in after.items()}

    def locations(self) -> tuple[str, ...]:
        """The folders through which the repository can be reached."""
        common = os.path.realpath(self.git.root / self.git.text("rev-parse", "--git-common-dir"))
        return tuple(sorted({str(self.git.root), common.removesuffix("/.git")}))

    def _fields(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return os.fsdecode(self.git.run(*arguments, stdin=stdin)).split("\0")[:-1]

    def _listing(self, commit: str) -> dict[str, Blob]:
        rows = (row.partition("\t") for row in self._fields("ls-tree", "-z", "-r", "--full-tree", commit))
        return {path: blob for facts, _, path in rows if (blob := _blob(*facts.split()[::2]))}

    def _load(self, wanted: set[str]) -> None:
        self._blobs = {object_id: data for object_id, data in self._blobs.items() if object_id in wanted}
        room = MAX_SNAPSHOT_BYTES - sum(map(len, self._blobs.values()))
        self._blobs.update(self._read_blobs(sorted(wanted - self._blobs.keys()), room))

    def _read_blobs(self, object_ids: list[str], room: int) -> Iterable[tuple[str, bytes]]:
        with self.git.start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            for start in range(0, len(object_ids), 50):  # few enough to fit in a pipe while git waits for us
                batch = object_ids[start : start + 50]
                process.stdin.write("".join(f"{object_id}\n" for object_id in batch).encode())
                process.stdin.flush()
                for object_id in batch:
                    header = process.stdout.readline().split()
                    if len(header) != 3:
                        raise SourceError(f"file {object_id[:12]} is absent from this clone; fetch the history in full")
                    if (room := room - int(header[2])) < 0:
                        raise SourceError(f"the files are larger than the limit of {MAX_SNAPSHOT_BYTES:,} bytes")
                    yield object_id, process.stdout.read(int(header[2]))
                    process.stdout.read(1)


def _blob(mode: str, object_id: str) -> Blob | None:
    return None if mode in _NOT_FILES else Blob(mode if mode in (EXECUTABLE, SYMLINK) else REGULAR, object_id)
