"""The ledger: every decision, in order. The database refuses to change or remove an event."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from outrider.engine.config import EventType, normalize_ledger_event
from outrider.engine.governor.events import LedgerEvent
from outrider.engine.records import Record, to_data
from outrider.engine.times import format_time
from outrider.store.database import Database
from outrider.store.redaction import execute_redacted

__all__ = ["LedgerEntry", "append_event", "read_events"]


class LedgerEntry(Record, frozen=True):
    id: int
    time: datetime
    event_type: EventType
    repo_full_name: str | None
    action_class: str
    decision: str
    reason: str
    payload: dict[str, Any]


def append_event(database: Database, event: LedgerEvent, now: datetime) -> int:
    """Add an event, and return its id."""
    row = normalize_ledger_event(to_data(event))
    values = (format_time(now), row.event_type, row.repo_full_name, row.action_class, row.decision, row.reason)
    added = execute_redacted(database, "INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", *values, event.payload)
    return added.lastrowid or 0


def read_events(database: Database, filters: Mapping[str, str], limit: int) -> Iterator[LedgerEntry]:
    """Yield the last `limit` events (all, for 0), oldest first. A filter's key is like `time >=`."""
    conditions = " AND ".join(f"{comparison} ?" for comparison in filters) or "true"
    query = f"SELECT * FROM ledger WHERE {conditions} ORDER BY id"
    if limit:
        query = f"SELECT * FROM ({query} DESC LIMIT {min(limit, 2**62):d}) ORDER BY id"
    rows = execute_redacted(database, query, *filters.values())
    for number, time, event_type, repo, action, decision, reason, payload in rows:
        moment = datetime.fromisoformat(time)
        yield LedgerEntry(number, moment, event_type, repo, action, decision, reason, json.loads(payload))
