"""The checkpoints in the store never change an answer."""
import random
import shutil
import sqlite3
import subprocess

import pytest

import stores
from histories import history
from program import BINARY

NIGHTS = 80


def without_cache(lnt, *arguments):
    """The output for a copy of the store from which the checkpoints are deleted."""
    copy = shutil.copy(lnt.folder / "lnt-analyze.db", lnt.folder / "bare.db")
    with sqlite3.connect(copy) as database:
        dropped = database.execute("DELETE FROM checkpoints").rowcount
    database.close()
    return lnt("--db", copy, *arguments), dropped


class Actions:
    """What may happen to a store between two reports."""

    def __init__(self, lnt, rng):
        self.lnt, self.rng = lnt, rng
        steps = {(f"t{rng.randrange(12)}", rng.randrange(5, NIGHTS)): rng.choice([0.8, 1.03, 1.3])
                 for _ in range(25)}
        self.rows = history(nights=NIGHTS, steps=steps, noise=0.01, seed=rng.random())
        self.late = rng.sample(range(2, 60), 4)
        self.stored = [night for night in range(1, 62) if night not in self.late]
        self.unrenamed = [f"t{i}" for i in range(12)]
        self.store(self.stored)

    def store(self, nights, **columns):
        rows = [{**row, **columns} for row in self.rows if row["revision"] in nights]
        self.lnt("import", self.lnt.write_rows("runs.csv", rows))

    def test(self):
        return self.rng.choice(self.unrenamed)

    def nights(self):
        nights = range(max(self.stored) + 1, max(self.stored) + 4)
        self.stored += nights
        self.store(nights)

    def late_run(self):
        self.store([self.late.pop()])

    def further_batch(self):
        self.store([self.rng.choice(self.stored[-12:])], value=self.rng.uniform(1, 2))

    def direction(self):
        self.lnt("import", self.lnt.write_rows("direction.csv", [dict(
            machine="m", revision=max(self.stored), test=self.test(), value=self.rng.uniform(1, 2),
            better="higher")]))

    def setting(self):
        self.lnt.write("lnt-analyze.ini",
                       f"[test t*]\nmin_change = {self.rng.choice([1, 5, 40])}%\n")

    def drop(self):
        self.lnt("triage", "drop", self.stored.pop(self.rng.randrange(5, 50)))

    def rename(self):
        test = self.unrenamed.pop()
        self.lnt("triage", "rename", test, f"a-{test}")

    def restart(self):
        self.lnt("triage", "restart", self.test(), "--revision", self.rng.choice(self.stored[5:]))

    def undo(self):
        if decisions := self.lnt.rows("triage", "list"):
            self.lnt("triage", "undo", self.rng.choice(decisions)["id"])

    def rerun(self):
        self.lnt("rerun", "--exec", "printf 1.%s%.0s {revision} {test}")
        self.nights()


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.full)
                                       for seed in range(2, 8))])
def test_reports_equal_those_from_nothing(lnt, seed):
    rng = random.Random(seed)
    actions = Actions(lnt, rng)
    kinds = [actions.nights, actions.late_run, actions.further_batch, actions.direction,
             actions.setting, actions.drop, actions.rename, actions.restart, actions.undo,
             actions.rerun] * 2
    arguments = ("report", "--all", "--explain", "*", "--format", "json")
    lnt(*arguments)
    for action in rng.sample(kinds, len(kinds)):
        action()
        cached = lnt(*arguments)
        expected, checkpoints = without_cache(lnt, *arguments)
        assert checkpoints > 0
        assert cached == expected, action.__name__


def test_old_findings_come_from_the_cache_and_follow_a_change(lnt):
    steps = {("t1", 20): 1.3, ("t1", 64): 1.2, ("t1", 65): 1.2, ("t1", 150): 0.5, ("t1", 197): 2}
    rows = history(tests=4, nights=200, steps=steps)
    lnt("import", lnt.write_rows("runs.csv", [row for row in rows if row["revision"] != 100]))
    arguments = ("history", "t1", "--format", "json")

    def answer():
        lnt("report")
        cached = lnt(*arguments)
        assert cached == without_cache(lnt, *arguments)[0]
        return cached

    first = answer()
    lnt("import", lnt.write_rows("late.csv", rows))
    second = answer()
    lnt.write("lnt-analyze.ini", "[general]\nmin_change = 40%\n")
    third = answer()
    assert first != second != third
    volumes = "SELECT position FROM checkpoints WHERE slot > 1 AND start = 0 ORDER BY slot"
    assert stores.query(lnt, volumes) == [(64,), (128,), (192,)]

    # A report for a page reaches back to the second volume, and so mends it.
    stores.query(lnt, "DELETE FROM checkpoints WHERE position = 128")
    assert answer() == third
    lnt("report", "--format", "html")
    assert stores.query(lnt, volumes) == [(64,), (128,), (192,)]


def test_a_report_replays_no_old_run(lnt):
    lnt("import", lnt.write_rows("runs.csv", history(tests=4, nights=200)))
    page = lnt("report", "--format", "html")
    stores.query(lnt, "DELETE FROM samples WHERE batch = 1")
    assert lnt("report", "--format", "html") == page
    assert "damaged" in lnt.error("replay")


@pytest.mark.parametrize("store_format", [1, 2])
def test_old_experiments_count_but_are_not_read_again(lnt, store_format):
    rows = history(tests=4, nights=40, steps={("t1", 20): 1.3})
    early = lnt.write_rows("early.csv", [row for row in rows if row["revision"] <= 20])
    lnt("import", lnt.write_rows("runs.csv", rows))
    if store_format == 2:
        lnt("import", "--replace", lnt.write_rows("again.csv", [
            dict(row, value=float(row["value"]) * 1.001) for row in rows if row["revision"] == 40]))
    arguments = ("history", "t1", "--format", "json")
    lnt("report")
    before = lnt(*arguments)

    # A rerun of long ago arrives with another store, and finds that nothing had changed.
    lnt("--db", "other.db", "import", early)
    lnt("--db", "other.db", "rerun", "t1", "--exec", "printf 1.0%.0s%.0s {revision} {test}")
    lnt("import", "other.db")
    report = lnt("report")
    assert before != lnt(*arguments) == without_cache(lnt, *arguments)[0]
    assert stores.query(lnt, "PRAGMA user_version") == [(store_format,)]
    lnt("store", "check")

    stores.query(lnt, "DELETE FROM arms")
    assert lnt("report") == report
    assert "damaged" in lnt.error("replay")


@pytest.mark.full
def test_no_stray_memory_is_stored(lnt):
    steps = {("t1", 20): 1.3, ("t1", 40): 0.8, ("t2", 30): 0.7, ("t3", 66): 1.2}
    rows = [row for row in history(nights=70, steps=steps)
            if row["test"] != "t4" or row["revision"] < 3]
    lnt("import", lnt.write_rows("runs.csv", rows))
    checked = subprocess.run(["valgrind", "-q", "--error-exitcode=99", BINARY, "report"],
                             cwd=lnt.folder, capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert without_cache(lnt, "report")[1] > 0
