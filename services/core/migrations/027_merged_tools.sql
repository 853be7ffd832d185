-- Tools that were variants of one thing became one tool. What names an old tool now names the new
-- one, so that cards, Undo, recovery and workflow runs go on working.
-- `asked` selects the variant in a call as it is made, and `frozen` in what code resolved it to.
CREATE TEMP TABLE merged (old TEXT PRIMARY KEY, new TEXT, asked TEXT, frozen TEXT);
INSERT INTO merged VALUES
    ('list_food', 'fetch_context', '{"include": ["intake"]}', '{}'),
    ('list_drugs', 'fetch_context', '{"include": ["intake"]}', '{}'),
    ('search_facts', 'semantic_search', '{}', '{}'),
    ('update_fact', 'change_fact', '{"action": "correct"}', '{}'),
    ('forget_fact', 'change_fact', '{"action": "forget"}', '{"forget": true}'),
    ('add_task', 'set_reminder', '{}', '{}'),
    ('delete_reminder', 'change_reminder', '{"action": "delete"}', '{}'),
    ('log_food', 'log_intake', '{"kind": "food"}', '{"kind": "food"}'),
    ('log_drug', 'log_intake', '{"kind": "medication"}', '{"kind": "drug"}'),
    ('move_event', 'change_event', '{"action": "move"}', '{}'),
    ('cancel_event', 'change_event', '{"action": "cancel"}', '{}'),
    ('image_search', 'web_search', '{"images": true}', '{}'),
    ('send_mail', 'send_message', '{"by": "email"}', '{}'),
    ('list_archive', 'search_archive', '{}', '{}'),
    ('open_archive', 'search_archive', '{}', '{}'),
    ('list_documents', 'read_document', '{}', '{}'),
    ('correct_factor', 'change_factor', '{"action": "correct"}', '{}'),
    ('merge_factors', 'change_factor', '{"action": "merge"}', '{}'),
    ('hide_factor', 'change_factor', '{"action": "hide"}', '{}'),
    ('plant_memory', 'tend_garden', '{"action": "plant"}', '{}'),
    ('water_garden', 'tend_garden', '{"action": "water"}', '{}'),
    ('recall_plant', 'tend_garden', '{"action": "recall"}', '{"recall": true}'),
    ('pin_identity', 'change_journal', '{"action": "pin"}', '{}'),
    ('resolve_thread', 'change_journal', '{"action": "resolve"}', '{}'),
    ('dim_lantern', 'set_lantern', '{}', '{}'),
    ('start_painting', 'paint', '{"background": "white"}', '{"background": "white"}'),
    ('paint_rows', 'paint', '{}', '{}'),
    ('paint_cells', 'paint', '{}', '{}'),
    ('search_mail', 'read_mac_app', '{"app": "mail"}', '{}'),
    ('search_apple_notes', 'read_mac_app', '{"app": "notes"}', '{}'),
    ('look_up_contact', 'read_mac_app', '{"app": "contacts"}', '{}'),
    ('read_safari_page', 'read_mac_app', '{"app": "safari"}', '{}'),
    ('reveal_in_finder', 'show_on_mac', '{}', '{}'),
    ('show_notification', 'show_on_mac', '{}', '{}'),
    ('add_apple_reminder', 'change_apple_reminders', '{"action": "add"}', '{}'),
    ('complete_apple_reminder', 'change_apple_reminders', '{"action": "complete"}', '{}'),
    ('list_vault', 'search_vault', '{}', '{}'),
    ('list_backlinks', 'read_note', '{"show": "backlinks"}', '{}'),
    ('file_details', 'read_note', '{"show": "details"}', '{}'),
    ('edit_note', 'change_note', '{"action": "edit"}', '{}'),
    ('set_note_property', 'change_note', '{"action": "set_property"}', '{}'),
    ('move_note', 'change_note', '{"action": "move"}', '{}'),
    ('draft_skill', 'draft_change', '{"kind": "skill"}', '{}'),
    ('draft_persona', 'draft_change', '{"kind": "persona"}', '{}'),
    ('look_up_work_room', 'search_work_chat', '{"about": "room"}', '{}'),
    ('look_up_colleague', 'search_work_chat', '{"about": "colleague"}', '{}'),
    ('list_my_work', 'search_work', '{}', '{}');

-- Every stored set of arguments, so that each change below is written once.
CREATE TEMP TABLE calls (kind TEXT, id INTEGER, position INTEGER, tool TEXT, args TEXT);
INSERT INTO calls SELECT 'frozen', id, 0, tool, arguments FROM actions;
INSERT INTO calls SELECT 'request', id, 0, tool, request FROM actions;
INSERT INTO calls
SELECT 'step', run.id, step.key, json_extract(step.value, '$.tool'), json_extract(step.value, '$.arguments')
FROM workflow_runs AS run, json_each(run.definition, '$.states') AS step;
DELETE FROM calls WHERE tool IS NULL
    OR tool NOT IN (SELECT old FROM merged UNION VALUES ('change_reminder'), ('compare_periods'));

UPDATE calls SET args = json_patch(iif(kind = 'frozen', frozen, asked), args) FROM merged WHERE tool = old;

CREATE TEMP TABLE renamed (tool TEXT, old TEXT, new TEXT, frozen_too INTEGER);
INSERT INTO renamed VALUES
    ('send_mail', '$.body', '$.text', 1),
    ('paint_rows', '$.rows', '$.lines', 1),
    ('change_reminder', '$.number', '$.which', 0),
    ('delete_reminder', '$.number', '$.which', 0),
    ('look_up_contact', '$.name', '$.phrase', 0),
    ('look_up_work_room', '$.name', '$.query', 0),
    ('look_up_colleague', '$.name', '$.query', 0),
    ('draft_persona', '$.text', '$.source', 0);
UPDATE calls SET args = json_set(json_remove(args, old), new, json_extract(args, old)) FROM renamed
WHERE calls.tool = renamed.tool AND (frozen_too OR kind != 'frozen') AND json_type(args, old) IS NOT NULL;

-- A flag became an action. A workflow's step holds its flags as text.
CREATE TEMP TABLE flags (tool TEXT, flag TEXT, value INTEGER, action TEXT);
INSERT INTO flags VALUES
    ('delete_reminder', '$.done', 1, 'done'),
    ('update_fact', '$.ended', 1, 'end'),
    ('hide_factor', '$.hidden', 0, 'show');
UPDATE calls SET args = json_set(json_remove(args, flag), '$.action', iif(
    (lower(json_extract(args, flag)) IN ('1', 'true', 'yes')) = value, action, json_extract(args, '$.action')
)) FROM flags WHERE calls.tool = flags.tool AND kind != 'frozen';

UPDATE calls SET args = json_set(
    json_remove(args, '$.done'), '$.close', iif(json_extract(args, '$.done'), 'done', 'deleted')
) WHERE tool = 'delete_reminder' AND kind = 'frozen';
UPDATE calls SET args = json_set(
    json_remove(args, '$.plant'), '$.plants', json_array(json_extract(args, '$.plant'))
) WHERE tool = 'recall_plant';
UPDATE calls SET args = json_set(
    json_remove(args, '$.at'),
    '$.title', json_extract(args, '$.title') || ' ' || substr(json_extract(args, '$.at'), 1, 5)
) WHERE tool IN ('move_event', 'cancel_event') AND json_extract(args, '$.at') IS NOT NULL;
UPDATE calls SET args = json_set(
    json_remove(args, '$.days_ago'),
    '$.day', date('now', 'localtime', -json_extract(args, '$.days_ago') || ' days')
) WHERE tool IN ('log_food', 'log_drug') AND kind = 'step' AND json_type(args, '$.days_ago') IS NOT NULL;
UPDATE calls SET args = json_set(json_remove(args, '$.skip'), '$.part', json_extract(args, '$.skip') / 30 + 1)
WHERE tool = 'list_documents' AND json_type(args, '$.skip') IS NOT NULL;
UPDATE calls SET args = json_remove(args, '$.first_name', '$.second_name') WHERE tool = 'compare_periods';
UPDATE calls SET tool = new FROM merged WHERE tool = old;

UPDATE actions SET undo = json_object(iif(tool = 'add_apple_reminder', 'added', 'completed'), json(undo))
WHERE tool IN ('add_apple_reminder', 'complete_apple_reminder') AND undo IS NOT NULL;
UPDATE actions SET tool = calls.tool, arguments = args FROM calls WHERE kind = 'frozen' AND calls.id = actions.id;
UPDATE actions SET request = args FROM calls WHERE kind = 'request' AND calls.id = actions.id;
UPDATE workflow_runs SET definition = json_set(definition, '$.states', json((
    SELECT json_group_array(json(state)) FROM (
        SELECT iif(tool IS NULL, step.value, json_set(step.value, '$.tool', tool, '$.arguments', json(args))) AS state
        FROM json_each(definition, '$.states') AS step
        LEFT JOIN calls ON kind = 'step' AND calls.id = workflow_runs.id AND position = step.key
        ORDER BY step.key
    )
))) WHERE id IN (SELECT id FROM calls WHERE kind = 'step');
UPDATE conversations SET loaded_tools = (
    SELECT json_group_array(DISTINCT coalesce(new, value))
    FROM json_each(loaded_tools) LEFT JOIN merged ON value = old
);

DROP TABLE merged;
DROP TABLE calls;
DROP TABLE renamed;
DROP TABLE flags;
