CREATE TABLE factor_roles (
    name TEXT NOT NULL,
    by_owner INTEGER NOT NULL, -- 0: a default, such as an import's
    role TEXT NOT NULL, -- JSON with the parts that were chosen
    PRIMARY KEY (name, by_owner)
) WITHOUT ROWID;

-- 0: not read, 1: for habits, 2: for symptoms and ratings too
ALTER TABLE habit_passages ADD COLUMN read_for INTEGER NOT NULL DEFAULT 0;
UPDATE habit_passages SET read_for = 1 WHERE failures = 0;

CREATE TABLE feeling_mentions (
    digest TEXT NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    present REAL, -- NULL: the model claimed it with words that are not in the passage
    quote TEXT NOT NULL,
    is_symptom INTEGER NOT NULL,
    severity INTEGER,
    rating REAL,
    out_of REAL
);

CREATE INDEX habit_mentions_by_name ON habit_mentions (name);

CREATE TABLE checkin_answers (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (day, name)
) WITHOUT ROWID;

-- Each reading. A day's mean is in health_extras.
CREATE TABLE measurements (
    key TEXT NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    value REAL NOT NULL,
    unit TEXT NOT NULL,
    given_unit TEXT NOT NULL,
    extra TEXT NOT NULL
);
