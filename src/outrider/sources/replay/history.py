"""Commits and their files, read from the object store. Nothing in the repository is written."""

import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from outrider.engine.replay.files import EXECUTABLE, REGULAR, SYMLINK, File
from outrider.engine.replay.history import Change, Commit
from outrider.errors import SourceError
from outrider.sources.git import Git

__all__ = ["MAX_SNAPSHOT_BYTES", "History"]

MAX_SNAPSHOT_BYTES = 2**30
_NOT_FILES = ("000000", "160000")  # deleted, or a submodule


class _Entry(NamedTuple):
    mode: str
    object_id: str


class History:
    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes] = {}
        """Those of the last snapshot, most of which the next one shares."""

    def commits(self, tip: str, since: datetime | None, limit: int | None) -> list[Commit]:
        """The newest commits, children before parents."""
        bounds = [f"--max-age={max(0, int(since.timestamp()))}"] if since else []
        bounds += [f"--max-count={limit}"] if limit else []
        log = self.git.run("log", "-z", "--date-order", "--encoding=UTF-8", "--format=%H %P%n%B", *bounds, tip, "--")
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
                current.append(Change(next(fields), field.endswith("D")))
            else:
                current = changes[field]
        return changes

    def read(self, base: str, commit: str) -> tuple[dict[str, File], dict[str, File | None]]:
        """The files of `base`, and the edits that lead to `commit`. Raises `SourceError` if they cannot be had."""
        before, after = self._listing(base), self._listing(commit)
        self._load({entry.object_id for entry in (*before.values(), *after.values())})
        files = {path: self._file(entry) for path, entry in before.items()}
        edits = {path: self._file(entry) for path, entry in after.items() if before.get(path) != entry}
        return files, {**dict.fromkeys(before.keys() - after.keys()), **edits}

    def locations(self) -> tuple[str, ...]:
        """The folders through which the repository can be reached."""
        common = os.path.realpath(self.git.root / self.git.text("rev-parse", "--git-common-dir"))
        real = {str(self.git.root), common.removesuffix("/.git")}
        spelled = os.environ.get("PWD", "")  # the shell's name for it, perhaps through a symlink
        return tuple(sorted(real | ({spelled} if spelled and os.path.realpath(spelled) in real else set())))

    def _file(self, entry: _Entry) -> File:
        return File(entry.mode if entry.mode in (EXECUTABLE, SYMLINK) else REGULAR, self._blobs[entry.object_id])

    def _fields(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return os.fsdecode(self.git.run(*arguments, stdin=stdin)).split("\0")[:-1]

    def _listing(self, commit: str) -> dict[str, _Entry]:
        listing = {}
        for row in self._fields("ls-tree", "-z", "-r", "--full-tree", commit):
            facts, _, path = row.partition("\t")
            mode, _, object_id = facts.split()
            if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
                raise SourceError(f"commit {commit[:12]} holds the unsafe path {path}")
            if mode not in _NOT_FILES:
                listing[path] = _Entry(mode, object_id)
        return listing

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
