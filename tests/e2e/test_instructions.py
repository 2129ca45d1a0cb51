"""`instructions = yes` stores a count beside the time, from the PMU or from valgrind."""
import shutil

import pytest

from projects import SPIN, Project

BUILD = "[build]\ncommand = cc -O1 -static spin.c -o {build}/spin\n"


def counts(lnt, revision):
    return {row["test"]: float(row["value"]) for row in lnt.rows("export", "--revision", revision)
            if row["metric"] == "instructions"}


@pytest.mark.full
def test_the_count_follows_the_work_of_all_processes(lnt):
    project = Project(lnt, BUILD + """
        [benchmark one]
        time = {build}/spin 4
        instructions = yes
        [benchmark children]
        read = sh -c '{build}/spin 4; {build}/spin 4; echo 1'
        instructions = yes
        [benchmark harness]
        read = sh -c '{build}/spin 12; echo test,value; echo inner,1'
        instructions = yes
        [benchmark uncounted]
        time = {build}/spin 1""", {"spin.c": SPIN})
    lnt("run")
    found = counts(lnt, project.first)
    assert 4 * 4e6 < found["one"] < 10 * 4e6  # a step has a load, a store, a sum and a branch
    assert found == pytest.approx(
        {"one": found["one"], "children": 2 * found["one"], "harness": 3 * found["one"]}, rel=0.05)


@pytest.mark.full
def test_more_instructions_are_reported_though_the_time_is_the_same(lnt):
    project = Project(lnt, BUILD + "[benchmark t]\nread = sh -c '{build}/spin $(cat n); echo 1'\n"
                      "instructions = yes", {"spin.c": SPIN, "n": "2"})
    lnt("run")
    project.commit({"n": "4"})
    [row] = [row for row in lnt.rows("run") if row["test"] == "t"]
    assert row["metric"] == "instructions" and 0.8 < float(row["change"]) < 1
    assert row["verdict"] == "regressed"


@pytest.mark.full
def test_debug_information_that_valgrind_cannot_read_is_no_obstacle(lnt):
    project = Project(lnt, "[build]\ncommand = clang -O1 -gdwarf-5 more.c spin.c -o {build}/spin\n"
                      "[benchmark t]\ntime = {build}/spin 1\ninstructions = yes",
                      {"spin.c": SPIN, "more.c": "int more(int a) { return a + 1; }\n"})
    lnt("run")
    assert counts(lnt, project.first)["t"] > 4e6
    [program] = lnt.folder.glob(".lnt-analyze/*/*/build/spin")
    assert b".debug_info\0" in program.read_bytes()


@pytest.mark.full
def test_valgrind_follows_no_settings_of_the_user_and_asks_no_server(lnt):
    finder = lnt.write("tools/debuginfod-find", f"#!/bin/sh\ntouch {lnt.folder}/asked\nexit 1\n")
    finder.chmod(0o755)
    (temporary := lnt.folder / "100%").mkdir()
    project = Project(lnt, BUILD + "[benchmark t]\ntime = {build}/spin 1\ninstructions = yes",
                      {"spin.c": SPIN, ".valgrindrc": "--leak-check=full\n"})
    lnt("run", env={"PATH": f"{finder.parent}:{lnt.env['PATH']}", "TMPDIR": str(temporary),
                    "DEBUGINFOD_URLS": f"file://{lnt.folder}"})
    assert counts(lnt, project.first)["t"] > 4e6
    assert not (lnt.folder / "asked").exists()


def test_a_machine_that_cannot_count_says_so_and_keeps_the_time(lnt, tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    for name in "git", "echo":
        (tools / name).symlink_to(shutil.which(name))
    project = Project(lnt, "[benchmark t]\nread = echo 1\ninstructions = yes")
    messages = lnt.run("run", env={"PATH": str(tools)}).stderr
    assert project.measured(project.first) == {"t"}
    # Only a PMU can have counted.
    assert bool(counts(lnt, project.first)) != ("valgrind is not installed" in messages)
