CREATE TABLE intake (
    key TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    name TEXT NOT NULL,
    dose REAL,
    protein TEXT,
    carbs TEXT,
    fats TEXT,
    comment TEXT NOT NULL,
    trust TEXT NOT NULL
);
CREATE INDEX intake_by_time ON intake (at);

-- The conversation that the owner had with mnemosyne-core.
CREATE TABLE earlier_messages (key TEXT PRIMARY KEY, at REAL, content TEXT NOT NULL, response TEXT NOT NULL);

CREATE TABLE habit_passages (
    digest TEXT PRIMARY KEY,
    failures INTEGER NOT NULL -- 0: the model has read it
) WITHOUT ROWID;

CREATE TABLE habit_mentions (
    digest TEXT NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL, -- NULL: the model claimed it with words that are not in the passage
    quote TEXT NOT NULL
);

CREATE TABLE factor_merges (name TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE factors_hidden (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE factor_corrections (
    name TEXT NOT NULL,
    day TEXT NOT NULL,
    value REAL, -- NULL: unknown
    UNIQUE (name, day)
);
