-- Format 1 of the store. docs/store.md describes it for people who query it.
--
-- Every row ends with a checksum of its other columns. store/rows.h lists the columns in the same
-- order, since rows are written and read whole.
-- Times are microseconds since 1970 in UTC. Tests, series, runs and batches are numbered within
-- their machine, without gaps, so the counts in `machines` show whether any is missing.

CREATE TABLE machines (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
    tests INTEGER, series INTEGER, runs INTEGER, batches INTEGER, experiments INTEGER,
    checksum INTEGER
);
CREATE TABLE tests (
    machine INTEGER, id INTEGER, name TEXT,
    checksum INTEGER, PRIMARY KEY (machine, id)
) WITHOUT ROWID;
CREATE TABLE series (
    machine INTEGER, id INTEGER, test INTEGER, metric TEXT, unit TEXT, better TEXT, cover TEXT,
    checksum INTEGER, PRIMARY KEY (machine, id)
) WITHOUT ROWID;
CREATE TABLE runs (
    machine INTEGER, id INTEGER, revision TEXT, named_by TEXT,
    checksum INTEGER, PRIMARY KEY (machine, id), UNIQUE (machine, revision)
) WITHOUT ROWID;
CREATE TABLE batches (
    machine INTEGER, id INTEGER, run INTEGER, time INTEGER, imported INTEGER, digest INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, id)
) WITHOUT ROWID;
CREATE INDEX batches_by_run ON batches (machine, run, digest);
CREATE INDEX batches_by_digest ON batches (machine, digest, time, run);

-- What a batch holds, packed. Apart from `batches`, so that listing runs touches few pages.
CREATE TABLE outcomes (
    machine INTEGER, batch INTEGER, encoding INTEGER, packed BLOB,
    checksum INTEGER, UNIQUE (machine, batch)
);
CREATE TABLE samples (
    machine INTEGER, batch INTEGER, encoding INTEGER, packed BLOB,
    checksum INTEGER, UNIQUE (machine, batch)
);
CREATE TABLE profiles (
    machine INTEGER, run INTEGER, test TEXT, bytes BLOB,
    checksum INTEGER, UNIQUE (machine, run, test)
);

CREATE TABLE experiments (
    id INTEGER PRIMARY KEY, machine INTEGER, time INTEGER, kind TEXT, test TEXT, metric TEXT,
    revision TEXT, last_good TEXT, since TEXT, conclusion TEXT, arms INTEGER,
    median_before REAL, median_after REAL, change REAL, change_low REAL, change_high REAL,
    p_value REAL, confidence REAL,
    checksum INTEGER
);
CREATE INDEX experiments_by_time ON experiments (machine, time);
CREATE TABLE arms (
    experiment INTEGER, id INTEGER, test TEXT, revision TEXT, hash TEXT, samples BLOB,
    checksum INTEGER, PRIMARY KEY (experiment, id)
) WITHOUT ROWID;

-- These name a machine, which need not have runs.
CREATE TABLE triage (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, time INTEGER, until INTEGER, machine TEXT,
    test TEXT, metric TEXT, revision TEXT, new_name TEXT, note TEXT, url TEXT,
    checksum INTEGER
);
CREATE TABLE counters (
    machine TEXT, event TEXT, time INTEGER, verdict TEXT, reason TEXT,
    checksum INTEGER, PRIMARY KEY (machine, event)
) WITHOUT ROWID;
CREATE TABLE mail_marks (
    machine TEXT PRIMARY KEY, revision TEXT, newest_batch INTEGER,
    checksum INTEGER
) WITHOUT ROWID;
CREATE TABLE mailed (
    machine TEXT, test TEXT, metric TEXT, verdict TEXT, last_good TEXT, since TEXT, revision TEXT,
    checksum INTEGER, PRIMARY KEY (machine, test, metric, verdict, last_good, since, revision)
) WITHOUT ROWID;
CREATE TABLE checkpoints (
    machine TEXT, slot INTEGER, start INTEGER, position INTEGER, key INTEGER, size INTEGER,
    bytes BLOB,
    checksum INTEGER, UNIQUE (machine, slot, start)
);
