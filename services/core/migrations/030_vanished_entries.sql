-- Until when a written entry is looked for in its note.
ALTER TABLE vault_entries ADD COLUMN watched_until REAL;
-- Names the notice that told the owner that the entry has vanished.
ALTER TABLE vault_entries ADD COLUMN vanished TEXT;
CREATE INDEX vault_entries_watched ON vault_entries (journal) WHERE watched_until IS NOT NULL;
