-- Each origin keeps its own rows, so precedence is applied on reading and no import overwrites another.
CREATE TABLE health_metrics (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    value REAL NOT NULL,
    partial INTEGER NOT NULL, -- 1: the value covers only part of the day
    PRIMARY KEY (day, name, origin)
) WITHOUT ROWID;

CREATE TABLE health_factors (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (day, name, origin)
) WITHOUT ROWID;
