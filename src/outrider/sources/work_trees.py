"""Recording a work tree as a git tree.

The user's index, stash and refs are not touched. The objects are unreferenced, and git prunes them by itself.
"""

import os
import stat
import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

from outrider.engine.toolchain.by_products import is_by_product
from outrider.errors import SourceError
from outrider.sources.git import Git, split_fields
from outrider.sources.scratch_index import IndexEntry, changed_entries, scratch_index, stage_files

__all__ = [
    "WorkTreeStatus",
    "differences",
    "read_status",
    "record_work_tree",
    "scratch_commit",
]

_MAX_FILES = 20_000
_MAX_NEW_FILE_BYTES = 16 * 2**20
# A fixed author and time make the same commit of the same files.
_IDENTITY = {"NAME": "outrider", "EMAIL": "outrider@localhost", "DATE": "2000-01-01T00:00:00Z"}


class WorkTreeStatus(NamedTuple):
    head: str | None
    changed_at: dict[str, float]
    """When each file that differs from `head` last changed. For a deleted one it is when its folder did."""
    stamp: int
    """It differs after any change to the work tree."""


def read_status(git: Git) -> WorkTreeStatus:
    """Return what differs from HEAD. New files that are very large, or that tools leave behind, are left out."""
    head = git.find_commit("HEAD")
    listing = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules")
    changed_at, facts = {}, []
    for entry in split_fields(listing):
        is_new, path = entry.startswith("??"), entry[3:]
        if is_new and any(map(is_by_product, path.split("/"))):
            continue
        file = _stat_nearest(os.path.join(git.root, path))
        if is_new and (stat.S_ISDIR(file.st_mode) or file.st_size > _MAX_NEW_FILE_BYTES):
            continue  # A folder here is another repository.
        changed_at[path] = file.st_ctime
        facts.append((path, file.st_ctime_ns, file.st_mtime_ns, file.st_size))
    if len(changed_at) > _MAX_FILES:
        raise SourceError(f"over {_MAX_FILES:,} files in {git.root} are new or changed; commit them, or ignore them")
    return WorkTreeStatus(head, changed_at, zlib.crc32(ascii((head, facts)).encode()))


def record_work_tree(git: Git, commit: str | None, paths: Collection[str]) -> str:
    """Return the tree of a commit, with these files as they are on disk."""
    if commit and not paths:
        return git.text("rev-parse", f"{commit}^{{tree}}")
    with scratch_index(git, commit) as view:
        stage_files(view, paths)
        return view.text("write-tree")


def differences(git: Git, old: str, new: str) -> dict[str, IndexEntry]:
    """Return the entry in `new` of each path that differs between two trees."""
    return {path: change.new for path, change in changed_entries(git, old, new).items()}


def scratch_commit(git: Git, tree: str, parents: Sequence[str], message: str) -> str:
    """Make a commit to which no branch points."""
    identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in _IDENTITY.items()}
    options = [f"-p{parent}" for parent in parents]
    text = message.encode(errors="replace")
    return git.run("commit-tree", "--no-gpg-sign", *options, tree, stdin=text, env=identity).decode().strip()


def _stat_nearest(path: str) -> os.stat_result:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return _stat_nearest(os.path.dirname(path))
