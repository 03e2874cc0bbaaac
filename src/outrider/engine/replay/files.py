"""A repository's files in memory, and edits to them."""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

__all__ = ["EXECUTABLE", "REGULAR", "SYMLINK", "Edits", "File", "Files", "apply_edits", "fit_patch", "patch_sections"]

REGULAR, EXECUTABLE, SYMLINK = "100644", "100755", "120000"
_MAX_PATCH_CHARACTERS = 2_000_000


class File(NamedTuple):
    mode: str
    data: bytes


Files = Mapping[str, File]
Edits = Mapping[str, File | None]
"""None deletes the path."""


def apply_edits(files: Files, edits: Edits) -> dict[str, File]:
    return {path: file for path, file in {**files, **edits}.items() if file}


def patch_sections(patch: str) -> list[str]:
    """A patch from git, file by file."""
    return re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]


def fit_patch(patch: str) -> tuple[str, int]:
    """A patch small enough to check, store and show, and how many of its largest files were left out for that."""
    sections = patch_sections(patch)
    by_size = sorted(sections, key=len)
    totals = accumulate(map(len, by_size))
    kept = {section for section, total in zip(by_size, totals, strict=True) if total <= _MAX_PATCH_CHARACTERS}
    return "".join(section for section in sections if section in kept), len(sections) - len(kept)
