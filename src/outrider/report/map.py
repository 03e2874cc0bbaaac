"""A map as plain text."""

from collections import defaultdict
from itertools import accumulate

from outrider.engine.text import counted, squeeze
from outrider.workflows.map import RepoMap

__all__ = ["describe_map", "map_notes", "outline_budget"]

_EXAMPLES = 3
_CUT = "…\n"


def outline_budget(budget: int) -> int:
    """The part of a page's budget that its outline may take. The rest is for the ranking."""
    return budget - budget // 4


def describe_map(result: RepoMap, budget: int) -> str:
    """As many ranked files with their reasons as the budget has room for, then the outline."""
    rows = [
        f"{place:>2}. {squeeze(file.path)}  {file.score:.2f}\n    {'; '.join(file.reasons)}\n"
        for place, file in enumerate(result.files, 1)
    ]
    room = budget - len(result.outline) - len(_CUT + "\n")
    shown = sum(length <= room for length in accumulate(map(len, rows)))
    return "".join([*rows[:shown], _CUT * (shown < len(rows)), "\n"] if shown else []) + result.outline


def map_notes(result: RepoMap) -> list[str]:
    """What the map leaves out, a line for each reason."""
    by_reason = defaultdict(list)
    for file in result.skipped:
        by_reason[file.reason].append(squeeze(file.path))
    notes = [] if result.files else ["no code was found"]
    for reason, paths in sorted(by_reason.items()):
        examples = paths if len(paths) <= _EXAMPLES else [*paths[:_EXAMPLES], "…"]
        notes.append(f"skipped {counted(len(paths), 'file')} ({reason}): {', '.join(examples)}")
    return notes
