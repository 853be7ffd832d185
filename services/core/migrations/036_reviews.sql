-- What a model wrote for reviews. The digest covers every note behind the text.
CREATE TABLE review_summaries (
    digest TEXT PRIMARY KEY,
    subject TEXT NOT NULL UNIQUE,
    told TEXT NOT NULL
);

ALTER TABLE findings_told ADD COLUMN told_on TEXT;
