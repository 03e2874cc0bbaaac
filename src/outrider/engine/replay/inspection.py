"""The rules of `check`, applied to an attempt with its snapshot as the repository."""

import posixpath
import re
from collections.abc import Sequence

from outrider.engine.check.diff import parse_diff
from outrider.engine.check.files import PatchFile
from outrider.engine.check.model import Patch
from outrider.engine.check.rules import find_faults
from outrider.engine.edits import Files
from outrider.engine.problems import Problem

__all__ = ["SnapshotTree", "inspect_patch"]

_MAX_WHOLE_FILE_BYTES = 2**20


def inspect_patch(patch: str, project: "SnapshotTree", prompt: str, blocked: Sequence[str]) -> tuple[Problem, ...]:
    diffs = parse_diff(patch).files if patch else []
    for diff in diffs:
        before = project.read(diff.old_path) or ""
        after = diff.apply_to(before)
        if after is not None and len(before) + len(after) <= 2 * _MAX_WHOLE_FILE_BYTES:
            diff.versions = before, after
    title, _, description = prompt.partition("\n")
    return tuple(find_faults(Patch(list(map(PatchFile, diffs)), title, description, project, blocked)))


class SnapshotTree:
    def __init__(self, files: Files) -> None:
        self._files = files

    def entries(self, folder: str = "") -> list[str]:
        prefix = f"{folder.strip('/')}/".lstrip("/")
        below = (path.removeprefix(prefix) for path in self._files if path.startswith(prefix))
        return sorted({"".join(path.partition("/")[:2]) for path in below})

    def read(self, path: str) -> str | None:
        return self._files[path].data.decode(errors="replace") if path in self._files else None

    def has_module(self, name: str) -> bool:
        return any(name in posixpath.splitext(path)[0].split("/") for path in self._files)

    def grep(self, pattern: str, extensions: str) -> str:
        # These are patterns for one line at a time, so their blanks must not run over line ends.
        expression = re.compile(pattern.replace(r"\s", r"[ \t]").encode(errors="replace"), re.MULTILINE)
        endings = tuple(f".{extension}" for extension in extensions.split())
        files = (file for path, file in self._files.items() if path.endswith(endings))
        return b"\n".join(found[0] for file in files for found in expression.finditer(file.data)).decode(
            errors="replace"
        )
