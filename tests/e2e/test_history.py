"""history: one test over time."""
import statistics

import pytest

from histories import history

ROWS = history(tests=["suite/alpha", "suite/beta", "other"], steps={("suite/alpha", 20): 1.2})


@pytest.fixture
def stored(lnt):
    lnt("import", lnt.write_rows("history.csv", ROWS))
    return lnt


def plot(text):
    return [line for line in text.splitlines() if set(line) & set("│┤└")]


def test_the_csv_has_every_sample_with_its_hash(stored):
    def facts(rows):
        return [(int(row["revision"]), float(row["value"]), row["hash"]) for row in rows]
    assert facts(stored.rows("history", "alpha")) == facts(
        row for row in ROWS if row["test"] == "suite/alpha")


def test_levels_pool_the_samples_between_changes(stored):
    document = stored.json("history", "suite/alpha")
    runs = document["runs"]
    for stretch in (runs[:19], runs[19:]):
        pooled = statistics.median(value for run in stretch for value in run["samples"])
        assert {run["level"] for run in stretch} == {pooled}
    assert runs[19]["verdict"] == "regressed"
    replayed = [row for row in stored.json("replay")["findings"] if row["test"] == "suite/alpha"]
    assert document["findings"] == replayed


def test_the_plot_shows_the_step_where_it_is(stored):
    text = stored("history", "alpha")
    *rows, axis = plot(text)
    step = axis.index("!")
    assert all("●" not in row[:step] for row in rows[:5])
    assert all("●" not in row[step:] for row in rows[-5:])
    assert "".join(rows).count("●") == 30
    assert "19..20" in text and "\033" not in text


def test_a_change_of_the_machine_explains_a_step(lnt):
    rows = [dict(row, value=float(row["value"]) * (1.1 if row["revision"] >= 20 else 1))
            for row in history()]
    text = lnt("history", "t4", lnt.write_rows("h.csv", rows))
    assert "~" in plot(text)[-1]
    [line] = [line for line in text.splitlines() if "19..20" in line]
    assert "environment" in line and "the whole suite" in line


def test_a_change_of_the_machine_that_hit_some_tests_marks_only_those(lnt):
    hit = ["t1", "t2", "t3", "t4"]
    rows = [dict(row, hash="same", value=float(row["value"]) *
                 (1.3 if row["revision"] >= 20 and row["test"] in hit else 1))
            for row in history(tests=40)]
    runs = lnt.json("history", "*", lnt.write_rows("h.csv", rows))["runs"]
    assert [(run["test"], run["revision"], run["verdict"]) for run in runs if run["verdict"]] == [
        (test, "20", "environment") for test in hit]
    assert [len({run["level"] for run in runs if run["test"] == test})
            for test in ("t1", "t5")] == [2, 1]


def test_a_binary_that_comes_back_keeps_its_letter(lnt):
    rows = [dict(revision=i, test="t", value=1, hash=name) for i, name in enumerate("xxyx", 1)]
    assert "binary  a.......b...a...\n" in lnt("history", "t", lnt.write_rows("h.csv", rows))


def test_a_long_history_fits_80_columns_and_its_list_is_cut(lnt):
    path = lnt.write_rows("h.csv", history(tests=1, nights=500))
    text = lnt("history", "t0", path)
    assert max(map(len, plot(text))) == 80
    assert "the newest 10 of 500" in text
    assert len(lnt("history", "t0", path, "--all").splitlines()) > 500


def test_a_failed_run_has_no_value(lnt):
    rows = [dict(revision=i, test="t", value=value, status=status) for i, (value, status)
            in enumerate([(1, "pass"), (500, "fail"), (1, "pass")], 1)]
    path = lnt.write_rows("h.csv", rows)
    assert [(run["status"], run["median"]) for run in lnt.json("history", "t", path)["runs"]] == [
        ("pass", 1), ("fail", None), ("pass", 1)]
    assert "x" in plot(lnt("history", "t", path))[-1]


def test_a_test_of_dropped_runs_has_no_values(stored):
    stored("import", stored.write_rows("late.csv", [dict(revision=31, test="late", value=1)]))
    stored("triage", "drop", 31)
    assert "'late' has no values" in stored.error("history", "late")


def test_tests_machines_and_metrics_are_selected(stored):
    extra = [dict(machine="n", revision=1, test="other", metric="code_size", value=5)]
    stored("import", stored.write_rows("n.csv", extra))

    def series(*args):
        return {(row["machine"], row["test"]) for row in stored.rows("history", *args)}
    assert series("suite/*") == {("m", "suite/alpha"), ("m", "suite/beta")}
    assert series("other") == {("m", "other"), ("n", "other")}
    assert series("other", "--machine", "m") == {("m", "other")}
    assert series("other", "--metric", "code_size") == {("n", "other")}
    assert "no test 'gamma'" in stored.error("history", "gamma")
    assert "no metric 'speed'" in stored.error("history", "other", "--metric", "speed")


@pytest.mark.parametrize("status, latest", [("fail", "failed"), (None, "not measured")])
def test_a_test_that_failed_or_left_has_no_level_and_no_latest_value(lnt, status, latest):
    rows = [dict(revision=night, test=test, value=2) for night in range(1, 13) for test in "ab"
            if test == "a" or night <= 6]
    rows += [dict(revision=night, test="b", status=status) for night in range(7, 13) if status]
    path = lnt.write_rows("h.csv", rows)
    text = lnt("history", "b", path)
    assert f"In the newest run: {latest}; last 2 s at 6" in text
    [line] = [line for line in text.splitlines() if "●─" in line]
    assert line.endswith("●───") and line.count("●") == 6
    assert [row["level"] for row in lnt.rows("history", "b", path)[6:]] == [""] * 6 * bool(status)


def test_output_of_megabytes_is_written_in_pieces_that_fit_together(lnt):
    name = "a long name/" * 40
    rows = history(tests=[f"{name}{i}" for i in range(100)])
    lnt("import", lnt.write_rows("h.csv", rows))
    samples = sorted((row["test"], float(row["value"])) for row in rows)
    assert sorted((run["test"], value) for run in lnt.json("history", "*")["runs"]
                  for value in run["samples"]) == samples
    assert sorted((row["test"], float(row["value"])) for row in lnt.rows("history", "*")) == samples
    assert "No space left" in lnt.error("history", "*", "--format", "json", "--output", "/dev/full")
