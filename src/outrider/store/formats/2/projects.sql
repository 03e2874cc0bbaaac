-- The repositories that the user has set up to run tests. A null command is found anew each time.
CREATE TABLE projects (
    git_folder TEXT PRIMARY KEY,  -- the one that all of its work trees share
    test_command TEXT,
    setup_command TEXT
);
