-- Every statement that a memory file has been seen to hold. One that it no longer holds was deleted.
CREATE TABLE memory_statements (
    file TEXT NOT NULL,
    statement TEXT NOT NULL,
    written_on TEXT, -- the day on which it was noticed, if the owner wrote it
    UNIQUE (file, statement)
);

-- The owner's passages that facts have been drawn from. None is read twice.
CREATE TABLE memory_passages (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- A summary is a row of the history too, and names the first row that it covers.
ALTER TABLE history ADD COLUMN summary_from INTEGER;
ALTER TABLE history ADD COLUMN summarised INTEGER NOT NULL DEFAULT 0;
CREATE INDEX history_unsummarised ON history (conversation) WHERE NOT summarised;
CREATE INDEX history_summaries ON history (conversation) WHERE summary_from IS NOT NULL;
