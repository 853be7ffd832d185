CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    path TEXT NOT NULL,
    day TEXT,
    places TEXT NOT NULL, -- its folded path and tags, a line each
    audience TEXT NOT NULL,
    UNIQUE (kind, key)
);
CREATE INDEX documents_by_day ON documents (day);

-- Passages with the same text share a vector, which outlives them until the next night.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL UNIQUE,
    uses INTEGER NOT NULL DEFAULT 0,
    listed INTEGER NOT NULL DEFAULT 0, -- in Chroma
    vector BLOB -- float16
);
CREATE INDEX unembedded ON vectors (id) WHERE uses > 0 AND vector IS NULL;
CREATE INDEX mislisted ON vectors (id) WHERE listed != (uses > 0 AND vector IS NOT NULL);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY, -- document id << 20 | position, so that neighbours have neighbouring ids
    vector_id INTEGER NOT NULL,
    trust TEXT NOT NULL,
    labels TEXT NOT NULL, -- further words that it is found by
    text TEXT NOT NULL
);
CREATE INDEX passages_by_vector ON passages (vector_id);

CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '=_'"
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);

CREATE TABLE totals (passages INTEGER NOT NULL);
INSERT INTO totals VALUES (0);

CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    UPDATE vectors SET uses = uses + 1 WHERE id = new.vector_id;
    UPDATE totals SET passages = passages + 1;
END;
CREATE TRIGGER passage_removed AFTER DELETE ON passages BEGIN
    UPDATE vectors SET uses = uses - 1 WHERE id = old.vector_id;
    UPDATE totals SET passages = passages - 1;
END;
