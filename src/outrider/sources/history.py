"""Reading the recent commits and the files that they changed. It needs no blobs, so a partial clone will do."""

import os
from collections.abc import Iterator
from zlib import crc32

from outrider.engine.conventions.project import PastCommit
from outrider.sources.git import Git

__all__ = ["identify_history", "read_commits", "read_history", "read_merged_changes"]

_OPTIONS = ("--no-renames", "--no-follow", "--no-mailmap", "--no-notes", "--root", "--relative", "--encoding=UTF-8")


def read_history(git: Git, commit: str, limit: int) -> list[tuple[str, str, list[str]]]:
    """Return the id, the subject and the paths of a commit and its latest ancestors, newest first, without merges."""
    commits = []
    for header, paths in _log(git, commit, limit, "%H %s", "--no-merges"):
        commit_id, _, subject = header.partition(" ")
        commits.append((commit_id[:12], subject, paths))
    return commits


def read_commits(git: Git, commit: str, limit: int) -> tuple[PastCommit, ...]:
    """Return a commit and its latest ancestors, newest first and without merges."""
    commits = []
    for header, paths in _log(git, commit, limit, "%an%n%s%n%b", "--no-merges"):
        author, subject, body = header.split("\n", 2)
        commits.append(PastCommit(author, subject, "signed-off-by:" in body.lower(), tuple(paths)))
    return tuple(commits)


def read_merged_changes(git: Git, commit: str, limit: int) -> tuple[PastCommit, ...]:
    """Return the latest commits of the branch itself. A merge stands for the pull request that it brought in."""
    changes = []
    for header, paths in _log(git, commit, limit, "%an%n%s%n%b", "--first-parent", "--diff-merges=first-parent"):
        author, subject, body = header.split("\n", 2)
        if subject.startswith("Merge pull request") and body.strip():
            author = subject.rpartition(" from ")[2].partition("/")[0]
            subject = body.strip().partition("\n")[0]
        changes.append(PastCommit(author, subject, False, tuple(paths)))
    return tuple(changes)


def identify_history(git: Git, commit: str) -> str:
    """Return a key that stays the same while the commit's history does. Only deepening a shallow clone changes it."""
    edge = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "shallow")).removesuffix("\n")
    return f"{commit} {crc32(edge.read_bytes()) if edge.is_file() else 0} {os.fspath(git.root)!a}"


def _log(git: Git, commit: str, limit: int, layout: str, *selection: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each commit's header and paths. A clone that lacks some trees gives what it has."""
    output = ("--name-only", "-z", f"--format=%x00%x00%x01{layout}")
    log = git.attempt("log", f"--max-count={limit}", *selection, *_OPTIONS, *output, commit, "--").stdout
    for record in os.fsdecode(log).split("\0\0\x01")[1:]:
        header, _, listing = record.partition("\0")
        yield header, [path for path in listing.removeprefix("\n").split("\0") if path]
