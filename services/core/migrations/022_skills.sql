CREATE TABLE garden_plants (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    plot INTEGER UNIQUE, -- NULL: pruned
    memory TEXT NOT NULL,
    topic TEXT NOT NULL,
    planted_on TEXT NOT NULL,
    trust TEXT NOT NULL
);

CREATE TABLE garden_care (
    plant INTEGER NOT NULL,
    day TEXT NOT NULL,
    kind TEXT NOT NULL, -- watered or recalled
    PRIMARY KEY (plant, day, kind)
) WITHOUT ROWID;
