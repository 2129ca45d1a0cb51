"""report: its text, its data, --check, trial runs and --explain."""
import pytest

from histories import history
from program import DATASET

COLUMNS = ("machine test metric revision verdict since last_good before after change change_low "
           "change_high p_value confidence").split()


def certain(rows):
    return [(row["test"], row["verdict"], row["since"]) for row in rows
            if row["verdict"] != "suspect" and row["test"] != "(total)"]


@pytest.fixture
def stepped(lnt):
    """A store whose newest run, 30, has two regressions and an improvement."""
    steps = {("t1", 30): 1.4, ("t2", 30): 2, ("t3", 30): 0.5, ("t4", 20): 1.3}
    lnt("import", lnt.write_rows("history.csv", history(steps=steps)))
    return lnt


def test_findings_are_ranked_and_open_ones_follow(stepped):
    rows = stepped.rows("report")
    assert certain(rows) == [("t2", "regressed", "30"), ("t1", "regressed", "30"),
                             ("t3", "improved", "30"), ("t4", "regressed", "20")]
    first = rows[0]
    assert list(first)[:len(COLUMNS)] == COLUMNS
    assert (first["last_good"], first["binary"], first["state"]) == ("29", "changed", "raised")
    assert float(first["change_low"]) < float(first["change"]) < float(first["change_high"])
    assert float(first["change"]) == pytest.approx(1, abs=0.03)
    assert float(first["before"]) == pytest.approx(1.5, rel=0.01)


def test_the_text_tells_the_story(stepped):
    text = stepped()
    assert text == stepped("report")
    assert text.startswith("m at 30: ")
    for part in ("Regressions", "29..30", "new binary", "▁█", "% to +", "Still open",
                 "not tested for a regression", "Totals against 29", "moved most by"):
        assert part in text
    assert "\033" not in text


def test_a_quiet_night_is_a_few_lines(stepped):
    text = stepped("report", "--revision", 15)
    assert "nothing changed" in text
    assert len(text.splitlines()) <= 9


def test_totals_cover_the_tests_that_both_runs_share(lnt):
    lnt.write("runs.csv", "revision,test,value\n1,a,1\n1,b,4\n1,gone,100\n2,a,4\n2,b,4\n2,c,9\n")
    total, = lnt.json("report", "runs.csv")["totals"]
    assert (total["tests"], total["sum_before"], total["sum_after"]) == (2, 5, 8)
    assert total["geomean_change"] == pytest.approx(1)
    assert total["movers"][0]["test"] == "a"


def test_check_sees_only_the_newest_run(stepped):
    stepped("report", "--check", status=1)
    stepped("report", "--check", "--revision", 29)
    assert "nothing to compare" in stepped.error("report", "--check", "--revision", 1)


def test_old_regressions_are_listed_only_with_all(lnt):
    lnt("import", lnt.write_rows("history.csv", history(nights=60, steps={("t0", 15): 1.5})))
    assert certain(lnt.rows("report")) == []
    assert lnt.json("report")["runs"][0]["older_open"] >= 1
    assert certain(lnt.rows("report", "--all")) == [("t0", "regressed", "15")]


def test_a_trial_run_follows_its_base_and_is_not_stored(stepped):
    patch = [{**row, "hash": "patched", "value": float(row["value"]) * 2}
             if row["test"] == "t5" else row for row in history() if row["revision"] == 19]
    stepped.write_rows("patch.csv", patch)
    exported = stepped("export")
    rows = stepped.rows("report", "patch.csv", "--base", 19, "--check", status=1)
    assert certain(rows) == [("t5", "regressed", "19+")]
    assert stepped("export") == exported


def test_explain_gives_the_evidence(stepped):
    text = stepped("report", "--explain", "t2")
    for label in ("regressed", "reference", "noise", "machine", "Mann-Whitney", "confidence"):
        assert label in text
    evidence, = stepped.json("report", "--explain", "t2")["evidence"]
    assert evidence["level"] == pytest.approx(1.5, rel=0.01)
    assert 0.001 < evidence["noise"] < 0.02
    assert "no test 'nothing'" in stepped.error("report", "--explain", "nothing")


def test_machines_are_reported_apart_and_can_be_selected(lnt):
    rows = history(machine="a", steps={("t0", 30): 2}) + history(machine="b", nights=20)
    lnt("import", lnt.write_rows("history.csv", rows))
    assert [(run["machine"], run["revision"]) for run in lnt.json("report")["runs"]] == [
        ("a", "30"), ("b", "20")]
    lnt("report", "--check", "--machine", "b")
    assert "'a', 'b'" in lnt.error("report", "--machine", "c")
    assert "no run at revision '99'" in lnt.error("report", "--revision", 99)


def test_the_shipped_dataset_has_something_to_show(lnt):
    rows = lnt.rows("report", DATASET, "--revision", 19)
    assert any(row["verdict"] == "regressed" and row["metric"] == "execution_time"
               and row["since"] == "18" for row in rows)
    assert not (lnt.folder / "lnt-analyze.db").exists()


def test_a_trial_run_from_a_throwaway_host_can_name_its_machine(stepped):
    stepped.write_rows("patch.csv", [{**row, "machine": "runner-7"} for row in history(nights=1)])
    assert "--as" in stepped.error("report", "patch.csv", "--check")
    run, = stepped.json("report", "patch.csv", "--as", "m")["runs"]
    assert (run["machine"], run["trial"]) == ("m", True)
