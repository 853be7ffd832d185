-- The outbox message that a bubble shows. Its buttons are now pairs of a label and the outbox's code.
ALTER TABLE dashboard_chat ADD COLUMN delivery INTEGER;
UPDATE dashboard_chat SET delivery = (
    SELECT max(id) FROM outbox
    WHERE channel = 'dashboard' AND state = 'sent' AND json_extract(message, '$[0]') = dashboard_chat.text
    AND json_extract(message, '$[1][0][0]') = json_extract(dashboard_chat.buttons, '$[0]')
), buttons = '[]' WHERE buttons != '[]';
-- So that the outbox draws their buttons again.
UPDATE outbox SET changed = 1 WHERE id IN (SELECT delivery FROM dashboard_chat);

UPDATE outbox SET key = 'draft:' || json_extract(message, '$[1][0][0][2]')
WHERE json_extract(message, '$[1][0][0][1]') IN ('draft_approve', 'draft_edit');

-- What became of a draft, where its state alone does not say.
ALTER TABLE work_drafts ADD COLUMN result TEXT NOT NULL DEFAULT '';
