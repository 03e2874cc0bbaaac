"""The ledger: every decision, in order. The database refuses to change or remove an event."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec

from outrider.engine.config import EventType, normalize_ledger_event
from outrider.engine.governor.switches import LedgerEvent
from outrider.engine.records import Record, to_data
from outrider.engine.times import format_time
from outrider.store.database import Database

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
    """Add an event, and give its id."""
    row = (format_time(now), *msgspec.structs.astuple(normalize_ledger_event(to_data(event))))
    return database.execute("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0


def read_events(database: Database, tests: Mapping[str, str], limit: int) -> Iterator[LedgerEntry]:
    """The last `limit` events (all, for 0), oldest first. A test is a column and an operator, such as `time >=`."""
    query = f"SELECT * FROM ledger WHERE {' AND '.join(f'{test} ?' for test in tests) or 'true'} ORDER BY id"
    query = f"SELECT * FROM ({query} DESC LIMIT {min(limit, 2**62):d}) ORDER BY id" if limit else query
    for number, time, kind, repo, action, decision, reason, payload in database.execute(query, tuple(tests.values())):
        yield LedgerEntry(
            number, datetime.fromisoformat(time), kind, repo, action, decision, reason, json.loads(payload)
        )
