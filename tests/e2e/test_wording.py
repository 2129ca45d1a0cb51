"""How reports read on histories at the edges: zeros, negative values, failures, a narrow screen."""
import os
import pty
import termios

import pytest

from histories import history


def steps(levels, metric="delta", nights=12):
    """`levels` is {test: (value, value on the last night)}, each with a little noise."""
    return [dict(revision=night, test=test, metric=metric,
                 value=pair[night == nights] * (1 + (night * 7 + sample * 3) % 5 / 1000))
            for night in range(1, nights + 1) for test, pair in levels.items()
            for sample in range(3)]


def on_terminal(lnt, columns, *args):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    with lnt.start(*args, stdout=theirs, env=dict(NO_COLOR="1")), open(ours, "rb", 0) as screen:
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
    assert "nothing changed, 2 tests still fail" in lnt("report", lnt.write_rows("h.csv", rows))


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
