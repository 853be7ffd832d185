-- Each setting of the lantern is a row, so that a foreign one displaces none of the owner's. Blank is dimmed.
CREATE TABLE lanterns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    at REAL NOT NULL,
    trust TEXT NOT NULL,
    text TEXT NOT NULL
);

-- What a heartbeat wants a later one to come back to. A job wrote it, so it is foreign.
CREATE TABLE follow_ups (id INTEGER PRIMARY KEY, due_at REAL NOT NULL, text TEXT NOT NULL);
