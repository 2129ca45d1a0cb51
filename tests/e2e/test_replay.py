"""replay sees only the past, and report always agrees with it."""
import csv
import gzip
import os
import random

import pytest

from histories import history
from program import DATASET


@pytest.fixture(scope="module")
def nightly():
    with gzip.open(DATASET / "history.csv.gz", "rt", newline="") as file:
        return list(csv.DictReader(file))


def raised(rows, revision):
    return [row for row in rows if row["revision"] == str(revision) and row["state"] == "raised"]


@pytest.mark.parametrize("last", [9, 22, 41])
def test_cutting_off_the_future_changes_no_finding(lnt, nightly, last):
    whole = [row for row in lnt.rows("replay", DATASET) if int(row["revision"]) <= last]
    past = lnt.write_rows("past.csv", [row for row in nightly if int(row["revision"]) <= last])
    assert whole
    assert lnt.rows("replay", past) == whole


@pytest.mark.parametrize("seed", [1, 2])
def test_report_agrees_with_replay_in_any_order_of_import(lnt, nightly, seed):
    expected = lnt.rows("replay", DATASET)
    rows = random.Random(seed).sample(nightly, len(nightly))
    for part in range(3):
        lnt("import", lnt.write_rows("part.csv", rows[part::3]))
        lnt("report")
    assert lnt.rows("replay") == expected
    for revision in (50, 10, 19, 35, 47):
        assert raised(lnt.rows("report", "--revision", revision), revision) == \
            raised(expected, revision)


def test_truth_counts_found_missed_and_false(lnt):
    steps = {("t1", 12): 2, ("t2", 15): 2, ("t3", 20): 0.5}
    lnt.write_rows("history.csv", history(steps=steps))
    lnt.write("truth.csv", "test,revision,change,certain\n"
              "t1,12,1.0,yes\nt3,20,-0.5,no\nt4,20,0.1,yes\n")
    arguments = ("replay", "history.csv", "--truth", "truth.csv")
    assert lnt.json(*arguments)["score"] == dict(changes=2, found=1, found_same_run=1, missed=1,
                                                 false_alarms=1, errors=2)
    assert "1 missed; 1 false alarm; 2 errors" in lnt(*arguments)
    lnt.write("truth.csv", "test,revision,change\nt1,12,much\n")
    assert "line 2" in lnt.error(*arguments)


def test_replay_of_files_reads_no_store(lnt):
    lnt.write("lnt-analyze.db", "not a database")
    text = lnt("replay", lnt.write_rows("history.csv", history(steps={("t1", 12): 1.2})))
    assert text.startswith("m, 30 runs from 1 to 30: ")
    assert "11..12" in text


@pytest.mark.parametrize("row, message", [("t1,9,much", "'much' is not a number"),
                                          ("typo,9,0.1", "of test 'typo'"),
                                          ("t1,99,0.1", "no run at revision '99'")])
def test_a_truth_that_does_not_fit_is_refused(lnt, row, message):
    lnt.write_rows("runs.csv", history(nights=10))
    lnt.write("truth.csv", f"test,revision,change\n{row}\n")
    assert message in lnt.error("replay", "runs.csv", "--truth", "truth.csv")


def test_one_core_gives_the_same_as_all(lnt):
    steps = {(f"t{i}", 5 + i % 17): 1.2 for i in range(0, 300, 7)}
    lnt("import", lnt.write_rows("runs.csv", history(300, 24, samples=2, steps=steps)))
    core = min(os.sched_getaffinity(0))
    for command in "replay", "trend":
        alone = lnt.json(command, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
        assert lnt.json(command) == alone
    assert len(lnt.rows("replay")) >= len(steps)
