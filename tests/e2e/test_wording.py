"""How reports read on histories at the edges: zeros, negative values, failures, a narrow screen."""
import os
import pty
import re
import shlex
import termios

import pytest

from histories import history


def steps(levels, metric="delta", nights=12):
    """`levels` is {test: (value, value on the last night)}, each with a little noise."""
    return [dict(revision=night, test=test, metric=metric,
                 value=pair[night == nights] * (1 + (night * 7 + sample * 3) % 5 / 1000))
            for night in range(1, nights + 1) for test, pair in levels.items()
            for sample in range(3)]


def on_terminal(lnt, columns, *args, no_color="1"):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    env = dict(NO_COLOR=no_color, TERM="xterm")
    with lnt.start(*args, stdout=theirs, env=env), open(ours, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):  # how a terminal says that the program has ended
            while True:
                shown += screen.read(4096)
    return shown.decode().splitlines()


@pytest.mark.parametrize("command", ["report", "report --format markdown", "history a", "trend"])
def test_a_negative_value_that_rises_is_shown_as_a_rise(lnt, command):
    text = lnt(*command.split(), lnt.write_rows("h.csv", steps(dict(a=(-10, -6)))))
    assert "+40.0%" in text and "-40." not in text and "-39." not in text


def test_programs_get_the_plain_ratio_of_negative_values(lnt):
    [row] = lnt.rows("report", lnt.write_rows("h.csv", steps(dict(a=(-10, -6)))))
    assert (row["verdict"], float(row["change"])) == ("regressed", pytest.approx(-0.4, abs=0.005))


def test_a_trend_follows_the_sum_where_the_mean_has_lost_its_tests_to_zero(lnt):
    text = lnt("trend", lnt.write_rows("h.csv", steps(dict(a=(0, 5), b=(3, 0)))))
    assert "geometric mean" not in text
    assert "(+66." in text and "+5.0" in text


def test_a_night_is_not_called_quiet_while_tests_still_fail(lnt):
    rows = [dict(revision=night, test=test, value="", status="fail")
            for night in [1, 2] for test in "ab"]
    assert "nothing was measured, 1 incident (2 failures) still open" in lnt(
        "report", lnt.write_rows("h.csv", rows))


def test_a_sparkline_does_not_blow_up_noise(lnt):
    rows = history(tests=3, noise=0.0005) + [
        dict(machine="m", revision=31, test=f"t{i}", value="", status="fail") for i in range(3)]
    text = lnt("report", lnt.write_rows("h.csv", rows), "--format", "markdown")
    assert "▁" in text and not set("▅▆▇█") & set(text)


def test_findings_fit_a_terminal_of_80_columns_and_lose_nothing(lnt):
    names = [f"suite/{'long-folder/' * 4}t{i}" for i in range(12)]
    rows = history(names, steps={(name, 30): 1.2 for name in names[:3]} | {(names[5], 20): 1.2})
    path = lnt.write_rows("h.csv", [dict(row, revision=row["revision"] + 10**9) for row in rows])
    narrow = on_terminal(lnt, 80, "report", path)
    wide = lnt("report", path).splitlines()

    def findings(lines):
        return lines[lines.index("Regressions"):lines.index("Totals against 1000000029")]

    def words(lines):
        return [word for line in findings(lines) for word in line.split() if word not in "│└"]
    assert max(map(len, findings(narrow))) <= 80 < max(map(len, findings(wide)))
    assert words(narrow) == words(wide)


def test_a_terminal_gets_colour_that_adds_nothing_else(lnt):
    path = lnt.write_rows("h.csv", history(steps={(f"t{i}", 30): 1.2 for i in range(3)}))
    coloured = on_terminal(lnt, 200, "report", path, no_color="")
    assert any(line.startswith("\033[2m│\033[0m\033[31m") for line in coloured)
    plain = [re.sub("\033\\[[0-9]+m", "", line) for line in coloured]
    assert plain == lnt("report", path).splitlines()


def test_an_exact_change_is_shown_without_a_q_value(lnt):
    paths = [lnt.write_rows(f"{size}.csv", [dict(test="a", metric="code_size", value=size)])
             for size in [4000, 5000]]
    for form in ["text", "markdown"]:
        text = lnt("compare", *paths, "--format", form)
        assert "+25.0%" in text and "1.000" not in text


def test_history_lists_the_series_that_it_does_not_draw(lnt):
    text = lnt("history", "t*", lnt.write_rows("h.csv", history(tests=50, nights=3)))
    drawn, listed = text.split("44 more series")
    assert drawn.count("[execution_time]") == 6 and listed.count("execution_time") == 40


def test_a_trend_says_so_where_it_has_no_values_no_past_or_no_baseline(lnt):
    rows = [*history(nights=3), *history(nights=1, machine="young"),
            dict(machine="broken", revision=1, test="a", value="", status="fail")]
    result = lnt.run("trend", lnt.write_rows("h.csv", rows), "--baseline", 2)
    assert "broken: no test has passed with a value" in result.stdout
    assert "Since 2" in result.stdout and "Since" not in result.stdout.split("on young")[1]
    assert "machine 'young' has no run at '2'" in result.stderr


def test_a_totals_sparkline_stays_level_where_a_benchmark_was_edited(lnt):
    changes = {(f"t{i}", 30): 1.2 for i in range(12)} | {("t0", 25): 1000}
    lnt("import", lnt.write_rows("h.csv", history(steps=changes, noise=0.001)))
    lnt("triage", "restart", "t0", "--revision", 25)
    lines = lnt("report").splitlines()
    [total] = [i for i, line in enumerate(lines) if line.endswith("(total)")]
    assert "▁" * 15 + "█" in lines[total + 1]


def test_the_next_step_runs_as_shown_and_is_offered_only_with_a_store(lnt):
    path = lnt.write_rows("h.csv", history(["-it's $a", "b", "c"], steps={("-it's $a", 30): 1.2}))
    assert "next:" not in lnt("report", path)
    lnt("import", path)
    [command] = re.findall("next: lnt-analyze (.*)", lnt("report"))
    assert "-it's $a, execution_time" in lnt(*shlex.split(command))


def test_a_replay_counts_the_tests_that_came_and_went_but_does_not_list_them(lnt):
    rows = [row for row in history(steps={("t1", 20): 1.2})
            if row["test"] != "t0" or row["revision"] < 9]
    path = lnt.write_rows("h.csv", rows)
    assert "t0" not in lnt("replay", path) and "missing or new (--all" in lnt("replay", path)
    assert "t0" in lnt("replay", path, "--all")


@pytest.mark.parametrize("samples, headline, note", [
    (3, "cannot tell, 1 suspect", "measure both sides again"),
    (9, "1 regression", "drift of the machine"),
])
def test_a_comparison_says_what_its_verdict_rests_on(lnt, samples, headline, note):
    paths = [lnt.write_rows(f"{level}.csv", [dict(test="a", value=level + i / 100)
                                             for i in range(samples)]) for level in [1, 3]]
    first, rest = lnt("compare", *paths).split("\n", 1)
    assert f": {headline}" in first and note in rest


def test_a_comparison_explains_a_regression_beside_a_large_q(lnt):
    lnt("import", lnt.write_rows("h.csv", history(steps={("t1", 30): 1.5})))
    assert "far beyond the noise of the stored history" in lnt("compare", 29, 30)
