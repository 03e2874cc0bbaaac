"""Folding a series of commits into their net change, so that a fault which a later commit mends is not reported."""

from collections import deque
from collections.abc import Iterable, Iterator
from math import inf

from outrider.engine.check.diff import FileDiff, Line

__all__ = ["squash"]


def squash(files: Iterable[FileDiff]) -> list[FileDiff]:
    """One diff for each file, from diffs in the order of their commits."""
    chains: dict[str, list[FileDiff]] = {}
    for file in files:
        chain = chains.pop(file.old_path, None) or chains.pop(file.path, None) or []
        chain.append(file)
        if not (chain[0].is_new and file.is_deleted):
            chains[file.path] = chain
    return [_net_change(chain) for chain in chains.values()]


def _net_change(chain: list[FileDiff]) -> FileDiff:
    """Combine the diffs of one file by halves, since adding them one at a time would take quadratic time."""
    if len(chain) == 1:
        return chain[0]
    middle = len(chain) // 2
    return _combine(_net_change(chain[:middle]), _net_change(chain[middle:]))


def _combine(first: FileDiff, second: FileDiff) -> FileDiff:
    lines = list(_compose(deque(first.lines), deque(second.lines)))
    net = FileDiff(second.path, first.old_path, first.is_new, second.is_deleted, second.is_binary, lines)
    net.binary_hunks = first.binary_hunks + second.binary_hunks
    return net


def _compose(first: deque[Line], second: deque[Line]) -> Iterator[Line]:
    """Walk both diffs along the version between them."""
    old_shift = new_shift = 0
    while first or second:
        first_at = first[0].new if first else inf
        second_at = second[0].old if second else inf
        between = int(min(first_at, second_at))
        old, new = between + old_shift, between + new_shift
        if first_at == between and first[0].sign == "-":
            yield Line("-", old, new, first.popleft().text)
            old_shift += 1
        elif second_at == between and second[0].sign == "+":
            yield Line("+", old, new, second.popleft().text)
            new_shift += 1
        else:
            sides = [side for side, at in ((first, first_at), (second, second_at)) if at == between]
            same = [side.popleft() for side in sides]
            signs = {line.sign for line in same} - {" "}
            if len(signs) < 2:  # A line that is added and then removed leaves no trace.
                yield Line(min(signs, default=" "), old, new, same[0].text)
            old_shift -= "+" in signs
            new_shift -= "-" in signs
