-- Figures that have no baseline, such as weight or VO2 max.
CREATE TABLE health_extras (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    origin TEXT NOT NULL,
    value REAL NOT NULL,
    PRIMARY KEY (day, name, origin)
) WITHOUT ROWID;

CREATE TABLE health_samples (
    series TEXT NOT NULL,
    utc_day INTEGER NOT NULL, -- days since 1970
    packed BLOB NOT NULL, -- see services/health/samples.py
    PRIMARY KEY (series, utc_day)
);

CREATE TABLE health_activities (
    started_at INTEGER NOT NULL,
    origin TEXT NOT NULL,
    ended_at INTEGER NOT NULL,
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    figures TEXT NOT NULL, -- JSON
    PRIMARY KEY (started_at, origin)
) WITHOUT ROWID;
CREATE INDEX health_activities_by_day ON health_activities (day);
