"""kill -9 at random moments of each command that writes."""
import collections
import random
import subprocess
import time

import pytest

import stores
from histories import history

pytestmark = pytest.mark.full
KILLS = 50  # of each of four commands


class Killer:
    def __init__(self, lnt):
        self.lnt, self.random, self.kills, self.mid_write = lnt, random.Random(1), 0, 0

    def is_writing(self):
        return any((self.lnt.folder / (stores.NAME + end)).exists()
                   for end in ("-journal", "-draft"))

    def run(self, *args):
        """Whether the command ended by itself. Writing takes a small part of a command's time, so
        most kills wait for it to begin."""
        with self.lnt.start(*args, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            aimed = self.random.random() < 0.7
            while aimed and process.poll() is None and not self.is_writing():
                time.sleep(0.0001)
            time.sleep(10 ** self.random.uniform(-4.5, -1.3))
            process.kill()
            assert process.wait() in (0, -9), process.stderr.read()
        self.kills += process.returncode != 0
        self.mid_write += self.is_writing()
        if (self.lnt.folder / stores.NAME).exists():
            self.lnt("store", "check")
            # A journal that was begun but never took effect stays until the next write.
            (self.lnt.folder / (stores.NAME + "-journal")).unlink(missing_ok=True)
        return process.returncode == 0

    def __iter__(self):
        attempt = 0
        while self.kills < KILLS:
            attempt += 1
            assert attempt < 20 * KILLS, "the command is too quick to be killed"
            yield attempt
        assert self.mid_write > 0, "no kill came during a write"


def test_import(lnt):
    """Each call has two runs on each of two machines, and some outgrow SQLite's page cache."""
    def rows(attempt):
        wide = "x" * 2000 * (attempt % 8 == 0)
        return [dict(machine=machine, revision=f"{attempt}.{part}", test=f"t{test}",
                     value=attempt + test, hash=f"{wide}{attempt}.{part}")
                for machine in "ab" for part in "12" for test in range(80)]

    killer = Killer(lnt)
    acknowledged = {attempt for attempt in killer
                    if killer.run("import", lnt.write_rows("in.csv", rows(attempt)))}
    lnt("import", lnt.write_rows("in.csv", rows(0)))
    stored = collections.defaultdict(list)
    for row in lnt.rows("export"):
        stored[int(row["revision"].split(".")[0])].append(row)
    assert acknowledged <= set(stored)
    for attempt, found in stored.items():
        assert (sorted([row[key] for key in rows(0)[0]] for row in found)
                == sorted(list(map(str, row.values())) for row in rows(attempt)))
    assert stores.files(lnt) == ["in.csv", stores.NAME]


@pytest.fixture
def exported(lnt):
    """Fills the store with three regressions on its newest run, and is its export."""
    steps = {(test, 20): 1.5 for test in ("t1", "t2", "t3")}
    lnt("import", lnt.write_rows("in.csv", history(nights=20, steps=steps)))
    lnt("report")
    return lnt("export")


def test_triage(lnt, exported):
    killer, start = Killer(lnt), stores.content(lnt)
    for _ in killer:
        lnt.write(stores.NAME, start)
        done = killer.run("triage", "accept", "t*")
        assert len(lnt.rows("triage", "list")) in ([3] if done else [0, 3])
        assert lnt("export") == exported


def test_digest(lnt, exported):
    """A mail may be sent twice, but is never recorded without having been sent."""
    killer, start = Killer(lnt), stores.content(lnt)
    for attempt in killer:
        lnt.write(stores.NAME, start)
        done = killer.run("digest", "--send", "--to", "a@example.org",
                          "--sendmail", f"cat >{attempt}.eml")
        if lnt("digest"):
            assert not done
        else:
            assert b"t3" in stores.content(lnt, f"{attempt}.eml")
        assert lnt("export") == exported


def test_rerun(lnt, exported):
    killer, start = Killer(lnt), stores.content(lnt)
    for _ in killer:
        lnt.write(stores.NAME, start)
        done = killer.run("rerun", "--exec", "printf %s%.0s {revision} {test}")
        after = lnt("export")
        assert after.startswith(exported)
        if done:
            assert stores.query(lnt, "SELECT conclusion FROM experiments") == [("changed",)] * 3
    lnt("rerun", "--exec", "printf %s%.0s {revision} {test}")
    assert ("open",) not in stores.query(lnt, "SELECT conclusion FROM experiments")
