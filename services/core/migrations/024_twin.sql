CREATE TABLE work_rooms (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    members TEXT NOT NULL,
    encrypted INTEGER NOT NULL,
    joined INTEGER NOT NULL
);

CREATE TABLE work_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- within a room, in the order of its timeline
    event_id TEXT NOT NULL UNIQUE,
    room TEXT NOT NULL,
    thread TEXT NOT NULL,  -- the event that began it, or ''
    sender TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    text TEXT NOT NULL,
    at REAL NOT NULL,
    mentions_owner INTEGER NOT NULL,
    -- 'other', 'owner', or in the owner's name: 'tool', 'draft', and 'edit' for a rewritten draft
    author TEXT NOT NULL,
    waiting_since REAL  -- until the twin has dealt with it
);
CREATE INDEX work_messages_by_thread ON work_messages (room, thread);
CREATE INDEX work_messages_by_author ON work_messages (room, author);
CREATE INDEX work_messages_by_sender ON work_messages (sender, room);
CREATE INDEX work_messages_waiting ON work_messages (id) WHERE waiting_since IS NOT NULL;

CREATE TABLE work_drafts (
    id INTEGER PRIMARY KEY,
    transaction_id TEXT NOT NULL UNIQUE,
    room_id TEXT NOT NULL,
    room TEXT NOT NULL,
    sender TEXT NOT NULL,
    message TEXT NOT NULL,
    text TEXT NOT NULL,
    evidence TEXT NOT NULL,
    confidence REAL NOT NULL,
    reason TEXT NOT NULL,
    thread TEXT NOT NULL,
    events TEXT NOT NULL,  -- those that it answers
    quotes INTEGER NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,  -- waiting, sending, sent, rejected or withdrawn
    automatic INTEGER NOT NULL,
    edited INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX work_drafts_by_state ON work_drafts (state, room_id);
