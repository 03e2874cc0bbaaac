"""Reading a row of any length at a cost that grows only with its length.

A rule's pattern may take quadratic time, so no rule is given more than `MAX_ROW_LENGTH` characters at once. A longer
row is shown as its start and its end, and its middle follows in overlapping pieces, each a row of its own.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

__all__ = ["ELLIPSIS", "MAX_ROW_LENGTH", "Fragment", "abridge", "fragments_of", "middle_pieces"]

MAX_ROW_LENGTH = 600
ELLIPSIS = "…"
"""A piece starts and ends with this, so that no pattern takes it for the start or the end of a statement."""

_TAIL_LENGTH = 200
_PIECE_LENGTH = MAX_ROW_LENGTH - 2 * len(ELLIPSIS)
_OVERLAP = 200
_LONGEST_FRAGMENT = 100


class Fragment(NamedTuple):
    """A short part of a row, with its strings masked and as they are."""

    code: str
    bare: str


def abridge(text: str, length: int = MAX_ROW_LENGTH) -> str:
    """Return a text without as much of its middle as it has too much."""
    if len(text) <= length:
        return text
    tail_length = min(_TAIL_LENGTH, length // 2)
    return text[: length - tail_length - len(ELLIPSIS)] + ELLIPSIS + text[-tail_length:]


def fragments_of(text: str) -> list[Fragment]:
    """Cut text that holds no string."""
    starts = range(0, len(text), _LONGEST_FRAGMENT)
    parts = [text[start : start + _LONGEST_FRAGMENT] for start in starts]
    return [Fragment(part, part) for part in parts]


def middle_pieces(fragments: Sequence[Fragment]) -> Iterator[Fragment]:
    """Yield pieces of a long row. Whatever is no longer than their overlap lies whole in one of them."""
    piece: list[Fragment] = []
    length = 0
    for code, whole in fragments:
        bare = abridge(whole, _LONGEST_FRAGMENT)
        if length + len(bare) > _PIECE_LENGTH:
            yield _joined(piece)
            while length - len(piece[0].bare) >= _OVERLAP:
                length -= len(piece.pop(0).bare)
        piece.append(Fragment(code, bare))
        length += len(bare)
    yield _joined(piece)


def _joined(fragments: Sequence[Fragment]) -> Fragment:
    code = "".join(fragment.code for fragment in fragments)
    bare = "".join(fragment.bare for fragment in fragments)
    return Fragment(ELLIPSIS + code + ELLIPSIS, ELLIPSIS + bare + ELLIPSIS)
