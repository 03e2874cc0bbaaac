"""The pull requests that the governor was asked about: which repeat an earlier one, and which were then opened."""

import heapq
import zlib
from collections.abc import Iterable
from datetime import datetime, timedelta

from outrider.engine.issues import PullRequest
from outrider.engine.records import Record
from outrider.engine.text import fold
from outrider.engine.times import DAY

__all__ = [
    "DEFAULT_SIMILARITY",
    "RECENT",
    "EarlierPatch",
    "ProposedPull",
    "asking_period",
    "find_repeat",
    "fingerprint_lines",
    "jaccard",
    "join_paths",
]

RECENT = 30 * DAY
"""For how long a proposal counts as recent."""

DEFAULT_SIMILARITY = 0.85

_CLOCK_SKEW = timedelta(minutes=2)
_FINGERPRINT_SIZE = 256


class ProposedPull(Record, frozen=True):
    time: datetime
    repo: str
    branch: str | None
    title: str | None
    paths: str
    """The changed paths, as `join_paths` writes them."""
    predicted: str
    """The conclusion of the predicted gate."""
    fingerprint: tuple[int, ...] = ()
    """That of the changed lines."""

    def became(self, pull: PullRequest) -> bool:
        """Say whether this is that pull request, by the first of branch, title and paths that both have."""
        if self.branch and pull.head_branch:
            return self.branch == pull.head_branch
        if fold(self.title or "") and fold(pull.title):
            return fold(self.title or "") == fold(pull.title)
        return bool(self.paths) and self.paths == join_paths(pull.files)


class EarlierPatch(Record, frozen=True):
    repo: str
    branch: str | None
    fingerprint: tuple[int, ...]
    was_sent: bool
    """It was allowed or was seen on GitHub. Otherwise a person was asked, whose answer is not known."""


def join_paths(paths: Iterable[str]) -> str:
    return ",".join(sorted(set(paths)))


def asking_period(pull: PullRequest, now: datetime) -> tuple[datetime, datetime]:
    """Return the period in which a pull request's proposal must lie. What was said later is no prediction."""
    opened = pull.created_at or pull.closed_at or now
    return opened - RECENT, opened + _CLOCK_SKEW


def fingerprint_lines(lines: Iterable[str]) -> tuple[int, ...]:
    """Return a fingerprint of changed lines, each given with its sign. Their order and spacing make no difference.

    It is a bottom-k sketch: the smallest hashes are a fair sample of the lines, and the same sample in every patch.
    """
    hashes = set()
    for line in lines:
        text = "".join(line.split())
        if any(map(str.isalnum, text)):  # Blank lines and lone brackets are the same in unrelated patches.
            hashes.add(zlib.crc32(text.encode(errors="replace")))
    return tuple(heapq.nsmallest(_FINGERPRINT_SIZE, hashes))


def find_repeat(fingerprint: tuple[int, ...], earlier: Iterable[EarlierPatch], threshold: float) -> EarlierPatch | None:
    """Return an earlier patch that changes nearly the same lines: one that was sent, if there is one."""
    found = None
    for patch in earlier:
        similarity = _similarity(fingerprint, patch.fingerprint)
        if similarity > 0 and similarity >= threshold:
            if patch.was_sent:
                return patch
            found = patch
    return found


def jaccard(one: set[object], other: set[object]) -> float:
    """Return the share of all the members that both sets have. Two empty sets are the same."""
    everything = one | other
    return len(one & other) / len(everything) if everything else 1


def _similarity(one: tuple[int, ...], other: tuple[int, ...]) -> float:
    if not one or not other:
        return 0
    # A full fingerprint says nothing of the hashes above its last, so only the range that both cover is compared.
    last = min((hashes[-1] for hashes in (one, other) if len(hashes) == _FINGERPRINT_SIZE), default=2**32)
    return jaccard({value for value in one if value <= last}, {value for value in other if value <= last})
