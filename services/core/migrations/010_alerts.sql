-- A row for each rule or trigger, by its name.
CREATE TABLE alerts (
    name TEXT PRIMARY KEY,
    muted INTEGER NOT NULL DEFAULT 0,
    last_seen TEXT, -- a rule: the last day on which its condition held
    looked_at TEXT NOT NULL DEFAULT '[]' -- a trigger: digests of the records that the model last saw
);

CREATE TABLE experiments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    trust TEXT NOT NULL,
    change TEXT NOT NULL,
    metric TEXT NOT NULL,
    first_day TEXT NOT NULL,
    block_days INTEGER NOT NULL,
    schedule TEXT NOT NULL, -- a character a day: 1 with the change, 0 without
    detectable REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'running', -- or stopped, or finished
    nudged_on TEXT,
    verdict TEXT,
    note_path TEXT,
    unwritten_note TEXT -- kept here until the vault has it
);

CREATE TABLE experiment_days (
    experiment INTEGER NOT NULL REFERENCES experiments,
    day TEXT NOT NULL,
    kept INTEGER NOT NULL,
    PRIMARY KEY (experiment, day)
) WITHOUT ROWID;
