"""Which files the recent commits changed."""

import os
from zlib import crc32

from outrider.sources.git import Git

__all__ = ["identify_history", "read_history"]


def read_history(git: Git, commit: str, limit: int) -> list[tuple[str, list[str]]]:
    """The subject and the paths of a commit and its latest ancestors, newest first and without merges.

    It needs no blobs. A clone that lacks the trees too gives what it has.
    """
    options = ("--no-merges", "--no-renames", "--no-follow", "--no-mailmap", "--no-notes", "--root", "--relative")
    layout = ("--name-only", "-z", "--encoding=UTF-8", "--format=%x00%x00%x01%s")
    log = git.attempt("log", f"--max-count={limit}", *options, *layout, commit, "--").stdout
    records = (record.partition("\0") for record in os.fsdecode(log).split("\0\0\x01")[1:])
    return [(subject, [*filter(None, paths.removeprefix("\n").split("\0"))]) for subject, _, paths in records]


def identify_history(git: Git, commit: str) -> str:
    """A key that stays the same as long as the commit's history does. Only deepening a shallow clone changes it."""
    edge = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "shallow")).removesuffix("\n")
    return f"{commit} {crc32(edge.read_bytes()) if edge.is_file() else 0} {os.fspath(git.root)!a}"
