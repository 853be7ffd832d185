-- Tasks live in a note of the vault. Each of these is deleted once it has been handed to that note.
CREATE TABLE tasks_to_move AS
SELECT id, key, text, priority, trust, state = 'done' AS done FROM reminders
WHERE schedule IS NULL AND state != 'deleted';
DELETE FROM reminders WHERE schedule IS NULL;

-- Tools could put a dated note where filed daily notes are now looked for. Those do not become the diary.
INSERT INTO state
SELECT 'placed_by_tools', json_group_array(DISTINCT path) FROM vault_steps WHERE old IS NULL OR moved_from IS NOT NULL;
