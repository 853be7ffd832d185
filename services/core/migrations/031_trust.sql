-- The label of the card's text, and the receipt as it was sent.
ALTER TABLE actions ADD COLUMN card_trust TEXT NOT NULL DEFAULT 'foreign';
ALTER TABLE actions ADD COLUMN receipt TEXT;

ALTER TABLE outbox ADD COLUMN clean_text TEXT;

-- The vault's files whose text a row may hold. "*" stands for any.
ALTER TABLE history ADD COLUMN paths TEXT NOT NULL DEFAULT '["*"]';

ALTER TABLE follow_ups ADD COLUMN trust TEXT NOT NULL DEFAULT 'foreign';

-- The calendars that the owner has been asked about, and whether they said that only they write to it.
CREATE TABLE known_calendars (
    id TEXT PRIMARY KEY,
    own INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- The copies do not say which events have another organiser, so they are read again.
UPDATE calendar_months SET stamp = 'changed', digest = '';
