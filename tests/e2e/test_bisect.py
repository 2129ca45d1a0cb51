"""`bisect`, through git history and numbered revisions."""
import subprocess

import pytest

from histories import history

# A "binary" is a script that prints its level. `source` has a line "REVISION LEVEL NAME" for each.
BUILD = r"""#!/bin/sh
echo "$1" >>builds
while read -r revision level name; do [ "$revision" != "$1" ] || break; done <source
[ "$level" != skip ] || exit 125
echo building
printf '#!/bin/sh\necho %s >>calls; [ ! -e hook ] || . ./hook; echo %s\n' "$name" "$level" >"$2"
chmod +x "$2"
echo "$2"
"""
ONE_PATH = ["--build", "./build {revision} program", "--exec", "{binary}"]


def numbered(lnt, revisions):
    """Takes a (level, name of the binary) for each revision from 1 on. Returns the command."""
    lnt.write("source", "".join(f"{i + 1} {level} {name}\n"
                                for i, (level, name) in enumerate(revisions)))
    lnt.write("build", BUILD).chmod(0o755)
    return ["bisect", "t", "--good", 1, "--bad", len(revisions)]


def lines(lnt, name):
    return (lnt.folder / name).read_text().splitlines()


def git_repository(lnt, changes, culprit):
    """64 commits, of which `changes` alter a C program. Returns their hashes."""
    stream = ""
    for i in range(64):
        version = sum(i >= change for change in changes)
        source = ('#include <stdio.h>\nint main(void) { FILE *log = fopen("calls", "a"); '
                  f'fputs("{version}\\n", log); puts("{1.3 if i >= culprit else 1}"); }} // {i}\n')
        stream += (f"commit refs/heads/main\ncommitter A <a@example.org> {i + 1} +0000\n"
                   f"data <<END\nStep {i}\nEND\nM 644 inline main.c\ndata <<END\n{source}END\n")
    git = ["git", "-C", lnt.folder]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "fast-import", "--quiet"], input=stream.encode(), check=True)
    lnt.write("build", '#!/bin/sh\ngit show "$1:main.c" >main.c && gcc -g main.c -o p && echo p\n')
    return subprocess.check_output([*git, "rev-list", "--reverse", "main"], text=True).split()


@pytest.mark.full
@pytest.mark.parametrize("changes, culprit", [([5, 17, 30, 41, 42, 60], 41),
                                              ([1, 2, 4, 8, 16, 32], 1)])
def test_it_names_the_commit_after_measuring_at_most_five_binaries(lnt, changes, culprit):
    commits = git_repository(lnt, changes, culprit)
    text = lnt("bisect", "t", "--good", commits[0][:10], "--bad", "main",
               "--build", "sh build {revision}", "--exec", "{binary}")
    assert f"the first bad revision is {commits[culprit]}\n  A: Step {culprit}\n" in text
    assert "+30.0%" in text
    assert len(set(lines(lnt, "calls"))) <= 5
    assert not list(lnt.folder.glob("p.*"))
    assert "does not come before" in lnt.error("bisect", "t", "--good", "main", "--bad", "main~3",
                                               "--build", "sh build {revision}")


@pytest.mark.parametrize("commands, in_blocks", [
    (ONE_PATH, False),
    (["--build", "./build {revision} p{revision}", "--exec", "./p{revision}"], False),
    (["--build", "./build {revision} program", "--exec", "./program"], True),
])
def test_wherever_builds_go_the_right_binaries_are_compared(lnt, commands, in_blocks):
    bisect = numbered(lnt, [(1, "a")] * 3 + [(1, "b")] * 3 + [(2, "c")] * 2 + [(2, "d")])
    text = lnt(*bisect, *commands)
    assert "the first bad revision is 7" in text
    assert ("in blocks" in text) == in_blocks
    assert (len(set(lines(lnt, "calls")[:2])) == 1) == in_blocks


def test_where_every_revision_differs_few_are_built(lnt):
    bisect = numbered(lnt, [(1 + (i >= 700), i) for i in range(1, 1025)])
    assert lnt.json(*bisect, *ONE_PATH)["culprit"] == "700"
    assert len(lines(lnt, "builds")) <= 18


def test_it_goes_on_after_an_interruption(lnt):
    bisect = numbered(lnt, [(1 + (i >= 3), i) for i in range(1, 13)])
    lnt("--db", "whole.db", *bisect, *ONE_PATH)
    whole = len(lines(lnt, "calls"))
    lnt.write("calls", "")
    lnt.write("hook", '[ "$(wc -l <calls)" -ne 30 ] || { kill -TERM $PPID; sleep 600; }')
    assert "interrupted" in lnt.error(*bisect, *ONE_PATH)
    assert lnt.json(*bisect, *ONE_PATH)["culprit"] == "3"
    assert len(lines(lnt, "calls")) == whole + 1


@pytest.mark.parametrize("levels, outcome, last_good, since", [
    ([1, "skip", 1, 2, "skip", 2], "found", "3", "4"),
    ([1, 1, "skip", "skip", 2, 2], "ambiguous", "2", "5"),
    ([1, 1, ";exit${IFS}125", 2], "ambiguous", "2", "4"),
    ([1, 2, 1], "not reproduced", "1", "3"),
    ([2, 1, 1], "not reproduced", "1", "3"),
    ([1, 1.012, 1.018, 1.03], "gradual", "2", "3"),
])
def test_outcomes(lnt, levels, outcome, last_good, since):
    bisect = numbered(lnt, [(level, i) for i, level in enumerate(levels)])
    result = lnt.json(*bisect, *ONE_PATH)
    assert (result["outcome"], result["last_good"], result["since"]) == (outcome, last_good, since)
    assert result["culprit"] == (since if outcome == "found" else None)


def test_equal_ends_are_not_measured(lnt):
    assert "does not reproduce" in lnt(*numbered(lnt, [(1, "a"), (2, "b"), (1, "a")]), *ONE_PATH)
    assert not (lnt.folder / "calls").exists()


def test_a_score_regresses_by_falling(lnt):
    bisect = numbered(lnt, [(2, "a"), (1, "b"), (1, "c")])
    assert lnt.json(*bisect, *ONE_PATH, "--metric", "score")["culprit"] == "2"


def test_the_ends_are_those_of_the_open_regression(lnt):
    numbered(lnt, [(1 + (i >= 35), i) for i in range(1, 41)])
    rows = history(nights=20, steps={("t2", 18): 2})
    lnt.write_rows("h.csv", [{**row, "revision": 2 * row["revision"]} for row in rows])
    lnt("import", "h.csv")
    assert lnt.json("bisect", "t2", *ONE_PATH)["culprit"] == "35"
    assert set(lines(lnt, "builds")) == {"34", "35", "36"}
    assert "no open regression" in lnt.error("bisect", "t3", *ONE_PATH)


def test_without_exec_it_lists_where_the_hash_changed(lnt):
    bisect = numbered(lnt, [(1, "a"), (1, "b"), (1, "a"), (1, "a"), ("skip", ""), (1, "c")])
    changes = lnt.json(*bisect, *ONE_PATH[:2])["changes"]
    assert [(row["previous"], row["revision"]) for row in changes] == [
        ("1", "2"), ("2", "3"), ("4", "6")]

    rows = history(tests=1, samples=1)
    lnt("import", lnt.write_rows("h.csv", rows))
    changes = lnt.json("bisect", "t0", "--good", 1, "--bad", 30)["changes"]
    assert [int(row["revision"]) for row in changes] == [
        new["revision"] for old, new in zip(rows, rows[1:]) if old["hash"] != new["hash"]]


@pytest.mark.parametrize("options, message", [
    (["--build", "make"], "no {revision}"), (["--build", "false {revision}"], "exit with 125"),
    (["--build", "echo {revision}"], "is no file"), (["--exec", "true"], "needs --build"),
    ([*ONE_PATH, "--good", 2], "does not come before"),
    (["--build", "sh -c 'exit 125' {revision}", "--exec", "true"], "both ends must build"),
    ([*ONE_PATH, "--bad", "nonsense"], "cannot find revision"),
])
def test_mistakes_are_named(lnt, options, message):
    assert message in lnt.error(*numbered(lnt, [(1, "a"), (2, "b")]), *options)


def test_a_missing_git_or_repository_is_named(lnt):
    bisect = [*numbered(lnt, [(1, "a"), (2, "b")]), "--bad", "main", *ONE_PATH]
    assert "package git" in lnt.error(*bisect, env={"PATH": "/nonexistent"})
    assert "not a git repository" in lnt.error(
        *bisect, env={"GIT_CEILING_DIRECTORIES": str(lnt.folder.parent), "LC_ALL": "C"})


def test_repo_overrules_the_repository_of_a_hook(lnt):
    commits = git_repository(lnt, [], 0)
    assert commits[-2] in lnt.error("bisect", "t", "--repo", ".", "--good", "main~1",
                                    "--bad", "main", "--build", "false {revision}",
                                    env={"GIT_DIR": "elsewhere"})


def test_a_good_end_on_a_merged_branch_is_refused(lnt):
    git = ["git", "-C", lnt.folder, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for words in ("init -b main", "commit --allow-empty -m root", "switch -c side",
                  "commit --allow-empty -m one", "commit --allow-empty -m two", "switch main",
                  "merge --no-ff side -m merge"):
        subprocess.run([*git, *words.split(), "-q"], check=True)
    assert "branch that was merged" in lnt.error("bisect", "t", "--good", "side~", "--bad", "main",
                                                 "--build", "false {revision}")
