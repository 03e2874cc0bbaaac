"""Turning an agent's edits into a commit and a branch, without the user's index or work tree."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from outrider.engine.edits import Edits
from outrider.sources.git import Git
from outrider.sources.scratch_index import ABSENT_MODE, IndexEntry, overlay, scratch_folder, scratch_objects

__all__ = ["create_branch", "has_identity", "trial_commit"]

_STAND_IN_IDENTITY = {
    "GIT_AUTHOR_NAME": "outrider",
    "GIT_AUTHOR_EMAIL": "outrider@example.invalid",
    "GIT_COMMITTER_NAME": "outrider",
    "GIT_COMMITTER_EMAIL": "outrider@example.invalid",
}


def has_identity(git: Git) -> bool:
    """Return whether git knows the user's name and address."""
    return not any(git.attempt("var", role).returncode for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"))


@contextmanager
def trial_commit(git: Git, base: str, edits: Edits, message: str) -> Iterator[tuple[Git, str]]:
    """Give a commit of the edits, and a view of the repository that holds it. The repository itself gains nothing."""
    with scratch_objects(git.with_variables(_STAND_IN_IDENTITY)) as view:
        yield view, _commit(view, _write_tree(view, base, edits), base, message)


def create_branch(git: Git, base: str, edits: Edits, message: str, name: str) -> str:
    """Commit the edits on a new branch, and return its name. No branch that exists is ever moved."""
    tree = _write_tree(git, base, edits)
    author = git if has_identity(git) else git.with_variables(_STAND_IN_IDENTITY)
    # git cannot have both a branch and a folder of branches under one name.
    stem = f"outrider-{name}" if git.find_commit("refs/heads/outrider") else f"outrider/{name}"
    for number in count(1):
        branch = stem if number == 1 else f"{stem}-{number}"
        # This also lists the branches in a folder of that name.
        existing = git.text("for-each-ref", "--format=%(refname) %(tree) %(parent)", f"refs/heads/{branch}")
        if not existing:
            git.run("update-ref", f"refs/heads/{branch}", _commit(author, tree, base, message), "")
            break
        if existing == f"refs/heads/{branch} {tree} {base}":
            break  # It is this very change, as when a run was interrupted just after it made the branch.
    return branch


def _commit(git: Git, tree: str, parent: str, message: str) -> str:
    return git.run("commit-tree", tree, "-p", parent, stdin=message.encode(errors="replace")).decode().strip()


def _write_tree(git: Git, base: str, edits: Edits) -> str:
    with scratch_folder() as scratch:
        blobs = _write_blobs(git, edits, scratch)
    absent = IndexEntry(ABSENT_MODE, "0" * len(base))
    entries = {path: IndexEntry(file.mode, blobs[path]) if file else absent for path, file in edits.items()}
    return overlay(git, base, entries)


def _write_blobs(git: Git, edits: Edits, scratch: Path) -> dict[str, str]:
    """Return the id of each file's content. A workspace holds exact blobs, so no filter applies."""
    copies: dict[str, Path] = {}
    for path, file in edits.items():
        if file:
            copies[path] = scratch / str(len(copies))
            copies[path].write_bytes(file.data)
    listing = b"".join(os.fsencode(copy) + b"\n" for copy in copies.values())
    blobs = git.run("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).decode().split()
    return dict(zip(copies, blobs, strict=True))
