"""A finished map."""

from outrider.engine.records import Record

__all__ = ["RankedFile", "RepoMap", "SkippedFile"]


class RankedFile(Record, frozen=True):
    path: str
    score: float
    reasons: tuple[str, ...]
    tests: tuple[str, ...]


class SkippedFile(Record, frozen=True):
    path: str
    reason: str


class RepoMap(Record, frozen=True):
    files: tuple[RankedFile, ...]
    """Best first."""
    outline: str
    truncated: bool
    """The outline leaves out files or symbols."""
    skipped: tuple[SkippedFile, ...]
