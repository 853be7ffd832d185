-- The files themselves are in the data folder, under attachments/ID/.
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- old messages name it, so it is never used again
    at REAL NOT NULL,
    name TEXT NOT NULL,
    characters INTEGER NOT NULL,           -- 0 if it holds no text that can be read
    picture_format TEXT,
    filed_by TEXT,                         -- the action that put it into the vault
    filed_as TEXT
);
