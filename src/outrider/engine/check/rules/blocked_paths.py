"""Changes to paths that the repository keeps agents away from."""

from collections.abc import Iterator

from outrider.engine.check.model import Patch
from outrider.engine.globs import blocking_pattern
from outrider.engine.problems import Problem

__all__ = ["blocked_paths"]


def blocked_paths(patch: Patch) -> Iterator[Problem]:
    for file in patch.files:
        blocked = patch.blocked_paths
        pattern = blocking_pattern(blocked, file.path) or blocking_pattern(blocked, file.diff.old_path)
        if pattern:
            yield file.finding("blocked_path", "error", f"The repository's goal spec blocks `{pattern}`.")
