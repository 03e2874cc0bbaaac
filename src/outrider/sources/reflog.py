"""What has happened to HEAD since an earlier look, as its reflog tells."""

import re
from typing import NamedTuple

from outrider.sources.git import Git

__all__ = ["HeadHistory", "head_history", "latest_entry"]

_MAX_ENTRIES = 1000
_MAKES_A_COMMIT = re.compile(r"commit(?! \(merge\))|cherry-pick|revert|am\b")


class HeadHistory(NamedTuple):
    commits: list[str]
    """Those that were made here."""
    moves: list[tuple[str, str]]
    """Each pull, merge, rebase or change of branch, as from where to where. Several in a row count as one."""
    latest_entry: str


def latest_entry(git: Git) -> str:
    """Return a mark of the present, for `head_history`. It is empty if there is no reflog."""
    return "".join(_read_entries(git, 1))


def head_history(git: Git, start: str, mark: str) -> HeadHistory:
    """Return what happened after an entry, at which HEAD was `start`. The oldest comes first."""
    entries = _read_entries(git, _MAX_ENTRIES)
    history = HeadHistory([], [], "".join(entries[:1]))
    previous = start
    for entry in reversed(_entries_after(entries, start, mark)):
        commit, _, subject = entry.split(" ", 2)
        if _MAKES_A_COMMIT.match(subject):
            history.commits.append(commit)
        elif history.moves and history.moves[-1][1] == previous:
            history.moves[-1] = (history.moves[-1][0], commit)
        else:
            history.moves.append((previous, commit))
        previous = commit
    return history


def _read_entries(git: Git, limit: int) -> list[str]:
    """Return the newest entries first, each as its commit, its time and its subject."""
    options = ["--walk-reflogs", f"--max-count={limit}", "--date=unix", "--format=%H %gd %gs", "-z"]
    return git.attempt("log", *options, "HEAD", "--").stdout.decode(errors="replace").split("\0")[:-1]


def _entries_after(entries: list[str], start: str, mark: str) -> list[str]:
    """HEAD may have come back to `start` since, so that commit serves only where the mark is not to be found."""
    if mark in entries:
        return entries[: entries.index(mark)]
    for position, entry in enumerate(entries):
        if entry.startswith(start):
            return entries[:position]
    return entries
