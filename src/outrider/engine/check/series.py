"""Folding a series of commits into their net change, so that a fault which a later commit mends is not reported."""

from collections import deque
from collections.abc import Iterable, Iterator
from math import inf

from outrider.engine.check.diff import FileDiff, Line

__all__ = ["squash"]


def squash(files: Iterable[FileDiff]) -> list[FileDiff]:
    """One diff for each file, from diffs in the order of their commits."""
    latest: dict[str, FileDiff] = {}
    for file in files:
        earlier = latest.pop(file.old_path, None) or latest.pop(file.path, None)
        net = _combine(earlier, file) if earlier else file
        if not (net.is_new and net.is_deleted):
            latest[net.path] = net
    return list(latest.values())


def _combine(first: FileDiff, second: FileDiff) -> FileDiff:
    lines = list(_compose(deque(first.lines), deque(second.lines)))
    return FileDiff(second.path, first.old_path, first.is_new, second.is_deleted, second.is_binary, lines)


def _compose(first: deque[Line], second: deque[Line]) -> Iterator[Line]:
    """Walk both diffs along the version between them."""
    old_shift = new_shift = 0
    while first or second:
        first_at, second_at = first[0].new if first else inf, second[0].old if second else inf
        between = int(min(first_at, second_at))
        old, new = between + old_shift, between + new_shift
        if first_at == between and first[0].sign == "-":
            yield Line("-", old, new, first.popleft().text)
            old_shift += 1
        elif second_at == between and second[0].sign == "+":
            yield Line("+", old, new, second.popleft().text)
            new_shift += 1
        else:
            same = [side.popleft() for side, at in ((first, first_at), (second, second_at)) if at == between]
            added, removed = (any(line.sign == sign for line in same) for sign in "+-")
            if not (added and removed):
                yield Line("+" if added else "-" if removed else " ", old, new, same[0].text)
            old_shift -= added
            new_shift -= removed
