"""Entire's checkpoints: agents' logs that are committed to a branch, or to refs of their own."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from outrider.sources.files import MAX_TEXT_BYTES
from outrider.sources.git import Git
from outrider.sources.git_objects import stream_blobs
from outrider.sources.transcripts._log import Log, Schema

__all__ = ["Checkpoint", "find_checkpoints", "open_checkpoints"]

_REFS = ("refs/heads/entire/checkpoints/v1", "refs/remotes/*/entire/checkpoints/v1", "refs/entire/checkpoints")
_ADDED_FILE = re.compile(r":\d+ 100\d+ \w+ (\w+) A\t(.+)")
_LOG_NAME = re.compile(r"full\.jsonl(?:\.\d+)?|agent-\w+\.jsonl")


class Checkpoint(NamedTuple):
    """One copy of a session's log."""

    name: str
    """As `git show` takes it."""
    blob: str
    size: int
    """-1 if the clone lacks it."""
    session: str
    created: str
    is_outdated: bool = False
    """Whether the clone lacks a later copy."""


class _CheckpointMetadata(Schema):
    session_id: str = ""
    created_at: str = ""


def find_checkpoints(git: Git) -> list[Checkpoint]:
    """Return the fullest copy of each session's log, the oldest session first."""
    files = _files(git)
    logs = [name for name in files if _LOG_NAME.fullmatch(_base_name(name))]
    sizes = _sizes(git, [files[name] for name in logs])
    descriptions = _blobs(git, [files.get(name.removesuffix(_base_name(name)) + "metadata.json", "") for name in logs])
    copies: dict[tuple[str, str], list[Checkpoint]] = {}
    for name, size, description in zip(logs, sizes, descriptions, strict=True):
        metadata = _metadata(description)
        checkpoint = Checkpoint(name, files[name], size, metadata.session_id, metadata.created_at)
        copies.setdefault((metadata.session_id or checkpoint.blob, _base_name(name)), []).append(checkpoint)
    return sorted(map(_fullest, copies.values()), key=lambda checkpoint: (checkpoint.created, checkpoint.name))


def open_checkpoints(git: Git, checkpoints: Sequence[Checkpoint]) -> Iterator[Log]:
    """Yield each as a log. Its content is held only until the next is asked for."""
    wanted = [checkpoint.blob if 0 <= checkpoint.size <= MAX_TEXT_BYTES else "" for checkpoint in checkpoints]
    for checkpoint, content in zip(checkpoints, _blobs(git, wanted), strict=True):
        log = Log(Path(_base_name(checkpoint.name)), checkpoint.name, session=checkpoint.session, content=content)
        if checkpoint.size < 0:
            log.skipped["unreadable: this clone lacks the file"] += 1
        elif content is None:
            log.skipped[f"unreadable: larger than the limit of {MAX_TEXT_BYTES:,} bytes"] += 1
        elif checkpoint.is_outdated:
            log.skipped["a session's later part, which this clone lacks"] += 1
        yield log
        log.content = None


def _files(git: Git) -> dict[str, str]:
    """Return the blob of every file on Entire's refs, by `REF:PATH`."""
    refs = [line.split() for line in git.text("for-each-ref", "--format=%(tree) %(refname)", *_REFS).splitlines()]
    ref_of_tree = {fields[0]: fields[1] for fields in reversed(refs) if len(fields) == 2}
    if not ref_of_tree:
        return {}
    # There may be a ref for each commit. Comparing each with the empty tree lists them all in one process.
    empty = git.text("hash-object", "-t", "tree", "--stdin")
    request = "".join(f"{empty} {tree}\n" for tree in ref_of_tree).encode()
    files, ref = {}, ""
    for line in git.run("diff-tree", "--stdin", "-r", stdin=request).decode(errors="replace").splitlines():
        if added := _ADDED_FILE.fullmatch(line):
            files[f"{ref}:{added[2]}"] = added[1]
        elif line.startswith(empty):
            ref = ref_of_tree[line.split()[1]].removeprefix("refs/heads/").removeprefix("refs/remotes/")
    return files


def _base_name(name: str) -> str:
    return posixpath.basename(name.partition(":")[2])


def _sizes(git: Git, blobs: Sequence[str]) -> list[int]:
    if not blobs:
        return []
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    answers = git.run("cat-file", "--batch-check", stdin=request).splitlines()
    return [-1 if answer.endswith(b"missing") else int(answer.split()[2]) for answer in answers]


def _blobs(git: Git, blobs: Sequence[str]) -> Iterator[bytes | None]:
    """Yield the content of each blob, or None if its id is empty or the clone lacks it."""
    for content in stream_blobs(git, blobs, MAX_TEXT_BYTES):
        yield content if isinstance(content, bytes) else None


def _metadata(description: bytes | None) -> _CheckpointMetadata:
    try:
        return msgspec.json.decode(description or b"{}", type=_CheckpointMetadata)
    except (ValueError, RecursionError):
        return _CheckpointMetadata()


def _fullest(copies: Sequence[Checkpoint]) -> Checkpoint:
    """A session's log only grows. It is dated by its first copy, so that it comes before its forks."""
    largest = max(copies, key=lambda copy: copy.size)
    is_outdated = any(copy.size < 0 and copy.created > largest.created for copy in copies)
    return largest._replace(created=min(copy.created for copy in copies), is_outdated=is_outdated)
