-- Tools that were variants of one thing became one tool. What names an old tool now names the new
-- one, with the arguments that select its variant, so that cards, Undo and recovery go on working.
CREATE TEMP TABLE merged (old TEXT PRIMARY KEY, new TEXT NOT NULL, variant TEXT NOT NULL);
INSERT INTO merged VALUES
    ('list_food', 'fetch_context', '{}'),
    ('list_drugs', 'fetch_context', '{}'),
    ('search_facts', 'semantic_search', '{}'),
    ('update_fact', 'change_fact', '{}'),
    ('forget_fact', 'change_fact', '{"forget": true}'),
    ('add_task', 'set_reminder', '{}'),
    ('delete_reminder', 'change_reminder', '{}'),
    ('log_food', 'log_intake', '{"kind": "food"}'),
    ('log_drug', 'log_intake', '{"kind": "drug"}'),
    ('move_event', 'change_event', '{}'),
    ('cancel_event', 'change_event', '{}'),
    ('image_search', 'web_search', '{}'),
    ('send_mail', 'send_message', '{}');

UPDATE actions SET arguments = json_set(
    json_remove(arguments, '$.done'), '$.close', iif(json_extract(arguments, '$.done'), 'done', 'deleted')
) WHERE tool = 'delete_reminder';
UPDATE actions SET arguments = json_set(
    json_remove(arguments, '$.body'), '$.text', json_extract(arguments, '$.body')
) WHERE tool = 'send_mail';

UPDATE actions SET tool = new, arguments = json_patch(arguments, variant) FROM merged WHERE tool = old;
UPDATE conversations SET loaded_tools = (
    SELECT json_group_array(DISTINCT coalesce(new, value))
    FROM json_each(loaded_tools) LEFT JOIN merged ON value = old
);
DROP TABLE merged;
