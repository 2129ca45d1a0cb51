"""What every command shares: help, errors, the choice of store and the output."""
import os
import pty
import re

import pytest

from histories import history


@pytest.fixture
def stored(lnt):
    lnt("import", lnt.write_rows("history.csv", history(steps={("t1", 30): 2})))
    return lnt


def test_every_command_has_help_with_examples(lnt):
    listing = lnt("--help").split("Commands:\n")[1].split("\n\n")[0]
    names = re.findall(r"^  (\S+(?: \S+)?)  ", listing, re.M)
    assert {"import", "report", "compare", "replay"} <= set(names)
    for name in names:
        text = lnt(*name.split(), "--help")
        assert text.startswith(f"usage: lnt-analyze {name} ")
        assert f" {name.split()[0]}" in text.split("Examples:")[1]


def test_version_names_the_store_format(lnt):
    assert re.fullmatch(r"lnt-analyze [\d.]+ \(store format \d+\)\n", lnt("--version"))


@pytest.mark.parametrize("arguments, message", [
    (["frobnicate"], "no command 'frobnicate'"),
    (["report", "--frob"], "--frob"),
    (["compare", "one"], "'compare' takes OLD NEW"),
    (["report", "--format", "pdf"], "it writes text, json, csv"),
    (["report"], "lnt-analyze.db"),
    (["--config", "absent.ini", "replay", "-"], "absent.ini"),
])
def test_a_mistake_gets_its_cause(lnt, arguments, message):
    assert message in lnt.error(*arguments)
    assert os.listdir(lnt.folder) == []


def test_the_store_is_chosen_by_option_then_environment(stored):
    os.rename(stored.folder / "lnt-analyze.db", stored.folder / "größe.db")
    expected = stored(env={"LNT_ANALYZE_DB": "größe.db"})
    assert stored("--db", "größe.db", env={"LNT_ANALYZE_DB": "other.db"}) == expected
    assert stored("report", "--db=größe.db") == expected


def test_output_is_the_same_in_every_locale_and_zone(stored):
    odd = {"LC_ALL": "de_DE.UTF-8", "TZ": "Asia/Tokyo"}
    assert stored(env=odd) == stored(env={"LC_ALL": "C", "TZ": "UTC"})


def test_output_takes_its_format_from_the_name_and_spares_the_store(stored):
    assert stored("report", "--output", "out.json") == ""
    assert (stored.folder / "out.json").read_text() == stored("report", "--format", "json")
    assert "overwrite the store" in stored.error("report", "--output", "lnt-analyze.db")


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_a_terminal_gets_colour_unless_it_is_declined(stored, no_colour):
    reader, terminal = pty.openpty()
    assert stored.start(stdout=terminal, env={"TERM": "xterm", "NO_COLOR": no_colour}).wait() == 0
    text = os.read(reader, 65536)
    os.close(reader)
    os.close(terminal)
    assert (b"\033[31m" in text) == (not no_colour)


def test_output_spares_the_input(stored):
    before = (stored.folder / "history.csv").read_bytes()
    assert "overwrite the input" in stored.error("replay", "history.csv",
                                                 "--output", "./history.csv")
    assert (stored.folder / "history.csv").read_bytes() == before


def test_output_keeps_the_mode_of_the_file_and_the_start_of_a_log(stored):
    page = stored.write("page.html", "")
    page.chmod(0o664)
    stored("report", "--output", page, umask=0o077)
    assert page.stat().st_mode & 0o777 == 0o664
    with open(stored.write("log", "earlier\n"), "a") as log:
        assert stored.start("report", "--output", "/dev/stderr", stderr=log).wait() == 0
    assert (stored.folder / "log").read_text() == "earlier\n" + stored("report")


@pytest.mark.parametrize("arguments, message", [
    (["report", "--output", "absent/out.txt"], "cannot write 'absent/out.txt'"),
    (["report", "--output", "."], "Is a directory"),
    (["store"], "needs a second word"),
    (["export", "--format", "lnt", "--output", "history.csv/out"], "cannot make the folder"),
    (["import", "lnt-analyze.db", "--machine", "x"], "keep their names"),
    (["triage", "--machine", "x"], "no machine 'x'"),
])
def test_a_mistake_beside_a_store_gets_its_cause(stored, arguments, message):
    assert message in stored.error(*arguments)


def test_a_word_after_two_dashes_is_no_option(lnt):
    lnt("import", "--", lnt.write("--help", "test,value\nt,1\n").name)
    assert len(lnt.rows("export")) == 1


def test_a_path_in_the_place_of_a_command_or_a_test_gets_a_hint(lnt):
    lnt.write("runs.csv", "test,value\nt,1\n")
    assert "put 'report' before it" in lnt.error("runs.csv")
    assert "takes a test first" in lnt.error("history", "runs.csv")
