"""Reading the recent commits and the files that they changed. It needs no blobs, so a partial clone will do."""

import os
from collections.abc import Iterator
from zlib import crc32

from outrider.sources.git import Git

__all__ = ["identify_history", "read_history", "read_log"]

_OPTIONS = ("--no-renames", "--no-follow", "--no-mailmap", "--no-notes", "--root", "--relative", "--encoding=UTF-8")


def read_history(git: Git, commit: str, limit: int) -> list[tuple[str, str, list[str]]]:
    """Return the id, the subject and the paths of a commit and its latest ancestors, newest first, without merges."""
    commits = []
    for header, paths in read_log(git, commit, limit, "%H %s", "--no-merges"):
        commit_id, _, subject = header.partition(" ")
        commits.append((commit_id[:12], subject, paths))
    return commits


def identify_history(git: Git, commit: str) -> str:
    """Return a key that stays the same while the commit's history does. Only deepening a shallow clone changes it."""
    edge = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "shallow")).removesuffix("\n")
    return f"{commit} {crc32(edge.read_bytes()) if edge.is_file() else 0} {os.fspath(git.root)!a}"


def read_log(git: Git, commit: str, limit: int, layout: str, *selection: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each commit's header and paths. A clone that lacks some trees gives what it has."""
    output = ("--name-only", "-z", f"--format=%x00%x00%x01{layout}")
    log = git.attempt("log", f"--max-count={limit}", *selection, *_OPTIONS, *output, commit, "--").stdout
    for record in os.fsdecode(log).split("\0\0\x01")[1:]:
        header, _, listing = record.partition("\0")
        yield header, [path for path in listing.removeprefix("\n").split("\0") if path]
