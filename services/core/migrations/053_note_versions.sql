-- The lines of a note as we found or left it, as a JSON list of checksums. With a base, only those added to it.
CREATE TABLE vault_versions (
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    base TEXT,
    lines TEXT NOT NULL,
    PRIMARY KEY (path, digest)
);

-- The digest of the version that holds the note's other lines from when the entry was written.
ALTER TABLE vault_entries ADD COLUMN written_among TEXT;
UPDATE vault_entries SET written_among = 'entry ' || id
WHERE lookalikes != '[]' AND (watched_until IS NOT NULL OR vanished IS NOT NULL);
INSERT INTO vault_versions
SELECT path, written_among, NULL, lookalikes FROM vault_entries WHERE written_among IS NOT NULL;
ALTER TABLE vault_entries DROP COLUMN lookalikes;
UPDATE vault_entries SET intent = json_remove(intent, '$.columns.lookalikes') WHERE intent IS NOT NULL;

CREATE INDEX vault_entries_by_day ON vault_entries (day);
