"""A harness's own output is judged against the history that github-action-benchmark kept of it."""
import json
import random

import pytest

PACKAGE = "example.org/m.v2/a"
GO_FIGURES = "ns/op\t80.00 MB/s\t16 B/op\t1 allocs/op\t3 hits/op"


def import_history(lnt, tool, times, unit, url="commit/1"):
    """`times` has a name, a time and a number of processors for each benchmark."""
    rng = random.Random(1)
    runs = [{"commit": {"id": f"{night:040x}", "url": url}, "date": 1e12 + night * 1e8,
             "tool": tool,
             "benches": [{"name": name, "value": time * rng.gauss(1, 0.005), "unit": unit,
                          "extra": f"10 times\n{processors} procs"}
                         for name, time, processors in times]} for night in range(12)]
    lnt("import", lnt.write("data.js", "window.BENCHMARK_DATA = " +
                            json.dumps({"entries": {"Suite": runs}})))


def go_output(lnt, lines):
    """As with -count=5."""
    return lnt.write("patch.txt", f"pkg: {PACKAGE}\n" + "".join(
        f"{name}\t10\t{time * (1 + i / 1000)} {GO_FIGURES}\n"
        for name, time in lines for i in range(-2, 3)) + "PASS\n")


def findings(lnt, *args, status):
    return {(row["test"], row["metric"], row["verdict"])
            for row in lnt.rows("report", *args, "--check", status=status)
            if row["test"] != "(total)"}


@pytest.mark.parametrize("suffix", ["", f" ({PACKAGE})"])
def test_go_tests_and_metrics_are_those_of_the_history(lnt, suffix):
    first, second = "BenchmarkA" + suffix, "BenchmarkB/n-4" + suffix
    import_history(lnt, "go", [(first, 100, 4), (second, 500, 4)], GO_FIGURES)
    innocent = go_output(lnt, [("BenchmarkA-2", 100), ("BenchmarkB/n-4-2", 500)])
    assert findings(lnt, innocent, status=0) == set()
    lnt("import", innocent, "--revision", "f" * 40)
    assert len({(row["test"], row["metric"]) for row in lnt.rows("export")}) == 2 * 5
    slower = go_output(lnt, [("BenchmarkA-8", 100), ("BenchmarkB/n-4-8", 1000)])
    assert findings(lnt, slower, status=1) == {(second, "execution_time", "regressed")}


def test_go_tests_that_the_action_gives_one_name_stay_apart(lnt):
    import_history(lnt, "go", [("BenchmarkA", 400, 2), ("BenchmarkA", 100, 8)], GO_FIGURES)
    patch = go_output(lnt, [("BenchmarkA-2", 400), ("BenchmarkA-8", 200), ("BenchmarkA-16", 50)])
    assert {(test, verdict) for test, _, verdict in findings(lnt, patch, status=1)} == {
        ("BenchmarkA#2", "regressed"), (PACKAGE + ".BenchmarkA-16", "new")}


def test_a_panic_before_go_names_the_package_fails_the_test_of_the_history(lnt):
    name = "BenchmarkA (example.org/b.v1)"
    import_history(lnt, "go", [(f"BenchmarkA ({PACKAGE})", 100, 4), (name, 9, 4)], GO_FIGURES)
    patch = lnt.write("crash.txt", go_output(lnt, [("BenchmarkA-4", 100)]).read_text() +
                      f"ok  \t{PACKAGE}\t1.0s\npanic: boom\n\ngoroutine 6 [running]:\n"
                      "example.org/b%2ev1.BenchmarkA(0xc000124240?)\n"
                      "exit status 2\nFAIL\texample.org/b.v1\t0.019s\nFAIL\n")
    assert {(test, verdict) for test, _, verdict in findings(lnt, patch, status=1)} == {
        (name, "failed")}


def test_google_benchmarks_real_time_is_that_of_the_history(lnt):
    import_history(lnt, "googlecpp", [("BM_a", 100, 1)], "ns/iter")
    patch = lnt.write("patch.json", json.dumps({"context": {}, "benchmarks": [
        {"name": "BM_a", "iterations": 9, "real_time": time, "cpu_time": time, "time_unit": "ns"}
        for time in (199.6, 199.8, 200, 200.2, 200.4)]}))
    assert ("BM_a", "real_time", "regressed") in findings(lnt, patch, status=1)


def test_a_patch_is_told_the_machines_and_is_named_after_its_file(lnt):
    import_history(lnt, "cargo", [("parse", 100, 1)], "ns/iter")
    import_history(lnt, "cargo", [("parse", 100, 1)], "ns/iter", url="x/pull/7/commits/1")
    lnt.write("patch.txt", "test parse ... bench: 200 ns/iter (+/- 1)\n")
    assert "one of 'Suite', 'Suite/pull-requests'" in lnt.error("report", "patch.txt")
    [row] = lnt.rows("report", "patch.txt", "--as", "Suite", "--check", status=1)
    assert (row["test"], row["verdict"], row["revision"]) == ("parse", "regressed", "patch.txt")
