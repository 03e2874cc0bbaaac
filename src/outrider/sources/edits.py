"""A change as the exact contents that a commit of it would hold. The user's index and objects are only read."""

import os
import tempfile
from collections.abc import Mapping

from outrider.engine.edits import FileContent
from outrider.engine.text import strip_colours
from outrider.errors import SourceError
from outrider.sources.blobs import read_blobs
from outrider.sources.changes import Change, hook_index
from outrider.sources.git import Git, split_fields
from outrider.sources.installed import untracked_by_products

__all__ = ["UnusablePatchError", "read_edits", "scratch_index"]

_SUBMODULE = "160000"
_DELETED = "000000"


class UnusablePatchError(SourceError):
    """The patch cannot be laid over a copy of its base."""


def read_edits(git: Git, change: Change) -> dict[str, FileContent | None]:
    """Return the files that differ from the change's base. Raises `UnusablePatchError` if no copy can hold it."""
    assert change.base is not None
    if change.side == "commit":
        return _read_differences(git, {}, "diff-tree", "-r", change.base, change.tip or change.base)
    if change.side == "index":
        return _read_differences(git, hook_index(), "diff-index", "--cached", change.base)
    with tempfile.TemporaryDirectory(prefix="outrider-") as scratch:
        env = scratch_index(git, scratch)
        git.run("read-tree", change.base, env=env)
        if change.side == "diff":
            _apply(git, change.text, env)
        else:
            _stage(git, change, env)
        return _read_differences(git, env, "diff-index", "--cached", change.base)


def scratch_index(git: Git, scratch: str) -> dict[str, str]:
    """Return the variables that send git's index, and all new objects, to a scratch folder."""
    os.makedirs(f"{scratch}/objects/info")
    with open(f"{scratch}/objects/info/alternates", "wb") as alternates:
        alternates.write(os.fsencode(git.common_folder / "objects") + b"\n")
    return {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_OBJECT_DIRECTORY": f"{scratch}/objects"}


def _stage(git: Git, change: Change, env: Mapping[str, str]) -> None:
    """Go through git, so that line endings and filters are as a commit would have them."""
    paths = {path for file in change.files for path in (file.old_path, file.path)}
    if any(file.is_new for file in change.files):
        paths -= untracked_by_products(git)
    # A repository inside the work tree is listed with a slash, and is no part of the patch.
    listing = b"".join(os.fsencode(path) + b"\0" for path in sorted(paths) if not path.endswith("/"))
    git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing, env=env)


def _apply(git: Git, diff: str, env: Mapping[str, str]) -> None:
    text = strip_colours(diff).removesuffix("\n") + "\n"
    # A diff may have been saved with other line endings, without its prefixes, or without its last blank lines.
    for spelling in dict.fromkeys((text, text.replace("\r\n", "\n"))):
        for options in (["-p1"], ["-p0"], ["--recount", "--unidiff-zero"]):
            done = git.attempt("apply", "--cached", "--whitespace=nowarn", *options, stdin=spelling.encode(), env=env)
            if done.returncode == 0:
                return
    raise UnusablePatchError("the diff does not apply to this repository")


def _read_differences(git: Git, env: Mapping[str, str], command: str, *sides: str) -> dict[str, FileContent | None]:
    fields = split_fields(git.run(command, "-z", "--no-renames", "--no-abbrev", *sides, "--", env=env))
    entries = {}
    for header, path in zip(fields[0::2], fields[1::2], strict=True):
        old_mode, mode, _, blob, _ = header.removeprefix(":").split()
        if _SUBMODULE in (old_mode, mode):
            raise UnusablePatchError(f"the patch changes the submodule {path}, which is not copied")
        entries[path] = (mode, blob)
    wanted = sorted({blob for mode, blob in entries.values() if mode != _DELETED})
    blobs = dict(read_blobs(git.with_variables(env), wanted))
    edits: dict[str, FileContent | None] = dict.fromkeys(entries)
    for path, (mode, blob) in entries.items():
        if mode != _DELETED:
            edits[path] = FileContent(mode, blobs[blob])
    return edits
