"""ISO 8601 times, always aware and in UTC."""

from datetime import UTC, datetime, timedelta

from outrider.errors import InputError

__all__ = ["DAY", "HOUR", "MILLISECOND", "format_time", "parse_time", "require_time", "whole_days"]

MILLISECOND = timedelta(milliseconds=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)


def parse_time(value: object) -> datetime | None:
    """Read a time, or give None. No offset means UTC, and a bare date means midnight."""
    try:
        time = datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else value
        if not isinstance(time, datetime):
            return None
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def require_time(value: object) -> datetime:
    """Read a time, or raise `InputError`."""
    time = parse_time(value)
    if time is None:
        raise InputError(f"{value!r} is not an ISO 8601 time; write it like 2026-07-04 or 2026-07-04T18:00:00Z")
    return time


def format_time(time: datetime) -> str:
    """Write a time like `2026-07-04T18:00:00.000Z`."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def whole_days(since: datetime, now: datetime) -> int:
    """Whole days from one time to another, at least 0."""
    return max(0, (now - since).days)
