-- An experiment on one of the owner's own outcomes keeps its description, as JSON, which they may later edit.
ALTER TABLE experiments ADD COLUMN outcome TEXT;
-- Such an outcome may be judged on the day after. A night always is.
ALTER TABLE experiments ADD COLUMN next_day INTEGER NOT NULL DEFAULT 0;
