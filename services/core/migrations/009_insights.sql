-- What the owner has been told, so that a finding that fades and returns, or moves by a day, is not news.
CREATE TABLE findings_told (
    factor TEXT NOT NULL,
    metric TEXT NOT NULL,
    rising INTEGER NOT NULL,
    PRIMARY KEY (factor, metric, rising)
) WITHOUT ROWID;
