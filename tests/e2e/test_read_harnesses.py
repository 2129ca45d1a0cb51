"""The output of benchmark harnesses. Recorded files are checked against what Python reads there."""
import csv
import json
import re

import pytest
from pytest import approx

from reading import RESULTS, Read


def load(name):
    return json.loads((RESULTS / name).read_text())


def test_google_benchmark_takes_repetitions_and_no_aggregates(lnt):
    got = Read(lnt, RESULTS / "google-benchmark/repetitions.json")
    rows = load("google-benchmark/repetitions.json")["benchmarks"]
    for test, scale in ("BM_Append/4096", 1e-6), ("BM_Running_mean", 1e-9):
        expected = [row["cpu_time"] * scale for row in rows if row["name"] == test]
        assert len(expected) == 3
        assert got.values(test, "cpu_time") == approx(expected, rel=1e-12, abs=0)
    assert got.values("BM_Append/4096", "cache misses") == [7, 7, 7]
    assert got.column("unit", metric="bytes_per_second") == ["B/s"]
    assert got.tests() == {"BM_Append/4096", "BM_Running_mean", "BM_Load"}
    assert got.column("value", test="BM_Load", status="fail") == [""]
    assert got.column("machine") == ["vm"]


def test_google_benchmark_csv_tells_aggregates_from_names_like_them(lnt):
    path = RESULTS / "google-benchmark/repetitions.csv"
    got = Read(lnt, path)
    expected = [float(row[2]) * 1e-9 for row in csv.reader(path.read_text().splitlines())
                if row[0] == "BM_Running_mean"]
    assert got.values("BM_Running_mean", "real_time") == approx(expected, rel=1e-12, abs=0)
    assert got.tests() == {"BM_Append/4096", "BM_Running_mean", "BM_Load"}
    assert got.tests(status="fail") == {"BM_Load"}


def test_google_benchmark_falls_back_on_the_median(lnt):
    [median] = [row["real_time"] * 1e-6 for row in load("google-benchmark/aggregates.json")[
        "benchmarks"] if row["aggregate_name"] == "median"]
    got = Read(lnt, RESULTS / "google-benchmark/aggregates.json")
    assert got.values("BM_Append/4096", "real_time") == approx([median], rel=1e-12, abs=0)


def test_hyperfine_leaves_out_failed_runs(lnt):
    got = Read(lnt, RESULTS / "hyperfine/failures.json")
    times = load("hyperfine/failures.json")["results"][0]["times"]
    assert got.values("flaky", status="pass") == [times[0], *times[2:]]
    assert got.column("value", test="broken", status="fail") == [""]
    assert "1 of the 4 runs of 'flaky' failed" in got.messages


def test_hyperfine_tells_equal_commands_apart_by_their_parameters(lnt):
    second = load("hyperfine/parameters.json")["results"][1]
    test = "sleep 0.01/level=2"
    assert Read(lnt, RESULTS / "hyperfine/parameters.json").values(test) == second["times"]
    summary = Read(lnt, RESULTS / "hyperfine/parameters.csv")
    assert summary.values(test) == [second["median"]]
    assert summary.values(test, "user_time") == [second["user"]]


def test_pytest_benchmark(lnt):
    path = RESULTS / "pytest-benchmark/saved.json"
    got = Read(lnt, path)
    assert got.values("test_set.py::test_add", machine="box") == [0.1, 0.2, 0.4]
    assert got.values("test_list.py::test_add") == [0.5]
    assert got.values("test_list.py::test_pop") == [0.7]
    assert (got.column("revision"), got.column("time")) == (["0a1b2c3d"], ["2024-03-01T01:00:00Z"])
    edited = lnt.write("edited.json", path.read_text().replace("false", "true"))
    assert Read(lnt, path, edited).column("revision") == ["0a1b2c3d", "0a1b2c3d-dirty"]


def test_jmh(lnt):
    got = Read(lnt, RESULTS / "jmh/result.json")
    put = "a.Maps.put/kind=tree/size=10"
    assert got.values(put, "throughput", unit="ops/s", better="higher") == [1500, 2000, 2500]
    assert got.values(put, "gc.count") == [2, 3, 4]
    assert got.values("a.Maps.get/threads=4", "sample_time") == [10e-6, 10e-6, 13e-6]
    assert len(got.rows) == 9


def test_jmh_thins_out_a_large_histogram_evenly(lnt):
    result = load("jmh/result.json")[1]
    result["primaryMetric"]["rawDataHistogram"] = [[[[1, 3_000_000], [2, 1_000_000]]]]
    got = Read(lnt, lnt.write("big.json", json.dumps([result])))
    assert got.values("a.Maps.get/threads=4", "sample_time") == [1e-6] * 7500 + [2e-6] * 2500


def test_asv(lnt):
    got = Read(lnt, RESULTS / "asv")
    assert got.values("b.time_sort(1, 'up')", machine="box/py3", revision="0a1b2c3d") == [0.1, 0.3]
    assert got.values("b.time_sort(2, 'down')") == [0.5]
    assert got.values("b.peakmem_sort", "mem_bytes") == [4096]
    assert got.tests(status="fail") == {"b.time_sort(1, 'down')", "b.time_broken"}
    assert got.tests(status="skipped") == {"b.time_sort(2, 'up')"}
    assert got.column("time") == ["2024-03-01T01:00:00Z"]


def test_asv_before_its_columns(lnt):
    results = {"time_a": 0.5, "track_b": {"result": [1, 2], "params": [["1", "2"]]}}
    got = Read(lnt, lnt.write("r.json", json.dumps({"commit_hash": "ab", "results": results})))
    assert (got.values("time_a"), got.values("track_b(2)", "value")) == ([0.5], [2])
    results["track_b"]["result"].pop()
    assert "1 results for 2 combinations" in lnt.error(
        "import", lnt.write("r.json", json.dumps({"commit_hash": "ab", "results": results})))


def test_go(lnt):
    got = Read(lnt, RESULTS / "go/packages.txt")
    get = "example.org/a.BenchmarkGet-8"
    assert got.values(get) == [52.5e-9, 53.5e-9]
    assert got.values(get, "throughput") == [20e6]
    assert got.values(get, "allocated_bytes") == [16]
    assert got.values(get, "hits", better="higher") == [3]
    assert got.values("example.org/b.BenchmarkGet-8") == [7e-9]
    assert got.values("example.org/a.BenchmarkLoud-8") == [900e-9]
    assert got.tests(status="fail") == {"example.org/a.BenchmarkPut/big-8"}


def test_go_with_json_gives_the_same(lnt):
    text = (RESULTS / "go/packages.txt").read_text()
    events = "".join(json.dumps({"Time": "2024-03-01T01:00:00Z", "Action": "output",
                                 "Output": text[start:start + 37]}, separators=",:") + "\n"
                     for start in range(0, len(text), 37))
    expected = Read(lnt, RESULTS / "go/packages.txt", "--revision", "1").text
    assert Read(lnt, lnt.write("out", events), "--revision", "1").text == expected
    assert "cut off" in lnt.error("import", lnt.write("out", events[:-9]))


def test_go_splits_a_file_into_runs(lnt):
    a, b = "BenchmarkA 1 5 ns/op\n", "BenchmarkB 1 6 ns/op\n"
    commits = Read(lnt, lnt.write("1.txt", f"commit: 7\n{a}commit: 8\n{b}"))
    assert [(row["revision"], row["test"]) for row in commits.rows] == [
        ("7", "BenchmarkA"), ("8", "BenchmarkB")]
    notes = Read(lnt, lnt.write("2.txt", f"note: old\n{a}seed: 4\n{b}note: new\n{a}"))
    assert [len(notes.select(revision=run)) for run in notes.column("revision")] == [2, 1]


def test_go_counts_a_crash_as_a_failure(lnt):
    text = "BenchmarkA-8 \t1\t5 ns/op\nBenchmarkB-8 \tpanic: oh\nexit status 2\nFAIL\ta\t0.1s\n"
    assert Read(lnt, lnt.write("out", text)).tests(status="fail") == {"BenchmarkB-8"}


def test_cargo(lnt):
    got = Read(lnt, RESULTS / "cargo/libtest.txt")
    assert got.values("parse") == [0.0012345675]
    assert got.values("parse", "throughput") == [40e6]
    assert got.values("binary::parse") == [1.5e-6]
    assert got.tests(status="fail") == {"render"}
    assert len(got.tests()) == 3


def test_criterion_with_colours(lnt):
    text = (RESULTS / "cargo/criterion.txt").read_text()
    got = Read(lnt, lnt.write("out", text.replace("26.25 µs", "\x1b[1m26.25 µs\x1b[0m")))
    assert {row["test"]: float(row["value"]) for row in got.rows} == {
        "fib 20": 26.25e-6, "a name too long for its column": 1.005e-9}


@pytest.mark.parametrize("name, test, combine", [
    ("plain.txt", "sleep 0.01", list), ("repeated.txt", "sleep 0.01", list),
    ("lines.json", "perf stat", list), ("appended.csv", "perf stat", list),
    ("intervals.csv", "perf stat", lambda parts: [sum(parts)]),
    ("intervals.txt", "perf stat", lambda parts: [sum(parts)]),
])
def test_perf_stat(lnt, name, test, combine):
    path = RESULTS / "perf-stat" / name
    clocks = re.findall(r'([\d.]+)(?:[ ,;]|", "unit" : ")msec', path.read_text())
    got = Read(lnt, path)
    assert clocks and got.values(test, "task-clock") == approx(
        combine(float(text) / 1000 for text in clocks), rel=1e-12, abs=0)
    assert not got.select(metric="cycles")


def test_perf_stat_counts_neither_a_summary_nor_an_event_named_twice_again(lnt):
    count = '"counter-value" : "%d", "unit" : "", "event" : "faults"}\n'
    lines = '{"interval" : 0.1, ' + count % 3 + '{"interval" : 0.2, ' + count % 4 + "{" + count % 7
    assert Read(lnt, lnt.write("out", lines)).values("perf stat", "faults") == [7]
    title = " Performance counter stats for 'x':\n"
    intervals = "#  time  counts unit events\n 0.100000000  3  faults\n 0.200000000  4  faults\n"
    got = Read(lnt, lnt.write("out", (intervals + title + "  7  faults\n") * 2))
    assert (got.tests(), got.values("x", "faults")) == ({"x"}, [7, 7])
    twice = title + "  7  faults\n  7  faults\n"
    assert Read(lnt, lnt.write("out", twice * 2)).values("x", "faults") == [7, 7]


def test_perf_stat_in_another_locale_and_multiplexed(lnt):
    got = Read(lnt, RESULTS / "perf-stat/german.txt")
    assert {row["metric"]: (float(row["value"]), row["multiplexed"]) for row in got.rows} == {
        "task-clock": (1.2045, ""), "page-faults": (2048, ""), "cycles:u": (4000123456, "yes"),
        "wall_time": (1.207, "")}
    commas = Read(lnt, lnt.write("de.csv", "45,01,msec,task-clock,45006832,100,00,0,CPUs\n"))
    assert commas.values("perf stat", "task-clock") == [0.04501]


@pytest.mark.parametrize("content, message", [
    ("BenchmarkA 1 5 ns/op\nBenchmarkB 1 5", "line 2: '5' has no unit"),
    ("BenchmarkA 1 5 ns/op\nBenchmarkB-8 \t  10", "'BenchmarkB-8' has no result"),
    ("test a ... bench: 5 ns/iter\ntest b ... bench: 1,2", "line 2: the result is garbled"),
    ("7,,page-faults,100,100.00,,\n8,,page-faults,10", "line 2: the line is garbled, as if"),
])
def test_cut_off_output_is_refused(lnt, content, message):
    assert message in lnt.error("import", lnt.write("out.txt", content))
