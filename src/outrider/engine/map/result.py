"""A finished map."""

from outrider.engine.records import Record, Unread

__all__ = ["RankedFile", "RankedSpan", "RepoMap", "SimilarCommit"]


class RankedFile(Record, frozen=True):
    path: str
    score: float
    reasons: tuple[str, ...]
    tests: tuple[str, ...]


class RankedSpan(Record, frozen=True):
    """Lines that a fix is likely to change: a function, a part of a long one, or what stands between functions."""

    path: str
    line: int
    end_line: int
    name: str
    """The definition that the lines are in, such as `Cart.total`. It is empty at the top level."""
    score: float


class SimilarCommit(Record, frozen=True):
    commit: str
    subject: str
    paths: tuple[str, ...]
    """The code that it changed, and that still exists."""


class RepoMap(Record, frozen=True):
    files: tuple[RankedFile, ...]
    """Best first."""
    outline: str
    truncated: bool
    """The outline leaves out files or symbols."""
    skipped: tuple[Unread, ...]
    spans: tuple[RankedSpan, ...] = ()
    """Best first. There are none without a task."""
