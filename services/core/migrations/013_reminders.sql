CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL,
    priority TEXT NOT NULL,
    is_prompt INTEGER NOT NULL,
    trust TEXT NOT NULL,
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at REAL,
    schedule TEXT
);
CREATE INDEX reminders_by_state ON reminders (state, due_at);
