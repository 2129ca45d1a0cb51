"""The nights of `run`. Each benchmark prints the number in a file, so no test depends on timing."""
import shutil

import pytest

from projects import Project
from repositories import Repository

BUILD = "[build]\ncommand = sh build.sh && cp -r b {build}\n"
SETTINGS = BUILD + "[benchmark each]\neach = b/*\nread = cat {build}/{file}\n"
FILES = {"build.sh": "true\n", "b/a": "1\n", "b/b": "2\n", "b/c": "3\n"}
BROKEN = {"build.sh": "echo 'x.c:1: error: no such type'; echo done; false\n"}


def begin(lnt, settings=SETTINGS, files=None):
    """A project whose first commit has been measured."""
    project = Project(lnt, settings, {**FILES, **(files or {})})
    lnt("run")
    return project


def findings(lnt, *args, **options):
    """The verdict and the state of each finding of a command, by test."""
    return sorted((row["test"], row["verdict"], row["state"])
                  for row in lnt.rows(*args, **options))


def regression(lnt, *args, **options):
    row, = [row for row in lnt.rows(*args, **options) if row["verdict"] == "regressed"]
    return row


def idle(project, count=1):
    """Commits that change no test."""
    return [project.commit({"README": str(project.git.count)}) for _ in range(count)]


def test_the_first_night_measures_all_and_cannot_tell(lnt):
    project = Project(lnt, SETTINGS, FILES)
    result = lnt.run("run", "--check", status=3)
    assert project.measured(project.first) == {"b/a", "b/b", "b/c"}
    assert "lnt-analyze run A..B" in result.stdout and "import" not in result.stdout
    assert "build: sh build.sh" in result.stderr and "cat {build}/{file}" in result.stderr


def test_a_night_without_a_change_measures_one_control(lnt):
    project = begin(lnt)
    commit, = idle(project)
    assert "no regressions" in lnt("run", "--check")
    assert len(project.measured(commit)) == 1


def test_the_totals_of_a_night_are_not_moved_by_the_load_of_the_machine(lnt):
    script = 'awk "BEGIN { print $(cat $1) * $LOAD }"\n'
    settings = SETTINGS.replace("cat {build}", "sh loaded.sh {build}")
    project = Project(lnt, settings, {**FILES, "loaded.sh": script})
    lnt("run", env={"LOAD": "2"})
    project.commit({"b/a": "8\n", "b/b": "2.0\n"})
    night = lnt.run("run", env={"LOAD": "1"})
    assert "geomean +100.0% (build against build)" in night.stdout
    assert "b/b: unchanged" in night.stderr
    total, = lnt.json("report")["totals"]
    assert (total["sum_before"], total["sum_after"]) == pytest.approx((6, 13))
    assert [mover["test"] for mover in total["movers"]] == ["b/a"]
    assert "sum 6 s → 13 s" in lnt("report", "--format", "html")

    idle(project)
    total, = lnt.json("run", env={"LOAD": "3"})["totals"]
    assert (total["geomean_change"], total["movers"], total["paired"]) == (0, [], True)

    project.commit(BROKEN)
    assert "Totals" not in lnt("run")


def test_a_dry_run_lists_the_commands_and_leaves_nothing(lnt):
    project = Project(lnt, SETTINGS, FILES)
    text = lnt("run", "--dry-run")
    assert project.first in text and "sh build.sh" in text and "cat {build}/{file}" in text
    assert project.git("status", "--short", "--ignored") == ""


def test_the_culprit_is_in_every_output_and_survives_a_merge(lnt):
    project = begin(lnt)
    idle(project, 2)
    project.commit(BROKEN)
    project.commit({"build.sh": "true\n"})
    culprit = project.commit({"b/a": "1.5\n"}, "Cache the lookup")
    idle(project, 3)
    row = regression(lnt, "run", "--check", status=1)
    assert [row[key] for key in ("test", "culprit", "author", "subject", "cause", "files")] == [
        "b/a", culprit, "n", "Cache the lookup", "input", "b/a"]
    for command, format in [("run", "text"), ("run", "markdown"), ("run", "html"),
                            ("digest", "text"), ("digest", "html")]:
        assert f"commit {culprit[:12]} by n: Cache the lookup" in lnt(command, "--format", format)
    assert [one["culprit"] for one in lnt.json("run")["findings"]] == [culprit]
    assert "new input" in lnt("report") and "new binary" not in lnt("report")
    lnt("import", "lnt-analyze.db", "--db", "farm.db")
    assert regression(lnt, "report", "--db", "farm.db")["culprit"] == culprit


def test_unbuildable_commits_beside_the_culprit_leave_a_range(lnt):
    project = begin(lnt)
    good, = idle(project)
    project.commit({**BROKEN, "b/a": "2\n"})
    bad = project.commit({"build.sh": "true\n"})
    idle(project)
    row = regression(lnt, "run")
    assert row["culprit"] == "" and f"one of the commits {good[:12]}..{bad[:12]}" in row["remarks"]
    assert "could not be built or run" in row["remarks"]


def test_of_two_culprits_the_larger_is_named_with_its_share(lnt):
    project = begin(lnt)
    project.commit({"b/a": "1.25\n"})
    larger = project.commit({"b/a": "2\n"})
    row = regression(lnt, "run")
    assert row["culprit"] == larger and "that commit alone gives +60%" in row["remarks"]


def test_a_gradual_slowdown_blames_no_commit(lnt):
    project = begin(lnt)
    for step in range(1, 7):
        project.commit({"b/a": f"1.0{step}\n"})
    row = regression(lnt, "run")
    assert row["culprit"] == "" and "several small steps" in row["remarks"]


def test_running_again_does_nothing_even_without_the_builds(lnt):
    project = Project(lnt, SETTINGS.replace("[build]", "[build]\nkeep = 0"), FILES)
    idle(project, 2)
    project.commit({"b/a": "2\n"})
    idle(project, 3)
    span = f"{project.first}..HEAD"
    first, stored = lnt("run", span, "--check", status=1), lnt("export")
    assert len(list(lnt.folder.glob(".lnt-analyze/*/*/source"))) == 3
    again = lnt.run("run", span, "--check", status=1)
    assert (again.stdout, lnt("export")) == (first, stored)
    assert "building" not in again.stderr and "measuring" not in again.stderr


def test_a_benchmark_that_is_added_is_measured_at_the_same_commit(lnt):
    project = begin(lnt)
    project.edit({"lnt-analyze.ini": SETTINGS + "[benchmark extra]\nread = echo 5\n"})
    lnt("run")
    assert "extra" in project.measured(project.first)


def test_filling_in_counts_each_regression_once(lnt):
    project = Project(lnt, SETTINGS, FILES)
    idle(project)
    first = project.commit({"b/a": "2\n"})
    middle, = idle(project)
    second = project.commit({"b/b": "4\n"})
    last, = idle(project)
    expected = [("b/a", first), ("b/b", second)]

    def blamed():
        return sorted((row["test"], row["culprit"])
                      for row in lnt.rows("report", "--revision", last)
                      if row["verdict"] in ("regressed", "suspect"))

    lnt("run")
    for span in project.first, f"{project.first}..{middle}", f"{middle}..HEAD":
        lnt("run", span)
        assert blamed() == expected, span


def test_a_branch_keeps_its_regression_to_itself(lnt):
    project = begin(lnt)
    project.git("checkout", "-q", "-b", "topic")
    culprit = project.commit({"b/a": "2\n"})
    idle(project)
    assert regression(lnt, "run", "--check", status=1)["culprit"] == culprit
    assert lnt.json("bisect", "b/a")["culprit"] == culprit
    project.git("checkout", "-q", "main")
    idle(project)
    assert findings(lnt, "run", "--check") == []


def test_each_machine_has_its_environment_and_its_history(lnt):
    project = begin(lnt, "[benchmark t]\nread = sh t.sh\n[machine x]\nenvironment = K=1\n"
                         "[machine y]\nenvironment = K=2\n", {"t.sh": "echo $K\n"})
    project.commit({"t.sh": "echo $((K * K))\n"})
    assert findings(lnt, "run", "--machine", "x", "--check") == []
    assert regression(lnt, "run", "--check", status=1)["machine"] == "y"
    assert "has x, y" in lnt.error("run", "--machine", "z")
    assert [line.split()[:2] for line in lnt("rerun", "t").splitlines()] == [
        ["machine", "outcome"], ["x", "unchanged"], ["y", "confirmed"]]
    assert "give --machine" in lnt.error("bisect", "t")


@pytest.mark.parametrize("values", [["1"], ["1.5", "1.2", "1.001"]], ids=["revert", "gradual"])
def test_a_regression_stays_open_until_it_is_fixed(lnt, values):
    project = begin(lnt)
    culprit = project.commit({"b/a": "2\n"})
    lnt("run", "--check", status=1)
    for value in values[:-1]:
        project.commit({"b/a": value})
        row = regression(lnt, "run", "--check")
        assert (row["culprit"], row["state"]) == (culprit, "open")
        assert float(row["after"]) == pytest.approx(float(value))
    project.commit({"b/a": values[-1] + "\n"})
    assert findings(lnt, "run", "--check") == [("b/a", "improved", "raised")]


def test_a_fix_is_not_put_down_to_the_culprit_of_another_regression(lnt):
    project = begin(lnt)
    project.commit({"b/a": "2\n"})
    lnt("run")
    project.commit({"b/a": "1\n"})
    culprit = project.commit({"b/b": "4\n"})
    incidents = lnt.json("run")["incidents"]
    assert [(one["verdict"], one["culprit"], len(one["findings"])) for one in incidents] == [
        ("regressed", culprit, 1), ("improved", None, 1)]
    assert "undoes an earlier change" in lnt("report")


def test_a_broken_build_fails_once_and_never_passes(lnt):
    project = begin(lnt)
    project.commit(BROKEN)
    row, = lnt.rows("run", "--check", status=1)
    assert (row["test"], row["verdict"]) == ("(build)", "failed")
    assert "x.c:1: error: no such type" in row["remarks"]
    idle(project)
    text = lnt("run", "--check", status=3)
    assert "3 of 3 tests, for want of a build" in text and "would have shown" not in text
    project.commit({"build.sh": "true\n", "b/b": "4\n"})
    assert findings(lnt, "run", "--check", status=1) == [
        ("(build)", "fixed", "raised"), ("b/b", "regressed", "raised")]


def test_a_build_that_hangs_leaves_the_rest_to_be_measured(lnt):
    project = Project(lnt, "[build]\ncommand = sleep 600\ntimeout = 0.1s\n"
                           "[benchmark script]\nread = echo 1\n")
    assert "timed out after 0.1 s" in lnt("run", "--check", status=1)
    assert project.measured(project.first) == {"script"}


def test_a_failed_build_is_tried_again(lnt):
    project = begin(lnt)
    project.commit({"build.sh": f"test -e '{lnt.folder}/network'\n"})
    lnt("run", "--check", status=1)
    lnt.write("network", "")
    assert findings(lnt, "run", "--check") == []


def test_a_build_that_exits_with_125_skips_its_commit(lnt):
    project = Project(lnt, SETTINGS, FILES)
    project.commit({"build.sh": "exit 125\n"})
    assert "125" in lnt.error("run")
    project.commit({"build.sh": "true\n"})
    idle(project)
    assert findings(lnt, "run", f"{project.first}..HEAD", "--check") == []
    assert len({row["revision"] for row in lnt.rows("export")}) == 2


@pytest.mark.parametrize("script, reason", [
    ("echo oops >&2; exit 3", "exited with 3: oops"),
    ("kill -SEGV $$", "signal 11"),
    ("echo words", "no bare number"),
    pytest.param("sleep 600", "timed out after 2 s", marks=pytest.mark.full),
])
def test_a_benchmark_that_fails_does_not_stop_the_rest(lnt, script, reason):
    project = begin(lnt, "[benchmark t]\nread = sh t.sh\ntimeout = 2s\n" + SETTINGS,
                    {"t.sh": "echo 1\n"})
    project.commit({"t.sh": script, "b/a": "2\n"})
    rows = {row["test"]: row for row in lnt.rows("run", "--check", status=1)}
    assert (rows["t"]["verdict"], rows["b/a"]["verdict"]) == ("failed", "regressed")
    assert reason in rows["t"]["remarks"]
    project.commit({"t.sh": "echo 1\n"})
    assert ("t", "fixed", "raised") in findings(lnt, "run", "--check")


def test_a_benchmark_that_exits_with_125_is_skipped(lnt):
    project = begin(lnt, SETTINGS + "[benchmark t]\nread = sh t.sh\n", {"t.sh": "echo 1\n"})
    commit = project.commit({"t.sh": "exit 125\n"})
    assert findings(lnt, "run", "--check") == [] and "t" not in project.measured(commit)


def test_a_benchmark_that_first_fails_in_its_experiment_is_a_failure(lnt):
    project = begin(lnt, "[benchmark t]\nread = sh t.sh\n", {"t.sh": "echo 1\n"})
    project.commit({"t.sh": "echo >>calls; [ $(wc -l <calls) = 6 ] && exit 7; echo 1\n"})
    row, = lnt.rows("run", "--check", status=1)
    assert row["verdict"] == "failed" and "exited with 7" in row["remarks"]


@pytest.mark.parametrize("edit", [{"README": "x"}, {"p.c": "int edited = 1;\n"}])
def test_a_new_compiler_is_not_blamed_on_a_commit(lnt, edit):
    lnt.env["SPEED"] = "1"
    project = begin(lnt, "[build]\ncommand = cc -DSPEED=$SPEED main.c p.c -o {build}/p\n"
                         "[benchmark p]\nread = {build}/p\n",
                    {"main.c": '#include <stdio.h>\nint main(void) { printf("%d", SPEED); }\n',
                     "p.c": "int edited = 2;\n"})
    lnt.env["SPEED"] = "2"
    project.commit(edit)
    row = regression(lnt, "run")
    assert (row["cause"], row["culprit"]) == ("machine", "")


def test_renames_mutes_and_restarts_apply(lnt):
    project = begin(lnt)
    project.commit({"b/a": None, "b/z": "1\n"})
    lnt("triage", "rename", "b/a", "b/z")
    lnt("triage", "mute", "b/b")
    assert findings(lnt, "run", "--check") == []
    culprit = project.commit({"b/z": "2\n", "b/b": "4\n", "b/c": "6\n"})
    assert "b/b:" not in lnt.run("run", "--check", status=1).stderr
    lnt("triage", "restart", "b/c")
    row = regression(lnt, "run")
    assert (row["test"], row["culprit"]) == ("b/z", culprit)


def test_rerun_and_bisect_take_the_commands_from_the_file(lnt):
    project = Project(lnt, SETTINGS, FILES)
    idle(project)
    culprit = project.commit({"b/a": "2\n"}, "Slow down")
    last, = idle(project)
    for revision, value in (project.first, 1), (last, 2):
        lnt("import", lnt.write_rows("r.csv", [
            {"revision": revision, "test": test, "value": one, "unit": "s"}
            for test, one in (("b/a", value), ("b/b", 2), ("b/c", 3))]))
    assert [row["test"] for row in lnt.rows("rerun")] == ["b/a"]
    assert "cat {build}/{file}" in lnt("rerun", "--all", "--dry-run")
    assert "sh build.sh" in lnt("bisect", "b/a", "--dry-run")
    assert not (lnt.folder / ".lnt-analyze").exists()

    def outcomes(*args):
        return [(row["test"], row["outcome"]) for row in lnt.rows("rerun", *args)]

    assert outcomes("--all") == [("b/a", "confirmed")]
    assert outcomes("--all") == []
    assert outcomes("b/a") == [("b/a", "confirmed")]
    assert outcomes("b/b") == [("b/b", "unchanged")]
    found = lnt.json("bisect", "b/a")
    assert (found["culprit"], found["author"], found["subject"]) == (culprit, "n", "Slow down")
    assert regression(lnt, "report")["culprit"] == culprit
    assert "no benchmark has a test 'b/x'" in lnt.error("bisect", "b/x", "--good", "HEAD~2",
                                                        "--bad", "HEAD")


@pytest.mark.parametrize("revision, message", [
    ("nonsense", "cannot find revision 'nonsense'"),
    ("HEAD..HEAD", "holds no commit"),
    ("HEAD...HEAD", "write A..B"),
])
def test_bad_revisions(lnt, revision, message):
    Project(lnt, SETTINGS, FILES)
    assert message in lnt.error("run", revision)


def test_a_configuration_that_is_not_read_is_pointed_out(lnt):
    assert "[benchmark NAME]" in lnt.error("run")
    Project(lnt, SETTINGS, FILES)
    assert "--config" in lnt.error("run", "--db", "elsewhere/x.db")
    top, lnt.folder = lnt.folder, lnt.folder / "b"
    assert f"'{top}' has an lnt-analyze.ini" in lnt.error("run")


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in folder.rglob("*")}


def test_odd_paths_elsewhere_and_in_a_hook_leave_the_repository_untouched(lnt):
    top = lnt.folder
    lnt.folder = repository = top / "it's a \"repo\" $HOME"
    project = Project(lnt, SETTINGS, {**FILES, "b/a b'c": "1\n"})
    culprit = project.commit({"b/a b'c": "2\n"})
    project.edit({"b/b": "4\n", "untracked": "x"})
    lnt.folder, before = top, snapshot(repository)
    options = ["--db", top / "a 'store'" / "x.db", "--config", repository / "lnt-analyze.ini"]
    hook = {"GIT_DIR": f"{repository}/.git", "GIT_INDEX_FILE": f"{repository}/.git/index",
            "GIT_WORK_TREE": str(repository)}
    lnt("run", project.first, *options, env=hook)
    row = regression(lnt, "run", *options, env=hook)
    assert (row["test"], row["culprit"]) == ("b/a b'c", culprit)
    assert regression(lnt, "try", *options, env=hook, status=1)["test"] == "b/b"
    assert snapshot(repository) == before


def test_a_submodule_is_at_its_pinned_commit(lnt):
    top = lnt.folder
    library = Repository(top / "library")
    versions = []
    for value in "12":
        lnt.write("library/value", value)
        library("add", "value")
        versions.append(library.commit())
    lnt.folder = top / "project"
    project = Project(lnt, "[benchmark t]\nread = cat inner/value\n")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", library.url, "inner")
    for version in versions:
        project.git("-C", "inner", "checkout", "-q", version)
        project.git("commit", "-qam", "Pin")
    row = regression(lnt, "run", f"{project.first}..HEAD")
    assert (row["culprit"], row["files"]) == (project.git("rev-parse", "HEAD"), "inner/value")
    project.edit({"inner/value": "4"})
    assert regression(lnt, "try", status=1)["after"] == "4"


def upstream(lnt):
    """A project in a folder of its own, and a function that clones it to where `lnt` runs next."""
    top = lnt.folder
    lnt.folder = top / "upstream"
    project = Project(lnt, SETTINGS, FILES)

    def clone(name, *options):
        project.git("clone", "-q", *options, project.git.url, top / name)
        lnt.folder = top / name
        return top / name
    return project, clone


def test_a_fresh_shallow_clone_each_night_still_reports(lnt):
    store = ["--db", lnt.folder / "x.db", "--config", "lnt-analyze.ini"]
    project, clone = upstream(lnt)
    clone("monday", "--depth", 1)
    lnt("run", *store)
    assert "--unshallow" in lnt.error("run", "HEAD~1", *store)
    lnt.folder = project.git.folder
    culprit = project.commit({"b/a": "2\n"})
    clone("tuesday", "--depth", 1)
    assert lnt.run("run", *store).stderr.count("cannot place") == 1
    row = regression(lnt, "run", *store)
    assert row["culprit"] == "" and "--unshallow" in row["remarks"]
    clone("whole")
    row = regression(lnt, "run", *store)
    assert row["culprit"] == culprit and "--unshallow" not in row["remarks"]


def test_an_earlier_commit_that_is_gone_with_its_build_leaves_a_doubt(lnt):
    store = ["--db", lnt.folder / "x.db", "--config", "lnt-analyze.ini"]
    project, clone = upstream(lnt)
    lnt("run", *store)
    shutil.rmtree(lnt.folder.parent / ".lnt-analyze")
    project.commit({"b/a": "2\n"})
    clone("shallow", "--depth", 1)
    result = lnt.run("run", *store)
    assert f"not compared with {project.first[:12]}" in result.stderr
    assert "+100.0%  b/a" in result.stdout


def test_a_partial_clone_is_never_measured_with_files_left_out(lnt):
    project, clone = upstream(lnt)
    project.commit({"b/a": "7\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    clone("partial", "--filter=blob:none")
    assert "cannot check out" in lnt.error("run", "HEAD~1")


def test_a_bare_repository_serves(lnt):
    project, clone = upstream(lnt)
    lnt.folder = clone("bare.git", "--bare").parent
    lnt.write("lnt-analyze.ini", SETTINGS)
    lnt("run", "--repo", "bare.git")
    assert project.measured(project.first) == {"b/a", "b/b", "b/c"}
