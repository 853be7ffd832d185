DROP TABLE probes;
DELETE FROM state WHERE key LIKE 'tested:%';
