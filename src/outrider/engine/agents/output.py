"""Reading what clients print. A client may be cut off in mid-line, and a new version may change any field."""

import json
import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import astuple, replace

from outrider.engine.agents.model import AgentUsage

__all__ = [
    "events_of",
    "find_provider_error",
    "json_object",
    "latest_figures",
    "retry_time",
    "text_at",
    "total",
    "usage_since",
    "whole",
]

_PROVIDER_ERROR = re.compile(
    r"usage limit|hit your (?:\w+ )?limit|rate.?limit(?:ed|.?error| (?:exceeded|reached))|too many requests"
    r"|quota (?:exceeded|exhausted)|exceeded your (?:current )?quota|insufficient.quota|resource.exhausted"
    r"|credit balance|overloaded.error|service.?unavailable|\bapi error\b|api.?connection.?error"
    r"|not logged in|please (?:run /)?log ?in|authentication.?(?:error|failed|required)|401 unauthorized"
    r"|(?:invalid|incorrect|missing|no) (?:x-)?api.key|set an auth method|no authentication information",
    re.IGNORECASE,
)
_LAST_LINES = 12
_WAIT = re.compile(r"(?:try again|retry|resets?) (?:in|after) ((?:[\d.]{1,12} ?[a-z]{1,12}[, ]{0,2}){1,4})", re.I)
_WAIT_PART = re.compile(r"(\d{1,6}(?:\.\d+)?) ?(ms|milli|[dhms])", re.IGNORECASE)
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_RESET_TIME = re.compile(r"(?:limit reached\||resets_?at\W{1,3})(\d{10})\b", re.IGNORECASE)


def json_object(text: str) -> dict[str, Any]:
    """Return the object that a text holds, or an empty one."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def events_of(text: str, key: str = "type") -> dict[str, list[dict[str, Any]]]:
    """Return the objects of a stream of JSON lines, grouped by their kind."""
    events: dict[str, list[dict[str, Any]]] = {}
    for line in text.split("\n"):
        event = json_object(line)
        events.setdefault(text_at([event], key), []).append(event)
    return events


def text_at(events: Iterable[object], path: str) -> str:
    """Return the last text that stands at a dotted path, or an empty one."""
    texts = [value for value in _values_at(events, path) if isinstance(value, str)]
    return texts[-1] if texts else ""


def total(events: Iterable[object], *paths: str) -> float | None:
    """Add up the figures at dotted paths, in which `*` is any key. Return None if there is none."""
    events = list(events)
    values = [value for path in paths for value in _values_at(events, path)]
    figures = [value for value in values if isinstance(value, int | float) and 0 <= value < 2**63]
    return round(math.fsum(figures), 8) if figures else None


def whole(events: Iterable[object], *paths: str) -> int | None:
    """Return `total` as a whole number."""
    figure = total(events, *paths)
    return None if figure is None else int(figure)


def usage_since(reported: AgentUsage, earlier: AgentUsage, cumulative: Iterable[str]) -> AgentUsage:
    """Return one round's share of figures that cover a whole conversation."""
    shares = {}
    for name in cumulative:
        now, before = getattr(reported, name), getattr(earlier, name)
        # A smaller figure means that the client started counting again.
        if now is not None and before is not None and now >= before:
            shares[name] = round(now - before, 8)
    return replace(reported, **shares)


def latest_figures(reported: AgentUsage, earlier: AgentUsage) -> AgentUsage:
    """Fill in what a failed round did not report, so that the round after it is not charged for earlier ones."""
    return AgentUsage(*(now or before for now, before in zip(astuple(reported), astuple(earlier), strict=True)))


def find_provider_error(output: str) -> str | None:
    """Return the line near the end of plain output that tells of a usage limit, an outage or a missing login."""
    for line in reversed(output.strip().splitlines()[-_LAST_LINES:]):
        if _PROVIDER_ERROR.search(line):
            return line.strip()
    return None


def retry_time(error: str, now: datetime) -> datetime | None:
    """Return when a provider says to try again, if it gives a wait or a timestamp."""
    if reset := _RESET_TIME.search(error):
        return datetime.fromtimestamp(int(reset[1]), UTC)
    wait = _WAIT.search(error)
    parts = _WAIT_PART.findall(wait[1]) if wait else []
    if not parts:
        return None
    return now + timedelta(seconds=sum(float(number) * _SECONDS[unit.lower()] for number, unit in parts))


def _values_at(events: Iterable[object], path: str) -> list[object]:
    values = list(events)
    for key in path.split("."):
        objects = [value for value in values if isinstance(value, dict)]
        if key == "*":
            values = [inner for value in objects for inner in value.values()]
        else:
            values = [value[key] for value in objects if key in value]
    return values
