CREATE TABLE conversations (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    day TEXT, -- of its latest message
    size INTEGER NOT NULL DEFAULT 0, -- in messages
    summary TEXT,
    summarised INTEGER NOT NULL DEFAULT 0 -- its size when the summary was written
);
CREATE INDEX conversations_by_day ON conversations (day);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    number INTEGER NOT NULL, -- from 1
    digest BLOB NOT NULL,
    by_owner INTEGER NOT NULL,
    day TEXT,
    text TEXT NOT NULL,
    UNIQUE (conversation, number)
);

-- A row for each message, under its id.
CREATE VIRTUAL TABLE words USING fts5 (terms, content = '', tokenize = ascii);
