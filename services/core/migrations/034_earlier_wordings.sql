-- The lines like an entry that its note already held when it was written, and its bodies before corrections.
ALTER TABLE vault_entries ADD COLUMN lookalikes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE vault_entries ADD COLUMN earlier_bodies TEXT NOT NULL DEFAULT '[]';

-- When it was planned, so that it can be moved if the clock was wrong then.
ALTER TABLE follow_ups ADD COLUMN at REAL NOT NULL DEFAULT 0;
