"""A finished map."""

from outrider.engine.records import Record, Unread

__all__ = ["RankedFile", "RepoMap"]


class RankedFile(Record, frozen=True):
    path: str
    score: float
    reasons: tuple[str, ...]
    tests: tuple[str, ...]


class RepoMap(Record, frozen=True):
    files: tuple[RankedFile, ...]
    """Best first."""
    outline: str
    truncated: bool
    """The outline leaves out files or symbols."""
    skipped: tuple[Unread, ...]
