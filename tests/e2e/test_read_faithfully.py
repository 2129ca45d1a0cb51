"""Harnesses' files in which things could be pooled, lost or read in the wrong unit."""
import json

import pytest

from reading import RESULTS, Read

GOOGLE_HEADER = "name,iterations,real_time,cpu_time,time_unit,error_occurred\n"
JMH_HEADER = '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\n'


def libtest(*names):
    return f"running {len(names)} tests\n" + "".join(
        f"test {name} ... bench: 5 ns/iter (+/- 1)\n" for name in names)


def running(path):
    return f"     Running benches/b.rs (target/release/{path})\n"


def google_csv(*names):
    return GOOGLE_HEADER + "".join(f"{name},{2 if '_' in name else 9},1,1,ns,\n" for name in names)


def jmh(*entries, **secondaries):
    return json.dumps([{
        "benchmark": "a", "mode": "thrpt", "secondaryMetrics": secondaries,
        "primaryMetric": dict(score=1, scoreUnit="ops/s"), **entry} for entry in entries])


TESTS = {
    "cargo: two programs, unnamed": (libtest("a", "b") + libtest("a"), {"a", "b", "a#2"}),
    "cargo: one program twice": (libtest("a", "b") * 2, {"a", "b"}),
    "cargo: the newer layout": (
        running("build/x/0123abcd/out/p-0123abcd") + libtest("a") +
        running("build/x/4567abcd/out/q-4567abcd") + libtest("a"), {"a", "q::a"}),
    "cargo: two crates with a program of one name": (
        running("deps/p-0123abcd") + libtest("a") + running("deps/p-4567abcd") + libtest("a"),
        {"a", "a#2"}),
    "google: two families": (json.dumps(dict(context={}, benchmarks=[
        dict(name="a", family_index=family, cpu_time=1) for family in (0, 1, 0, 1)])),
        {"a", "a#2"}),
    "google: a name twice": (google_csv("a", "b", "a"), {"a", "b", "a#2"}),
    "google: joined files": (google_csv("a", "b") * 2, {"a", "b"}),
    "google: repetitions": (google_csv("a", "a", "a_mean", "a_stddev", "b"), {"a", "b"}),
    "google: repetitions of a name twice": (
        google_csv(*["a", "a", "a_mean", "a_stddev"] * 2, "b"), {"a", "b", "a#2"}),
    "hyperfine: a command twice": (
        json.dumps(dict(results=[dict(command="a", times=[1])] * 2)), {"a", "a#2"}),
    "jmh: other options": (jmh(dict(jvmArgs=["-Xint"]), {}, {}), {"a", "a#2"}),
    "jmh: two runtimes": (
        jmh(dict(jdkVersion="17.0.2"), dict(jdkVersion="21.0.1")), {"a", "JDK 21.0::a"}),
    "go: two toolchains at one commit": (
        "commit: 1\n" + "".join(f"toolchain: {name}\nrunstamp: {i}\nBenchmarkA 1 5 ns/op\n"
                                for i, name in enumerate("xyxy")),
        {"BenchmarkA", "BenchmarkA/toolchain=y"}),
    "go: a message is no benchmark": (
        "Benchmarking 2 100 times\nBenchmarksize 1 5 total-bytes\n", {"Benchmarksize"}),
    "asv: parameters that print alike": (
        json.dumps(dict(commit_hash="1",
                        results={"time_a": dict(result=[1, 2], params=[["o"] * 2])})),
        {"time_a(o)", "time_a(o)#2"}),
    "lit: two suites": (json.dumps(dict(tests=[
        dict(name=f"{suite} :: a.ll", code="PASS", elapsed=1) for suite in "xy"])),
        {"a.ll", "y :: a.ll"}),
}


@pytest.mark.parametrize("name", TESTS)
def test_which_tests_a_file_has(lnt, name):
    text, tests = TESTS[name]
    assert Read(lnt, lnt.write("out", text)).tests() == tests


PERF = " Performance counter stats for process id '7':\n\n"
VALUES = {
    "perf: a clock in nanoseconds": (
        "2500000000,,task-clock,25,100.00,,\n", "perf stat", "task-clock", [2.5]),
    "perf: an old clock in milliseconds": (
        PERF + "  2500.500000 task-clock   #  0.9 CPUs\n", "perf stat", "task-clock", [2.5005]),
    "perf: threads": (
        PERF + "  7z-7   1,000.00 msec task-clock\n  a b-8   500.00 msec task-clock\n",
        "perf stat", "task-clock", [1.5]),
    "perf: threads, with -x": (
        "a-7,3,,page-faults,9,100.00,,\na-8,4,,page-faults,9,100.00,,\n",
        "perf stat", "page-faults", [7]),
    "perf: control groups": (
        PERF + "  3  cycles  web   # 1 GHz\n  4  cycles  db\n", "perf stat", "cycles,db", [4]),
    "go: a unit behind a prefix": (
        "BenchmarkA 1 2000 user-ns/op\n", "BenchmarkA", "user-ns/op", [2e-6]),
    "google: a counter that is called as a field is": (
        json.dumps(dict(context={}, benchmarks=[dict(name="a", cpu_time=1, Threads=4)])),
        "a", "Threads", [4]),
    "jmh: a binary megabyte": (
        jmh({}, **{"gc.alloc.rate": dict(rawData=[[1, "+INF"]], scoreUnit="MB/sec")}),
        "a", "gc.alloc.rate", [2 ** 20]),
    "jmh: a decimal comma": (
        JMH_HEADER + '"a","avgt",1,5,"1,500000",NaN,"ms/op"\n', "a", "average_time", [0.0015]),
    "jmh: semicolons": (
        JMH_HEADER.replace(",", ";") + '"a";"ss";2;5;1,500000;0,100000;"s/op"\n',
        "a/threads=2", "single_shot_time", [1.5]),
    "lit: no metrics": (
        json.dumps(dict(tests=[dict(name="s :: a", code="PASS", elapsed=9.25)])),
        "a", "execution_time", [9.25]),
    "cargo: cycles": ("test a ... bench: 28 cycles/iter (+/- 1)\n", "a", "cycles", [28]),
    "cargo: bounds in other units": (
        "a  time:   [990.00 µs 1.0000 ms 1.0100 ms]\n", "a", "execution_time", [0.001]),
}


@pytest.mark.parametrize("name", VALUES)
def test_values(lnt, name):
    text, test, metric, values = VALUES[name]
    assert Read(lnt, lnt.write("out", text)).values(test, metric) == pytest.approx(values)


@pytest.mark.parametrize("text, note", [
    ("BenchmarkA 1 5 ns/op cache is warm\nBenchmarkB 1 5 ns/op\n", "line 1: value 'cache'"),
    ("BenchmarkA \t1\t5x ns/op\nBenchmarkB 1 5 ns/op\n", "'BenchmarkA' before it has no result"),
    ("test a ... bench: ??\ntest b ... bench: 5 ns/iter (+/- 1)\n",
     "line 1: the result is garbled"),
    (json.dumps(dict(tests=[dict(name="a", code="ODD"),
                            dict(name="b", code="PASS", elapsed=5e-9)])),
     "unknown code 'ODD'"),
])
def test_an_odd_line_costs_only_itself(lnt, text, note):
    got = Read(lnt, lnt.write("out", text))
    assert note in got.messages and float(got.rows[-1]["value"]) == 5e-9
    assert not got.tests(status="fail")


def test_a_skipped_row_of_google_benchmark(lnt):
    got = Read(lnt, lnt.write("out", google_csv("a") + "b,,,,,false\n"))
    assert got.tests(status="skipped") == {"b"}


def test_hyperfine_2(lnt):
    got = Read(lnt, RESULTS / "hyperfine/version2.json")
    assert got.values("sort/threads=1") == [0.25, 0.5] and "1 of the 3 runs" in got.messages
    assert got.values("sort/threads=1", "memory_peak_resident", unit="B") == [4096, 8192]
    assert got.values("sort/threads=2", "instructions", time="2026-11-04T01:00:00Z") == [900]
    got = Read(lnt, RESULTS / "hyperfine/version2.csv")
    assert [got.values("sort", metric) for metric in
            ("execution_time", "instructions", "memory_peak_resident")] == [[0.25], [1.5e9], [4096]]


def test_jmhs_csv_has_the_names_of_its_json(lnt):
    got = Read(lnt, RESULTS / "jmh/results.csv")
    assert got.tests() == {"org.x.B.copy/size=8", "org.x.B.copy/size=64", "org.x.B.idle"}
    assert {row["metric"]: (float(row["value"]), row["better"])
            for row in got.select(test="org.x.B.copy/size=8")} == {
        "throughput": (2500, "higher"), "gc.alloc.rate": (2 ** 21, "neither"),
        "gc.alloc.rate.norm": (64, "lower")}
    assert got.column("metric", test="org.x.B.idle") == ["sample_time"]


def test_what_only_follows_the_speed_is_no_regression(lnt):
    for night in range(1, 11):
        speed, size = (2, 96) if night == 10 else (1 + night % 3 / 300, 64)
        rows = [("", speed, "ops/s"), (":gc.alloc.rate", speed * size, "MB/sec"),
                (":gc.count", 9 * speed, "counts"), (":gc.alloc.rate.norm", size, "B/op")]
        lnt.write(f"jmh/{night}.csv", JMH_HEADER + "".join(
            f"a{name},thrpt,1,5,{value + night / 1e5},{value / 200},{unit}\n"
            for name, value, unit in rows))
    for command in ["report", "jmh"], ["compare", "jmh/9.csv", "jmh/10.csv"]:
        assert {row["metric"] for row in lnt.rows(*command)
                if row["verdict"] in ("regressed", "suspect")} == {"gc.alloc.rate.norm"}


def test_a_clock_that_was_stored_without_its_unit_continues(lnt):
    lnt("import", lnt.write("old.csv", "revision,test,metric,value\n1,perf stat,task-clock,2e9\n"))
    lnt("import", "--revision", 2, lnt.write("out", "2000000000,,task-clock,2,100.00,,\n"))
    lnt("import", "--revision", 3, lnt.write("out", "2000.00,msec,task-clock,2,100.00,,\n"))
    assert [float(row["value"]) for row in lnt.rows("export")] == [2, 2, 2]


def test_lits_link_time_continues_the_test_that_lnt_made_of_it(lnt):
    lnt("import", lnt.write("old.csv", "revision,test,metric,value\n1,a-link,compile_time,1\n"))
    for revision, test in [(2, dict(code="PASS", metrics=dict(link_time=2))),
                           (3, dict(code="NOCHANGE"))]:
        lnt("import", "--revision", revision,
            lnt.write("out", json.dumps(dict(tests=[dict(name="s :: a.test", **test)]))))
    assert [(row["value"], row["status"]) for row in lnt.rows("export")
            if row["test"] == "a-link"] == [("1", "pass"), ("2", "pass"), ("", "skipped")]


ESTIMATES = {
    "libtest": lambda level: f"test a ... bench: {level}00 ns/iter (+/- 90)\n",
    "google": lambda level: GOOGLE_HEADER + f"a_median,9,{level},1,ns,\na_stddev,9,1,0,ns,\n",
    "hyperfine": lambda level: f"command,mean,stddev,median\na,{level},1,{level}\n",
    "jmh": lambda level: JMH_HEADER + f"a,avgt,1,5,{level},1,ns/op\n",
    "perf": lambda level: f"{level},,page-faults,0.30%,9,100.00,,\n",
    "plain perf": lambda level: PERF + f"  {level}  page-faults  #  7 K/sec  ( +-  0.30% )\n",
    "pytest": lambda level: json.dumps(dict(benchmarks=[dict(
        fullname="a", stats=dict(median=level, q1=level - 1, q3=level + 1, rounds=9))])),
    "asv": lambda level: json.dumps(dict(
        commit_hash="1", result_columns=["result", "stats_ci_99_a", "stats_ci_99_b"],
        results={"time_a": [[level], [level - 1], [level + 1]]})),
}


@pytest.mark.parametrize("name", ESTIMATES)
def test_one_estimate_with_its_interval_decides(lnt, name):
    old, new = (lnt.write(f"at{level}", ESTIMATES[name](level)) for level in (100, 120))
    lnt("compare", old, new, "--check", status=1)


def test_directions_of_gos_units(lnt):
    got = Read(lnt, lnt.write("out", "BenchmarkA 1 5 hits\nUnit hits better=higher\n"))
    assert got.column("better") == ["higher"]
    for name, level in ("old", 1), ("new", 2):
        lnt.write(name, f"BenchmarkA 1 {level} args-quality {level} allocs/s\n" * 10)
    assert {row["metric"]: row["verdict"] for row in lnt.rows("compare", "old", "new")} == {
        "args-quality": "improved", "allocs/s": "unchanged"}
