"""A map as plain text."""

from collections import defaultdict
from collections.abc import Sequence

from outrider.engine.text import counted, squeeze
from outrider.workflows.map import RepoMap

__all__ = ["describe_map", "map_notes", "outline_budget"]

_EXAMPLES = 3
_SPANS_SHOWN = 8
_CUT = "…\n"


def outline_budget(budget: int) -> int:
    """Return the part of a page's budget that its outline may take. The rest is for the rankings."""
    return budget - budget // 3


def describe_map(result: RepoMap, budget: int) -> str:
    """Return as many ranked files and spans as the budget has room for, and then the outline."""
    room = budget - len(result.outline)
    span_rows = []
    for span in result.spans[:_SPANS_SHOWN]:
        span_rows.append(f"    {squeeze(f'{span.path}:{span.line}-{span.end_line} {span.name}')}\n")
    spans = _fit("Likeliest lines:\n", span_rows, room // 3)
    file_rows = []
    for place, file in enumerate(result.files, 1):
        file_rows.append(f"{place:>2}. {squeeze(file.path)}  {file.score:.2f}\n    {'; '.join(file.reasons)}\n")
    return _fit("", file_rows, room - len(spans)) + spans + result.outline


def map_notes(result: RepoMap) -> list[str]:
    """Return what the map leaves out, a line for each reason."""
    by_reason = defaultdict(list)
    for file in result.skipped:
        by_reason[file.reason].append(squeeze(file.path))
    notes = [] if result.files else ["no code was found"]
    for reason, paths in sorted(by_reason.items()):
        examples = paths if len(paths) <= _EXAMPLES else [*paths[:_EXAMPLES], "…"]
        notes.append(f"skipped {counted(len(paths), 'file')} ({reason}): {', '.join(examples)}")
    return notes


def _fit(heading: str, rows: Sequence[str], room: int) -> str:
    """Return a paragraph of as many rows as fit, or nothing if none does."""
    text = ""
    for row in rows:
        if len(heading + text + row + _CUT) >= room:
            return f"{heading}{text}{_CUT}\n" if text else ""
        text += row
    return f"{heading}{text}\n" if text else ""
