"""A repository's files in memory, and edits to them."""

from collections.abc import Mapping
from typing import NamedTuple

__all__ = ["EXECUTABLE", "REGULAR", "SYMLINK", "Edits", "File", "Files", "apply_edits"]

REGULAR, EXECUTABLE, SYMLINK = "100644", "100755", "120000"


class File(NamedTuple):
    mode: str
    data: bytes


Files = Mapping[str, File]
Edits = Mapping[str, File | None]
"""None deletes the path."""


def apply_edits(files: Files, edits: Edits) -> dict[str, File]:
    return {path: file for path, file in {**files, **edits}.items() if file}
