"""trend: chained totals, their changes and the tests behind them."""
import math
import random
import re

import pytest
from pytest import approx

from documents import page_data
from histories import history


def runs(*nights, **columns):
    """Rows from a {test: value} for each night. None is a failure, with a wild value."""
    return [dict(revision=night, test=test, value=999 if value is None else value,
                 status="fail" if value is None else "pass", **columns)
            for night, values in enumerate(nights, 1) for test, value in values.items()]


def trend(lnt, rows, *options):
    return lnt.rows("trend", lnt.write_rows("history.csv", rows), *options)


def column(rows, name):
    return [float(row[name]) for row in rows]


def test_a_stable_suite_has_its_plain_sum_and_geometric_mean(lnt):
    rows = trend(lnt, runs(dict(a=1, b=4), dict(a=2, b=8), dict(a=9, b=4)))
    assert column(rows, "sum") == approx([5, 10, 13])
    assert column(rows, "geomean") == approx([2, 4, 6])
    assert column(rows[1:], "geomean_change") == approx([1, 0.5])
    assert rows[0]["geomean_change"] == ""
    assert rows[2]["movers"] == "a +350.0%, b -50.0%"


@pytest.mark.parametrize("nights", [
    [dict(a=1, b=4), dict(a=1, b=4, c=100), dict(a=1, b=4, c=100)],
    [dict(a=1, b=4, c=100), dict(a=1, b=4), dict(a=1, b=4)],
    [dict(a=1, b=4, c=100), dict(a=1, b=4, c=None), dict(a=1, b=4, c=100), dict(a=1, b=4, c=100)],
    [dict(a=1), dict(a=1), dict(b=50), dict(b=50)],
], ids=["joins", "leaves", "fails", "all are replaced"])
def test_a_change_of_the_suite_moves_nothing(lnt, nights):
    rows = trend(lnt, runs(*nights))
    assert len(rows) == len(nights)
    for name in ("sum_since_baseline", "geomean_since_baseline"):
        assert column(rows, name) == approx([0] * len(nights))


def test_a_test_that_has_joined_counts_from_then_on(lnt):
    rows = trend(lnt, runs(dict(a=1), dict(a=1, b=3), dict(a=1, b=12)))
    assert column(rows, "sum") == approx([4, 4, 13])
    assert column(rows, "geomean_since_baseline") == approx([0, 0, 1])


def test_a_metric_that_is_measured_now_and_then_has_a_trend(lnt):
    sizes = runs(dict(a=100), {}, dict(a=110), {}, dict(a=121), metric="code_size")
    rows = trend(lnt, runs(*[dict(a=1)] * 5, metric="execution_time") + sizes,
                 "--metric", "code_size")
    assert [row["revision"] for row in rows] == ["1", "3", "5"]
    assert column(rows, "sum") == approx([100, 110, 121])


def test_a_count_may_start_at_zero(lnt):
    rows = trend(lnt, runs(dict(a=0, b=0), dict(a=3, b=0), dict(a=0, b=0), metric="spills"))
    assert column(rows, "sum") == [0, 3, 0]


def test_scores_have_no_sum(lnt):
    rows = trend(lnt, runs(dict(a=1, b=4), dict(a=2, b=8), metric="score"))
    assert [row["sum"] for row in rows] == ["", ""]
    assert column(rows, "geomean") == approx([2, 4])


def test_a_total_of_the_harness_stands_beside_the_computed_one(lnt):
    rows = runs(dict(a=1), dict(a=1), metric="execution_time")
    rows += runs({"(total)": 60}, {"(total)": 90}, metric="wall_time")
    assert [(row["metric"], row["source"], float(row["sum"])) for row in trend(lnt, rows)] == [
        ("execution_time", "computed", 1), ("execution_time", "computed", 1),
        ("wall_time", "harness", 60), ("wall_time", "harness", 90)]
    assert "the harness's total 60 s → 90 s (+50.0%)" in lnt("trend", "history.csv")


def test_the_baseline_is_any_revision(lnt):
    lnt("import", lnt.write_rows("h.csv", runs(dict(a=1, b=1), dict(a=1, b=2), dict(a=4, b=2))))
    [total] = lnt.json("trend", "--baseline", 2)["totals"]
    assert (total["baseline"], total["revision"]) == ("2", "3")
    assert (total["sum_change"], total["geomean_change"]) == approx((1, 1))
    assert [mover["test"] for mover in total["movers"]] == ["a"]
    assert "Tests that moved most since 2" in lnt("trend", "--baseline", 2)
    assert "'7'" in lnt.error("trend", "--baseline", 7)


def test_a_change_of_the_suite_is_marked_and_explained(lnt):
    steps = {(f"t{i}", 20): 1.3 if i == 7 else 1.05 for i in range(12)}
    lnt("import", lnt.write_rows("h.csv", history(steps=steps)))
    document = lnt.json("trend")
    [finding] = document["findings"]
    assert (finding["test"], finding["verdict"], finding["since"]) == ("(total)", "regressed", "20")
    assert finding["movers"][0]["test"] == "t7"

    rows = document["trend"]
    assert [row["revision"] for row in rows if row["verdict"]] == ["20"]
    assert rows[19]["level"] / rows[18]["level"] == approx(1.05 * (1.3 / 1.05) ** (1 / 12), 0.003)
    assert sum(row["level_low"] <= row["geomean"] <= row["level_high"] for row in rows) >= 24
    assert all(row["level_high"] / row["level"] < 1.01 for row in rows)
    [line] = [line for line in lnt("trend").splitlines() if "19..20" in line]
    assert "regressed" in line and "t7 +" in line


def test_a_move_by_one_test_is_named_and_starts_a_level(lnt):
    path = lnt.write_rows("h.csv", history(steps={("t3", 15): 2}))
    rows = lnt.json("trend", path)["trend"]
    assert math.log2(rows[14]["level"] / rows[13]["level"]) == approx(1 / 12, abs=0.005)
    assert any("15" in line and "t3 +" in line for line in lnt("trend", path).splitlines())


def test_a_skipped_test_is_carried_forward(lnt):
    rows = runs(dict(a=1, b=1), dict(a=1), dict(a=1, b=4))
    rows.append(dict(revision=2, test="b", status="skipped"))
    assert column(trend(lnt, rows), "sum") == approx([2, 2, 5])


@pytest.mark.parametrize("others", [{}, dict(a=1)])
def test_an_edited_benchmark_moves_nothing(lnt, others):
    lnt("import", lnt.write_rows("h.csv", runs(*[dict(others, b=value) for value in (1, 1, 9)])))
    lnt("triage", "restart", "b", "--revision", 3)
    [total] = lnt.json("trend")["totals"]
    assert (total["sum_change"], total["geomean_change"]) == approx((0, 0))
    assert total["movers"] == []


def test_machines_and_metrics_are_selected(lnt):
    rows = runs(dict(a=1), machine="x", metric="compile_time")
    rows += runs(dict(a=2), machine="y", metric="code_size")
    assert [row["machine"] for row in trend(lnt, rows)] == ["x", "y"]
    assert [row["machine"] for row in trend(lnt, rows, "--machine", "y")] == ["y"]
    assert [row["machine"] for row in trend(lnt, rows, "--metric", "compile_time")] == ["x"]
    assert "code_size, compile_time" in lnt.error("trend", "history.csv", "--metric", "size")


def on_a_noisy_machine(rows, noise):
    """Each night slows or speeds all of its tests alike."""
    return [dict(row, value=float(row["value"]) * random.Random(row["revision"]).gauss(1, noise))
            for row in rows]


def test_a_change_within_the_noise_is_called_so_and_blames_no_test(lnt):
    path = lnt.write_rows("h.csv", on_a_noisy_machine(history(nights=40), 0.08))
    [total] = lnt.json("trend", path)["totals"]
    assert total["within_noise"] and abs(total["geomean_change"]) < total["noise"] < 0.25
    assert total["movers"] == []
    for format in "text", "markdown":
        text = lnt("trend", path, "--format", format)
        assert "within noise of ±" in text and "No test has moved" in text
    [card] = page_data(lnt("trend", path, "--format", "html"))["machines"][0]["totals"]
    assert card["label"].startswith("within noise") and card["tone"] == "plain"


@pytest.mark.parametrize("night", [1, 30], ids=["at the baseline", "at the newest run"])
def test_one_slow_run_moves_no_level(lnt, night):
    rows = [dict(row, value=float(row["value"]) * (1.5 if row["revision"] == night else 1))
            if row["test"] == "t4" else row
            for row in history(steps={("t2", 15): 1.2})]
    rows = [dict(row, hash="same") if row["test"] == "t4" else row for row in rows]
    [total] = lnt.json("trend", lnt.write_rows("h.csv", rows))["totals"]
    assert [mover["test"] for mover in total["movers"]] == ["t2"]
    assert total["geomean_change"] == approx(1.2 ** (1 / 12) - 1, abs=0.003)
    assert not total["within_noise"]


@pytest.mark.parametrize("steps, change", [
    ({("t2", 30): 2}, 2 ** (1 / 12) - 1),
    ({(f"t{i}", night): 1.002 for i in range(12) for night in range(10, 21)}, 1.002 ** 11 - 1),
], ids=["a regression in the newest run", "many small steps"])
def test_what_no_level_of_the_chart_shows_still_counts(lnt, steps, change):
    [total] = lnt.json("trend", lnt.write_rows("h.csv", history(steps=steps)))["totals"]
    assert total["geomean_change"] == approx(change, abs=0.004) and not total["within_noise"]


def test_tests_are_ranked_by_their_pull_on_the_geometric_mean(lnt):
    rows = runs(dict(long=1000, short=1, zero=0), dict(long=1500, short=2, zero=900))
    document = lnt.json("trend", lnt.write_rows("h.csv", rows))
    assert [mover["test"] for mover in document["totals"][0]["movers"]] == ["short", "long", "zero"]
    assert document["trend"][1]["movers"].startswith("short +100.0%, long")


def test_one_odd_run_is_not_among_the_large_moves(lnt):
    steps = {("t4", 10): 2, ("t4", 11): 0.5, ("t2", 20): 2}
    text = lnt("trend", lnt.write_rows("h.csv", history(steps=steps)))
    assert re.findall(r"^ +(\d+) +[+-][\d.]+% +(t\d+)", text, re.M) == [("20", "t2")]
