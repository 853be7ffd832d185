-- Links and sessions, by the SHA-256 of their secret.
CREATE TABLE dashboard_keys (
    digest TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    expires_at REAL NOT NULL
) WITHOUT ROWID;

-- What the chat page shows. The conversation itself is in `history`.
CREATE TABLE dashboard_chat (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    from_owner INTEGER NOT NULL,
    text TEXT NOT NULL,
    buttons TEXT NOT NULL DEFAULT '[]',
    file_name TEXT,
    file BLOB
);
