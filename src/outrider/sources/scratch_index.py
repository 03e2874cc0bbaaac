"""Building and comparing trees without the user's index."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from outrider.sources.git import Git, split_fields

__all__ = [
    "ABSENT_MODE",
    "EntryChange",
    "IndexEntry",
    "changed_entries",
    "overlay",
    "scratch_folder",
    "scratch_index",
    "scratch_objects",
    "stage_files",
]

ABSENT_MODE = "000000"


class IndexEntry(NamedTuple):
    mode: str
    """`ABSENT_MODE` if there is no such file."""
    object_id: str


class EntryChange(NamedTuple):
    old: IndexEntry
    new: IndexEntry


@contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile  # A hook with nothing to do never comes here, and should not pay for this import.

    with tempfile.TemporaryDirectory(prefix="outrider-") as folder:
        yield Path(folder)


@contextmanager
def scratch_index(git: Git, start: str | Path | None) -> Iterator[Git]:
    """Give a view of the repository with an index of its own. That starts as a tree, as an index file, or empty."""
    with scratch_folder() as folder:
        index = folder / "index"
        view = git.with_variables({"GIT_INDEX_FILE": os.fspath(index)})
        if isinstance(start, Path):
            import shutil

            shutil.copy2(start, index)  # By the index's own time, git knows which files it must read again.
        else:
            view.run("read-tree", start or "--empty")
        yield view


@contextmanager
def scratch_objects(git: Git) -> Iterator[Git]:
    """Give a view of the repository whose new objects are deleted afterwards."""
    with scratch_folder() as folder:
        (folder / "info").mkdir()
        (folder / "info" / "alternates").write_bytes(os.fsencode(git.common_folder / "objects") + b"\n")
        yield git.with_variables({"GIT_OBJECT_DIRECTORY": os.fspath(folder)})


def stage_files(view: Git, paths: Collection[str]) -> None:
    """Put files in a scratch index as they are on disk, with the line endings and filters that a commit would have."""
    # Git refuses a path below a symlink. `--replace` drops it anyway, when the link takes the place of its folder.
    links = tuple(f"{path}/" for path in paths if os.path.islink(view.root / path))
    listing = b"".join(os.fsencode(path) + b"\0" for path in paths if not path.startswith(links))
    view.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing)


def overlay(git: Git, tree: str, entries: Mapping[str, IndexEntry]) -> str:
    """Return the id of a tree with these entries laid over it."""
    # The deletions come first, so that a file can take the place of a folder.
    paths = sorted(entries, key=lambda path: entries[path].mode != ABSENT_MODE)
    listing = "".join(f"{entries[path].mode} {entries[path].object_id}\t{path}\0" for path in paths)
    with scratch_index(git, tree) as view:
        view.run("update-index", "--add", "--replace", "-z", "--index-info", stdin=os.fsencode(listing))
        return view.text("write-tree")


def changed_entries(git: Git, old: str, new: str | None = None) -> dict[str, EntryChange]:
    """Return the files that differ between two trees. Without `new`, the index is the second."""
    command, *sides = ("diff-tree", "-r", old, new) if new else ("diff-index", "--cached", old)
    fields = split_fields(git.run(command, "-z", "--no-renames", "--no-abbrev", *sides, "--"))
    changes = {}
    for header, path in zip(fields[0::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = header.removeprefix(":").split()
        changes[path] = EntryChange(IndexEntry(old_mode, old_id), IndexEntry(new_mode, new_id))
    return changes
