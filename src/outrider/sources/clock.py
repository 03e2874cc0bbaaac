"""The one place that reads the wall clock."""

from datetime import UTC, datetime

from outrider.engine.times import require_time
from outrider.errors import InputError

__all__ = ["resolve_now"]


def resolve_now(now: datetime | str | None = None) -> datetime:
    """The given time in UTC, or else the present."""
    time = datetime.now(UTC) if now is None else require_time(now)
    if not 1970 <= time.year <= 9000:  # windows of time reach to either side of it
        raise InputError(f"the year {time.year} cannot be the present; give one from 1970 to 9000")
    return time
