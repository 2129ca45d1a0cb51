"""The detector's verdicts, as `replay` gives them."""
import csv
import gzip

import pytest

from kinds import KINDS, Story, faults, step, write_unchanged_suite
from program import DATASET


def faults_of(lnt, name, seed):
    story = Story(seed)
    expected = KINDS[name](story)
    return faults(lnt.rows("replay", lnt.write_rows("history.csv", story.rows)), expected)


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_history_gets_its_answer(lnt, name):
    assert faults_of(lnt, name, seed=0) == []


@pytest.mark.full
@pytest.mark.parametrize("name", KINDS)
def test_the_answer_does_not_hang_on_the_seed(lnt, name):
    # Some noise really looks like a change, so one history in ten may go wrong.
    wrong = [found for seed in range(1, 11) if (found := faults_of(lnt, name, seed))]
    assert len(wrong) <= 1, wrong


def replay_kind(lnt, name):
    story = Story(0)
    KINDS[name](story)
    rows = lnt.rows("replay", lnt.write_rows("history.csv", story.rows))
    return [row for row in rows if row["verdict"] != "suspect"]


@pytest.mark.parametrize("name, verdict, change", [
    ("one_step", "regressed", 0.1),
    ("higher_is_better", "regressed", -0.1),
    ("regression_on_a_slow_machine", "regressed", 0.3),
    ("regression_on_a_slow_machine", "environment", 0.15),
    ("whole_suite_slows", "regressed", 0.08),
    ("code_size", "regressed", 0.02),
])
def test_the_figures_are_those_of_the_change(lnt, name, verdict, change):
    [row] = [row for row in replay_kind(lnt, name) if row["verdict"] == verdict]
    assert float(row["change"]) == pytest.approx(change, abs=0.012)
    assert float(row["change"]) == pytest.approx(float(row["after"]) / float(row["before"]) - 1)
    assert float(row["change_low"]) <= float(row["change"]) <= float(row["change_high"])


def test_a_suite_that_is_slower_for_one_night_is_a_suspect_for_that_night(lnt):
    story = Story(0)
    KINDS["busy_night"](story)
    path = lnt.write_rows("history.csv", story.rows)
    [row] = lnt.rows("report", path, "--revision", 20)
    assert (row["test"], row["verdict"]) == ("(total)", "suspect")
    assert lnt.rows("report", path, "--revision", 21) == []


@pytest.mark.parametrize("others, samples", [(0, 1), (0, 3), (13, 1), (13, 3)])
def test_a_visible_change_on_the_second_run_is_at_least_a_suspect(lnt, others, samples):
    story = Story(0, nights=2)
    story.crowd(others, rebuilt=None, samples=samples)
    story.add("t", step(2, 1.15), None, samples=samples)
    [row] = lnt.rows("report", lnt.write_rows("history.csv", story.rows))
    assert (row["test"], row["verdict"]) == ("t", "suspect")


def test_a_tick_that_was_taken_for_an_exact_change_does_not_stay_open(lnt):
    story = Story(0, nights=25)
    story.add("t", step(20, 2, 21), None, samples=1, noise=0)
    path = lnt.write_rows("history.csv", story.rows)
    assert [row["verdict"] for row in lnt.rows("report", path, "--revision", 20)] == ["regressed"]
    assert lnt.rows("report", path) == []


def test_a_finding_that_proves_an_outlier_is_withdrawn_and_no_improvement(lnt):
    story = Story(0)
    story.crowd(level=step(20, 1.1, 21), rebuilt=lambda night: night == 20)
    path = lnt.write_rows("history.csv", story.rows)
    assert [(row["revision"], row["verdict"]) for row in lnt.rows("replay", path)] == [
        ("20", "regressed")]
    assert lnt.rows("report", path, "--revision", 22) == []


def test_a_drift_is_told_again_only_when_it_has_doubled(lnt):
    rows = replay_kind(lnt, "drift")
    changes = [float(row["change"]) for row in rows if "drift" in row["remarks"]]
    assert changes[-1] > 0.08
    assert all(later > 1.8 * earlier for earlier, later in zip(changes, changes[1:]))


@pytest.mark.parametrize("hashes, most_errors", [(True, 23), (False, 27)])
def test_real_nights_have_half_the_errors_of_the_best_other_detector(lnt, hashes, most_errors):
    with gzip.open(DATASET / "history.csv.gz", "rt") as file:
        rows = [row if hashes else {**row, "hash": ""} for row in csv.DictReader(file)]
    path = lnt.write_rows("history.csv", rows)
    score = lnt.json("replay", path, "--truth", DATASET / "truth.csv")["score"]
    assert score["changes"] - score["found"] + score["false_alarms"] <= most_errors


@pytest.mark.full
def test_2000_unchanged_tests_raise_a_regression_on_at_most_5_of_100_nights(lnt):
    path = write_unchanged_suite(lnt.folder / "history.csv", tests=2000, nights=100, seed=1)
    rows = lnt.rows("replay", path)
    assert len({row["revision"] for row in rows if row["verdict"] == "regressed"}) <= 5
    assert sum(row["verdict"] == "suspect" for row in rows) <= 200
