-- `request` is the call as the model made it; `arguments` is what code resolved it to.
ALTER TABLE actions ADD COLUMN request TEXT;
ALTER TABLE actions ADD COLUMN card TEXT;
ALTER TABLE actions ADD COLUMN choices TEXT NOT NULL DEFAULT '{}';
ALTER TABLE actions ADD COLUMN due_at REAL;
UPDATE actions SET request = arguments;
CREATE INDEX actions_by_state ON actions (state);

CREATE TABLE messaged_contacts (
    name TEXT NOT NULL,
    address TEXT NOT NULL,
    PRIMARY KEY (name, address)
);

CREATE TABLE probes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'asked',
    result TEXT
);
