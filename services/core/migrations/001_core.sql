CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE zones (since REAL PRIMARY KEY, zone TEXT NOT NULL);

CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    key TEXT UNIQUE,
    payload TEXT NOT NULL,
    sent_at REAL NOT NULL,
    received_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'new',
    message TEXT,
    conversation INTEGER,
    turn INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX inbox_by_state ON inbox (channel, state);
CREATE INDEX inbox_by_turn ON inbox (turn);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    message TEXT NOT NULL,
    file BLOB,
    urgency TEXT NOT NULL,
    topic TEXT,
    queued_at REAL NOT NULL,
    expires_at REAL,
    state TEXT NOT NULL DEFAULT 'waiting',
    parts_sent INTEGER NOT NULL DEFAULT 0,
    in_flight INTEGER NOT NULL DEFAULT 0,
    first_message_id INTEGER,
    last_message_id INTEGER
);
CREATE INDEX outbox_by_state ON outbox (channel, state);
CREATE INDEX outbox_by_topic ON outbox (topic);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    window_start INTEGER NOT NULL DEFAULT 0,
    loaded_tools TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO conversations DEFAULT VALUES;

CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL,
    turn TEXT UNIQUE,
    at REAL NOT NULL,
    label TEXT NOT NULL,
    trust TEXT NOT NULL,
    owner_text TEXT NOT NULL,
    items TEXT NOT NULL
);
CREATE INDEX history_by_conversation ON history (conversation);

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    turn TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    at REAL NOT NULL,
    trust TEXT NOT NULL,
    state TEXT NOT NULL,
    expires_at REAL,
    result TEXT NOT NULL,
    result_trust TEXT NOT NULL DEFAULT 'owner',
    undo TEXT
);
CREATE INDEX actions_by_turn ON actions (turn);

CREATE TABLE jobs (
    name TEXT PRIMARY KEY,
    cron TEXT NOT NULL,
    zone TEXT NOT NULL,
    runs INTEGER NOT NULL DEFAULT 0,
    due_at REAL NOT NULL,
    waiting_for TEXT,
    requested_by TEXT,
    last_run_at REAL,
    last_failed INTEGER NOT NULL DEFAULT 0,
    last_result TEXT
);

CREATE TABLE usage (
    day TEXT NOT NULL,
    purpose TEXT NOT NULL,
    model TEXT NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    PRIMARY KEY (day, purpose, model)
) WITHOUT ROWID;

CREATE TABLE outages (
    name TEXT PRIMARY KEY,
    since REAL NOT NULL,
    cause TEXT NOT NULL,
    reported INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE events (id INTEGER PRIMARY KEY, at REAL NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
