"""`plan`, and the options of `import` that go with it. Text files stand in for binaries."""
import json
import pathlib
import re
import subprocess

import pytest

from histories import history

TESTS = [f"dir/t{i}" for i in range(10)]


def build(lnt, tests=TESTS, version=1):
    for test in tests:
        lnt.write(f"bin/{test}", f"{test} {version}").chmod(0o755)


def submit(lnt, revision, tests, *options, samples=5, **columns):
    rows = [dict(revision=revision, test=test, value=2, **columns) for test in tests] * samples
    return lnt.run("import", lnt.write_rows("night.csv", rows), *options)


def settled(lnt, tests=TESTS):
    build(lnt)
    submit(lnt, 1, tests, "--binaries", "bin")


def reasons(lnt, *args):
    return {row["test"]: row["reason"] for row in lnt.json("plan", *args, "--controls", 0)["plan"]
            if row["measure"]}


def test_on_the_first_night_all_is_measured_and_no_store_is_made(lnt):
    build(lnt)
    for name in ("libx.so", "CMakeFiles/a.out", ".git/hook"):
        build(lnt, [name])
    lnt.write("bin/input.txt", "")
    assert lnt("plan", "bin/").splitlines() == TESTS
    assert not (lnt.folder / "lnt-analyze.db").exists()


def test_each_reason(lnt):
    settled(lnt)
    build(lnt, TESTS[:1], 2)
    submit(lnt, 2, TESTS[:1], "--binaries", "bin", samples=3)
    submit(lnt, 2, TESTS[1:2], "--binaries", "bin", status="fail")
    build(lnt, [TESTS[2], "fresh"], 2)
    expected = {"dir/t0": "few samples", "dir/t1": "failed", "dir/t2": "new hash",
                "fresh": "new test"}
    assert reasons(lnt, "bin") == expected
    assert "dir/t0" not in reasons(lnt, "bin", "--min-samples", 3)

    del expected["fresh"]
    files = [f"bin/{test}" for test in TESTS]
    assert reasons(lnt, *files) == expected
    assert reasons(lnt, "--hashes", lnt.write("hashes", lnt("hash", *files))) == expected
    assert "saves about 60 s of 86 s" in lnt.run("plan", *files).stderr


def test_times_of_one_iteration_are_not_taken_for_machine_time(lnt):
    build(lnt)
    submit(lnt, 1, TESTS, "--binaries", "bin", unit="ns")
    assert "saves 90% of the tests" in lnt.run("plan", "bin").stderr


def test_a_suspect_is_measured_until_it_is_settled(lnt):
    rows = history(samples=1, noise=0.02, steps={("t2", 30): 1.16})
    lnt("import", lnt.write_rows("h.csv", rows))
    hashes = lnt.write_rows("hashes.csv", [*rows[-12:], dict(test="t12", hash="")])
    options = ["--hashes", hashes, "--min-samples", 1]
    assert reasons(lnt, *options).items() >= {"t2": "suspect", "t12": "no hash"}.items()
    lnt("rerun", "--exec", "sh -c 'echo 1' {hash}")
    assert reasons(lnt, "--hashes", hashes).keys().isdisjoint(["t2"])


@pytest.mark.parametrize("form", ["json", "csv", "text"])
def test_skipped_tests_are_not_missing_and_controls_rotate(lnt, form):
    settled(lnt)
    controls = []
    for night in (2, 3, 4, 5, 6):
        lnt("plan", "bin", "--controls", 2, "--format", form, "--output", "plan")
        tests = lnt("plan", "bin", "--controls", 2).splitlines()
        submit(lnt, night, tests, "--plan", "plan", *["--binaries", "bin"] * (form == "text"))
        controls += tests
    assert sorted(controls) == TESTS
    report = lnt.json("report")
    assert report["findings"] == []
    assert [total["sum_after"] for total in report["totals"]] == [20]

    (lnt.folder / "bin" / TESTS[0]).unlink()
    lnt("plan", "bin", "--format", form, "--output", "plan")
    submit(lnt, 7, lnt("plan", "bin").splitlines(), "--plan", "plan", "--binaries", "bin")
    assert [(row["test"], row["verdict"]) for row in lnt.rows("report")] == [(TESTS[0], "missing")]


def test_our_hashes_stand_beside_those_of_the_results(lnt):
    build(lnt)
    submit(lnt, 1, TESTS, hash="md5")
    result = submit(lnt, 2, [*TESTS, "stray"], "--binaries", "bin", hash="md5")
    assert "no binary for test 'stray'" in result.stderr
    assert "10 not tested" in lnt("report")
    assert reasons(lnt, "bin") == {}
    same = lnt.write_rows("hashes.csv", [dict(test=test, hash="md5") for test in TESTS])
    assert reasons(lnt, "--hashes", same) == {}


@pytest.mark.parametrize("header, line", [
    ("", "{test},{hash}"), ("", "{test} {hash}"), ("", "{test}\t{hash}\r"), ("", '"{test}";{hash}'),
    ("", "{hash}  bin/{test}"), ("", "{hash} *{test}"), ("test hash\n", "{test}  {hash}"),
    ("", "{hash},{test}"), ("name,md5\n", "{test},{hash}"),
    ("Hash,size,Test\n", '{hash},1,"{test}"'),
])
def test_a_list_of_hashes_in_any_plain_layout(lnt, header, line):
    names = ["dir/a", "f<int, 2> b", "c"]
    submit(lnt, 1, names, hash="a" * 32)
    text = header + "".join(line.format(test=test, hash=digit * 32) + "\n"
                            for test, digit in zip(names, "aba")) + "\n"
    lnt.write("list.txt", text)
    for source in (["--hashes", "list.txt"], ["list.txt"], ["--hashes", "-"], ["-"]):
        assert lnt("plan", *source, "--controls", 0, stdin=text) == "f<int, 2> b\n"


def test_lit_names_and_its_filter(lnt):
    names = [f"test-suite :: {test}.test" for test in [*TESTS, "dir/t1+x"]]
    for test in [*TESTS, "dir/t1+x"]:
        lnt.write(f"bin/{test}.test", "")
    build(lnt, ["dir/t1+x", "tools/fpcmp"])
    settled(lnt, [*names, names[1] + ":BM_one/8"])
    assert reasons(lnt, "bin") == {}
    build(lnt, ["dir/t1", "dir/t1+x"], 2)
    assert len(reasons(lnt, "bin")) == 3
    expression = lnt("plan", "bin", "--controls", 0, "--filter", "lit").removesuffix("\n")
    assert [name for name in names if re.search(expression, name)] == [names[1], names[-1]]


def test_a_mapping_file_covers_other_layouts(lnt):
    build(lnt, ["sorts", "maps"])
    lnt.write("map.csv", "test,binary\nBM_sort/*,sorts\nBM_map,maps\n")
    submit(lnt, 1, ["BM_sort/1", "BM_sort/2", "BM_map"], "--binaries", "bin", "--map", "map.csv")
    build(lnt, ["sorts"], 2)
    assert list(reasons(lnt, "bin", "--map", "map.csv")) == ["BM_sort/1", "BM_sort/2"]


@pytest.mark.full
def test_google_benchmark_takes_its_filter(lnt):
    source = ("#include <benchmark/benchmark.h>\n"
              "template <class T> void f(benchmark::State &s) { for (auto _ : s) {} }\n"
              "BENCHMARK(f<int *>)->Arg(1)->Arg(10)->Arg(11); BENCHMARK_MAIN();")
    program = pathlib.Path(lnt.folder, "p")
    subprocess.run(["g++", lnt.write("p.cc", source), "-lbenchmark", "-o", program], check=True)
    submit(lnt, 1, ["f<int *>/1", "f<int *>/10"], hash="a")
    lnt.write("hashes.csv", "test,hash\nf<int *>/1,a\nf<int *>/10,b\n")
    expression = lnt("plan", "--hashes", "hashes.csv", "--controls", 0,
                     "--filter", "google-benchmark").strip()
    listed = subprocess.check_output(
        [program, "--benchmark_list_tests", f"--benchmark_filter={expression}"], text=True)
    assert listed.splitlines() == ["f<int *>/10", "f<int *>/11"]


def test_mistakes_are_named_and_store_nothing(lnt):
    build(lnt)
    assert "no programs" in lnt.error("plan")
    assert "no binary 'absent'" in lnt.error("plan", "absent")
    assert "lit or google-benchmark" in lnt.error("plan", "bin", "--filter", "x")
    assert "two hashes" in lnt.error("plan", "--hashes", lnt.write("h", "test,hash\na,1\na,2\n"))
    assert "line 2" in lnt.error("plan", "--hashes", lnt.write("h", "a 1\nb\n"))
    assert "two columns" in lnt.error("plan", "--hashes", lnt.write("h", "a,ff,3\n"))
    lnt.write_rows("many.csv", history(nights=2))
    assert "describe one run" in lnt.error("import", "many.csv", "--binaries", "bin")
    lnt.write("one.csv", "test,value\na,1\n")
    lnt.write("cut.json", json.dumps(lnt.json("plan", "bin"))[:-9])
    assert "not the whole JSON" in lnt.error("import", "one.csv", "--plan", "cut.json")
    assert not (lnt.folder / "lnt-analyze.db").exists()


@pytest.mark.parametrize("rows, message", [("a,x\na,y\n", "two binaries"), ("a,\n", "needs both")])
def test_mistakes_in_a_mapping_file_are_named(lnt, rows, message):
    assert message in lnt.error("plan", "--map", lnt.write("map.csv", f"test,binary\n{rows}"))


def test_each_machine_has_its_own_plan(lnt):
    build(lnt)
    for machine, tests in ("a", TESTS), ("b", TESTS[1:]):
        submit(lnt, 1, tests, "--binaries", "bin", "--machine", machine)
    assert "--machine" in lnt.error("plan", "bin")
    assert [len(reasons(lnt, "bin", "--machine", machine)) for machine in "abc"] == [0, 1, 10]
