"""The accuracy goals and the cases, by the scorers that come with the public histories."""
import collections
import csv
import gzip
import random
import statistics
import subprocess
import sys

import pytest

from program import BINARY

WARM_UP, LATE = 8, 20  # as in the scorer


def assert_passes(script, *groups):
    result = subprocess.run([sys.executable, script, BINARY, *groups], capture_output=True,
                            text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_every_accuracy_goal_is_met(shared):
    assert_passes(shared / "accuracy/score")


def test_every_case_is_right(shared):
    assert_passes(shared / "cases/check")


def test_the_scoreboards_goals_are_met(shared):
    assert_passes(shared / "scoreboard/score")


def test_the_gate_stops_the_right_patches(shared):
    assert_passes(shared / "scoreboard/gate")


def test_the_known_faults_are_mended(shared):
    assert_passes(shared / "faults/check", "reports", "verdicts", "detector", "identity",
                  "reading")


def read_times(folder):
    with gzip.open(folder / "history.csv.gz", "rt") as file:
        return [row for row in csv.DictReader(file) if row["metric"] == "execution_time"]


def test_the_share_of_findings_that_are_real_is_their_confidence(lnt, shared):
    real = collections.defaultdict(list)
    for name in ("hosted-ci", "mixed-fleet", "quiet-lab"):
        truth = collections.defaultdict(list)
        with (shared / "accuracy" / name / "truth.csv").open() as file:
            for row in csv.DictReader(file):
                truth[row["test"], float(row["change"]) > 0].append(int(row["revision"]))
        times = read_times(shared / "accuracy" / name)
        for history in (times, [{**row, "hash": ""} for row in times]):
            for row in lnt.rows("replay", lnt.write_rows("history.csv", history)):
                night = int(row["revision"])
                if row["confidence"] and row["test"] != "(total)" and night > WARM_UP:
                    began = truth[row["test"], float(row["change"]) > 0]
                    real[int(float(row["confidence"]) * 5) / 5 + 0.1].append(
                        any(0 <= night - start <= LATE for start in began))
    shares = {round(centre, 1): sum(found) / len(found) for centre, found in real.items()}
    print(shares)
    for centre in (0.5, 0.7, 0.9):
        assert abs(shares[centre] - centre) <= 0.1, shares


@pytest.mark.parametrize("name", ["accuracy/llvm-nightly", "accuracy/hosted-ci",
                                  "accuracy/mixed-fleet", "accuracy/quiet-lab",
                                  "scoreboard/sandmark", "scoreboard/pandas"])
def test_a_detectable_slowdown_shows_eight_times_in_ten_for_the_median_test(lnt, shared, name):
    """Each of some real runs is offered as a patch, with one of a few tests slower by that much."""
    times = read_times(shared / name)
    runs = collections.defaultdict(list)
    for row in times:
        if row["machine"] == times[0]["machine"]:
            runs[int(row["revision"])].append({**row, "hash": ""})
    revisions, choose = sorted(runs), random.Random(1)
    tests = choose.sample(sorted({row["test"] for row in runs[revisions[-1]]}), 25)
    shown, stored = collections.defaultdict(list), 0
    for index in sorted(choose.sample(range(12, len(revisions)), 10)):
        past = [row for revision in revisions[stored:index] for row in runs[revision]]
        lnt("import", lnt.write_rows("past.csv", past))
        lnt("report")  # fills the cache
        stored, run = index, runs[revisions[index]]
        factor = 1 + lnt.json("report", lnt.write_rows("patch.csv", run))["runs"][0]["detectable"]
        for test in set(tests) & {row["test"] for row in run}:
            patch = [{**row, "value": float(row["value"]) * factor} if row["test"] == test else row
                     for row in run]
            shown[test].append(any(
                row["test"] == test and row["verdict"] in ("suspect", "regressed")
                and row["state"] == "raised"
                for row in lnt.rows("report", lnt.write_rows("patch.csv", patch))))
    share = statistics.median(sum(found) / len(found) for found in shown.values())
    print(name, share)
    assert share >= 0.8
