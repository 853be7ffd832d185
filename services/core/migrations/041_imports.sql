CREATE TABLE imports (
    id INTEGER PRIMARY KEY,
    at REAL, -- NULL: all that one kind of export had brought in before imports were recorded
    name TEXT NOT NULL,
    titles TEXT NOT NULL DEFAULT '', -- of its formats
    report TEXT, -- NULL: it has not come to its end
    columns TEXT NOT NULL DEFAULT '{}', -- JSON: the columns that each table had then
    answers TEXT NOT NULL DEFAULT '{}', -- JSON
    questions TEXT NOT NULL DEFAULT '[]', -- JSON: those still open
    waiting_file TEXT, -- read again once they are answered
    undone INTEGER NOT NULL DEFAULT 0
);

-- Each row that an import added, changed or removed.
CREATE TABLE import_changes (
    in_table TEXT NOT NULL,
    key TEXT NOT NULL, -- JSON: the row's primary key
    import INTEGER NOT NULL,
    old TEXT, -- JSON: the row before. NULL: there was none
    new INTEGER, -- a checksum of the row after. NULL: unknown
    repeated_by TEXT, -- JSON: the later imports that brought the row again
    PRIMARY KEY (in_table, key, import)
) WITHOUT ROWID;

CREATE TABLE import_notes (
    import INTEGER NOT NULL,
    path TEXT NOT NULL,
    old BLOB, -- NULL: there was no such note
    new TEXT NOT NULL, -- a digest
    bodies TEXT NOT NULL, -- JSON: the entries that were added
    PRIMARY KEY (import, path)
);

-- Diary entries that have been imported, so that one that the owner edits or deletes does not come back.
CREATE TABLE imported_entries (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- What has been seen in IMPORT_FOLDER.
CREATE TABLE import_folder_files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, digest TEXT NOT NULL);

-- What was imported until now becomes one import of each kind, which can be undone like any other.
CREATE TEMP TABLE earlier AS
    SELECT 'health_metrics' AS in_table, json_array(day, name, origin) AS key, origin FROM health_metrics
    UNION ALL SELECT 'health_factors', json_array(day, name, origin), origin FROM health_factors
    UNION ALL SELECT 'health_extras', json_array(day, name, origin), origin FROM health_extras
    UNION ALL SELECT 'health_activities', json_array(started_at, origin), origin FROM health_activities
    UNION ALL SELECT 'intake', json_array(key), 'mnemosyne' FROM intake WHERE key LIKE 'mnemosyne:%'
    UNION ALL SELECT 'earlier_messages', json_array(key), 'mnemosyne' FROM earlier_messages;
CREATE TEMP TABLE kinds (origin, name);
INSERT INTO kinds VALUES
    ('table', 'Earlier daily tables'),
    ('apple', 'Earlier Apple Health exports'),
    ('garmin_export', 'Earlier Garmin account exports'),
    ('grafana_export', 'Earlier garmin-grafana exports'),
    ('mnemosyne', 'Earlier mnemosyne-core data');
INSERT INTO imports (name, report)
    SELECT name, count(*) || ' values, from the time before imports were recorded one by one.'
    FROM kinds JOIN earlier USING (origin) GROUP BY name;
INSERT INTO import_changes (in_table, key, import)
    SELECT in_table, key, id FROM earlier JOIN kinds USING (origin) JOIN imports USING (name);
DROP TABLE earlier;
DROP TABLE kinds;
