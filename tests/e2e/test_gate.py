"""--check: its three answers, what a patch is blamed for, and what the output says."""
import json
import random

import pytest

from documents import page_data
from histories import history
from kinds import Story, step

PASS, FAIL, UNDECIDED = 0, 1, 3


def nights(last, steps=None, tests=20):
    """Rows with no hashes, so that every test is judged on every night."""
    rows = history(tests=tests, nights=last, samples=5, steps=steps)
    return [{key: row[key] for key in ("revision", "test", "value")} for row in rows]


def night(rows, revision, keep=lambda test: True):
    return [row for row in rows if row["revision"] == revision and keep(int(row["test"][1:]))]


def store(lnt, rows, last):
    lnt("import", lnt.write_rows("runs.csv", [row for row in rows if row["revision"] < last]))
    lnt("import", lnt.write_rows("runs.csv", night(rows, last)))


def unnamed(rows):
    return [dict(test=row["test"], value=row["value"]) for row in rows]


def raised(lnt, *files, status):
    rows = lnt.rows("report", *files, "--check", status=status)
    return {row["test"]: row["verdict"] for row in rows if row["state"] == "raised"}


@pytest.mark.parametrize("since", [25, 29, 30])
@pytest.mark.parametrize("factor", [1.03, 1.12, 2])
def test_a_patch_is_not_blamed_for_a_slowdown_of_its_base(lnt, since, factor):
    rows = nights(32, {("t3", since): factor})
    store(lnt, rows, 30)
    first, second = (lnt.write_rows(f"{run}.csv", night(rows, run)) for run in (31, 32))
    assert "t3" not in raised(lnt, first, status=PASS)
    assert "t3" not in raised(lnt, first, second, status=PASS)


def test_the_report_of_a_patch_sets_apart_what_the_base_had(lnt):
    rows = nights(31, {("t3", 27): 2, ("t5", 31): 2})
    store(lnt, rows, 30)
    patch = lnt.write_rows("patch.csv", night(rows, 31))
    own, inherited = lnt("report", patch, "--check", status=FAIL).split("\nAlready in the base\n")
    assert ": 1 regression, 1 regression already in the base, a slowdown" in own.splitlines()[0]
    assert "t3" not in own and "t5" in own and "t3" in inherited
    assert "Already in the base (1)" in lnt("report", patch, "--format", "markdown")
    assert page_data(lnt("report", patch, "--format", "html"))["openHeading"].endswith("base")


@pytest.mark.parametrize("in_base", [1.03, 1.12, 2])
def test_a_patch_does_not_hide_behind_a_slowdown_of_its_base(lnt, in_base):
    rows = nights(31, {("t3", 30): in_base, ("t3", 31): 2})
    store(lnt, rows, 30)
    run, = lnt.json("report", lnt.write_rows("patch.csv", night(rows, 31)))["runs"]
    assert run["answer"] != "pass"


def test_a_patch_answers_only_for_its_own_failures_and_missing_tests(lnt):
    def failing(rows, *tests):
        return [{**row, "status": "fail" if row["test"] in tests else "pass"} for row in rows]
    rows = nights(31)
    store(lnt, rows, 29)
    lnt("import", lnt.write_rows("base.csv", failing(night(rows, 30, lambda t: t < 8), "t1")))
    lnt.write_rows("patch.csv", failing(night(rows, 31, lambda t: t < 8), "t1"))
    assert raised(lnt, "patch.csv", status=PASS) == {}
    assert "1 failure already in the base" in lnt("report", "patch.csv")
    lnt.write_rows("patch.csv", failing(night(rows, 31, lambda t: t < 8), "t1", "t2"))
    assert raised(lnt, "patch.csv", status=FAIL) == dict(t2="failed")


def test_every_run_of_a_patch_is_judged(lnt):
    rows = nights(33, {("t3", 31): 2})
    store(lnt, rows, 30)
    files = [lnt.write_rows(f"{run}.csv", night(rows, run)) for run in (31, 32, 33)]
    assert raised(lnt, *files, status=FAIL)["t3"] == "regressed"
    lnt.write_rows("33.csv", night(rows, 33, lambda test: test != 3))
    assert "t3" in raised(lnt, *files, status=FAIL)  # leaving the test out does not undo it
    files = [lnt.write_rows(f"{run}.csv", night(rows, run, lambda t: t > 9)) for run in (31, 32)]
    assert "no result for 10 of 20 tests" in lnt("report", *files, "--check", status=UNDECIDED)


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("steps, status", [({}, PASS), ({("t3", 31): 2}, FAIL)])
def test_files_that_share_no_test_are_parts_of_one_patch(lnt, repeats, steps, status):
    rows = nights(32, steps)
    store(lnt, rows, 30)
    for run in range(31, 31 + repeats):
        lnt.write_rows(f"patch/a{run}.csv", unnamed(night(rows, run, lambda test: test < 10)))
        lnt.write_rows(f"patch/b{run}.csv", unnamed(night(rows, run, lambda test: test >= 10)))
    found = raised(lnt, "patch", status=status)
    assert not {"missing", "new"} & set(found.values())


def test_a_patch_that_slows_every_test_does_not_pass(lnt):
    rows = nights(31, {(f"t{test}", 31): 2 for test in range(20)})
    store(lnt, rows, 30)
    run, = lnt.json("report", lnt.write_rows("patch.csv", night(rows, 31)))["runs"]
    assert run["answer"] != "pass"


@pytest.mark.parametrize("present, status", [(15, PASS), (14, UNDECIDED), (2, UNDECIDED)])
def test_over_a_quarter_of_the_suite_may_not_be_missing(lnt, present, status):
    rows = nights(21)
    store(lnt, rows, 20)
    tonight = lnt.write_rows("tonight.csv", night(rows, 21, lambda test: test < present))
    lnt("report", tonight, "--check", status=status)
    lnt("compare", 20, tonight, "--check", status=status)
    lnt("import", tonight)
    lnt("replay", "--check", status=status)
    assert lnt.json("report", "--check", status=status)["runs"][0]["missing"] == 20 - present


@pytest.mark.parametrize("word, status", [("skipped", PASS), ("pass", UNDECIDED)])
def test_a_test_with_no_value_is_missing_unless_it_was_skipped(lnt, word, status):
    rows = nights(21)
    store(lnt, rows, 20)
    empty = [{**row, "value": "", "status": word} for row in night(rows, 21, lambda t: t >= 2)]
    lnt("import", lnt.write_rows("tonight.csv", night(rows, 21, lambda t: t < 2) + empty))
    lnt("report", "--check", status=status)


def test_a_suite_that_stays_small_is_undecided_until_that_is_usual_or_muted(lnt):
    rows = nights(26)
    store(lnt, rows, 20)
    for run in range(21, 27):
        lnt("import", lnt.write_rows("tonight.csv", night(rows, run, lambda test: test < 10)))
        lnt("report", "--check", status=UNDECIDED if run <= 25 else PASS)
    lnt("triage", "mute", "t1?")
    lnt("report", "--check", "--revision", 21)
    lnt("report", "--check", "--revision", 22)


def test_every_format_says_why_it_cannot_tell(lnt):
    rows = nights(21)
    store(lnt, rows, 20)
    lnt("import", lnt.write_rows("tonight.csv", night(rows, 21, lambda test: test < 2)))
    run, = lnt.json("report")["runs"]
    reason, = run["reasons"]
    assert run["answer"] == "undecided" and "no result for 18 of 20 tests" in reason
    assert run["headline"].startswith("cannot tell, 18 missing")
    assert lnt("report").splitlines()[:2] == ["default at 21: " + run["headline"], reason]
    assert reason in lnt("report", "--format", "markdown")
    assert page_data(lnt("report", "--format", "html"))["machines"][0]["doubts"] == [reason]
    assert reason in lnt.run("report", "--format", "csv", "--check", status=UNDECIDED).stderr
    assert reason in lnt("digest", "--format", "text")
    assert "no result for 18 of 20 tests" in lnt("digest", "--format", "html")


def test_a_failure_outranks_a_doubt_on_any_machine(lnt):
    lnt("import", lnt.write_rows("runs.csv", history(machine="a", nights=1)))
    lnt("import", lnt.write_rows("runs.csv", history(machine="b", nights=20)))
    lnt("report", "--check", "--machine", "b")
    lnt("import", lnt.write_rows("runs.csv", history(machine="c", nights=1) + [
        dict(machine="b", revision=21, test="t0", status="fail")]))
    answers = [run["answer"] for run in lnt.json("report", "--check", status=FAIL)["runs"]]
    assert answers == ["undecided", "fail", "undecided"]


def test_results_too_noisy_to_show_a_doubling_do_not_pass(lnt):
    rows = [dict(revision=run, test=f"t{test}", value=3 ** ((run * (test + 2) * 7 + test) % 11 / 4))
            for run in range(1, 31) for test in range(8)]
    store(lnt, rows, 30)
    assert "even a doubling" in lnt("report", "--check", status=UNDECIDED)


def test_a_headline_says_how_small_a_slowdown_would_have_shown(lnt):
    store(lnt, nights(20), 20)
    run, = lnt.json("report", "--check")["runs"]
    assert (run["answer"], run["reasons"]) == ("pass", [])
    assert 0.01 <= run["detectable"] < 0.1
    words = f"a slowdown of {run['detectable']:.1%} would have shown"
    assert run["headline"] == "no regressions, " + words
    for command in (["report"], ["replay"], ["report", "--format", "markdown"],
                    ["digest", "--always", "--format", "text"]):
        assert lnt(*command).splitlines()[0].endswith(words)


def go(level):
    return "".join(f"BenchmarkA-4\t100\t{level + i} ns/op\n" for i in range(2))


def google(level):
    return json.dumps(dict(context={}, benchmarks=[
        dict(name="a", real_time=level + i, cpu_time=1) for i in range(2)]))


def hyperfine(level):
    return json.dumps(dict(results=[dict(command="a", times=[level, level + 1])]))


def pytest_benchmark(level):
    return json.dumps(dict(benchmarks=[dict(fullname="a", stats=dict(median=level))]))


def jmh(level):
    return json.dumps([dict(benchmark="a", mode="avgt", primaryMetric=dict(score=level))])


def lit(level):
    return json.dumps(dict(tests=[dict(name="a", code="PASS", metrics=dict(exec_time=level))]))


@pytest.mark.parametrize("write, advice", [
    (go, "-count=10"), (google, "--benchmark_repetitions=10"), (hyperfine, "hyperfine --runs 10"),
    (pytest_benchmark, "--benchmark-min-rounds=10"), (jmh, "-f 10"),
    (lit, "'lit -o FILE' 10 times"),
    (lambda level: f"test a ... bench: {level} ns/iter (+/- 90)\n", "'cargo bench' 10 times"),
    (lambda level: f"test,value\na,{level}\n", "10 samples a test"),
])
def test_the_advice_is_in_the_terms_of_the_harness(lnt, write, advice):
    old, new = lnt.write("old", write(100)), lnt.write("new", write(200))
    assert advice in lnt("compare", old, new, "--check", status=UNDECIDED).splitlines()[1]


@pytest.mark.parametrize("restart, status", [(21, PASS), (15, FAIL)])
def test_a_restart_outranks_a_rerun_of_the_edit(lnt, restart, status):
    store(lnt, nights(21, {("t0", 21): 2}), 21)
    lnt.write("measure", "#!/bin/sh\nawk -v s=$$ -v r=$1 "
              "'BEGIN { srand(s); print (r == 21 ? 2 : 1) + rand() / 50 }'\n").chmod(0o755)
    lnt("rerun", "--exec", "./measure {revision} {test}")
    assert "confirmed by rerun" in lnt("report", "--check", status=FAIL)
    lnt("triage", "restart", "t0", "--revision", restart)
    lnt("report", "--check", status=status)


def open_regressions(lnt):
    return [row["test"] for row in lnt.rows("report", "--all") if row["verdict"] == "regressed"]


@pytest.mark.parametrize("again, stands", [(1.3, []), (2, ["t3"])])
def test_an_accept_does_not_cover_runs_that_are_measured_again_and_are_worse(lnt, again, stands):
    store(lnt, nights(24, {("t3", 21): 1.3}), 24)
    lnt("triage", "accept", "t3")
    rows = [row for row in nights(24, {("t3", 21): again}) if row["revision"] >= 21]
    lnt("import", lnt.write_rows("again.csv", rows * 3))
    assert open_regressions(lnt) == stands


def test_an_accept_covers_a_regression_that_was_partly_fixed_as_it_was_raised(lnt):
    store(lnt, nights(30, {("t3", 15): 4, ("t3", 22): 0.5}), 30)
    lnt("triage", "accept", "t3")
    assert "regressed" not in [row["verdict"] for row in lnt.rows("replay")]


def test_an_accept_does_not_cover_a_drift_that_goes_on(lnt):
    rows = nights(160, {("t3", run): 1.004 for run in range(20, 161)})
    store(lnt, rows, 80)
    lnt("triage", "accept", "t3")
    assert open_regressions(lnt) == []
    lnt("import", lnt.write_rows("later.csv", [row for row in rows if row["revision"] > 80]))
    assert "t3" in open_regressions(lnt)


def answer_on_last_night(lnt, story):
    base = [row for row in story.rows if row["revision"] < story.nights]
    lnt("import", lnt.write_rows("runs.csv", base))
    patch = [row for row in story.rows if row["revision"] == story.nights]
    run, = lnt.json("report", lnt.write_rows("patch.csv", patch))["runs"]
    return run["answer"]


@pytest.mark.parametrize("tests", [3, 8, 50])
@pytest.mark.parametrize("factor", [1, 1.15, 1.3, 1.39])
def test_a_patch_that_slows_the_whole_suite_does_not_pass(lnt, tests, factor):
    story = Story(0)
    story.crowd(tests, level=step(32, factor), rebuilt=lambda night: True, noise=0.007)
    assert (answer_on_last_night(lnt, story) == "pass") == (factor == 1)


@pytest.mark.parametrize("samples", [1, 10])
def test_a_patch_that_loses_the_gain_of_its_base_does_not_pass(lnt, samples):
    story = Story(0)
    story.crowd(samples=samples)
    story.add("t", step(31, 0.5, until=32), samples=samples)
    assert answer_on_last_night(lnt, story) != "pass"


def test_a_patch_that_triples_an_unchanged_binary_does_not_pass(lnt):
    story = Story(0)
    story.crowd()
    story.add("t", step(32, 3), rebuilt=lambda night: False)
    assert answer_on_last_night(lnt, story) == "undecided"


def single_samples(revision, tests, factors=None, hashes=None):
    """One sample of each test with 1% of noise, from which the model learns little of outliers."""
    rng = random.Random(revision)
    return [dict(revision=revision, test=f"t{i}", hash=hashes.get(i, "old") if hashes else "",
                 value=(1 + i) * (factors or {}).get(i, 1) * rng.gauss(1, 0.01))
            for i in range(tests)]


@pytest.mark.parametrize("tests, runs, in_base, in_patch, status", [
    (12, 30, {}, {}, PASS),
    (12, 3, {}, {0: 1.3}, UNDECIDED),
    (12, 30, {}, {0: 1.3}, UNDECIDED),
    (50, 30, {}, dict.fromkeys(range(25), 1.3), UNDECIDED),
    (3, 30, {}, dict.fromkeys(range(3), 1.3), UNDECIDED),
    (12, 30, {0: 0.8}, {0: 1}, UNDECIDED),  # the patch may have lost what the base gained
    (12, 30, {0: 1.5}, {0: 2}, UNDECIDED),
    (12, 2, {0: 2}, {0: 2}, PASS),
    (12, 3, {0: 2}, {0: 2}, PASS),
    (12, 3, {}, {0: 10}, FAIL),
])
def test_a_rise_that_the_history_never_had(lnt, tests, runs, in_base, in_patch, status):
    rows = [row for run in range(1, runs) for row in single_samples(run, tests)]
    lnt("import", lnt.write_rows("runs.csv", rows + single_samples(runs, tests, in_base)))
    lnt("report", lnt.write_rows("patch.csv", single_samples(runs + 1, tests, in_patch)), "--check",
        status=status)


def test_a_rise_that_is_the_tests_habit_passes(lnt):
    rows = [row for run in range(1, 31)
            for row in single_samples(run, 12, {0: 1 if run % 5 else 1.2})]
    lnt("import", lnt.write_rows("runs.csv", rows + single_samples(31, 12)))
    lnt("report", lnt.write_rows("patch.csv", single_samples(32, 12, {0: 1.2})), "--check")


def test_a_spike_of_the_bases_old_binary_excuses_no_new_one(lnt):
    rows = [row for run in range(1, 31)
            for row in single_samples(run, 50, {0: 2 if run == 30 else 1}, {0: "old"})]
    lnt("import", lnt.write_rows("runs.csv", rows))
    patch = lnt.write_rows("patch.csv", single_samples(31, 50, {0: 2}, {0: "new"}))
    assert raised(lnt, patch, status=UNDECIDED) == dict(t0="suspect")


@pytest.mark.parametrize("tests, slowed", [(3, 2), (3, 3), (5, 2), (5, 3)])
def test_slowdowns_of_most_of_a_tiny_suite_show_on_their_night(lnt, tests, slowed):
    names = [f"t{i}" for i in range(slowed)]
    store(lnt, nights(10, {(name, 10): 1.3 for name in names}, tests), 10)
    verdicts = {row["test"]: row["verdict"] for row in lnt.rows("report")}
    assert all(verdicts.get(name) in ("suspect", "regressed") for name in names), verdicts


def test_a_whole_nanosecond_more_is_no_exact_regression(lnt):
    rows = [dict(revision=run, test="t", value=f"{5 + (run == 6)} ns") for run in range(1, 7)]
    assert "regressed" not in raised(lnt, lnt.write_rows("h.csv", rows), status=PASS).values()


def test_a_patch_may_bring_a_clock_that_its_history_lacks(lnt):
    rows = nights(21)
    store(lnt, [dict(row, metric="real_time") for row in rows], 20)
    patch = [dict(row, metric=metric) for row in unnamed(night(rows, 21))
             for metric in ("real_time", "cpu_time")]
    assert raised(lnt, lnt.write_rows("patch.csv", patch), status=PASS) == {}


def test_new_tests_say_nothing_of_the_total(lnt):
    rows = nights(30, {(f"t{i}", run): 0.995 for i in range(20) for run in range(2, 31)})
    store(lnt, rows, 30)
    patch = lnt.write_rows("patch.csv", [dict(test=f"u{i}", value=1) for i in range(3)])
    assert "(total)" not in raised(lnt, patch, status=UNDECIDED)
