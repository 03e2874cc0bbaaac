-- A dump of a database of format 1. It never changes: a new format brings a migration instead.
PRAGMA application_id = 1330992210;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN TRANSACTION;
CREATE TABLE governor_state (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
INSERT INTO "governor_state" VALUES('counters','','{"buckets":{"global":{"open_pr":{"count":1,"windowStart":"2026-07-04T12:00:00Z"}},"perRepo":{}},"backoffAttempts":{}}');
INSERT INTO "governor_state" VALUES('counters','acme/widgets','{"buckets":{"global":{},"perRepo":{"open_pr:acme/widgets":{"count":1,"windowStart":"2026-07-04T12:00:00Z"}}},"backoffAttempts":{}}');
INSERT INTO "governor_state" VALUES('pause','','{"since":"2026-07-06T00:00:00Z","reason":"Away"}');
INSERT INTO "governor_state" VALUES('run','acme/widgets','{"usage":{"budgetSpent":1.5,"turnsTaken":0,"elapsedMs":0},"attempts":{"attempts":0,"consecutiveFailures":0,"reenqueues":0,"reachedDone":false},"halted":null}');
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
INSERT INTO "ledger" VALUES(1,'2026-07-04T12:00:00.000Z','allowed','acme/widgets','open_pr','allow','all_governor_checks_passed','{"verdict":"allow","ifLive":"allow","objections":[],"wouldBeAction":{"title":"Trim names before greeting","branch":"trim","gate":"success"}}');
INSERT INTO "ledger" VALUES(2,'2026-07-04T12:00:00.000Z','allowed','acme/widgets','report','continue','under_limit','{"usage":{"budgetSpent":1.5,"turnsTaken":0,"elapsedMs":0},"outcome":null}');
INSERT INTO "ledger" VALUES(3,'2026-07-05T00:00:00.000Z','allowed',NULL,'sync','recorded','outcomes_changed','{"login":"ann","changed":1}');
INSERT INTO "ledger" VALUES(4,'2026-07-06T00:00:00.000Z','kill_switch',NULL,'all','tripped','global_kill_switch_engaged','{"previousScope":"none","scope":"global","note":"Away"}');
CREATE TABLE outcomes (
    repo TEXT NOT NULL COLLATE NOCASE,
    number INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'merged', 'closed')),
    proposal INTEGER REFERENCES proposals (id),
    observed_at TEXT NOT NULL,
    PRIMARY KEY (repo, number)
) WITHOUT ROWID;
INSERT INTO "outcomes" VALUES('acme/widgets',1,'merged',1,'2026-07-04T12:05:00.000Z');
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
INSERT INTO "proposals" VALUES(1,'2026-07-04T12:00:00.000Z','acme/widgets','trim','Trim names before greeting','greet.py,tests/test_greet.py','success',1);
CREATE TABLE replay_attempts (
    run TEXT NOT NULL REFERENCES replay_runs (id),
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, task, agent, number)
);
CREATE TABLE replay_mined (
    repo BLOB PRIMARY KEY,
    task_set TEXT NOT NULL REFERENCES replay_task_sets
);
CREATE TABLE replay_runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    repo BLOB NOT NULL,
    started_at TEXT NOT NULL,
    task_set TEXT NOT NULL REFERENCES replay_task_sets,
    plan TEXT NOT NULL
);
CREATE TABLE replay_signals (
    run TEXT NOT NULL REFERENCES replay_runs (id),
    signal TEXT NOT NULL,
    review TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, signal, review)
);
CREATE TABLE replay_task_sets (
    id TEXT PRIMARY KEY, -- the hash of the body
    body TEXT NOT NULL
);
CREATE INDEX ledger_by_repo ON ledger (repo);
CREATE TRIGGER ledger_keeps_its_text BEFORE UPDATE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER ledger_keeps_its_rows BEFORE DELETE ON ledger
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE TRIGGER ledger_grows_at_its_end BEFORE INSERT ON ledger
WHEN NEW.id != -1 AND NEW.id <= (SELECT max(id) FROM ledger)
BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
CREATE INDEX proposals_by_repo ON proposals (repo, time);
CREATE INDEX sent_proposals ON proposals (time) WHERE sent;
CREATE INDEX outcomes_by_proposal ON outcomes (proposal);
COMMIT;
