-- Times are text like 2026-07-04T18:00:00.000Z, which sorts in time order.

CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    event_type TEXT NOT NULL,
    repo TEXT COLLATE NOCASE,
    action TEXT NOT NULL,
    decision TEXT NOT NULL,
    reason TEXT NOT NULL,
    payload TEXT NOT NULL
) STRICT;
