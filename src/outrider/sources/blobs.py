"""The files of a commit as exact bytes, read from git's object store."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.edits import EXECUTABLE, REGULAR, SYMLINK, BlobRef
from outrider.errors import SourceError
from outrider.sources.git import Git, split_fields
from outrider.sources.git_objects import stream_blobs

__all__ = ["MAX_SNAPSHOT_BYTES", "BlobRef", "TreeListing", "alternate_folders", "blob_ref", "list_tree", "read_blobs"]

MAX_SNAPSHOT_BYTES = 2**30
_DELETED, _SUBMODULE = "000000", "160000"


class TreeListing(NamedTuple):
    files: dict[str, BlobRef]
    submodules: dict[str, str]
    """The commit of each."""


def blob_ref(mode: str, object_id: str) -> BlobRef | None:
    """Return None for a deleted file or a submodule."""
    if mode in (_DELETED, _SUBMODULE):
        return None
    return BlobRef(mode if mode in (EXECUTABLE, SYMLINK) else REGULAR, object_id)


def list_tree(git: Git, commit: str, paths: Sequence[str] = ()) -> TreeListing:
    """List these paths of a commit, or else all."""
    listing = TreeListing({}, {})
    for row in split_fields(git.run("ls-tree", "-z", "-r", "--full-tree", commit, "--", *paths)):
        facts, _, path = row.partition("\t")
        mode, _, object_id = facts.split()
        blob = blob_ref(mode, object_id)
        if blob:
            listing.files[path] = blob
        else:
            listing.submodules[path] = object_id
    return listing


def alternate_folders(git: Git) -> list[str]:
    """Return the folders from which a repository borrows objects, as it does after `git clone --shared`."""
    counts = os.fsdecode(git.run("count-objects", "-v")).splitlines()
    return [line.removeprefix("alternate: ") for line in counts if line.startswith("alternate: ")]


def read_blobs(git: Git, object_ids: Sequence[str], room: int = MAX_SNAPSHOT_BYTES) -> Iterator[tuple[str, bytes]]:
    """Yield each id with its bytes. Raises `SourceError` if one is absent, or if together they exceed `room`."""
    for object_id, content in zip(object_ids, stream_blobs(git, object_ids, room), strict=True):
        if content in ("missing", "failed"):
            raise SourceError(f"file {object_id[:12]} is absent from this clone; fetch the history in full")
        if isinstance(content, str) or len(content) > room:
            raise SourceError(f"the files are larger than the limit of {MAX_SNAPSHOT_BYTES:,} bytes")
        room -= len(content)
        yield object_id, content
