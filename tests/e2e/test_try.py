"""`try` on patches. Benchmarks print the numbers in files, but for one that is timed."""
import pytest

from projects import SPIN, Project

SETTINGS = ("[build]\ncommand = sh build.sh && cp -r b {build}\n"
            "[benchmark each]\neach = b/*\nread = cat {build}/{file}\n")
FILES = {"build.sh": "true\n", **{f"b/{name}": "1\n" for name in "abcd"}}
BROKEN = {"build.sh": "echo 'x.c:1: error: no such type'; false\n"}


@pytest.fixture
def project(lnt):
    return Project(lnt, SETTINGS, FILES)


def verdicts(lnt, *args, **options):
    return {row["test"]: row["verdict"] for row in lnt.rows("try", *args, **options)}


def test_a_readme_passes_and_no_store_is_made(lnt, project):
    project.edit({"README": "words"})
    text = lnt("try")
    assert "no regressions" in text and "unchanged: 4 tests" in text
    assert project.git("status", "--short", "--ignored") == "?? README\n!! .lnt-analyze/"


def test_each_changed_test_gets_a_row_in_every_format(lnt, project):
    project.edit({"b/a": "2\n", "b/b": "0.5\n", "b/c": "1.0\n"})
    assert verdicts(lnt, status=1) == {"b/a": "regressed", "b/b": "improved", "b/c": "unchanged"}
    worst = lnt.json("try", status=1)["findings"][0]
    assert (worst["change"], worst["cause"], worst["files"]) == (1, "input", "b/a")
    for format in "text", "markdown", "html":
        text = lnt("try", "--format", format, status=1)
        assert "+100.0%" in text and "input changed: b/a" in text


def test_an_unchanged_test_is_not_named_as_a_mover_of_the_total(lnt, project):
    project.edit({"b/a": "2\n", "b/b": "1.001\n"})
    assert verdicts(lnt, status=1) == {"b/a": "regressed", "b/b": "unchanged"}
    total, = lnt.json("try", status=1)["totals"]
    assert [mover["test"] for mover in total["movers"]] == ["b/a"]


def test_a_patch_answers_only_for_what_began_with_it(lnt, project):
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"b/a": "2\n"})
    project.git("checkout", "-q", "main")
    project.commit({"b/b": "0.5\n"})
    project.git("checkout", "-q", "topic")
    assert verdicts(lnt, status=1) == {"b/a": "regressed"}
    assert verdicts(lnt, "--base", "main", status=1) == {"b/a": "regressed", "b/b": "regressed"}
    assert verdicts(lnt, "--base", "HEAD") == {}
    assert "cannot find revision" in lnt.error("try", "--base", "nonsense")


def test_a_dry_run_names_the_base_and_builds_nothing(lnt, project):
    text = lnt("try", "--dry-run")
    assert project.first in text and "sh build.sh" in text
    assert not (lnt.folder / ".lnt-analyze").exists()


def test_untracked_files_count_and_ignored_ones_do_not(lnt, project):
    project.edit({"b/new": "1\n", "b/ignored.db": "1\n", "b/a": None})
    assert verdicts(lnt) == {"b/new": "new", "b/a": "missing"}


def test_a_patch_that_removes_much_of_the_suite_cannot_pass(lnt, project):
    project.edit({"b/a": None, "b/b": None})
    assert "2 of 4 tests, which the patch removes" in lnt("try", status=3)


def test_a_suite_without_tests_cannot_pass(lnt):
    Project(lnt, "[benchmark each]\neach = nothing/*\nread = cat {file}\n")
    result = lnt.run("try", status=3)
    assert "no file matches" in result.stderr and "nothing to compare" in result.stdout


def test_only_a_failure_that_begins_with_the_patch_fails_it(lnt, project):
    lnt("try")  # A command that has never worked is not known to stand for a single test.
    project.commit({"b/a": "words", "b/b": "words"})
    project.edit({"b/a": "1\n"})
    assert verdicts(lnt) == {"b/a": "fixed"}
    project.edit({"b/c": "words", "b/new": "words"})
    assert verdicts(lnt, status=1) == {"b/a": "fixed", "b/c": "failed",
                                       "b/new (harness)": "failed"}


def test_a_failure_during_the_experiment_fails_the_patch(lnt):
    project = Project(lnt, "[benchmark t]\nread = sh t.sh\n", {"t.sh": "echo 1\n"})
    project.edit({"t.sh": "echo >>calls; [ $(wc -l <calls) = 4 ] && exit 7; echo 1\n"})
    row, = lnt.rows("try", status=1)
    assert row["verdict"] == "failed" and "exited with 7" in row["remarks"]


def test_a_patch_that_does_not_build_is_one_failure(lnt, project):
    project.edit(BROKEN)
    row, = lnt.rows("try", status=1)
    assert (row["test"], row["verdict"]) == ("(build)", "failed")
    assert "x.c:1: error: no such type" in row["remarks"]


@pytest.mark.parametrize("base, patch", [
    (BROKEN, {}), (BROKEN, FILES), (FILES, {"build.sh": "exit 125\n"})])
def test_tests_that_were_not_built_never_pass(lnt, base, patch):
    project = Project(lnt, SETTINGS + "[benchmark script]\nread = echo 1\n", {**FILES, **base})
    project.edit(patch)
    assert "4 of 5 tests, for want of a build" in lnt("try", status=3)


def test_the_tests_of_a_harness_are_paired_by_name(lnt):
    def table(**values):
        return {"r.csv": "test,value,unit\n" + "".join(f"{k},{v},s\n" for k, v in values.items())}

    project = Project(lnt, "[benchmark h]\nread = cat r.csv\n", table(a=1, b=1, c=1, old=1))
    project.edit(table(new=1, c=1, b=2, a=1))
    assert verdicts(lnt, status=1) == {"a": "unchanged", "b": "regressed", "c": "unchanged",
                                       "old": "missing", "new": "new"}


def test_each_machine_is_judged(lnt):
    project = Project(lnt, "[benchmark t]\nread = sh t.sh\n[machine x]\nenvironment = K=1\n"
                           "[machine y]\nenvironment = K=2\n", {"t.sh": "echo $K\n"})
    project.edit({"t.sh": "echo $((K * K))\n"})
    assert [(row["machine"], row["verdict"]) for row in lnt.rows("try", status=1)] == [
        ("x", "unchanged"), ("y", "regressed")]
    assert verdicts(lnt, "--machine", "x") == {"t": "unchanged"}


@pytest.mark.full
def test_a_timed_program_that_does_four_times_the_work_regresses(lnt):
    project = Project(lnt, "[build]\ncommand = cc spin.c -o {build}/spin\n"
                           "[benchmark spin]\ntime = {build}/spin 5\n", {"spin.c": SPIN})
    project.edit({"spin.c": SPIN.replace("1000000", "4000000")})
    row, = lnt.rows("try", status=1)
    assert (row["verdict"], row["files"]) == ("regressed", "spin") and float(row["change"]) > 1


def test_a_figure_that_only_follows_the_speed_is_not_judged(lnt, project):
    project.commit({"b/a": "BenchmarkA 1 20 ns/op 5 allocs/s\n"})
    project.edit({"b/a": "BenchmarkA 1 10 ns/op 10 allocs/s\n"})
    assert {row["metric"]: row["verdict"] for row in lnt.rows("try")} == {
        "execution_time": "improved", "allocs/s": "unchanged"}
