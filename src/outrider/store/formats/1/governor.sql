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
);
CREATE INDEX ledger_by_repo ON ledger (repo);

CREATE TRIGGER ledger_keeps_its_text BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

CREATE TRIGGER ledger_keeps_its_rows BEFORE DELETE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

-- INSERT OR REPLACE would fire neither of those. The id is -1 until SQLite chooses one.
CREATE TRIGGER ledger_grows_at_its_end BEFORE INSERT ON ledger
WHEN NEW.id != -1 AND NEW.id <= (SELECT max(id) FROM ledger)
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

-- Records as JSON: the pause, and each repository's run and rate counters. The name is folded, or empty for all.
CREATE TABLE governor_state (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

-- Each pull request that was asked about, with the gate's predicted conclusion.
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    repo TEXT NOT NULL COLLATE NOCASE,
    branch TEXT,
    title TEXT,
    fingerprint TEXT NOT NULL,
    predicted TEXT NOT NULL,
    sent INTEGER NOT NULL  -- it was allowed, or was later seen on GitHub
);
CREATE INDEX proposals_by_repo ON proposals (repo, time);
CREATE INDEX sent_proposals ON proposals (time) WHERE sent;

-- The operator's own pull requests, as last seen.
CREATE TABLE outcomes (
    repo TEXT NOT NULL COLLATE NOCASE,
    number INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'merged', 'closed')),
    proposal INTEGER REFERENCES proposals (id),
    observed_at TEXT NOT NULL,
    PRIMARY KEY (repo, number)
) WITHOUT ROWID;
CREATE INDEX outcomes_by_proposal ON outcomes (proposal);
