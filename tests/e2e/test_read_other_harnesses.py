"""The harnesses beyond those of test_read_harnesses.py, LNT's version 5, and the syntax of JSON."""
import json
import shutil

import pytest
from pytest import approx

from reading import RESULTS, Read


def text_of(name):
    return (RESULTS / name).read_text()


def changed(lnt, name, old, new, to="changed"):
    assert old in text_of(name)
    return lnt.write(to, text_of(name).replace(old, new))


def test_the_actions_history_has_a_machine_for_each_suite_and_for_pull_requests(lnt):
    got = Read(lnt, RESULTS / "github-action/data.js")
    assert got.column("revision", machine="Rust") == ["bbbb", "aaaa"]
    assert got.values("parse", machine="Rust") == [1.5e-6, 1.6e-6]
    assert got.values("parse", machine="Rust/pull-requests") == [9e-6]
    assert got.values("parse", "real_time", machine="C++") == [0.003, 0.005]
    assert got.tests(machine="C++") == {"parse"}
    assert got.column("better", machine="Free") == ["higher"]
    as_json = changed(lnt, "github-action/data.js", "window.BENCHMARK_DATA = ", "")
    assert Read(lnt, as_json).text == got.text


def test_the_actions_pull_requests_stay_off_the_line_of_a_named_machine(lnt):
    lnt("import", RESULTS / "github-action/data.js", "--machine", "ci")
    assert "ffff" in {row["revision"] for row in lnt.rows("export")}
    assert [row["revision"] for row in lnt.rows("history", "Rust/parse") if row["value"]] == [
        "bbbb", "aaaa"]


def test_each_way_that_the_action_has_written_go_is_read(lnt):
    got = Read(lnt, RESULTS / "github-action/data.js")
    assert {test: (got.values(test), got.values(test, "allocated_bytes"))
            for test in got.tests(machine="Go")} == {
        "BenchmarkA": ([10e-9], [16]), "BenchmarkB": ([20e-9, 21e-9], [32, 32]),
        "BenchmarkB#2": ([7e-9], [64])}


def test_the_actions_suites_stay_apart_on_one_machine(lnt):
    got = Read(lnt, RESULTS / "github-action/data.js", "--machine", "m")
    assert got.values("C++/parse", "real_time") == [0.003, 0.005]
    assert got.values("Rust/parse", revision="bbbb") == [1.5e-6]


def test_a_custom_result_is_told_apart_by_its_name_and_its_unit(lnt):
    got = Read(lnt, RESULTS / "github-action/custom.json")
    assert (got.values("load"), got.values("load#2")) == ([0.25], [0.9])
    assert (got.values("load", "bytes"), got.values("serve", "req/s")) == ([2 << 20], [70])


def test_criterions_folder_is_one_run_of_the_latest_measurements(lnt):
    got = Read(lnt, RESULTS / "criterion")
    assert (len(got.column("revision")), got.tests()) == (1, {"sort<ints/64", "parse"})
    assert got.values("sort<ints/64") == [100e-9, 110e-9, 110e-9]
    assert got.values("parse", "cycles") == [10, 10, 10]


def test_criterions_roots_and_baselines_are_runs_of_their_own(lnt):
    for night in "12":
        shutil.copytree(RESULTS / "criterion", lnt.folder / "nights" / night)
    changed(lnt, "criterion/parse/new/sample.json", "30", "33", "nights/2/parse/new/sample.json")
    got = Read(lnt, "nights")
    assert [len(got.tests(revision=name)) for name in got.column("revision")] == [2, 2]
    [row] = lnt.rows("compare", "nights/1/sort_ints/64/base", "nights/1/sort_ints/64/new")
    assert (float(row["before"]), float(row["after"])) == (50e-9, 110e-9)


def test_criterions_other_files_serve_where_the_samples_are_missing(lnt):
    shutil.copytree(RESULTS / "criterion", lnt.folder / "in")
    (lnt.folder / "in/sort_ints/64/new/sample.json").unlink()
    lnt.write("in/parse/new/sample.json", "[[1,2,3],[10,20,30]]")  # as before version 0.3.3
    got = Read(lnt, "in")
    assert (got.values("sort<ints/64"), got.values("parse", "cycles")) == ([110e-9], [10, 10, 10])
    both = Read(lnt, *(RESULTS / "criterion/parse/new" / n for n in ("raw.csv", "sample.json")))
    assert both.values("parse", "cycles") == [10, 10, 10]


def test_pyperf_has_values_but_no_warm_ups(lnt):
    got = Read(lnt, RESULTS / "pyperf/suite.json")
    assert got.values("regex", machine="box") == [0.5, 0.51, 0.52]
    assert got.values("startup", "mem_bytes") == [8192000]
    assert got.column("time")[0].startswith("2024-03-01T22:00:00")
    commit = '"commit_id": "abc123", "commit_date": "2024-02-01T10:00:00+01:00", "hostname"'
    got = Read(lnt, changed(lnt, "pyperf/suite.json", '"hostname"', commit))
    assert (got.column("revision"), got.column("time")) == (["abc123"], ["2024-02-01T09:00:00Z"])


def test_pyperf_keeps_interpreters_apart(lnt):
    other = changed(lnt, "pyperf/suite.json", "cpython", "pypy")
    assert len(Read(lnt, RESULTS / "pyperf/suite.json", other, "--revision", "1").tests()) == 4


DOTNET = "benchmarkdotnet/App.Text-report-full.json"


@pytest.mark.parametrize("name, old, new", [
    ("pyperf/suite.json", "Model 1", "Model 2"), (DOTNET, "Model 1", "Model 2"),
    ("valgrind/cachegrind.out", "32768", "65536")])
def test_another_processor_is_named_in_a_comparison(lnt, name, old, new):
    assert new in lnt("compare", RESULTS / name, changed(lnt, name, old, new))


def test_benchmarkdotnet_keeps_jobs_apart_and_shows_failures(lnt):
    got = Read(lnt, RESULTS / DOTNET)
    old, new = "App.Text.Split(N: 10)/Runtime=.NET 6.0", "App.Text.Split(N: 10)/.NET 8.0"
    assert (got.values(old), got.values(new)) == ([30e-9, 31e-9], [20e-9, 21e-9])
    assert (got.values(old, "allocated_bytes"), got.values("App.Text.Join")) == ([96], [7e-9])
    assert got.tests(status="fail") == {"App.Text.Throw"}


def test_benchmarkdotnets_classes_are_one_run_but_renamed_files_are_not(lnt):
    changed(lnt, DOTNET, "Text", "Text", "in/App.Text-report-full.json")
    changed(lnt, DOTNET, "Text", "Text", "in/App.Text-report-brief.json")
    changed(lnt, DOTNET, "Text", "Math", "in/App.Math-report-full.json")
    got = Read(lnt, "in")
    assert (got.column("time"), len(got.tests())) == (["2024-03-01T22:00:00Z"], 8)
    assert got.values("App.Text.Join") == [7e-9]
    changed(lnt, DOTNET, "0301", "0302", "in/later.json")
    assert len(Read(lnt, "in").column("revision")) == 2


def test_catch2_names_benchmarks_by_case_and_section(lnt):
    got = Read(lnt, RESULTS / "catch2/report.xml")
    assert got.values("sort/vector<int>/fill") == [220.5e-9]
    assert got.values("sort/vector<int>/fill#2") == [1.5e-3]
    assert got.tests(status="fail") == {"load/open", "setup/(harness)"}


@pytest.mark.parametrize("last, failed", [
    ("</BenchmarkResults>\n", "(harness)"), ('<BenchmarkResults name="open"', "load/open"),
    ('<BenchmarkResults name="open">', "load/open")])
def test_catch2_that_died_has_failed(lnt, last, failed):
    got = Read(lnt, lnt.write("died.xml", text_of("catch2/report.xml").split(last)[0] + last))
    assert got.tests(status="fail") == {failed}
    assert got.values("sort/vector<int>/fill") == [220.5e-9]


def test_nanobench_has_epochs_and_the_counters_that_were_read(lnt):
    got = Read(lnt, RESULTS / "nanobench/results.json")
    assert got.values("maps/find/10") == [2.5e-8, 2.6e-8]
    assert got.values("maps/find/10", "instructions") == [120, 120]
    assert got.column("metric", test="maps/find/100") == ["execution_time"]
    assert got.tests(status="fail") == {"empty"}


def test_vitest_has_medians_in_milliseconds(lnt):
    got = Read(lnt, RESULTS / "vitest/output.json")
    assert [got.values(f"a.bench.ts > sort > {n}") for n in ("quick", "old")] == [[75e-5], [0.002]]
    assert got.tests(status="fail") == {"a.bench.ts > sort > throws"}
    got = Read(lnt, RESULTS / "vitest/reporter.json")
    assert [(row["test"], row["status"], row["value"]) for row in got.rows] == [
        ("a.bench.ts > load > (harness)", "fail", ""),
        ("a.bench.ts > sort > quick", "pass", "0.00075")]


def test_benchers_own_measures_have_units(lnt):
    got = Read(lnt, RESULTS / "bencher/metrics.json")
    assert {row["metric"]: (float(row["value"]), row["unit"]) for row in got.rows} == {
        "latency": (88e-9, "s"), "throughput": (5.5, "ops/s"), "file-size": (4096, "B"),
        "gas": (7, "")}


def test_valgrinds_parts_are_summed_and_one_alone_is_a_test_of_its_own(lnt):
    got = Read(lnt, RESULTS / "valgrind/cachegrind.out")
    assert {row["metric"]: row["value"] for row in got.select(test="./sort 1000")} == {
        "instructions": "1000", "I1mr": "5", "Dr": "300"}
    got = Read(lnt, RESULTS / "valgrind/callgrind.out")
    assert [got.values("./sort 1000", name) for name in ("instructions", "Dr")] == [[1002], [100]]
    first = lnt.write("first", text_of("valgrind/callgrind.out").split("part: 2")[0])
    assert Read(lnt, first).values("./sort 1000 (part 1)", "instructions") == [602]


@pytest.mark.parametrize("name, old, new, change", [
    ("valgrind/cachegrind.out", "summary: 1000", "summary: 1200", 0.2),
    ("vitest/output.json", "0.75", "0.9", 0.2),
    ("bencher/metrics.json", '88.0, "lower_value": 87.5, "upper_value": 88.5',
     '110, "lower_value": 109, "upper_value": 111', 0.25),
    ("catch2/report.xml", '"220.5" lowerBound="219" upperBound="222"',
     '"264.6" lowerBound="263" upperBound="266"', 0.2)])
def test_an_exact_count_or_an_interval_lets_one_figure_decide(lnt, name, old, new, change):
    rows = lnt.rows("compare", RESULTS / name, changed(lnt, name, old, new))
    assert [float(row["change"]) for row in rows if row["verdict"] == "regressed"] == [
        approx(change)]


def test_lnt_5_is_ordered_by_the_commits_time_or_else_the_runs(lnt):
    got = Read(lnt, RESULTS / "lnt-v5")
    assert got.column("revision", machine="box") == ["bbbb", "aaaa"]
    assert got.values("Olden/bh") == [1.5, 1.6, 1.7]
    assert got.values("Olden/bh", "compile_time") == [0.4]
    assert got.tests(status="fail") == {"Olden/mst"}
    assert got.values("(total)", "wall_time") == [60]


def test_lnt_5_takes_units_from_its_schema(lnt):
    schema = lnt.write("s.yaml", "name: mine\nmetrics:\n- {name: load, type: real, unit: ms}\n"
                                 "commit_fields:\n- name: author\n")
    report = changed(lnt, "lnt-v5/object-commit.json", "execution_time", "load")
    assert Read(lnt, report, schema).values("Olden/bh", "load", machine="box/mine") == [0.0017]


@pytest.mark.parametrize("name, old, new, message", [
    ("github-action/data.js", '"Go":', '"Go"', "not valid JSON"),
    ("github-action/data.js", '"benches"', '"b"', "suite 'Rust' has no list 'benches'"),
    ("github-action/custom.json", "70", '"fast"', "'fast' of test 'serve' is not a number"),
    ("criterion/parse/new/sample.json", ", 30", "", "2 times for 3 counts"),
    ("criterion/parse/new/raw.csv", "cycles,2", "cycles,0", "sample 2 of 'parse' lacks"),
    ("pyperf/suite.json", '"name": "regex", ', "", "a test has no name"),
    (DOTNET, "[20, 21]", '[20, "x"]', "'x' of test 'App.Text.Split"),
    ("catch2/report.xml", '"220.5"', '"x"', "line 7"),
    ("catch2/report.xml", "</Catch2TestRun>\n", "</Cat", "line 27"),
    ("catch2/report.xml", "<Failure>", "<a>" * 100, "limit of 64 levels"),
    ("catch2/report.xml", '"load"', f'"{"a" * 20000}"', "limit of 16384 bytes"),
    ("bencher/metrics.json", '{"value": 4096}', "4096", "File Size of 'app' is not an object"),
    ("valgrind/cachegrind.out", "summary: 1000 5 300\n", "", "cut off"),
    ("valgrind/cachegrind.out", "300\n", "3", "cut off"),
    ("valgrind/cachegrind.out", "5 300", "5", "line 8: there are 2 counts for 3 events"),
    ("valgrind/cachegrind.out", "I1mr", "x " * 100, "limit of 100 events"),
    ("valgrind/callgrind.out", "totals: 400\n", "", "cut off"),
    ("lnt-v5/string-commit.json", '"commit"', '"c"', "there is no 'commit'"),
], ids=lambda text: text[:25])
def test_a_broken_file_is_refused_with_the_cause(lnt, name, old, new, message):
    assert message in lnt.error("import", changed(lnt, name, old, new))


def test_benchers_first_value_may_be_null(lnt):
    text = json.dumps({"a": {"latency": {"value": None}}, "b": {"latency": {"value": 2}}})
    assert Read(lnt, lnt.write("a.json", text)).values("b", "latency") == [2e-9]


def results(*values):
    return "[" + ",\n".join(f'{{"name": "t{i}", "unit": "s", "value": {value}}}'
                            for i, value in enumerate(values)) + "]"


def test_numbers_that_are_not_finite_are_no_samples(lnt):
    text = results(1, "NaN", "-Infinity", "Infinity", "nan", "-nan", "inf", "-inf", "null", "1e999")
    assert [row["value"] for row in Read(lnt, lnt.write("a.json", text)).rows if row["value"]] == [
        "1"]


@pytest.mark.parametrize("value", ["1, /* a comment */", "'1'", "1,", "nano", "1nan", "- inf"])
def test_json_that_is_not_standard_is_refused_at_its_line(lnt, value):
    assert "line 2: not valid JSON: " in lnt.error(
        "import", lnt.write("a.json", results("NaN", value, 3)))


def test_nan_in_a_string_stays_text(lnt):
    name = 'a "NaN" \\'
    text = json.dumps([dict(name=name, unit="s", value=2), dict(name="b", value=float("nan"))])
    assert Read(lnt, lnt.write("a.json", text)).values(name) == [2]
    assert "line 3: not valid JSON" in lnt.error(
        "import", lnt.write("b.json", results("NaN", 1, "2 3")))
    assert "more text follows" in lnt.error("import", lnt.write("c.json", results("NaN") + " 1"))
