-- `repo` is the folder of a repository, as the bytes of its path. Bodies and plans are JSON.

CREATE TABLE replay_task_sets (
    id TEXT PRIMARY KEY, -- the hash of the body
    body TEXT NOT NULL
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

CREATE TABLE replay_attempts (
    run TEXT NOT NULL REFERENCES replay_runs (id),
    task TEXT NOT NULL,
    agent TEXT NOT NULL,
    number INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, task, agent, number)
);

CREATE TABLE replay_signals (
    run TEXT NOT NULL REFERENCES replay_runs (id),
    signal TEXT NOT NULL,
    review TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, signal, review)
);
