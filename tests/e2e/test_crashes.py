"""A harness that crashed has failed, whether or not it named the test."""
import json
import shutil
import subprocess

import pytest

from reading import Read

GO = "pkg: p\n" + "".join(f"Benchmark{name}-4 \t1000\t5 ns/op\n" for name in "ABCD")
STACK = "\n\ngoroutine 7 [running]:\n{}(0xc000100000)\n\t/src/p_test.go:20 +0x1d\n"
GO_END = "exit status 2\nFAIL\tp\t1.2s\nFAIL\n"
LIBTEST = "running 3 tests\ntest a ... bench:  5 ns/iter (+/- 1)\n"
CRITERION = "Benchmarking a: Analyzing\na       time:   [1.0 ns 1.1 ns 1.2 ns]\n"
PANIC = "thread 'main' (71) panicked at benches/b.rs:4:8:\nboom\n"
BENCH_FAILED = "error: bench failed, to rerun pass `--bench b`\n"
GOOGLE = '{"context": {"num_cpus": 2},\n"benchmarks": [\n'
GOOGLE_ROW = '{"name": "a", "real_time": 1, "cpu_time": 1}'
PERF = "\n Performance counter stats for './a':\n\n   7      page-faults\n"


def events(text):
    return "".join(json.dumps(dict(Action="output", Output=line), separators=(",", ":")) + "\n"
                   for line in text.splitlines(keepends=True))


def hyperfine(*codes):
    return json.dumps(dict(results=[dict(command="a", times=[1] * len(codes), exit_codes=codes)]))


OUTPUTS = {
    "go: a panic before the name": (
        GO + "panic: x" + STACK.format("p.BenchmarkJ") + GO_END, {"p.BenchmarkJ-4"}),
    "go: a panic after the first iteration": (
        GO + "BenchmarkJ-4 \t0\tNaN ns/op\npanic: x" + STACK.format("p.f") + GO_END,
        {"p.BenchmarkJ-4"}),
    "go: PASS before the panic": (
        GO + "BenchmarkJ-4 \t       1\nPASS\npanic: x" + STACK.format("p.BenchmarkJ") + GO_END,
        {"p.BenchmarkJ-4"}),
    "go: it exits before the panic is reported": (
        "pkg: p\nBenchmarkA-4 \t1\t5 ns/op\nBenchmarkJ-4 \t       1\nPASS\nok  \tp\t1s\n",
        {"p.BenchmarkJ-4"}),
    "go: a benchmark prints a number": (GO + "BenchmarkJ-4 \t7\n  1000\t5 ns/op\nPASS\n", set()),
    "go: a panic in a test binary": (GO + "panic: x" + STACK.format("p.f"), {"p.(harness)"}),
    "go: a panic after a failure": (
        GO + "--- FAIL: BenchmarkE\nfatal error: x" + STACK.format("p.f") + GO_END,
        {"p.BenchmarkE-4", "p.(harness)"}),
    "go: a timeout": (
        "panic: test timed out after 1s" + STACK.format("testing.f") + GO_END, {"p.(harness)"}),
    "go: log.Fatal": (GO + "no data\n" + GO_END, {"p.(harness)"}),
    "go: a signal": (GO + "signal: killed\nFAIL\tp\t0.1s\nFAIL\n", {"p.(harness)"}),
    "go: killed with go itself": (GO + "BenchmarkJ-4 \t", {"p.BenchmarkJ-4"}),
    "go: a failed unit test": ("--- FAIL: TestX (0.00s)\nFAIL\n" + GO_END, {"p.(harness)"}),
    "go: a package does not build": (
        "FAIL\tq [build failed]\n" + GO + "PASS\nok  \tp\t1s\nFAIL\n", {"q.(harness)"}),
    "go: events": (events(GO + GO_END), {"p.(harness)"}),
    "go: one failure is one": (GO + "--- FAIL: BenchmarkE\nFAIL\n" + GO_END, {"p.BenchmarkE-4"}),
    "go: a benchmark prints 'panic'": (GO + "panic: recovered\nPASS\nok  \tp\t1s\n", set()),
    "libtest: an abort": (LIBTEST + BENCH_FAILED, {"(harness)"}),
    "libtest: an abort, without standard error": (LIBTEST, {"(harness)"}),
    "libtest: an abort after the name": (LIBTEST + "test b ... " + BENCH_FAILED, {"b"}),
    "libtest: one failure is one": (
        LIBTEST + "test b ... FAILED\n" + PANIC + "test result: FAILED.\n" + BENCH_FAILED, {"b"}),
    "cargo: it does not build": ("error: could not compile `r` (bench \"b\")\n", {"(harness)"}),
    "criterion: a panic": (
        CRITERION + "Benchmarking b: Warming up for 3.0 s\n" + PANIC + BENCH_FAILED, {"b"}),
    "criterion: a panic in the setup": (CRITERION + PANIC, {"(harness)"}),
    "criterion: a panic that was caught": (PANIC + CRITERION, set()),
    "criterion: late progress": (CRITERION + "Benchmarking a: Analyzing\n", set()),
    "google: after a row": (GOOGLE + GOOGLE_ROW, {"(harness)"}),
    "google: before any row": (GOOGLE, {"(harness)"}),
    "hyperfine: a signal": (hyperfine(0, 0, 139, 0), {"a"}),
    "hyperfine: a signal with no code": (hyperfine(0, None, 0), {"a"}),
    "hyperfine: an access violation on Windows": (hyperfine(0, -1073741819, 0), {"a"}),
    "jmh: no benchmark is left": (
        '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"\r\n',
        {"(harness)"}),
    "hyperfine: most runs": (hyperfine(1, 0, 1), {"a"}),
    "perf: a signal": ("./a: Segmentation fault\n" + PERF, {"(harness)"}),
    "lit: a timeout": (json.dumps(dict(tests=[dict(name="s :: a.test", code="TIMEOUT")])), {"a"}),
}


@pytest.mark.parametrize("name", OUTPUTS)
def test_what_has_failed(lnt, name):
    text, failed = OUTPUTS[name]
    assert Read(lnt, lnt.write("out", text)).tests(status="fail") == failed


def test_a_file_that_ends_inside_a_row_is_damaged(lnt):
    assert "cut off" in lnt.error("import", lnt.write("out", GOOGLE + GOOGLE_ROW[:-4]))


def test_a_test_that_lit_did_not_get_to_is_missing(lnt):
    for name, code in ("old", "PASS"), ("new", "SKIPPED"):
        lnt.write(name, json.dumps(dict(tests=[
            dict(name="a", code="PASS", metrics=dict(exec_time=1)), dict(name="b", code=code)])))
    assert "no result for 1 of 2 tests" in lnt("compare", "old", "new", "--check", status=3)


def test_a_crash_fails_every_check_and_the_next_whole_run_fixes_it(lnt):
    whole, crashed = lnt.write("whole", GO), lnt.write("crashed", GO + GO_END)
    lnt("compare", whole, crashed, "--check", status=1)
    for revision in range(1, 11):
        lnt("import", whole, "--revision", revision)
    lnt("report", crashed, "--check", status=1)
    lnt("import", crashed, "--revision", 11)
    lnt("report", "--check", status=1)
    lnt("import", whole, "--revision", 12)
    row, = lnt.rows("report", "--check")
    assert (row["test"], row["verdict"]) == ("p.(harness)", "fixed")


@pytest.mark.full
def test_a_real_google_benchmark_that_aborts(lnt):
    source = lnt.write("b.cc", """#include <benchmark/benchmark.h>
        #include <cstdlib>
        static void fine(benchmark::State &state) { for (auto _ : state) {} }
        static void broken(benchmark::State &) { std::abort(); }
        BENCHMARK(fine); BENCHMARK(broken); BENCHMARK_MAIN();""")
    subprocess.run(["g++", source, "-lbenchmark", "-lpthread"], cwd=lnt.folder, check=True)
    subprocess.run(["./a.out", "--benchmark_min_time=0.001", "--benchmark_out=out.json"],
                   cwd=lnt.folder, capture_output=True)
    got = Read(lnt, "out.json")
    assert (got.tests(status="pass"), got.tests(status="fail")) == ({"fine"}, {"(harness)"})


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
@pytest.mark.parametrize("crash", ['panic("x")', "os.Exit(1)", "syntax error"])
def test_a_real_go_benchmark_that_crashes(lnt, crash):
    lnt.write("go.mod", "module p\n")
    lnt.write("p_test.go", f"""package p
        import ("os"; "testing")
        func BenchmarkA(b *testing.B) {{ os.Getpid() }}
        func BenchmarkB(b *testing.B) {{ {crash} }}""")
    done = subprocess.run(["go", "test", "-bench=.", "-benchtime=1x"], cwd=lnt.folder,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert len(Read(lnt, lnt.write("out", done.stdout)).tests(status="fail")) == 1
