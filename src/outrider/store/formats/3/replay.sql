-- What the user has decided about a mined task. `prompt` is null unless they wrote one.

CREATE TABLE replay_choices (
    repo BLOB NOT NULL,
    task TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('kept', 'dropped')),
    prompt TEXT,
    PRIMARY KEY (repo, task)
);
