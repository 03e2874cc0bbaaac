"""A repository's files in memory, and edits to them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

__all__ = [
    "EXECUTABLE",
    "REGULAR",
    "SYMLINK",
    "BlobRef",
    "Edits",
    "FileContent",
    "Files",
    "apply_edits",
    "edits_between",
    "fit_patch",
    "is_safe_path",
    "patch_sections",
]

REGULAR, EXECUTABLE, SYMLINK = "100644", "100755", "120000"
_MAX_PATCH_CHARACTERS = 2_000_000
_UNSAFE_PART = re.compile(r"(?:^|/)(?:\.{0,2}|\.git)(?:/|\Z)", re.IGNORECASE)


class FileContent(NamedTuple):
    mode: str
    """`REGULAR`, `EXECUTABLE` or `SYMLINK`, as git spells them."""
    data: bytes
    """For a symlink, its target."""


class BlobRef(NamedTuple):
    """A file whose content is still in git's object store."""

    mode: str
    id: str


Files = Mapping[str, FileContent]
Edits = Mapping[str, FileContent | None]
"""None deletes the path."""


def apply_edits(files: Files, edits: Edits) -> dict[str, FileContent]:
    return {path: file for path, file in {**files, **edits}.items() if file}


def edits_between(old: Files, new: Files) -> dict[str, FileContent | None]:
    return {path: new.get(path) for path in sorted({*old, *new}) if old.get(path) != new.get(path)}


def is_safe_path(path: str) -> bool:
    """Return whether a path is relative, stays inside its repository and keeps out of `.git`."""
    return not _UNSAFE_PART.search(path)


def patch_sections(patch: str) -> list[str]:
    """Split a patch from git into one section a file."""
    return re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]


def fit_patch(patch: str) -> tuple[str, int]:
    """Return a patch small enough to check, store and show, and how many of its largest files were left out."""
    sections = patch_sections(patch)
    kept = set()
    room = _MAX_PATCH_CHARACTERS
    for section in sorted(sections, key=len):
        room -= len(section)
        if room >= 0:
            kept.add(section)
    return "".join(section for section in sections if section in kept), len(sections) - len(kept)
