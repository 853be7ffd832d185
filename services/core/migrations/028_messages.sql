ALTER TABLE outbox ADD COLUMN key TEXT;
ALTER TABLE outbox ADD COLUMN token TEXT;
ALTER TABLE outbox ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN joined_to INTEGER;
UPDATE outbox SET token = lower(hex(randomblob(8)));
CREATE INDEX outbox_by_key ON outbox (key) WHERE key NOT NULL;
CREATE UNIQUE INDEX outbox_by_token ON outbox (token);
CREATE INDEX outbox_changed ON outbox (channel) WHERE changed > 0;
CREATE INDEX outbox_by_lead ON outbox (joined_to) WHERE joined_to NOT NULL;

ALTER TABLE inbox ADD COLUMN message_id INTEGER;
UPDATE inbox SET message_id = json_extract(payload, '$.message.message_id')
WHERE channel = 'telegram' AND json_valid(payload);
CREATE INDEX inbox_by_message ON inbox (message_id) WHERE message_id NOT NULL;
