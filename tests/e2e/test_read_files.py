"""Folders, the names and order of runs, and the limits on input."""
import gzip
import os
import resource
import subprocess

import pytest

from reading import RESULTS, Read

ONE = "test,value\na,{}\n"


def test_a_folder_passes_over_what_holds_no_results(lnt):
    lnt("--db", lnt.write("in/sub/1.csv", ONE.format(1)).with_name("s.db"), "import", "in")
    lnt.write("in/truth.csv", "test,revision,change\na,1,0.1\n")
    lnt.write("in/log.txt", "[12:00] started\n")
    lnt.write("in/machine.json", '{"machine": "box"}')
    lnt.write("in/README.md", "Like this:\n\n    test,value\n    a,2\n")
    (lnt.folder / "in/loop").symlink_to(".")
    os.mkfifo(lnt.folder / "in/pipe")
    got = Read(lnt, "in", "--verbose")
    assert got.values("a") == [1]
    for name in "truth.csv", "log.txt", "machine.json", "README.md", "s.db":
        assert name in got.messages


def test_a_broken_result_in_a_folder_is_an_error(lnt):
    lnt.write("in/1.csv", ONE.format(1))
    lnt.write("in/2.json", (RESULTS / "lnt/v2.json").read_text()[:40])
    assert "2.json" in lnt.error("import", "in")


def test_files_with_no_revision_are_runs_in_the_natural_order_of_names(lnt):
    names = [lnt.write(f"in/night{n}.csv", ONE.format(n)) for n in range(1, 12)]
    assert Read(lnt, "in").values("a") == list(range(1, 12))
    assert Read(lnt, *sorted(names)).values("a") == list(range(1, 12))
    assert Read(lnt, names[4], names[0]).values("a") == [5, 1]
    text = lnt("replay", "in")
    assert "night1.csv to night11.csv" in text and "file name" in text


def test_files_of_one_revision_are_batches_and_a_copy_adds_nothing(lnt):
    paths = [lnt.write(f"{n}.csv", ONE.format(value)) for n, value in enumerate([1, 2, 1])]
    got = Read(lnt, *paths, "--revision", "7", "--machine", "m")
    assert [(r["machine"], r["revision"], r["batch"], r["value"]) for r in got.rows] == [
        ("m", "7", "1", "1"), ("m", "7", "2", "2")]


def test_standard_input_and_from(lnt):
    assert Read(lnt, "-", stdin=ONE.format(3)).values("a") == [3]
    assert "not in the format that --from names" in lnt.error(
        "import", "--from", "lit", RESULTS / "lnt/v2.json")
    assert "hyperfine, jmh" in lnt.error("import", "--from", "xls", RESULTS / "lnt/v2.json")
    assert Read(lnt, RESULTS / "wide", "--from", "wide").tests() == {"sort", "parse"}


def test_hashes_are_ordered_by_time_with_offsets(lnt):
    path = lnt.write("a.csv", "revision,time,test,value\nbbbb,2024-03-01T05:00Z,a,2\n"
                              "aaaa,2024-03-01T10:00+09:00,a,1\ncccc,1709280000,a,3\n")
    assert Read(lnt, path).column("revision") == ["aaaa", "bbbb", "cccc"]


def test_hashes_and_tags_are_ordered_by_ancestry(lnt):
    def git(*words, when=0):
        date = f"@{1700000000 - when} +0000"  # clocks that run backwards must not matter
        env = dict(os.environ, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date,
                   GIT_CONFIG_GLOBAL=os.devnull)
        return subprocess.check_output(["git", "-c", "user.name=n", "-c", "user.email=n@invalid",
                                        *words], cwd=lnt.folder, env=env, text=True).strip()
    git("init", "-q", "-b", "main")
    hashes = []
    for index in range(5):
        git("commit", "-q", "--allow-empty", "-m", str(index), when=index)
        hashes.append(git("rev-parse", "HEAD"))
    git("tag", "-a", "-m", "x", "release", hashes[2])
    git("checkout", "-q", hashes[1])  # the checkout may be behind the results
    names = [hashes[0][:9], hashes[1], "release", hashes[3][:12], hashes[4]]
    lnt("import", lnt.write_rows("a.csv", [
        dict(revision=names[i], test="a", value=i) for i in (3, 0, 4, 2, 1)]))
    assert [row["revision"] for row in lnt.rows("export", "--repo", ".")] == names
    in_hook = lnt.rows("export", "--repo", ".", env={"GIT_DIR": "elsewhere"})
    assert [row["revision"] for row in in_hook] == names
    assert "package git" in lnt.error("report", "--repo", ".", env={"PATH": ""})
    assert "no-such-folder" in lnt.error("report", "--repo", "no-such-folder")


def packed(head, piece, count):
    """A gzip file of many members, which is quick to make and packs less than the limit allows."""
    return gzip.compress(head) + gzip.compress(piece, compresslevel=1) * count


MIB = 1 << 20
PAST_A_LIMIT = {
    "nested JSON": (lambda: b'{"a":' * 100000, "64 levels"),
    "nested plist": (lambda: b"<plist>" + b"<array>" * 100000, "64 levels"),
    "nested YAML": (lambda: b"format_version: 2\nmetrics: " + b"[" * 100000, "64 levels"),
    "objects": (lambda: b'{"a":[' + b"{}," * 2100000, "2000000 objects"),
    "row": (lambda: b'test,value\n"' + b"a\n" * 9 * MIB, "line 2: the row is longer"),
    "name": (lambda: b"test,value\n" + b"a" * 20000 + b",1\n", "16384 bytes"),
    "columns": (lambda: b"test,value" + b",x" * 300000 + b"\n", "200000 columns"),
    "machines": (lambda: b"machine,test,value\n" + b"".join(
        b"m%d,a,1\n" % i for i in range(10001)), "10000 machines"),
    "metrics": (lambda: b"metric,test,value\n" + b"".join(
        b"m%d,a,1\n" % i for i in range(100001)), "100000 metrics"),
    "ratio": (lambda: gzip.compress(b"test,value\n") + gzip.compress(b" " * MIB + b"\n") * 4000,
              "300 times"),
    "size": (lambda: packed(b'{"a":', b" " * MIB, 2000), "256 MiB"),
}


@pytest.mark.full
@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_with_little_memory_and_time(lnt, kind):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (800 * MIB, 800 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    make, message = PAST_A_LIMIT[kind]
    error = lnt.error("import", lnt.write("input", make()), preexec_fn=cap)
    assert "limit" in error and message in error
