"""What a check has to say."""

from typing import Literal

from outrider.engine.records import Record

__all__ = ["GateFinding"]


class GateFinding(Record, frozen=True, omit_defaults=True):
    code: str
    severity: Literal["info", "warning", "critical"]
    title: str
    detail: str
    action: str | None = None
    """What to do about it."""
