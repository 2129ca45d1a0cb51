"""The public sample files give the values that their SOURCES.md lists."""
import csv
import re
import sqlite3
import statistics

import pytest
from pytest import approx

from reading import Read

TIME = "execution_time"
PS, NS, US, MS = 1e-12, 1e-9, 1e-6, 1e-3
AWK = """awk -F, '{n+=$1} END {print "sum", n}' numbers.txt"""
CRC = "BenchmarkCRC32/poly=IEEE/size=512/align=0-8"
VARG = "SingleSource/UnitTests/2006-12-01-float_varg"

# file: [(the end of a test's name, metric, samples or (count, median)), ...]
VALUES = {
    "google-benchmark/repetitions.json": [
        ("BM_Sort/1000", "real_time", (5, 7.12426150941164 * US)),
        ("BM_Latency_mean", "cpu_time", (5, 2.490679075924004 * NS))],
    "google-benchmark/aggregates-only.json": [
        ("BM_Sort/1000", "real_time", [7.528704171734478 * US])],
    "google-benchmark/error-nan-complexity.json": [
        ("BM_Ratio", "real_time", [19.337423114552237 * NS]), ("BM_Ratio", "speedup", []),
        ("BM_Growth/4096", "cpu_time", [56521.00140646977 * NS]), ("BM_Open", "real_time", [])],
    "google-benchmark/old-format.json": [
        ("BM_100xFaster", "real_time", [10000 * NS]), ("BM_NotBadTimeUnit", "cpu_time", [0.5])],
    "google-benchmark/repetitions.csv": [
        ("BM_Latency_mean", "real_time", (3, 4.74627 * NS)),
        ("BM_Sort/100000/real_time", "cpu_time", (3, 6.52904 * MS))],
    "google-benchmark/counters.csv": [
        ("BM_Map<int,long>", "real_time", [2410.38 * NS]), ("BM_Latency_mean", "insert rate", []),
        ("BM_Map<int,long>", "insert rate", [4.17813e+07])],
    "hyperfine/parameter-list.json": [
        ("gzip -1 -c numbers.txt", TIME, (8, 0.0244491795)),
        ("gzip -6 -c numbers.txt", TIME, (8, 0.075807144))],
    "hyperfine/parameter-list.csv": [
        ("gzip -1 -c numbers.txt", TIME, [0.0244491795]),
        ("gzip -6 -c numbers.txt", "user_time", [0.041641625])],
    "hyperfine/failed-runs.json": [("flaky", TIME, (4, 0.0844741611)), ("builtin", TIME, (6, 0))],
    "hyperfine/one-run.json": [
        (AWK, TIME, [0.0280866495]), ("sort -n numbers.txt", TIME, [0.0821172665])],
    "hyperfine/one-run.csv": [
        (AWK, TIME, [0.0280866495]), ("sort -n numbers.txt", "sys_time", [0.01084586])],
    "pytest-benchmark/raw-data.json": [
        ("TestList::test_sort", TIME, (5, 0.00013028240000494405)),
        ("TestTuple::test_sort", TIME, [2.3726000108581502e-05])],
    "pytest-benchmark/saved-no-data.json": [("parametrized[0]", TIME, [2.2016379230260297e-07])],
    "pytest-benchmark/data-cut-short.json": [
        ("test_fib_1", TIME, [1.437600000020467e-07]),
        ("test_sleep_2", TIME, (5, 2.005124842999999))],
    "jmh/modes-params.json": [
        (".addPolicy/currentRuleSize=1000", "throughput", (3, 1235.2483564877518 / MS)),
        (".measureMemory/scenario=ACL", "single_shot_time", (3, 356.9916 * MS))],
    "jmh/gc-profiler.json": [
        ("PowerDistBenchmark.simple_05", "average_time", (25, 554.0269523157895 * MS)),
        ("PowerDistBenchmark.simple_05", "gc.count", (25, 155))],
    "jmh/sample-histogram.json": [
        ("pipelining=5/sql=SELECT NOW()", "sample_time", (10, 1.159725056))],
    "go/old.txt": [("json-48", TIME, (10, 1718 * NS)), ("gob-48", TIME, (10, 3065.5 * NS))],
    "go/new.txt": [("json-48", TIME, (10, 1422.5 * NS)), ("gob-48", TIME, (10, 3070 * NS))],
    "go/crc-old.txt": [(CRC, TIME, (10, 237.5 * NS)), (CRC, "throughput", (10, 2148.59e6))],
    "go/crc-new.txt": [(CRC, TIME, (10, 56.75 * NS)), (CRC, "throughput", (10, 9020.355e6))],
    "go/zero.txt": [("BenchmarkImperceptible", "b-bytes", [171717171716, 171717171717]),
                    ("BenchmarkNonZeroOverZero", "y", [0, 100])],
    "go/benchmem-two-packages.txt": [
        ("cache.BenchmarkAppendMsgitem-4", TIME, [55.76 * NS]),
        ("csrf.BenchmarkAppendMsgitem-4", TIME, [0.3733 * NS])],
    "go/odd-names.txt": [("benchmark_-_20,var1=13,var2=14", TIME, [40537.456 * NS]),
                         ("BenchmarkFib11-16", "auxMetricUnits", [3])],
    "cargo/libtest-decimals.txt": [("bench_batch_bleu", TIME, [13967756.30 * NS]),
                                   ("bench_tokenizer", TIME, [15690.73 * NS])],
    "cargo/libtest-failed.txt": [
        ("benchmark_a", TIME, [3296 * NS]), ("benchmark_c", TIME, [3215 * NS])],
    "cargo/criterion.txt": [
        ("file", TIME, [323.90 * PS]), ("benchmark: name with spaces", TIME, [20.930 * NS])],
    "cargo/criterion-wrapped.txt": [
        ("Adapter::Magic (JSON)", TIME, [3.4632 * US]), ("Adapter::Rust", TIME, [14.884 * US])],
    "perf-stat/plain-three-commands.txt": [
        ("300 l", "instructions", [374205673499]), ("300 s", "task-clock", [8556.33 * MS])],
    "perf-stat/plain-hybrid-decimal-comma.txt": [
        ("", "cpu_core/instructions:u/", [13148396527]), ("", "wall_time", [3.4814])],
    "perf-stat/plain-fr_FR.txt": [
        ("numbers.txt", "duration_time", [117018252 * NS]), ("", "task-clock", [46 * MS])],
    "perf-stat/appended.csv": [
        ("", "task-clock", (3, 43.92 * MS)), ("", "duration_time", (3, 108037240 * NS))],
    "perf-stat/repeat.csv": [("", "task-clock", [52.74 * MS]), ("", "page-faults", [194])],
    "perf-stat/comma-de_DE.csv": [("", "task-clock", [45.01 * MS]), ("", "page-faults", [193])],
    "perf-stat/interval.csv": [("", "task-clock", [1.28 * MS]), ("", "page-faults", [76])],
    "perf-stat/lines.json": [
        ("", "task-clock", [45.211492 * MS]), ("", "duration_time", [119814655 * NS])],
    **dict.fromkeys(["perf-stat/made-hybrid.csv", "perf-stat/made-hybrid.json"], [
        ("", "cpu_core/instructions/u", [11079861118]), ("", "cpu_atom/cycles/u", []),
        ("", "cpu_core/L1-dcache-load-misses/u", [20455310])]),
    "asv/ubuntu-latest/0010721e-conda-py3.10.json": [
        ("UrlReverse.time_reverse", TIME, (10, 0.00027710149998938505))],
    "asv/ubuntu-latest/b049bec7-conda-py3.10.json": [
        ("UrlReverse.time_reverse", TIME, (10, 0.0001826525000296897)),
        ("time_model_creation", TIME, [])],
    "asv/macos-12/b1f88476-virtualenv-py3.10.json": [
        ("time_form_clean", TIME, [5.798165745837143e-05]),
        ("UrlReverse.time_reverse", TIME, [0.00027756100001852246])],
    "lnt/reports-v0/nts-2012-json-content.plist": [
        ("UnitTests/vla", "compile_time", [0.0194]), ("UnitTests/vla", TIME, [0.0003])],
    "lnt/reports-v0/compile-2012-json-content.plist": [
        ("pch-gen/Cocoa/(-O0 -g)", "user_time", [0.445194, 0.445851, 0.459241])],
    "lnt/reports-v0/sample-a-small.plist": [
        ("sampletest", TIME, [0.3, 0.29]), ("sampletest", "compile_time", [0.019, 0.0189])],
    "lnt/reports-v0/sample-b-small.plist": [
        ("sampletest", TIME, [0.32]), ("sampletest", "compile_time", [0.022])],
    "lnt/reports-v1/sample-report.json": [
        ("functionobjects", TIME, [2.2521]), ("functionobjects", "code_size", [12432]),
        ("functionobjects-link", "compile_time", [0.1234])],
    "lnt/reports-v1/profile-report.json": [("foo", TIME, [1.4]), ("foo", "score", [1.5])],
    "lnt/reports-v1/sample-failed-report2.json": [("FailingTest", TIME, [2.2521])],
    "lnt/reports-v1/compile_submission.json": [
        ("Adium-1.5.7(config='Debug',j=1)", "user_time", [14.601326, 14.411566, 14.490528])],
    "lnt/reports-v2/report-example.json": [
        ("benchmark1", TIME, [0.1056, 0.1055]), ("benchmark2", "compile_time", [13.12])],
    "lnt/reports-v2/nts-run1.json": [(VARG, "compile_time", [0.007])],
    "lnt/reports-v2/compile-run1.json": [("(-O0 -g)", "wall_time", [0.365776, 0.367148])],
    "lnt/reports-v2/customschema-report.json": [
        ("_o", "text_size", [402]), ("_o", "data_size", [568]), ("_o", "score", [42.42])],
    "lnt/instance-current-reports/08-alpha-r10019.json": [
        ("raytrace", TIME, [0.8313, 0.8264, 0.8302])],
    "lnt/lit/stanford/results-1.json": [
        ("Bubblesort", TIME, [0.0035]), ("Bubblesort", "code_size", [803]),
        ("BENCHMARK_LI1", TIME, [84.13391211525868])],
    "lnt/lit/stanford/results-2.json": [("Bubblesort", TIME, [0.0066])],
    "lnt/lit/stanford/results-3.json": [("Bubblesort", TIME, [0.0082])],
    "lnt/lit/stanford/report.json": [
        ("Queens", TIME, [0, 0.0043, 0.0043]), ("Queens", "compile_time", [0.0413] * 3)],
    "lnt/lit/llvm-mos-baseline.json": [
        ("UnitTests/vla", TIME, [0.0007]), ("UnitTests/vla", "link_time", [3.8107])],
    "lnt/lit/fake-results.json": [("foo", TIME, [1.4]), ("foo", "code_size", [42])],
    "lnt/lit/fake-results-fail-exec.json": [("baz", TIME, [3.4])],
    **dict.fromkeys(["lnt/text/example_metrics.lnt", "lnt/text/empty-lines.lnt"],
                    [("foo", TIME, [10, 11]), ("bar", TIME, [20])]),
    "more/action-custom.json": [("Throughput", "req/s", [70]), ("Free Memory", "bytes", [150e6])],
    "more/bdn.json": [("Fib10", TIME, (14, 24.419498533010483 * NS)),
                      ("Fib20", TIME, (13, 51.401955902576446 * NS))],
    "more/bencher-bmf.json": [("tests::benchmark_a", "latency", [3247 * NS]),
                              ("tests::benchmark_b", "latency", [3443 * NS])],
    "more/vitest.json": [("fib(10)", TIME, [0.75 * MS])],
    "more/criterion": [("big_file_tail", TIME, (100, 32113643.25 * NS))],
    "more/nanobench.json": [("/std::mt19937_64", TIME, (11, 25.4441805225653 * NS)),
                            ("/std::knuth_b", TIME, (11, 31.9013867488444 * NS))],
}

# file: (tests, failed tests, revisions or None)
COUNTS = {
    "google-benchmark/repetitions.csv": (6, 1, None),
    "google-benchmark/error-nan-complexity.json": (5, 1, None),
    "jmh/modes-params.json": (86, 0, None),
    "go/crc-old.txt": (36, 0, None),
    "cargo/libtest-failed.txt": (3, 1, None),
    "asv/ubuntu-latest/b049bec7-conda-py3.10.json": (53, 33, None),
    "lnt/reports-v0/nts-2012-json-content.plist": (130, 0, ["154331"]),
    "lnt/reports-v0/compile-2012-json-content.plist": (35, 0, ["154331"]),
    "lnt/reports-v1/sample-failed-report1.json": (1, 1, ["42"]),
    "lnt/reports-v2/nts-sparkline-run1.json": (4, 0, ["152294"]),
    "lnt/reports-v2/minimal.json": (0, 0, None),
    "lnt/reports-v2/nts-run2.json": (0, 0, None),
    "lnt/lit/stanford/results-1.json": (12, 2, None),
    "lnt/lit/stanford/report.json": (21, 2, ["1000"]),
    "lnt/lit/llvm-mos-baseline.json": (1224, 1, None),
    "lnt/lit/fake-results-fail-compile.json": (2, 1, None),
    "histories/tigerbeetle.csv": (1, 0, [str(i) for i in range(365)]),
    "histories/llvm-mos.csv.gz": (10, 0, [str(i) for i in range(1, 1485)]),
}


@pytest.fixture
def samples(shared):
    return shared / "samples"


@pytest.mark.parametrize("name", VALUES)
def test_values(lnt, samples, name):
    got = Read(lnt, samples / name)
    for end, metric, expected in VALUES[name]:
        [test] = [end] if end in got.tests() else [t for t in got.tests() if t.endswith(end)]
        values = got.values(test, metric)
        if isinstance(expected, tuple):
            values = (len(values), statistics.median(values))
        assert values == approx(expected, rel=1e-12, abs=0), (test, metric)


@pytest.mark.parametrize("name", COUNTS)
def test_counts(lnt, samples, name):
    got = Read(lnt, samples / name)
    tests, failed, revisions = COUNTS[name]
    assert (len(got.tests()), len(got.tests(status="fail"))) == (tests, failed)
    assert revisions in (None, got.column("revision"))


def test_the_actions_history(lnt, samples):
    got = Read(lnt, samples / "more/action-data.js")
    revisions = got.column("revision", machine="Rust Benchmark")
    assert (len(revisions), revisions[0][:8]) == (40, "45d78258")
    assert [got.values(f"bench_fib_{n}", revision=revisions[0]) for n in (10, 20)] == [
        [254e-9], [34001e-9]]


@pytest.mark.parametrize("name, test, count, first", [
    ("criterion", "big_file_tail", 100, 85257336 / 2 * NS),
    ("pyperf-telco.json", "telco", 120, 0.0227522)])
def test_first_samples(lnt, samples, name, test, count, first):
    values = Read(lnt, samples / "more" / name).values(test)
    assert (len(values), values[0]) == (count, approx(first, rel=1e-6))


def test_hashes(lnt, samples):
    folder = samples / "lnt"
    arms = Read(lnt, folder / "reports-v1/sample-arm.json", folder / "reports-v1/sample-arm2.json")
    assert len(arms.tests(hash="d527ec917aad980ed2d8006a0826b4ed")) == 2
    assert Read(lnt, folder / "lit/previous.json").tests(
        hash="5dbd958d0108aca7182edcc98225739b") == {"tests/nochange"}
    assert Read(lnt, folder / "reports-v2/nts-sparkline-run1.json").column(
        "hash", test="test_mhash_on_run") == ["hash1", "hash2"]


def test_git_hashes_are_ordered_by_their_times(lnt, samples):
    got = Read(lnt, samples / "histories/django-asv.csv.gz")
    times = got.column("time")
    assert (len(got.rows), len(times), times) == (152080, 300, sorted(times))


def test_stock_schemas_change_nothing(lnt, samples):
    reports = samples / "lnt/instance-current-reports"
    assert Read(lnt, reports, samples / "lnt/schemas").text == Read(lnt, reports).text
    custom = Read(lnt, samples / "lnt/schemas", samples / "lnt/reports-v2/customschema-report.json")
    assert custom.column("metric", machine="sizetester0/my_suite", better="higher") == ["score"]


def test_a_server_export_is_the_report(lnt, samples):
    assert Read(lnt, samples / "lnt/reports-v2/rest-export-run15.json").text == Read(
        lnt, samples / "lnt/instance-current-reports/08-alpha-r10019.json").text


def test_an_instance_and_its_reports_agree(lnt, samples):
    db, reports = samples / "lnt/instance-current.db", samples / "lnt/instance-current-reports"
    assert Read(lnt, db).text == Read(lnt, reports).text
    findings = lnt.rows("replay", db)
    assert findings == lnt.rows("replay", reports)
    assert [(f["machine"][:4], f["revision"], f["verdict"], f["test"].split("/")[-1])
            for f in findings] == [("alph", "10019", "regressed", "raytrace"),
                                   ("beta", "10044", "failed", "susan")]


def test_an_old_instance_and_its_reports_agree(lnt, samples):
    reports = samples.glob("lnt/reports-v0/*-2012-*")
    assert Read(lnt, samples / "lnt/databases/filled-instance-unversioned.db").text == Read(
        lnt, *reports).text


@pytest.mark.parametrize("name, nts_tests, compile_tests", [
    ("SmallInstance-v5.db", 130, 38), ("SmallInstance-v7.sql", 2, 1)])  # with samples
def test_old_instances(lnt, samples, name, nts_tests, compile_tests):
    path = samples / "lnt/databases" / name
    if path.suffix == ".sql":
        assert "SQL dump" in lnt.error("import", path)
        sqlite3.connect(lnt.folder / "lnt.db").executescript(path.read_text())
        path = "lnt.db"
    got = Read(lnt, path)
    assert got.values(VARG, "compile_time", revision="154331") == [0.007]
    assert got.select(metric="user_time", value="0.336512")
    in_compile = {row["test"] for row in got.rows if row["machine"].endswith("/compile")}
    assert len(in_compile - {"(total)"}) == compile_tests
    assert len(got.tests() - in_compile) == nts_tests


@pytest.mark.parametrize("name, message", [
    ("invalid/invalid_submission0.json", "no known format"),
    ("invalid/invalid_submission1.json", "JSON, but of no known format"),
    ("invalid/test.plist", "not an LNT report"),
    ("reports-v0/openssl-2009.plist", "parameters in its 'Info'"),
    ("reports-v0/sample-input.plist", "parameters in its 'Info'"),
    ("databases/empty-instance-unversioned.db", "no results"),
])
def test_refusals(lnt, samples, name, message):
    assert message in lnt.error("import", samples / "lnt" / name)


def compare(lnt, samples, old, new):
    rows = lnt.rows("compare", samples / "go" / old, samples / "go" / new)
    return {(row["test"].split(".Benchmark")[-1], row["metric"]): row for row in rows}


def check_with_benchstat(row, change, p):
    assert float(row["p_value"]) == approx(float(p), abs=0.000501), row["test"]
    if change != "~":
        assert float(row["change"]) * 100 == approx(float(change[:-1]), abs=0.00501), row["test"]


def test_compare_agrees_with_benchstat(lnt, samples):
    ours = compare(lnt, samples, "old.txt", "new.txt")
    theirs = list(csv.reader((samples / "go/benchstat/old-new.csv").open()))[5:7]
    for test, before, _, after, _, change, p in theirs:
        row = ours[test, TIME]
        assert [float(row["before"]), float(row["after"])] == approx(
            [float(before), float(after)], rel=1e-12, abs=0)
        check_with_benchstat(row, change, p[2:7])


def test_compare_agrees_with_benchstat_on_many_ties(lnt, samples):
    ours = compare(lnt, samples, "crc-old.txt", "crc-new.txt")
    scales = {"n": NS, "µ": US, "Mi": 2**20, "Gi": 2**30}
    figure = r" +([\d.]+)(\w+) ± +\d+%"
    theirs = re.findall(rf"^(CRC32\S+){figure}{figure} +(\S+) \(p=([\d.]+)",
                        (samples / "go/benchstat/crc.txt").read_text(), re.M)
    assert len(theirs) == 72
    for test, before, before_scale, after, after_scale, change, p in theirs:
        row = ours[test, "throughput" if before_scale.endswith("i") else TIME]
        assert [float(row["before"]), float(row["after"])] == approx(
            [float(before) * scales[before_scale], float(after) * scales[after_scale]],
            rel=0.000501, abs=0)
        check_with_benchstat(row, change, p)
