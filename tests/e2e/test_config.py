"""The configuration file, seen through what a replay finds and what `run` runs."""
import random

import pytest

from histories import history
from projects import Project
from reading import RESULTS


@pytest.fixture
def findings(lnt):
    """The verdicts, under a configuration, of a history in which t1 and t[2] get 20% slower."""
    tests = ["t0", "t1", "t[2]", *(f"u{i}" for i in range(9))]
    path = lnt.write_rows("h.csv", history(tests, 20, steps={("t1", 12): 1.2, ("t[2]", 15): 1.2}))

    def replay(config):
        rows = lnt.rows("replay", path, "--config", lnt.write("c.ini", config))
        return {row["test"]: row["verdict"] for row in rows
                if row["test"] in tests and row["verdict"] != "suspect"}
    return replay


@pytest.mark.parametrize("config, expected", [
    ("", {"t1": "regressed", "t[2]": "regressed"}),
    ((RESULTS / "config/lnt-analyze.ini").read_text(), {"t[2]": "regressed"}),
    ("min_change\u00a0=\u00a030%", {}),
    ("\ufeff; ours\r\n[General]\r\n  Min-Change = \"0,3\"  # a lot\r\n", {}),
    ("[test t?2?]\nmin_change = 5 %\n[general]\nmin_change = 30%\n", {"t[2]": "regressed"}),
    ("[metric exec*]\nbetter = Higher\n[test t1]\nbetter = lower\n",
     {"t1": "regressed", "t[2]": "improved"}),
    ("[test t* metric code_size]\nmin_change = 30%\n", {"t1": "regressed", "t[2]": "regressed"}),
], ids=["empty", "full", "no-section", "typed", "general-last", "later-wins", "other-metric"])
def test_settings_apply_to_what_they_match(findings, config, expected):
    assert findings(config) == expected


@pytest.mark.parametrize("config, message", [
    ("[tests a]\nbetter = lower\n", "unknown section [tests a]"),
    ("[general]\nmin_chnage = 1%\n", "[general]: unknown key 'min_chnage'"),
    ("[test a]\nrepository = x\n", "[test a]: unknown key 'repository'"),
    ("[mail]\ncc = x\n", "[mail]: unknown key 'cc'"),
    ("min_change = 5\n", "write 5%, 0.05, 1 ms or 4 KiB"),
    ("min_change = 5 pct\n", "min_change is '5 pct'"),
    ("confidence = 100%\n", "confidence is '100%'"),
    ("better = faster\n", "not lower or higher"),
    ("follows_hash =\n", "not yes or no"),
    ("\n[general]\nmin_change: 1%\n", "line 3"),
    ("[test a[1]]\n", "'?' for a bracket"),
    ("[benchmark]\ntime = a\n", "write [benchmark NAME]"),
    ("[benchmark a]\n", "[benchmark a]: it has no command"),
    ("[benchmark a]\ntime =\n", "it has no command"),
    ("[benchmark a]\ncommand = a\n", "this section takes time, read,"),
    ("[benchmark a]\ntime = a\nread = b\n", "it has two commands"),
    ("[benchmark a]\ntime = a\nTime = b\n", "line 3: [benchmark a] has a second 'time'"),
    ("[benchmark a]\ntime = a\n[Benchmark  a]\ntime = b\n", "an earlier section has this name"),
    ("[machine a]\n[MACHINE 'a']\n", "an earlier section has this name"),
    ("[benchmark a]\ntime = a {file}\n", "{file} needs 'each"),
    ("[benchmark a]\ntime = a\neach = *\n", "the command needs {file}"),
    ("[benchmark a]\ntime = a {file}\neach =\n", "not a pattern in the checkout"),
    ("[benchmark a]\ntime = {file}\neach = {build}/*\n", "not a pattern in the checkout"),
    ("[benchmark a]\ntime = a\ntogether = maybe\n", "not auto, yes or no"),
    ("[benchmark a]\nread = a\ntogether = yes\n", "only for 'time'"),
    ("[benchmark a]\ntime = a\ninstructions = all\n", "not yes or no"),
    ("[benchmark a]\ntime = a\ntimeout = soon\n", "'soon'"),
    ("[build]\ncommand = make\n  make install\n", "end the line before with a backslash"),
    ("[build]\nkeep = 10\n", "write 500 MB or 10 GB"),
    ("[machine a]\nenvironment = CFLAGS=-O2 -g\n", "quote a value with spaces"),
    ("[machine a]\nenvironment = A='b\n", "open quote"),
])
def test_a_mistake_is_named(lnt, config, message):
    error = lnt.error("replay", RESULTS / "csv/history.csv", "--config", lnt.write("c.ini", config))
    assert "c.ini" in error and message in error


def test_a_repository_is_relative_to_the_file(lnt):
    path = lnt.write("h.csv", "revision,test,value\nabcd,a,1\nbcde,a,1\n")
    config = lnt.write("etc/c.ini", "repository = source\n")
    assert "etc/source" in lnt.error("replay", path, "--config", config)


# Prints a test for each of its arguments, which is named after it.
NAMES = "#!/bin/sh\necho test,value; for name; do echo \"\\\"<$name>\\\",1\"; done\n"


def measured(lnt, settings, files=None):
    project = Project(lnt, settings, {"names": NAMES, **(files or {})})
    lnt("run")
    return project.measured(project.first)


@pytest.mark.parametrize("settings, tests", [
    ("[Benchmark A b]  ; ours\r\n  READ = echo 1\r\nTogether = 'No' # why not\r\n", {"A b"}),
    ('[benchmark "a b"]\nread=echo 1', {"a b"}),
    ("[benchmark a]\nread = ./names a;b ; c#d #e # f", {"<a;b>", "<;>", "<c#d>", "<#e>", "<#>",
                                                        "<f>"}),
    ("[benchmark a]\nread = \"./names\" 'a b' c\\ d '|' \"#\" $e *",
     {"<a b>", "<c d>", "<|>", "<#>", "<$e>", "<*>"}),
    ("[benchmark a]\r\nread = ./names \\\r\n  a=1 \\ \r\n\t[b]\r\ntimeout = 1m",
     {"<a=1>", "<[b]>"}),
    ("[build]\ncommand = echo '#' >/dev/null ; echo 1 >{build}/n # done\n"
     "[benchmark a]\nread = cat {build}/n", {"a"}),
    ("[benchmark a]\nread = sh -c './names \"$A\" \"$B\" $C'\n"
     "[machine m]\nEnvironment = A='x ; y' \\\n B=$A/z C={source}/c",
     {"<x ; y>", "<x ; y/z>", "<source/c>"}),
], ids=["case", "quoted-name", "no-comments", "quotes", "continued", "build", "environment"])
def test_commands_are_read_as_people_type_them(lnt, settings, tests):
    assert measured(lnt, settings) == tests


@pytest.mark.parametrize("pattern, tests", [
    ("b/*.n", {"b/x y.n"}), ("'./b/**/*.n' ; all", {"b/x y.n", "b/c/d/z.n"}),
    ("b/**", {"b/x y.n", "b/c/d/z.n", "b/folder.n/x"}), ("b/**.n", {"b/x y.n", "b/c/d/z.n"}),
    ("**/*.n", {"a.n", "b/x y.n", "b/c/d/z.n"}), ("{source}/**/d/?.[mn]", {"b/c/d/z.n"})])
def test_each_matches_files_of_the_checkout(lnt, pattern, tests):
    files = dict.fromkeys(["a.n", "b/x y.n", "b/c/d/z.n", "b/.hidden.n", "b/folder.n/x"], "1")
    assert measured(lnt, f"[benchmark a]\neach = {pattern}\nread = cat {{file}}", files) == tests


@pytest.mark.parametrize("command", [
    "cp {source}/n {build}", "cp \"{source}/n\" '{build}/n'", "cp '{source}'/n \"{build}\"",
    'echo "$(cat {source}/n)" >{build}/n', '(echo "$(cat "{source}/n") ") >{build}/n'])
def test_placeholders_stay_whole_in_any_folder(lnt, command):
    lnt.folder /= "it's \"my\" $HOME (`1`) {build}"
    assert measured(lnt, f"[build]\ncommand = {command}\n[benchmark a]\nread = cat {{build}}/n",
                    {"n": "1"}) == {"a"}


@pytest.mark.parametrize("command, message", [
    ("a | b", "'|' means nothing"), ("a >/dev/null", "'>/dev/null' means nothing"),
    ("a 2>>log", "'2>>log' means nothing"), ("cd a && b", "'&&' means nothing"),
    ("N=1 a", "put 'env' before it"), ("a 'b", "has an open quote")])
def test_a_command_that_needs_a_shell_is_refused(lnt, command, message):
    Project(lnt, f"[benchmark a]\ntime = {command}")
    error = lnt.error("run")
    assert "[benchmark a]" in error and message in error


@pytest.mark.parametrize("amount", ["1 ms", "0,001s", "1000 µs"])
@pytest.mark.parametrize("noise", [0, 0.002])
def test_min_change_may_be_an_amount(lnt, amount, noise):
    levels = dict(tiny=(1e-6, 2e-6), burst=(1e-6, 0.01), near=(0.0015, 0.0008), big=(0.1, 0.105),
                  slight=(10, 10.01), gain=(0.003, 0.001))
    rng = random.Random(1)
    rows = [dict(revision=night, test=test, unit="s", value=pair[night > 20] * rng.gauss(1, noise))
            for night in range(1, 29) for test, pair in levels.items() for _ in range(10)]
    lnt.write("lnt-analyze.ini", f"min_change = {amount}\n")
    lnt("import", lnt.write_rows("runs.csv", rows))
    for command in (["replay"], ["compare", "20", "21"]):
        found = {row["test"]: row["verdict"] for row in lnt.rows(*command)
                 if row["test"] != "(total)" and row["verdict"] != "unchanged"}
        assert found == dict(burst="regressed", big="regressed", gain="improved")
