-- Conflicts in which both versions were kept. One that is met again after a kill has the same key.
CREATE TABLE vault_conflicts (key TEXT PRIMARY KEY, line TEXT NOT NULL, told INTEGER NOT NULL DEFAULT 0);

-- The steps of each change that a tool made, stored before the first is taken: for Undo, and to finish after a kill.
CREATE TABLE vault_steps (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    at REAL NOT NULL,
    path TEXT NOT NULL,
    old BLOB,
    new BLOB,
    moved_from TEXT
);
CREATE INDEX vault_steps_by_key ON vault_steps (key);
