"""`why` and the column `cause`, on stored results and on real builds with real perf."""
import html
import os
import shutil

import pytest

from histories import history
from profiles import script
from projects import Project
from slowdowns import EDIT_OF_MAIN, HARMLESS, Planted, padding, store_regression

NIGHTS = 20


def store_counts(lnt, times, counts):
    """Stores thirty tests. Some get slower tonight, and some execute more, by these factors."""
    rows = history(30, NIGHTS, steps={(test, NIGHTS): factor for test, factor in times.items()})
    firsts = {(row["revision"], row["test"]): row for row in rows}
    rows = [dict(row, metric="execution_time") for row in rows] + [
        dict(row, metric="instructions", unit="",
             value=1e9 * (counts.get(test, 1) if revision == NIGHTS else 1))
        for (revision, test), row in firsts.items() if test != "t4"]
    lnt("import", lnt.write_rows("h.csv", rows))


def regressions(lnt):
    return [(row["test"], row["cause"]) for row in lnt.rows("report") if row["test"] != "(total)"
            and (row["verdict"], row["metric"]) == ("regressed", "execution_time")]


def test_stored_counts_give_the_cause_and_same_work_ranks_last(lnt):
    store_counts(lnt, dict(t1=4, t2=3, t3=2.5, t4=2), dict(t2=1.5, t3=0.9))
    assert regressions(lnt) == [("t2", "more work"), ("t3", "less work"), ("t4", ""),
                                ("t1", "same work")]
    lnt("report", "--check", status=1)
    assert "same work" in lnt("digest", "--format", "text")


def test_with_only_stored_results_it_names_what_is_missing(lnt):
    store_counts(lnt, dict(t2=3), dict(t2=1.5))
    why = lnt.json("why", "t2")
    assert (why["cause"], why["functions"], why["commits"]) == ("more work", [], [])
    assert all(word in " ".join(why["notes"]) for word in ("lnt-analyze.ini", "--repo"))
    assert "no open regression" in lnt.error("why", "t1")
    assert "no profiles" in lnt.error("why", "t2", "--format", "html")


def test_stored_profiles_name_the_function(lnt):
    store_counts(lnt, dict(t2=2), {})
    for revision, slow in (NIGHTS - 1, 100), (NIGHTS, 1100):
        lnt("profile", "add", lnt.write("perf.txt", script(dict(steady=900, slow=slow))),
            "--test", "t2", "--revision", revision)
    assert [function["name"] for function in lnt.json("why", "t2")["functions"]] == ["slow"]


def line_of(lnt, function):
    return (lnt.folder / function["file"]).read_text().splitlines()[function["line"] - 1]


@pytest.mark.full
@pytest.mark.parametrize("slowdown, compiler", [
    ("inlined helper", "clang"), ("more calls", "gcc"), ("shared library", "g++")])
def test_the_guilty_line_and_commit_come_first(lnt, slowdown, compiler):
    project = Planted(lnt, compiler, slowdown)
    guilty = project.plant_among_harmless(2)
    store_regression(project, 0.7)
    why = lnt.json("why", "part", env={"GIT_DIFF_OPTS": "-u9"})
    assert why["functions"][0]["name"] in project.guilty
    assert line_of(lnt, why["functions"][0]).strip() == why["functions"][0]["text"]
    assert project.edits[0][2].split()[0] in why["functions"][0]["text"]
    assert (why["cause"], why["commits"][0]["revision"]) == ("more work", guilty)
    assert len(why["commits"]) == 10
    panels = lnt("why", "part", "--format", "html").partition("<h2")[2]
    assert html.escape(why["functions"][0]["text"], quote=False) in panels


OVERLOADS = """volatile long sum, count = 20000000;
__attribute__((noinline)) void put(int n)
{
    for (long i = 0; i < n; i++)
        sum += i;
}

__attribute__((noinline)) void put(double n)
{
    for (long j = 0; j < n; j++)
        sum += j;
}

int main() { put((int)count); put(count / 2.0); }
"""


@pytest.mark.full
@pytest.mark.parametrize("slower, line, harmless", [("i", 4, "j"), ("j", 10, "i")])
def test_overloads_are_told_apart_in_a_file_of_any_name(lnt, slower, line, harmless):
    project = Project(lnt, "[build]\ncommand = g++ -O2 -g changes.cc -o {build}/p\n"
                           "[benchmark part]\ntime = {build}/p\n", {"changes.cc": OVERLOADS})
    source = OVERLOADS.replace(f"{slower} < n", f"{slower} < 8 * n")
    guilty = project.commit({"changes.cc": source})
    project.commit({"changes.cc": source.replace(f"+= {harmless}", f"-= {harmless}")})
    store_regression(project, 3)
    why = lnt.json("why", "part")
    assert (why["functions"][0]["line"], why["commits"][0]["revision"]) == (line, guilty)


SUMS = """#include <numeric>
static long values[1000];
static volatile long sum, count = 500;
__attribute__((noinline)) void total()
{
    for (int round = 0; round < 40000; round++)
        sum = std::accumulate(values, values + count, sum);
}

int main(int n, char **) { values[n] = n; total(); }
"""


@pytest.mark.full
def test_without_perf_a_function_answers_for_the_library_code_in_it(lnt):
    project = Project(lnt, "[build]\ncommand = g++ -O2 -g p.cc -o {build}/p\n"
                           "[benchmark part]\ntime = {build}/p\n", {"p.cc": SUMS})
    project.commit({"p.cc": SUMS.replace("40000", "240000")})
    store_regression(project, 5)
    lnt.write(".git/tools/perf", "#!/bin/sh\nexit 1\n").chmod(0o755)
    why = lnt.json("why", "part", env={"PATH": f"{lnt.folder}/.git/tools:{os.environ['PATH']}"})
    assert (why["functions"][0]["name"], why["functions"][0]["file"]) == ("total", "p.cc")


@pytest.mark.full
def test_code_that_only_moved_is_layout(lnt):
    project = Planted(lnt, "clang", "one loop of four")
    project.apply(padding(100) + HARMLESS[5])
    store_regression(project, 0.2)
    assert "probably did nothing wrong" in lnt("why", "part")
    assert regressions(lnt) == [("part", "layout")]


@pytest.mark.full
def test_an_edit_of_an_outer_caller_is_no_sign_of_more_work(lnt):
    project = Planted(lnt, "gcc", "one loop of four")
    project.apply(padding(100) + EDIT_OF_MAIN)
    store_regression(project, 0.2)
    assert lnt.json("why", "part")["recompiled"] == ["main"]
    assert [(row["cause"], row["function"]) for row in lnt.rows("report")
            if row["test"] == "part"] == [("same work", "")]


@pytest.mark.full
def test_nor_is_it_where_the_slowdown_is_as_small_as_that_callers_own_time(lnt):
    project = Planted(lnt, "gcc", "one loop of four")
    project.first = project.apply([("main.c", "i < SIZE; i++)\n        table.values[i]",
                                    "i < SIZE * 500; i++)\n        table.values[i % SIZE]")])
    project.apply(padding(100) + EDIT_OF_MAIN)
    store_regression(project, 0.02)
    why = lnt.json("why", "part")
    assert (why["recompiled"], why["cause"]) == (["main"], "same work")


@pytest.mark.full
def test_a_night_names_the_line_and_builds_only_the_likeliest_commit(lnt):
    project = Planted(lnt, "gcc", "lost vectorisation")
    lnt("run")
    guilty = project.plant_among_harmless(7)
    night = lnt.run("run")
    built = {line.split()[-1] for line in night.stderr.splitlines() if "building" in line}
    assert built == {project.git("rev-parse", "--short=12", name)
                     for name in (project.first, f"{guilty}^", guilty, "HEAD")}
    [row] = [row for row in lnt.rows("report") if row["test"] == "part"]
    assert "volatile" in line_of(lnt, dict(row, line=int(row["line"])))
    for text in night.stdout, lnt("digest", "--format", "text"), lnt("digest", "--format", "html"):
        assert f"{guilty[:12]}, scale (parts.c:{row['line']})" in text
    assert "volatile unsigned" in lnt("why", "part", "--format", "html")


@pytest.mark.full
def test_without_perf_and_debug_information_it_gives_what_it_can(lnt, tmp_path_factory):
    project = Planted(lnt, "gcc", "one loop of four", "-g0")
    project.apply(project.edits)
    store_regression(project, 0.6)
    tools = tmp_path_factory.mktemp("tools")
    (tools / "perf").symlink_to(shutil.which("false"))
    why = lnt.json("why", "part", env={"PATH": f"{tools}:{lnt.env['PATH']}"})
    assert [why["functions"][0][key] for key in ("name", "line")] == ["four_passes", None]
    assert all(word in " ".join(why["notes"]) for word in ("perf cannot record", "with -g"))
