"""Looking for services' tokens in the files of a change whose lines are not read: binary and very large ones."""

import io
import os
import stat
from collections.abc import Iterator
from typing import IO

from outrider.engine.check.diff import Commit
from outrider.engine.check.secrets import Leak, leaks_in_bytes
from outrider.sources.changes import Change
from outrider.sources.git import Git

__all__ = ["already_in_base", "scan_binary_hunks", "scan_unread_files"]

_CHUNK_BYTES = 4 * 2**20
_OVERLAP_BYTES = 1024
"""Longer than any token, so that none is cut in two between chunks."""


def scan_unread_files(git: Git, change: Change) -> Iterator[Leak]:
    """Yield the tokens in the change's unread files, as they are now and as each commit left them."""
    for path in change.skipped:
        if change.side == "work tree":
            yield from _scan_work_tree_file(git, path)
        elif change.side == "index":
            yield from _scan_blob(git, "", path)
    for commit in change.history:
        for file in commit.files:
            if file.is_binary and not file.is_deleted:
                yield from _scan_blob(git, commit.id, file.path)


def scan_binary_hunks(git: Git | None, change: Change) -> Iterator[Leak]:
    """Yield the tokens in the binary files of a diff. Raises `InputError` if a hunk is damaged."""
    for commit in change.history or [Commit("", "", change.files)]:
        for file in commit.files:
            for hunk in file.binary_hunks:
                yield from _scan(io.BytesIO(hunk.added_bytes()), file.path, commit.id)
    if git is not None and change.base is not None:
        yield from _scan_applied_deltas(git, change)


def _scan_applied_deltas(git: Git, change: Change) -> Iterator[Leak]:
    """A delta copies what a new token has in common with an old one, so only the whole file shows the token."""
    paths = [file.path for file in change.files if any(hunk.is_delta for hunk in file.binary_hunks)]
    if not paths:
        return
    from outrider.sources.edits import UnusablePatchError, read_edits

    try:
        edits = read_edits(git, change)
    except UnusablePatchError:
        return  # What the deltas insert has been searched.
    for path in paths:
        if file := edits.get(path):
            yield from _scan(io.BytesIO(file.data), path, "")


def already_in_base(git: Git, base: str, values: set[str]) -> set[str]:
    """Return the values that the base commit holds too. Sending those again reveals nothing."""
    single_lines = [value for value in values if "\n" not in value]
    if not single_lines:
        return set()
    # On standard input, so that no other process can see them in the list of arguments.
    patterns = "".join(f"{value}\n" for value in single_lines).encode(errors="replace")
    found = git.attempt("grep", "--text", "-h", "-o", "-F", "-f", "-", base, "--", stdin=patterns)
    return values.intersection(found.stdout.decode(errors="replace").split("\n"))


def _scan_work_tree_file(git: Git, path: str) -> Iterator[Leak]:
    try:
        if stat.S_ISREG(os.lstat(git.root / path).st_mode):
            with open(git.root / path, "rb") as stream:
                yield from _scan(stream, path, "")
    except OSError:
        return  # The change already lists it as a file that was not read.


def _scan_blob(git: Git, commit: str, path: str) -> Iterator[Leak]:
    """Scan a file of a commit, or of the index if `commit` is empty."""
    with git.start("cat-file", "blob", f"{commit or ':0'}:{path}") as process:
        assert process.stdout is not None
        yield from _scan(process.stdout, path, commit)


def _scan(stream: IO[bytes], path: str, commit: str) -> Iterator[Leak]:
    carried, first_line = b"", 1
    while chunk := stream.read(_CHUNK_BYTES):
        data = carried + chunk
        yield from leaks_in_bytes(data, path, first_line, commit)
        carried = data[-_OVERLAP_BYTES:]
        first_line += data.count(b"\n") - carried.count(b"\n")
