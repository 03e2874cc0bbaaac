"""A map as plain text."""

from collections import defaultdict

from outrider.engine.text import counted, squeeze
from outrider.workflows.map import RepoMap

__all__ = ["describe_map"]

_EXAMPLES = 3


def describe_map(result: RepoMap) -> str:
    """The ranked files with their reasons, the outline, and what was skipped."""
    ranked = "".join(
        f"{place:>2}. {squeeze(file.path)}  {file.score:.2f}\n    {'; '.join(file.reasons)}\n"
        for place, file in enumerate(result.files, 1)
    )
    by_reason = defaultdict(list)
    for file in result.skipped:
        by_reason[file.reason].append(squeeze(file.path))
    skipped = ""
    for reason, paths in sorted(by_reason.items()):
        examples = paths if len(paths) <= _EXAMPLES else [*paths[:_EXAMPLES], "…"]
        skipped += f"Skipped {counted(len(paths), 'file')} ({reason}): {', '.join(examples)}\n"
    return "\n".join(filter(None, (ranked or "No code was found.\n", result.outline, skipped)))
