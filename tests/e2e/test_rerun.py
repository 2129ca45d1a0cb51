"""`rerun`, with a shell script as the benchmark."""
import random
import signal
import subprocess
import time

import pytest

from histories import history

NIGHTS = 20
# Takes the next of its noise factors, and prints the level that `levels` has for its arguments.
BENCH = r"""#!/bin/sh
echo "$*" >>calls
[ ! -e hook ] || . ./hook
exec awk -F'\t' -v n="$(wc -l <calls)" '
    BEGIN { key = ARGV[1]; ARGV[1] = "noise"; ARGV[2] = "levels" }
    FILENAME == "noise" && FNR == n { noise = $1 } $1 == key { print $2 * noise }' "$*" x
"""
PAIRED = ["--exec", "./bench {test} {revision}"]
ALONE = ["--exec", "./bench {test}"]


def prepare(lnt, real=1.2, run_effect=1, test="t2", shown=1.2):
    """Stores a history in which `test` was `shown` times slower tonight. It is `real` times."""
    names = [test if i == 2 else f"t{i}" for i in range(12)]
    lnt("import", lnt.write_rows("h.csv", history(names, NIGHTS, steps={(test, NIGHTS): shown})))
    levels = {name: (1 + i / 4) * run_effect for i, name in enumerate(names)}
    levels.update({f"{test} {NIGHTS - 1}": levels[test], f"{test} {NIGHTS}": levels[test] * real,
                   test: levels[test] * real})
    lnt.write("levels", "".join(f"{key}\t{level}\n" for key, level in levels.items()))
    rng = random.Random(5)
    lnt.write("noise", "".join(f"{rng.gauss(1, 0.003)}\n" for _ in range(200)))
    lnt.write("bench", BENCH).chmod(0o755)


def calls(lnt):
    return (lnt.folder / "calls").read_text().splitlines()


def outcomes(rows):
    return [(row["test"], row["outcome"]) for row in rows]


def verdicts(lnt):
    return [(row["test"], row["verdict"]) for row in lnt.rows("report") if row["test"] != "(total)"]


def test_it_lists_what_to_measure(lnt):
    prepare(lnt)
    [row] = lnt.rows("rerun")
    assert (row["test"], row["last_good"], row["revision"], row["samples"]) == (
        "t2", "19", "20", "6")
    assert row["old_hash"] != row["hash"]
    assert "t2" in lnt("rerun")
    lnt("--db", "quiet.db", "import", lnt.write_rows("quiet.csv", history()))
    assert lnt.json("--db", "quiet.db", "rerun") == {"reruns": []}


@pytest.mark.parametrize("command", [PAIRED, ALONE])
def test_a_real_change_is_confirmed_with_fresh_figures(lnt, command):
    prepare(lnt, real=1.15, run_effect=1.3)
    assert outcomes(lnt.rows("rerun", *command)) == [("t2", "confirmed")]
    assert 10 <= len(calls(lnt)) <= 20
    [row] = [row for row in lnt.rows("report") if row["test"] == "t2"]
    assert row["verdict"] == "regressed"
    assert float(row["change"]) == pytest.approx(0.15, abs=0.01)
    assert "confirmed by rerun" in lnt("report")
    assert lnt.rows("rerun", *command) == []


@pytest.mark.parametrize("command", [PAIRED, ALONE])
def test_a_slow_machine_confirms_nothing(lnt, command):
    prepare(lnt, real=1, run_effect=1.2)
    assert outcomes(lnt.rows("rerun", *command)) == [("t2", "retracted")]
    assert 10 <= len(calls(lnt)) <= 20
    assert verdicts(lnt) == []
    assert lnt.rows("rerun") == []


def test_old_and_new_take_turns(lnt):
    prepare(lnt)
    [row] = lnt.rows("rerun")
    lnt.write("levels", f"{row['old_hash']}\t1\n{row['hash']}\t2\n")
    assert "confirmed" in lnt("rerun", "--exec", "./bench {hash}")
    done = calls(lnt)
    assert all(set(done[i:i + 2]) == {row["old_hash"], row["hash"]} for i in range(0, 12, 2))


def test_a_name_stays_one_word_of_text(lnt):
    name = "a b; touch x $(touch x) '{hash}'"
    prepare(lnt, test=name)
    assert outcomes(lnt.rows("rerun", *PAIRED)) == [(name, "confirmed")]
    assert not (lnt.folder / "x").exists()


@pytest.mark.parametrize("form", ["${2}00 ms", r"test,value\\n$1,${2}e-1\\nt3,1",
                                  r"test,value\\nany,${2}e-1"])
def test_the_command_may_print_a_unit_or_a_report(lnt, form):
    prepare(lnt)
    lnt.write("hook", f'printf "{form}\\n"; exit')
    [row] = lnt.rows("rerun", *PAIRED)
    assert (row["outcome"], float(row["after"])) == ("confirmed", 2)


@pytest.mark.full
def test_it_can_time_the_command(lnt):
    prepare(lnt)
    lnt.write("hook", 'echo chatter; [ "$2" = 19 ] || sleep 0.15; exit')
    assert outcomes(lnt.rows("rerun", *PAIRED, "--time")) == [("t2", "confirmed")]


@pytest.mark.parametrize("trouble, options, status, message", [
    ("echo oops >&2; exit 3", [], 2, "exited with 3: oops"),
    ("echo 'panic: boom' >&2; echo main.go:7 >&2; exit 2", [], 2, "exited with 2: panic: boom"),
    ("kill -ABRT $$", [], 2, "killed by signal 6"),
    ("echo fast; exit", [], 2, "no bare number"),
    ("exit 125", [], 0, "exited with 125"),
    pytest.param("sleep 60", ["--timeout", "2s"], 2, "timed out", marks=pytest.mark.full),
    pytest.param("trap '' TERM; sleep 60", ["--timeout", "2s"], 2, "timed out",
                 marks=pytest.mark.full),
    pytest.param("sleep 60", ["--budget", "3s"], 0, "budget is spent", marks=pytest.mark.full),
])
def test_trouble_loses_no_sample(lnt, trouble, options, status, message):
    prepare(lnt)
    lnt.write("hook", f'if [ "$(wc -l <calls)" -eq 6 ]; then {trouble}; fi')
    assert message in lnt.run("rerun", *PAIRED, *options, status=status).stderr
    [row] = lnt.rows("rerun", *PAIRED)
    assert (row["outcome"], row["executions"], len(calls(lnt))) == ("confirmed", "12", 13)


def test_ctrl_c_ends_the_command_and_loses_no_sample(lnt):
    prepare(lnt)
    lnt.write("hook", 'if [ "$(wc -l <calls)" -eq 6 ]; then touch waiting; sleep 600; fi')
    with lnt.start("rerun", *PAIRED, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while not (lnt.folder / "waiting").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert b"interrupted" in process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert outcomes(lnt.rows("rerun", *PAIRED)) == [("t2", "confirmed")]
    assert len(calls(lnt)) == 13


def test_a_case_too_noisy_to_decide_stops_at_60_for_good(lnt):
    prepare(lnt, shown=1.05)
    # The sides take turns at being far ahead.
    lnt.write("hook", 'n=$(grep -c " $2" calls); echo $(( 10 + n + (n + $2) % 2 * 40 )); exit')
    for _ in range(2):
        assert outcomes(lnt.rows("rerun", *PAIRED)) == [("t2", "undecided")]
        assert len(calls(lnt)) == 60
    assert [test for test, _ in verdicts(lnt)] == ["t2"]


def test_replaced_controls_count_towards_the_60(lnt):
    prepare(lnt, shown=1.05)
    lnt.write("hook", 'n=$(grep -cx "$1" calls); [ "$1$n" != t13 ] || exit 1\n'
                      '[ "$1" != t2 ] || { echo "$((1 + n % 2)).0$n"; exit; }')
    [row] = lnt.rows("rerun", *ALONE)
    assert (row["outcome"], row["executions"], len(calls(lnt))) == ("undecided", "60", 61)


def test_controls_that_cannot_be_run_are_done_without(lnt):
    prepare(lnt)
    lnt.write("hook", '[ "$1" = t2 ] || exit 1')
    assert outcomes(lnt.rows("rerun", *ALONE)) == [("t2", "confirmed")]


def test_rebuilt_tests_are_the_controls_where_no_binary_is_unchanged(lnt):
    prepare(lnt, real=1, run_effect=1.2)
    rows = history(nights=NIGHTS, steps={("t2", NIGHTS): 1.2})
    lnt.write_rows("h.csv", [{**row, "hash": f"{row['test']}@{row['revision']}"} for row in rows])
    lnt("--db", "rebuilt.db", "import", "h.csv")
    assert outcomes(lnt.rows("--db", "rebuilt.db", "rerun", *ALONE)) == [("t2", "retracted")]


def test_controls_that_run_out_are_replaced(lnt):
    prepare(lnt, real=1, run_effect=1.2)
    lnt.write("hook", 'case $1 in t[013-8]) [ "$(wc -l <calls)" -le 2 ] || exit 1; esac')
    assert outcomes(lnt.rows("rerun", *ALONE)) == [("t2", "retracted")]


@pytest.mark.parametrize("real, outcome", [(1, "retracted"), (1.2, "confirmed")])
def test_a_command_that_runs_the_whole_suite_brings_its_own_controls(lnt, real, outcome):
    prepare(lnt, real=real, run_effect=1.2)
    lnt.write("hook", r"printf 'test\tvalue\n'; cat levels; exit")
    assert outcomes(lnt.rows("rerun", "--exec", "./bench")) == [("t2", outcome)]


def test_a_command_that_is_told_nothing_measures_its_only_target(lnt):
    prepare(lnt)
    assert outcomes(lnt.rows("rerun", "--exec", "./bench t2")) == [("t2", "confirmed")]


@pytest.mark.parametrize("command", [["echo 2"], ["echo {revision}"], ["true", "--time"]])
def test_one_number_is_not_taken_for_several_tests(lnt, command):
    lnt("import", lnt.write_rows("h.csv", history(steps={("t2", 30): 1.2, ("t3", 30): 1.2})))
    assert "put {test} into the command" in lnt.error("rerun", "--exec", *command)
    assert len(lnt.rows("rerun")) == 2


# Serves a test's next sample from its table, and fails when there is none.
TABLE = r"""#!/bin/sh
read -r value rest <"table/$1"
[ -n "$value" ] && echo "$rest" >"table/$1" && echo "$value"
"""


@pytest.mark.full
def test_flukes_are_not_confirmed_on_a_machine_of_another_speed(lnt):
    """Of 132 tests, 40 had a fluke tonight and 4 a real change. Each has its own run effect."""
    steps = {(f"t{3 * i}", NIGHTS): 1.2 for i in range(44)}
    real = {f"t{3 * i}" for i in range(0, 44, 11)}
    lnt("import", lnt.write_rows("h.csv", history(132, NIGHTS, steps=steps, noise=0.01)))
    rng = random.Random(2)
    for i in range(132):
        level = (1 + i / 4) * 1.25 * rng.gauss(1, 0.01) * (1.2 if f"t{i}" in real else 1)
        lnt.write(f"table/t{i}", " ".join(f"{level * rng.gauss(1, 0.01):.5g}" for _ in range(60)))
    lnt.write("serve", TABLE).chmod(0o755)
    found = outcomes(lnt.rows("rerun", "--exec", "./serve {test}"))
    confirmed = {test for test, outcome in found if outcome == "confirmed"}
    assert len(found) >= 44 and real <= confirmed and len(confirmed - real) <= 1


def test_another_unit_is_not_taken_for_a_change(lnt):
    prepare(lnt)
    assert "print the unit" in lnt.error("rerun", "--exec", "echo 1500")
    assert outcomes(lnt.rows("rerun", *ALONE)) == [("t2", "confirmed")]


def test_interleaved_samples_in_another_unit_give_only_their_ratio(lnt):
    prepare(lnt, run_effect=1000)
    [row] = lnt.rows("rerun", *PAIRED)
    assert (float(row["before"]), float(row["after"])) == pytest.approx((1.5, 1.8), rel=0.02)


@pytest.mark.parametrize("command", ["true {test} {revision}", "true {test}"])
def test_timing_a_whole_process_says_nothing_of_a_microbenchmark(lnt, command):
    rows = history(steps={("t2", 30): 2, ("t3", 30): 2})
    lnt("import", lnt.write_rows("h.csv", [{**row, "unit": "ns"} for row in rows]))
    message = lnt.error("rerun", "--exec", command, "--time")
    assert (message.count("stored time"), message.count("hint")) == (2, 1)
    assert sorted(test for test, _ in verdicts(lnt)) == ["t2", "t3"]


def test_a_bare_number_is_not_taken_for_a_second_metric(lnt):
    rows = history() + [{**row, "metric": "max_rss"} for row in history(steps={("t2", 30): 2})]
    lnt("import", lnt.write_rows("h.csv", [{**row, "hash": ""} for row in rows]))
    command = ["rerun", "--exec", "echo {revision}"]
    assert outcomes(lnt.rows(*command)) == [("t2", "skipped")]
    assert outcomes(lnt.rows(*command, "--metric", "max_rss")) == [("t2", "confirmed")]


@pytest.mark.parametrize("options, message", [
    (["--exec", "a | b"], "no shell"), (["--exec", "a 'b"], "open quote"),
    (["--exec", "./absent"], "cannot be run"), (["--time"], "needs --exec"),
    ([*PAIRED, "--budget", "soon"], "not a length of time"),
])
def test_mistakes_are_named(lnt, options, message):
    prepare(lnt)
    assert message in lnt.error("rerun", *options)
