-- The event that a message replies to, or else the members that it mentions, separated by spaces.
ALTER TABLE work_messages ADD COLUMN refers_to TEXT NOT NULL DEFAULT '';
