-- Tickets, merge requests, failed pipelines and wiki pages, as last fetched.
CREATE TABLE work_items (
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    stamp TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    status TEXT NOT NULL,
    audience TEXT NOT NULL,
    duty TEXT NOT NULL,
    updated_at REAL NOT NULL,
    fetched_at REAL NOT NULL,
    events TEXT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (kind, key)
);
CREATE INDEX work_items_by_duty ON work_items (duty) WHERE duty != '';

-- Only until they have been held against the workflows' triggers.
CREATE TABLE workflow_events (
    type TEXT NOT NULL,
    key TEXT NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (type, key)
);

CREATE TABLE workflow_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    key TEXT NOT NULL,
    definition TEXT NOT NULL,
    variables TEXT NOT NULL,
    state TEXT NOT NULL,
    step INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'queued',
    at REAL NOT NULL,
    UNIQUE (workflow, key)
);
CREATE INDEX workflow_runs_by_status ON workflow_runs (status);

CREATE TABLE workflow_audit (
    run INTEGER NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,
    outcome TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX workflow_audit_by_run ON workflow_audit (run)
