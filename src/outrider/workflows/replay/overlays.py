"""Reading the files that a configuration lays over its snapshot."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from outrider.engine.edits import FileContent, Files
from outrider.errors import InputError
from outrider.harness.workspace import MAX_EDIT_BYTES
from outrider.harness.worktree import find_new_files, read_file
from outrider.sources.files import StrPath

__all__ = ["read_overlays", "split_overlays"]

_MAX_FILES = 10_000


def split_overlays(options: Sequence[str]) -> dict[str, str]:
    """Read each `NAME=FOLDER`."""
    folders = {}
    for option in options:
        name, _, folder = option.partition("=")
        if not (name and folder) or name in folders:
            raise InputError(f"--overlay {option} is not valid; write NAME=FOLDER, once for each agent's name")
        folders[name] = folder
    return folders


def read_overlays(folders: Mapping[str, StrPath]) -> dict[str, Files]:
    return {name: _read_overlay(Path(folder).expanduser()) for name, folder in folders.items()}


def _read_overlay(given: Path) -> dict[str, FileContent]:
    folder = given.resolve()
    if not folder.is_dir():
        raise InputError(f"the overlay {given} is not a folder; put files such as AGENTS.md in one")
    files: dict[str, FileContent] = {}
    room = MAX_EDIT_BYTES
    for path in find_new_files(folder, {}, (), ()):
        # A link is followed now, since the agent may be unable to read its target.
        target = Path(os.path.realpath(folder / path))
        room -= target.stat().st_size if target.is_file() else 0
        if room < 0 or len(files) >= _MAX_FILES:
            raise InputError(f"the overlay {given} has over {_MAX_FILES:,} files or {MAX_EDIT_BYTES:,} bytes")
        file = read_file(target.parent, target.name) or read_file(folder, path)
        if file is None:
            raise InputError(f"{given / path} cannot be read; take it out of the overlay")
        files[path] = file
    if not files:
        raise InputError(f"the overlay {given} is empty; put files such as AGENTS.md in it")
    return files
