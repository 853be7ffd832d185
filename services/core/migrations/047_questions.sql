-- What a card asks, if it waits for a choice and not for consent.
ALTER TABLE actions ADD COLUMN question TEXT NOT NULL DEFAULT '';
