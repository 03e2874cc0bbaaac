"""The one place that reads the wall clock."""

from datetime import UTC, datetime

from outrider.engine.times import require_time

__all__ = ["resolve_now"]


def resolve_now(now: datetime | str | None = None) -> datetime:
    """The given time in UTC, or else the present."""
    return datetime.now(UTC) if now is None else require_time(now)
