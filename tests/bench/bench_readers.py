"""Each reader at a usual size and at ten times it, against Python reading the same file."""
import json
import plistlib
import random
import sqlite3
import sys

import generate
from program import BINARY
from reading import RESULTS
from timing import measure, show

SAMPLES = 5
NIGHTS = 20  # of the formats that hold a history

# Parsing alone, with nothing checked or stored.
JSON = "import json, sys; json.load(open(sys.argv[1]))"
PLIST = "import plistlib, sys; plistlib.load(open(sys.argv[1], 'rb'))"
SCRIPT = "import json, sys; json.loads(open(sys.argv[1]).read().partition('=')[2])"
FOLDER = ("import glob, json, sys; "
          "[json.load(open(path)) for path in glob.glob(sys.argv[1] + '/*/*/new/*.json')]")
XML = "import sys, xml.etree.ElementTree as tree; tree.parse(sys.argv[1])"
CSV = "import csv, sys; list(csv.reader(open(sys.argv[1])))"
TEXT = "import sys; [line.split() for line in open(sys.argv[1])]"
SQL = "import sqlite3, sys; list(sqlite3.connect(sys.argv[1]).execute('SELECT * FROM NT_Sample'))"


def lnt_v1(tests):
    return {"Machine": {"Name": "m"}, "Run": {"Info": {"tag": "nts", "run_order": "1"}},
            "Tests": [{"Name": f"nts.{t}.exec", "Info": {}, "Data": v} for t, v in tests.items()]}


def trees(tests):
    each = tests.items()
    yield "LNT v2", {"machine": {"name": "m"}, "run": {"llvm_project_revision": "1"},
                     "tests": [{"name": t, "execution_time": v} for t, v in each]}
    yield "LNT v1", lnt_v1(tests)
    yield "lit", {"tests": [{"name": f"s :: {t}.test", "code": "PASS",
                             "metrics": {"exec_time": v[0], "hash": t}} for t, v in each]}
    yield "Google Benchmark", {"context": {"executable": "./micro"}, "benchmarks": [
        {"name": t, "run_type": "iteration", "iterations": 9, "real_time": x, "cpu_time": x,
         "time_unit": "ns"} for t, v in each for x in v]}
    yield "hyperfine", {"results": [{"command": t, "times": v} for t, v in each]}
    yield "pytest-benchmark", {"benchmarks": [
        {"fullname": t, "stats": {"data": v}} for t, v in each]}
    yield "JMH", [{"benchmark": t, "mode": "avgt",
                   "primaryMetric": {"scoreUnit": "ms/op", "rawData": [v]}} for t, v in each]
    yield "asv", {"commit_hash": "abcd", "result_columns": ["result", "params", "samples"],
                  "results": {t: [v[:1], [], [v]] for t, v in each}}
    yield "LNT v5", {"format_version": "5", "machine": {"name": "m"}, "commit": "1",
                     "tests": [{"name": t, "execution_time": v} for t, v in each]}
    yield "the action's custom JSON", custom_results(tests, 0)
    yield "pyperf", {"version": "1.0", "benchmarks": [
        {"metadata": {"name": t}, "runs": [{"values": v}]} for t, v in each]}
    yield "BenchmarkDotNet", {"HostEnvironmentInfo": {}, "Benchmarks": [
        {"DisplayInfo": f"{t}: DefaultJob", "FullName": t,
         "Statistics": {"OriginalValues": v, "Median": v[0]}} for t, v in each]}
    yield "nanobench", {"results": [
        {"title": "benchmark", "name": t, "batch": 1, "median(elapsed)": v[0],
         "measurements": [{"iterations": 9, "elapsed": x} for x in v]} for t, v in each]}
    yield "vitest", {"files": [{"filepath": "a.ts", "groups": [{"fullName": "a.ts", "benchmarks": [
        {"name": t, "mean": v[0], "median": v[1], "moe": 0.01} for t, v in each]}]}]}
    yield "Bencher", {t: {"latency": {"value": v[0], "lower_value": 1, "upper_value": 9}}
                      for t, v in each}


def custom_results(tests, night):
    return [{"name": t, "value": v[night], "unit": "ms"} for t, v in tests.items()]


def action_history(tests):
    entries = [{"commit": {"id": str(night)}, "date": night, "tool": "customSmallerIsBetter",
                "benches": custom_results(tests, night)} for night in range(SAMPLES)]
    return "window.BENCHMARK_DATA = " + json.dumps({"entries": {"suite": entries}}, indent=2)


def catch2(tests):
    return "<Catch2TestRun><TestCase name='case'>\n" + "".join(
        f'<BenchmarkResults name="{t}" samples="100"><mean value="{v[0]}" lowerBound="1" '
        'upperBound="9" ci="0.95"/></BenchmarkResults>\n' for t, v in tests.items()
    ) + "</TestCase></Catch2TestRun>"


def criterion(root, tests):
    for test, values in tests.items():
        folder = root / test / "new"
        folder.mkdir(parents=True)
        (folder / "benchmark.json").write_text(
            json.dumps({"full_id": test, "directory_name": test}))
        (folder / "sample.json").write_text(
            json.dumps({"sampling_mode": "Flat", "iters": [1] * SAMPLES, "times": values}))


def texts(tests):
    samples = [(t, x) for t, v in tests.items() for x in v]
    yield "LNT text", "".join(f"{t}.execution_time {x}\n" for t, x in samples)
    yield "Go", "".join(f"Benchmark{t}-8\t100\t{x} ns/op\n" for t, x in samples)
    yield "cargo", "".join(f"test {t} ... bench: {x} ns/iter (+/- 1)\n" for t, x in samples)
    yield "perf stat", "".join(f" Performance counter stats for '{t}':\n\n"
                               f"  {x:.2f} msec task-clock\n\n" for t, x in samples)
    yield "cachegrind", "cmd: a\nevents: Ir\n" + "".join(
        f"fn={t}\n1 {x * 1e5:.0f}\n" for t, x in samples) + "summary: 1\n"


def instance(path, tests):
    with sqlite3.connect(path) as db:
        db.executescript((RESULTS / "lnt-db/instance.sql").read_text())
        db.executemany("INSERT INTO NT_Test VALUES (?, ?)", enumerate(tests, 10))
        for night in range(10, 10 + NIGHTS):
            db.execute("INSERT INTO NT_Order VALUES (?, ?)", (night, night))
            db.execute("INSERT INTO NT_Run VALUES (?, 1, ?, NULL, NULL)", (night, night))
            db.executemany("INSERT INTO NT_Sample (RunID, TestID, execution_time) VALUES (?, ?, ?)",
                           ((night, t, x) for t, v in enumerate(tests.values(), 10) for x in v))
    db.close()


def inputs(path, count):
    """Writes each format to `path` in turn, and yields its name and its baseline."""
    rng = random.Random(count)
    tests = {f"Suite{i % 40}/test{i}": [round(rng.uniform(1, 9), 5) for _ in range(SAMPLES)]
             for i in range(count)}
    instance(path, tests)
    yield "LNT instance", SQL
    for name, tree in trees(tests):
        path.write_text(json.dumps(tree))
        yield name, JSON
    path.write_bytes(plistlib.dumps(lnt_v1(tests)))
    yield "LNT plist", PLIST
    path.write_text(action_history(tests))
    yield "the action's data.js", SCRIPT
    path.write_text(catch2(tests))
    yield "Catch2", XML
    for name, text in texts(tests):
        path.write_text(text)
        yield name, TEXT
    rows = [[night, *(v[night % SAMPLES] for v in tests.values())] for night in range(NIGHTS)]
    path.write_text("\n".join(",".join(map(str, row)) for row in [["revision", *tests], *rows]))
    yield "wide CSV", CSV
    generate.csv(path, tests=count, nights=NIGHTS, samples=SAMPLES)
    yield "CSV", CSV
    path.unlink()
    criterion(path, tests)
    yield "criterion", FOLDER


def main(folder):
    store = folder / "store.db"
    for count in 2000, 20000:
        path = folder / f"input-{count}"
        for name, script in inputs(path, count):
            cost = measure([BINARY, "--db", store, "import", path], repeats=3,
                           before=lambda: store.unlink(missing_ok=True))
            baseline = measure([sys.executable, "-S", "-c", script, path], repeats=3)
            show(f"import {name}, {count:,} tests", cost, "Python's parse", baseline,
                 target=2 if count == 20000 else None)
