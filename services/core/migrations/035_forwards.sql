CREATE INDEX inbox_forwards ON inbox (channel, state) WHERE message ->> 'origin' != '';
