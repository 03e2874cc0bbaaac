"""Reading many blobs from git's object store through one process."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, Literal

from outrider.sources.git import Git

__all__ = ["UnreadBlob", "stream_blobs"]

UnreadBlob = Literal["missing", "too-large", "failed"]
"""`missing` also covers a name that is no blob's. `failed` means that git ended early, as in a damaged clone."""

_CHUNK_BYTES = 2**20


def stream_blobs(git: Git, names: Sequence[str], max_bytes: int) -> Iterator[bytes | UnreadBlob]:
    """Yield the content of each blob in turn, or why it was not read.

    A name is an object id or `COMMIT:PATH`, and holds no line break.
    """
    if not names:
        return
    request = os.fsencode("".join(f"{name}\n" for name in names))
    with git.start("cat-file", "--batch", "--buffer") as process:
        assert process.stdin and process.stdout
        # Git stops reading requests while its answers wait in the pipe, so another thread sends them.
        Thread(target=_send, args=(process.stdin, request), daemon=True).start()
        for _ in names:
            yield _next_blob(process.stdout, max_bytes)


def _send(pipe: IO[bytes], request: bytes) -> None:
    with suppress(OSError, ValueError), pipe:  # The reader may have stopped early.
        pipe.write(request)


def _next_blob(output: IO[bytes], max_bytes: int) -> bytes | UnreadBlob:
    """An answer is `ID KIND SIZE` and the content, or else the name and a word such as `missing`."""
    header = output.readline().split()
    if not header:
        return "failed"
    if len(header) != 3 or not header[2].isdigit():
        return "missing"
    kind, size = header[1], int(header[2])
    if kind != b"blob":
        _skip(output, size + 1)
        return "missing"
    if size > max_bytes:
        _skip(output, size + 1)
        return "too-large"
    content = output.read(size)
    return content if output.read(1) else "failed"


def _skip(output: IO[bytes], size: int) -> None:
    for left in range(size, 0, -_CHUNK_BYTES):
        output.read(min(left, _CHUNK_BYTES))
