-- Study format 1. Lists and dictionaries are JSON; paths are relative to the study's folder.
CREATE TABLE designs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    given_name TEXT NOT NULL,  -- before " (2)" made it unique
    pictures TEXT NOT NULL,
    files TEXT NOT NULL,
    model TEXT,
    parameters TEXT NOT NULL,
    measures TEXT NOT NULL,
    origin TEXT NOT NULL,
    cover TEXT,  -- the first picture, which is the one measured
    revision INTEGER NOT NULL
);
CREATE INDEX designs_by_given_name ON designs (given_name);
CREATE INDEX designs_by_cover ON designs (cover);
CREATE INDEX designs_by_revision ON designs (revision);
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);

CREATE TABLE aliases (name TEXT PRIMARY KEY, design INTEGER NOT NULL REFERENCES designs ON DELETE CASCADE);
CREATE TABLE recipes (recipe TEXT PRIMARY KEY, design INTEGER NOT NULL REFERENCES designs ON DELETE CASCADE);
CREATE TABLE codes (design INTEGER PRIMARY KEY REFERENCES designs ON DELETE CASCADE, code TEXT NOT NULL UNIQUE);
CREATE TABLE marks (design INTEGER PRIMARY KEY REFERENCES designs ON DELETE CASCADE, mark TEXT NOT NULL);
CREATE TABLE units (name TEXT PRIMARY KEY, unit TEXT NOT NULL);

CREATE TABLE measured (
    picture TEXT NOT NULL,
    measurer TEXT NOT NULL,
    version INTEGER NOT NULL,
    measures TEXT NOT NULL,
    PRIMARY KEY (picture, measurer)
) WITHOUT ROWID;
CREATE TABLE embeddings (picture TEXT PRIMARY KEY, version INTEGER NOT NULL, vector BLOB NOT NULL);

CREATE TABLE criteria (name TEXT PRIMARY KEY, question TEXT NOT NULL);
CREATE TABLE jurors (name TEXT PRIMARY KEY, token TEXT UNIQUE);
CREATE TABLE recusals (
    juror TEXT NOT NULL REFERENCES jurors,
    design INTEGER NOT NULL REFERENCES designs ON DELETE CASCADE,
    PRIMARY KEY (juror, design)
);
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    criterion TEXT NOT NULL REFERENCES criteria,
    designs TEXT NOT NULL,
    size INTEGER NOT NULL,
    showings INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    same_for_all INTEGER NOT NULL,
    closed INTEGER NOT NULL
);
CREATE TABLE ballots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    juror TEXT NOT NULL REFERENCES jurors,
    criterion TEXT NOT NULL REFERENCES criteria,
    shown TEXT NOT NULL,
    picked TEXT,
    round INTEGER REFERENCES rounds,
    answered_at TEXT NOT NULL DEFAULT ''
);
CREATE INDEX ballots_by_juror ON ballots (juror, criterion);
CREATE TABLE ratings (
    juror TEXT NOT NULL REFERENCES jurors,
    criterion TEXT NOT NULL REFERENCES criteria,
    design INTEGER NOT NULL REFERENCES designs,
    value REAL NOT NULL,
    replaced INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX ratings_by_design ON ratings (design, juror, criterion);
