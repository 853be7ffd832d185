CREATE TABLE vault_entries (
    id INTEGER PRIMARY KEY,
    journal TEXT NOT NULL,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    day TEXT NOT NULL,
    path TEXT NOT NULL,
    label TEXT NOT NULL,
    text TEXT NOT NULL,
    tags TEXT NOT NULL,
    trust TEXT NOT NULL,
    body TEXT NOT NULL, -- the entry as it stands in the file
    waiting TEXT, -- why it is not in the file yet
    removed INTEGER NOT NULL DEFAULT 0,
    reflected INTEGER NOT NULL DEFAULT 0,
    -- For Undo: what was put before the body, a digest of the file until then, and whether we made the file.
    lead TEXT NOT NULL DEFAULT '',
    origin TEXT,
    created INTEGER NOT NULL DEFAULT 0,
    strays INTEGER NOT NULL DEFAULT 0, -- copies of the body above it that the owner had added (or deleted)
    intent TEXT, -- a write that was begun and not yet seen to end
    UNIQUE (journal, key)
);
CREATE INDEX vault_entries_by_path ON vault_entries (path);
CREATE INDEX vault_entries_unfinished ON vault_entries (journal) WHERE waiting IS NOT NULL OR intent IS NOT NULL;

-- Paths that we wrote and git has not seen. Each write takes a new id, so a commit forgets only what it saw.
CREATE TABLE vault_uncommitted (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE);
