-- The AI policies that repositories inherit, as GitHub last showed them. No clone holds them.
CREATE TABLE inherited_policies (
    host TEXT NOT NULL COLLATE NOCASE,
    source TEXT NOT NULL COLLATE NOCASE,  -- OWNER/.github, or a fork
    part TEXT NOT NULL,  -- the owner's policy, guide or template, or the fork's parent
    verdict TEXT NOT NULL,  -- JSON
    PRIMARY KEY (host, source, part)
) WITHOUT ROWID;
