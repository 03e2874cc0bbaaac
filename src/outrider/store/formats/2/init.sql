-- The agents that `init` set up for each repository.
CREATE TABLE init_agents (
    git_folder TEXT NOT NULL,  -- the one that all of its work trees share
    agent TEXT NOT NULL,
    had_project INTEGER NOT NULL,  -- the repository was in `projects` before, and stays there after an undo
    PRIMARY KEY (git_folder, agent)
) WITHOUT ROWID;

-- What it takes to undo the edits of each settings file. It holds none of the file's own content.
CREATE TABLE init_files (
    path TEXT PRIMARY KEY,
    memory TEXT NOT NULL  -- JSON
) WITHOUT ROWID;
