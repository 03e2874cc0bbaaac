"""The files of a commit as exact bytes, read from git's object store."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from outrider.engine.edits import EXECUTABLE, REGULAR, SYMLINK
from outrider.engine.replay.history import BlobRef
from outrider.errors import SourceError
from outrider.sources.git import Git, split_fields

__all__ = ["MAX_SNAPSHOT_BYTES", "BlobRef", "TreeListing", "blob_ref", "list_tree", "read_blobs"]

MAX_SNAPSHOT_BYTES = 2**30
_DELETED, _SUBMODULE = "000000", "160000"
_BATCH = 50  # This many requests fit in a pipe while git waits for us to read.


class TreeListing(NamedTuple):
    files: dict[str, BlobRef]
    submodules: dict[str, str]
    """The commit of each."""


def blob_ref(mode: str, object_id: str) -> BlobRef | None:
    """Return None for a deleted file or a submodule."""
    if mode in (_DELETED, _SUBMODULE):
        return None
    return BlobRef(mode if mode in (EXECUTABLE, SYMLINK) else REGULAR, object_id)


def list_tree(git: Git, commit: str) -> TreeListing:
    listing = TreeListing({}, {})
    for row in split_fields(git.run("ls-tree", "-z", "-r", "--full-tree", commit)):
        facts, _, path = row.partition("\t")
        mode, _, object_id = facts.split()
        blob = blob_ref(mode, object_id)
        if blob:
            listing.files[path] = blob
        else:
            listing.submodules[path] = object_id
    return listing


def read_blobs(git: Git, object_ids: Sequence[str], room: int = MAX_SNAPSHOT_BYTES) -> Iterator[tuple[str, bytes]]:
    """Yield each id with its bytes. Raises `SourceError` if one is absent, or if together they exceed `room`."""
    if not object_ids:
        return
    with git.start("cat-file", "--batch") as process:
        assert process.stdin and process.stdout
        for start in range(0, len(object_ids), _BATCH):
            batch = object_ids[start : start + _BATCH]
            process.stdin.write("".join(f"{object_id}\n" for object_id in batch).encode())
            process.stdin.flush()
            for object_id in batch:
                header = process.stdout.readline().split()
                if len(header) != 3:
                    raise SourceError(f"file {object_id[:12]} is absent from this clone; fetch the history in full")
                size = int(header[2])
                room -= size
                if room < 0:
                    raise SourceError(f"the files are larger than the limit of {MAX_SNAPSHOT_BYTES:,} bytes")
                yield object_id, process.stdout.read(size)
                process.stdout.read(1)
