-- A place holds from its day until the next one's. One without a name is the weather switched off.
CREATE TABLE weather_places (
    since TEXT PRIMARY KEY,
    name TEXT,
    latitude REAL,
    longitude REAL,
    named_on TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE weather_days (
    latitude REAL NOT NULL,
    longitude REAL NOT NULL,
    day TEXT NOT NULL,
    pressure REAL,
    temperature REAL,
    sunshine_seconds REAL,
    is_archived INTEGER NOT NULL,
    PRIMARY KEY (latitude, longitude, day)
) WITHOUT ROWID;
