"""The accuracy goals and the cases, by the scorers that come with the public histories."""
import collections
import csv
import subprocess
import sys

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


def test_the_outputs_agree_on_the_known_faults(shared):
    assert_passes(shared / "faults/check", "reports")


def test_findings_with_high_confidence_are_real(lnt, shared):
    folders = [path.parent for path in shared.glob("accuracy/*/truth.csv")]
    assert folders
    for folder in folders:
        truth = collections.defaultdict(list)
        with (folder / "truth.csv").open() as file:
            for row in csv.DictReader(file):
                truth[row["test"], float(row["change"]) > 0].append(int(row["revision"]))
        real = [any(0 <= int(row["revision"]) - night <= LATE
                    for night in truth[row["test"], float(row["change"]) > 0])
                for row in lnt.rows("replay", folder / "history.csv.gz")
                if row["metric"] == "execution_time" and row["test"] != "(total)"
                and int(row["revision"]) > WARM_UP and float(row["confidence"] or 0) > 0.9]
        assert sum(real) >= 0.9 * len(real) > 0, folder.name
