"""Whether `why` names the guilty function and commit, and tells more work from a new layout.

Each slowdown lies among nine harmless commits. Its size is measured with `try`, and a regression of
that size is then stored, so that `why` meets it before any bisection.
"""
import itertools
import json
import subprocess
import time

import timing
from program import BINARY, Program
from slowdowns import EDIT_OF_MAIN, HARMLESS, SLOWDOWNS, Planted, padding, store_regression

COMPILERS = ["gcc", "clang", "g++", "clang++"]
LARGE_BYTES = 50_000_000


def measured_change(project):
    with project.lnt.start("try", "--base", project.first, "--format", "json",
                           stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        return json.load(process.stdout)["findings"][0]["change"]


def ask_why(project, change):
    store_regression(project, change)
    began = time.perf_counter()
    return project.lnt.json("why", "part"), time.perf_counter() - began


def slow_down(folder, number, slowdown, compiler):
    folder.mkdir()
    project = Planted(Program(folder), compiler, slowdown)
    guilty = project.plant_among_harmless(number * 7 % 10)
    change = measured_change(project)
    why, seconds = ask_why(project, change)
    first = (why["functions"] or [dict(name=None, file=None, line=None)])[0]
    right = (first["name"] in project.guilty, why["commits"][0]["revision"] == guilty)
    print(f"{slowdown:22}{compiler:9}{change:+6.0%}  {why['cause'] or '':10}{seconds:5.1f} s  "
          f"{first['name']} ({first['file']}:{first['line']})"
          f"{'' if right[0] else '  WRONG FUNCTION'}{'' if right[1] else '  WRONG COMMIT'}",
          flush=True)
    return (*right, why["cause"] == "layout")


def move(folder, number, edits):
    """Moves the hot code, and claims that this cost 5%."""
    folder.mkdir()
    slowdown, compiler = list(SLOWDOWNS)[number % 6], COMPILERS[number % 4]
    project = Planted(Program(folder), compiler, slowdown, "-no-pie -w" * (number >= 8))
    project.apply(padding(24 + 331 * number) + HARMLESS[5] + HARMLESS[4] * (number % 2) + edits)
    why, _ = ask_why(project, 0.05)
    print(f"moved: {slowdown:22}{compiler:9}{why['cause']}", flush=True)
    return why["cause"]


def write_ballast(folder):
    """An object file of many functions with debug information, which nothing calls."""
    (folder / "ballast.c").write_text("".join(
        f"__attribute__((used)) static int f{i}(int *p, int n) {{ int s = 0;\n"
        f"while (n--) s = s * {i + 3} + p[n];\nreturn s; }}\n" for i in range(1000)))
    subprocess.run(["cc", "-O2", "-g", "-c", "ballast.c"], cwd=folder, check=True)
    subprocess.run(["cc", "-shared", "ballast.o", "-o", "linked"], cwd=folder, check=True)
    copies = LARGE_BYTES // (folder / "linked").stat().st_size * 11 // 10
    subprocess.run(["ld", "-r", "-o", "large.o", *["ballast.o"] * copies], cwd=folder, check=True)
    return folder / "large.o"


def time_large(folder):
    """Both builds exist already, as they do after `run`."""
    ballast = write_ballast(folder)
    (folder := folder / "large").mkdir()
    project = Planted(Program(folder), "gcc", "one loop of four")
    project.apply([("lnt-analyze.ini", "{source}/main.c", f"{{source}}/main.c {ballast}")]
                  + project.edits)
    why, _ = ask_why(project, 0.6)
    programs = list(folder.glob(".lnt-analyze/**/parts"))
    assert len(programs) == 2 and why["functions"][0]["name"] in project.guilty
    commands = [words for program in programs for words in (
        ["perf", "record", "-N", "-e", "cpu-clock", "--call-graph", "dwarf", program,
         *SLOWDOWNS["one loop of four"][:2]], ["perf", "report", "--stdio"])]
    timing.show(f"why on two programs of {programs[0].stat().st_size / 1e6:.0f} MB",
                timing.measure([BINARY, "why", "part"], repeats=3, cwd=folder),
                "one perf record and report of each",
                timing.measure(*commands, repeats=3, cwd=folder), 2)


def main(folder):
    time_large(folder)
    cases = list(itertools.product(SLOWDOWNS, COMPILERS))
    results = [slow_down(folder / f"slow{i}", i, *case) for i, case in enumerate(cases)]
    functions, commits, layouts = map(sum, zip(*results))
    print(f"of {len(cases)} slowdowns, the function is first in {functions}, the commit in "
          f"{commits}, and {layouts} are called layout")
    for name, edits in ("moves", []), ("moves with an edit of main", EDIT_OF_MAIN):
        causes = [move(folder / f"{name.replace(' ', '-')}{i}", i, edits) for i in range(10)]
        print(f"of {len(causes)} {name}, {causes.count('layout')} are layout and "
              f"{causes.count('more work')} more work")
