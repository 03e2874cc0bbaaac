-- The runs of `work`.
CREATE TABLE work_runs (
    id TEXT PRIMARY KEY,
    git_folder TEXT NOT NULL,  -- the one that all of the repository's work trees share
    record TEXT NOT NULL  -- JSON, without the items
);
CREATE INDEX work_runs_by_repository ON work_runs (git_folder);

CREATE TABLE work_items (
    run_id TEXT NOT NULL REFERENCES work_runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    record TEXT NOT NULL,  -- JSON, with its plan and its rounds
    assignment TEXT,  -- JSON: the issue and its brief. Null if it was skipped when it was chosen.
    PRIMARY KEY (run_id, position)
);

-- What an agent had changed after a round, byte for byte.
CREATE TABLE work_patches (
    run_id TEXT NOT NULL REFERENCES work_runs ON DELETE CASCADE,
    id TEXT NOT NULL,
    edits BLOB NOT NULL,  -- compressed MessagePack
    PRIMARY KEY (run_id, id)
);
