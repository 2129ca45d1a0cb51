-- A store of format 2 may lack some of these tables, so this script can be run again.
--
-- Format 2 adds the batches that `import --replace` has taken out of their runs. They keep their
-- rows, so that a repeated import or a merge does not bring them back.

CREATE TABLE IF NOT EXISTS replaced (
    machine INTEGER, batch INTEGER, time INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, batch)
) WITHOUT ROWID;

-- It also adds what `run` and `bisect` have found out about a finding, which is named by its test,
-- its metric and its first run. Experiments may now be of the kinds `compare` and `recheck` too.

CREATE TABLE IF NOT EXISTS explanations (
    machine INTEGER, since TEXT, test TEXT, metric TEXT,
    culprit TEXT, author TEXT, subject TEXT, searched INTEGER, cause TEXT, files TEXT, failure TEXT,
    function TEXT, file TEXT, line INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, since, test, metric)
) WITHOUT ROWID;

-- It also adds what files state beside their results. A row of `facts` is a setup, or the versions
-- of tests, as names and values that each end with a NUL. Its id is a hash of those bytes, so
-- batches that state the same share it. The id 0 stands for none.

CREATE TABLE IF NOT EXISTS facts (
    machine INTEGER, id INTEGER, packed BLOB,
    checksum INTEGER, UNIQUE (machine, id)
);
CREATE TABLE IF NOT EXISTS batch_facts (
    machine INTEGER, batch INTEGER, setup INTEGER, versions INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, batch)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS intervals (
    machine INTEGER, batch INTEGER, encoding INTEGER, packed BLOB,
    checksum INTEGER, UNIQUE (machine, batch)
);
CREATE TABLE IF NOT EXISTS exact (
    machine INTEGER, series INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, series)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS owners (
    machine INTEGER, test INTEGER, program TEXT, family TEXT,
    checksum INTEGER, PRIMARY KEY (machine, test, program)
) WITHOUT ROWID;

-- It also sums up the experiments that were made at each revision; '' stands for none. `digest` is
-- the sum of the low 32 bits of their checksums. A machine has these rows for all of its
-- experiments, or has none.

CREATE TABLE IF NOT EXISTS tallies (
    machine INTEGER, revision TEXT, experiments INTEGER, earliest INTEGER, digest INTEGER,
    checksum INTEGER, PRIMARY KEY (machine, revision)
) WITHOUT ROWID;
