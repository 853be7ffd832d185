-- The dated copy of each calendar, with its recurrences expanded.
CREATE TABLE calendar_months (
    source TEXT NOT NULL, -- a digest, as an address may be secret
    month TEXT NOT NULL,
    read_at REAL NOT NULL,
    stamp TEXT NOT NULL, -- what the source looked like from outside
    digest TEXT NOT NULL, -- of its content
    remarks TEXT NOT NULL,
    entries TEXT NOT NULL,
    PRIMARY KEY (source, month)
);

-- Recurring titles that the owner has adopted as factors.
CREATE TABLE calendar_factors (name TEXT PRIMARY KEY) WITHOUT ROWID;
