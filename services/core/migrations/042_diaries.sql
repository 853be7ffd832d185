-- What a mood or habit tracker has for a day. What it lacks is filled in on reading.
CREATE TABLE tracker_days (
    app TEXT NOT NULL,
    day TEXT NOT NULL,
    logged TEXT NOT NULL, -- JSON: values by kind and name
    PRIMARY KEY (app, day)
) WITHOUT ROWID;
