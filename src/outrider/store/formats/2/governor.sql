-- The submissions of the last hour that count towards the rate limits.
CREATE TABLE counted_submissions (
    time TEXT NOT NULL,
    repo TEXT NOT NULL,
    action TEXT NOT NULL,
    digest TEXT,  -- the same for each question about one submission
    allowed INTEGER NOT NULL  -- otherwise a person was asked to approve it
);

-- Format 1 kept a count for each window, under the key ACTION:REPO. Each count becomes that many rows.
INSERT INTO counted_submissions
WITH RECURSIVE numbers (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM numbers LIMIT 60)
SELECT strftime('%Y-%m-%dT%H:%M:%fZ', json_extract(bucket.value, '$.windowStart')),
       state.name,
       substr(bucket.key, 1, instr(bucket.key, ':') - 1),
       NULL,
       true
FROM governor_state AS state,
     json_each(iif(json_valid(state.value), state.value, '{}'), '$.buckets.perRepo') AS bucket,
     numbers
WHERE state.kind = 'counters' AND number <= json_extract(bucket.value, '$.count');
DELETE FROM governor_state WHERE kind = 'counters';

-- A proposal of format 1 has only its paths, which still match it with its pull request. Nothing can repeat it.
ALTER TABLE proposals RENAME COLUMN fingerprint TO paths;
ALTER TABLE proposals ADD COLUMN fingerprint TEXT;  -- hashes of the changed lines, between spaces
ALTER TABLE proposals ADD COLUMN asked INTEGER NOT NULL DEFAULT false;  -- a person was asked to approve it
DROP INDEX sent_proposals;
CREATE INDEX proposals_by_time ON proposals (time);

-- When it was merged or closed. Format 1 knew only the time of the last change.
ALTER TABLE outcomes ADD COLUMN decided_at TEXT;
UPDATE outcomes SET decided_at = observed_at WHERE state != 'open';
ALTER TABLE outcomes ADD COLUMN cleared INTEGER NOT NULL DEFAULT false;  -- `resume` took it off the record
