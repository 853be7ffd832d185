-- Each entry that an import added gets its digest beside it. Those of earlier imports are not known.
UPDATE import_notes SET bodies = (SELECT json_group_object(value, '') FROM json_each(bodies));
