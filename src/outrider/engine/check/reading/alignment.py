"""Which rows a change removes and adds. A row that is only wrapped or indented anew has not changed."""

from collections import defaultdict, deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from outrider.engine.check.reading.rows import ParsedVersion, Row

__all__ = ["Edit", "find_edits", "row_key"]

_MAX_COMPARISONS = 4_000_000
_NEAR_ROWS = 2
_MAX_JOINED_ROWS = 200


class Edit(NamedTuple):
    """An unbroken run of changed rows. Either range may be empty, and then starts where the others stood."""

    removed: range
    added: range


def row_key(row: Row) -> str:
    """Return what is the same for two spellings of a row."""
    return row.bare.replace("'", '"').rstrip(",;") + row.comment


def find_edits(before: ParsedVersion, after: ParsedVersion) -> list[Edit]:
    stretches = list(_stretches(before, after))
    edits = [edit for stretch in stretches for edit in _narrowed(stretch, before.rows, after.rows)]
    if edits == stretches:
        return edits
    # Among reformatted lines, git may have paired the few that stayed, such as `}`, with the wrong ones.
    return [edit for stretch in _joined(stretches) for edit in _narrowed(stretch, before.rows, after.rows)]


def _joined(stretches: list[Edit]) -> Iterator[Edit]:
    """Yield the stretches with near neighbours joined, as far as they can still be compared quickly."""
    current = stretches[0]
    for stretch in stretches[1:]:
        both = Edit(range(current.removed.start, stretch.removed.stop), range(current.added.start, stretch.added.stop))
        is_near = stretch.added.start - current.added.stop <= _NEAR_ROWS
        if is_near and len(both.removed) + len(both.added) <= _MAX_JOINED_ROWS:
            current = both
        else:
            yield current
            current = stretch
    yield current


def _stretches(before: ParsedVersion, after: ParsedVersion) -> Iterator[Edit]:
    """Yield the runs of rows that lie on changed lines."""
    old_touched, new_touched = _touched_rows(before), _touched_rows(after)
    old_start = new_start = 0
    anchors = _untouched_pairs(before, after, old_touched, new_touched)
    for old_stop, new_stop in (*anchors, (len(before.rows), len(after.rows))):
        if old_start < old_stop or new_start < new_stop:
            stretch = Edit(range(old_start, old_stop), range(new_start, new_stop))
            # Around a syntax error, lines that did not change may be split into other rows than before.
            is_untouched = old_touched.isdisjoint(stretch.removed) and new_touched.isdisjoint(stretch.added)
            if not (is_untouched and stretch.removed and stretch.added):
                yield stretch
        old_start, new_start = old_stop + 1, new_stop + 1


def _touched_rows(version: ParsedVersion) -> set[int]:
    changed_lines = set(version.lines.changed)
    touched = set()
    for index, row in enumerate(version.rows):
        if not changed_lines.isdisjoint(range(row.first_line, row.last_line + 1)):
            touched.add(index)
    return touched


def _untouched_pairs(
    before: ParsedVersion, after: ParsedVersion, old_touched: set[int], new_touched: set[int]
) -> Iterator[tuple[int, int]]:
    """Yield the indexes, before and after, of each row that stands on the same unchanged lines in both."""
    waiting: defaultdict[tuple[int, str, str], deque[int]] = defaultdict(deque)
    for index, row in enumerate(before.rows):
        if index not in old_touched:
            waiting[before.lines.numbers[row.first_line], row.bare, row.comment].append(index)
    previous = -1
    for index, row in enumerate(after.rows):
        same = waiting.get((after.lines.numbers[row.first_line], row.bare, row.comment))
        if same and index not in new_touched and same[0] > previous:
            previous = same.popleft()
            yield previous, index


def _narrowed(stretch: Edit, old_rows: list[Row], new_rows: list[Row]) -> Iterator[Edit]:
    """Yield the parts of a stretch that differ in more than layout."""
    old_keys = [row_key(old_rows[index]) for index in stretch.removed]
    new_keys = [row_key(new_rows[index]) for index in stretch.added]
    if set(old_keys).isdisjoint(new_keys) or len(old_keys) * len(new_keys) > _MAX_COMPARISONS:
        yield stretch
        return
    old, new = stretch.removed.start, stretch.added.start
    for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(None, old_keys, new_keys).get_opcodes():
        if tag != "equal":
            yield Edit(range(old + old_start, old + old_stop), range(new + new_start, new + new_stop))
