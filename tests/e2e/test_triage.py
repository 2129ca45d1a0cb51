import pytest

from histories import history


def load(lnt, rows, revisions=None):
    lnt("import", lnt.write_rows("runs.csv", [row for row in rows if revisions is None
                                              or row["revision"] in revisions]))


def raised(lnt, *options):
    """What a replay raises, suspects aside."""
    return [(row["test"], row["verdict"], row["since"]) for row in lnt.rows("replay", *options)
            if row["verdict"] != "suspect"]


def undo(lnt, answer):
    """Runs the command that an answer ends with."""
    return lnt(*answer.split("lnt-analyze ")[-1].split())


def test_accept_closes_a_regression_until_it_is_undone(lnt):
    load(lnt, history(steps={("t3", 30): 1.2}))
    lnt("report", "--check", status=1)
    answer = lnt("triage", "accept", "t3", "--note", "bounds checks",
                 "--url", "https://b.example/7")
    assert "'t3' on m, raised at 30: bounds checks" in answer
    assert "accepted: bounds checks (https://b.example/7)" in lnt("report", "--check")
    assert "Undone" in undo(lnt, answer)
    lnt("report", "--check", status=1)
    assert lnt.rows("triage") == []


def test_accept_survives_a_late_import_and_leaves_later_regressions_open(lnt):
    rows = history(nights=35, steps={("t3", 27): 1.2, ("t3", 35): 1.2})
    load(lnt, rows, {*range(1, 31)} - {26, 27, 28})
    lnt("triage", "accept", "t3", "--note", "known")
    load(lnt, rows, (26, 27, 28))
    report = lnt("report")
    assert "26..27" in report and "accepted: known" in report and "Still open" not in report
    load(lnt, rows, range(31, 36))
    lnt("report", "--check", status=1)


def test_accept_takes_a_pattern_a_machine_and_a_revision(lnt):
    steps = {("t1", 20): 1.2, ("t2", 30): 1.2, ("t10", 30): 1.3}
    load(lnt, history(machine="a", steps=steps) + history(machine="b", steps=steps))

    def accepted():
        return sorted((row["machine"], row["test"], row["note"]) for row in lnt.rows("triage"))
    lnt("triage", "accept", "t*", "--machine", "a", "--revision", "25", "--note", "old")
    assert accepted() == [("a", "t1", "old")]
    answer = lnt("triage", "accept", "t1*")
    assert accepted() == [("a", "t1", "old"), ("a", "t10", ""), ("b", "t1", ""), ("b", "t10", "")]
    undo(lnt, answer)
    assert accepted() == [("a", "t1", "old")]


def test_mute_covers_a_pattern_until_its_last_day(lnt):
    load(lnt, history(steps={("t10", 30): 1.2, ("t11", 30): 1.3}))
    assert "(expired)" in lnt("triage", "mute", "t1?", "--until", "2020-03-01")
    lnt("report", "--check", status=1)
    lnt("triage", "mute", "t1?", "--until", "1 March 2200")
    assert lnt("report", "--check").count("muted until 2200-03-01") == 2
    assert lnt.rows("triage")[1]["until"] == "2200-03-01T23:59:59Z"


def renamed(since, **options):
    return [dict(row, test="moved") if row["test"] == "t3" and row["revision"] >= since else row
            for row in history(**options)]


def test_rename_joins_the_histories_late_runs_included(lnt):
    rows = renamed(30, steps={("t3", 30): 1.2})
    load(lnt, rows, {*range(1, 31)} - {29})
    apart = raised(lnt)
    assert {verdict for _, verdict, _ in apart} == {"missing", "new"}
    answer = lnt("triage", "rename", "t3", "moved")
    load(lnt, rows, (29,))
    assert raised(lnt) == [("moved", "regressed", "30")]
    assert "'moved' includes the history of 't3'" in lnt("report")
    undo(lnt, answer)
    assert raised(lnt) == apart


def test_rename_can_come_first_and_be_reversed(lnt):
    rows = renamed(30, steps={("t3", 20): 1.2})
    load(lnt, rows, range(1, 30))
    lnt("triage", "accept", "t3")
    lnt("triage", "rename", "t3", "moved")
    load(lnt, rows, (30,))
    assert "moved  19..20  (accepted)" in lnt("report")
    lnt("triage", "rename", "moved", "t3")
    assert "t3  19..20  (accepted)" in lnt("report")
    assert raised(lnt) == []


def test_rename_refuses_a_clash_of_units(lnt):
    load(lnt, [dict(row, metric="cost", unit="B" if row["test"] == "moved" else "s")
               for row in renamed(30)])
    assert "cost" in lnt.error("triage", "rename", "t3", "moved")
    assert lnt.rows("triage") == []


def test_restart_forgets_the_old_level_late_runs_included(lnt):
    rows = history(nights=45, steps={("t3", 30): 2, ("t3", 45): 1.2})
    load(lnt, rows, {*range(1, 31)} - {29})
    answer = lnt("triage", "restart", "t3")
    assert "baseline of 't3' restarts at 30" in lnt("report", "--check")
    load(lnt, rows, (29, *range(31, 46)))
    assert raised(lnt) == [("t3", "regressed", "45")]
    undo(lnt, answer)
    assert ("t3", "regressed", "30") in raised(lnt)
    lnt("triage", "restart", "t3", "--revision", "30")
    assert raised(lnt) == [("t3", "regressed", "45")]


def test_drop_and_restore(lnt):
    rows = history(steps={("t3", 30): 1.2})
    load(lnt, rows + history(machine="other"))
    before = lnt("report")
    assert "--machine" in lnt.error("triage", "drop", "30")
    lnt("triage", "drop", "30", "--machine", "m", "--note", "backup ran")
    assert "The run at 30 is dropped: backup ran" in lnt("report", "--check")
    load(lnt, rows, (30,))
    assert raised(lnt) == []
    assert "no run at '30' is dropped" in lnt.error("triage", "restore", "30", "--machine", "other")
    lnt("triage", "restore", "30")
    assert lnt("report") == before


def test_a_run_is_dropped_and_restored_by_a_short_hash(lnt):
    load(lnt, [dict(row, revision=f"abc{row['revision']:04}".ljust(40, "f")) for row in history()])
    lnt("triage", "drop", "abc0030")
    assert [row["revision"] for row in lnt.rows("triage")] == ["abc0030".ljust(40, "f")]
    lnt("triage", "restore", "abc0030")
    assert lnt.rows("triage") == []


@pytest.mark.parametrize("decision", ["accept", "restart"])
def test_a_decision_outlasts_the_drop_of_its_run(lnt, decision):
    rows = history(nights=31, steps={("t3", 30): 1.5})
    load(lnt, rows, range(1, 31))
    lnt("triage", decision, "t3")
    load(lnt, rows, (31,))
    lnt("triage", "drop", "30")
    lnt("report", "--check")


def test_mistakes_are_named_and_store_nothing(lnt):
    load(lnt, history(steps={("t3", 30): 1.2}))
    lnt("triage", "mute", "t0")
    for words, cause in [
        ("accept nothing", "there is no test 'nothing'"),
        ("accept t4", "no open regression"),
        ("accept t", "any of 12 tests"),
        ("accept t3 --metric size", "no metric 'size'"),
        ("accept t3 --machine z", "no machine 'z'"),
        ("list --machine z", "no machine 'z'"),
        ("mute x*", "there is no test 'x*'"),
        ("mute t3 --until soon", "not a date"),
        ("mute t3 --until 01/02/2200", "could be two"),
        ("rename t1 t2", "not one test"),
        ("rename t1 t1", "cannot be renamed"),
        ("rename t1* x", "whole name"),
        ("restart t3 --revision 99", "'99'"),
        ("restart (total)", "computed"),
        ("drop 99", "'99'"),
        ("restore 30", "no run at '30' is dropped"),
        ("undo 1 2", "no triage has the id '2'"),
        ("undo first", "no triage has the id 'first'"),
    ]:
        assert cause in lnt.error("triage", *words.split()), words
    assert [row["id"] for row in lnt.rows("triage")] == ["1"]


def test_names_and_notes_stay_text(lnt):
    names = ["</script><b>", "=1+1", "a|b", "größe", "two\nlines", "esc\x1b[31m"]
    load(lnt, history(names, nights=2))
    for name in names:
        assert "\x1b" not in lnt("triage", "mute", name, "--note", name)
    assert [(row["test"], row["note"]) for row in lnt.json("triage")["triage"]] == [
        (name, name) for name in names]
    text, markdown = lnt("triage"), lnt("triage", "--format", "markdown")
    assert len(text.splitlines()) == len(names) and "\x1b" not in text + markdown
    assert "<b>" not in markdown and "a\\|b" in markdown
    assert lnt.rows("triage")[1]["note"] == "'=1+1"


def test_a_name_that_is_used_again_is_not_pooled_with_its_successor(lnt):
    lnt("import", lnt.write("old.csv", "revision,test,value\n1,a,1\n1,c,7\n"))
    lnt("triage", "rename", "a", "b")
    assert "'a' is the former name of 'b'" in lnt.error("triage", "rename", "c", "a")
    lnt("import", lnt.write("new.csv", "revision,test,value\n2,a,50\n2,b,1\n3,b,1\n"),
        lnt.write("shard.csv", "revision,test,value,status\n3,a,,fail\n"))
    for revision in 2, 3:
        row, = [row for row in lnt.rows("compare", 1, revision) if row["test"] == "b"]
        assert (row["verdict"], row["after"], row["n_after"]) == ("unchanged", "1", "1")
    lnt("triage", "rename", "b", "a")


def test_a_rename_that_a_later_import_breaks_is_named(lnt):
    lnt("import", lnt.write("old.csv", "revision,test,value,unit\n1,a,1,s\n"))
    lnt("triage", "rename", "a", "b")
    lnt("import", lnt.write("new.csv", "revision,test,value,unit\n2,b,1,B\n"))
    assert "'triage undo'" in lnt.error("report")
    lnt("triage", "undo", 1)
    lnt("report")


def test_a_new_name_is_spelt_as_an_import_spells_it(lnt):
    lnt("import", lnt.write("runs.csv", "revision,test,value\n1,a,1\n2,cafe\u0301,1\n"))
    lnt("triage", "rename", "a", "cafe\u0301")
    assert lnt.rows("report") == []


def test_text_that_is_not_utf8_is_refused(lnt):
    load(lnt, history(nights=2))
    latin1 = "\udce9"
    for arguments in (["mute", f"*{latin1}?\udcfc"], ["rename", "t1", latin1],
                      ["mute", "t1", "--note", latin1]):
        assert "not UTF-8" in lnt.error("triage", *arguments)
    assert "no test" in lnt.error("history", "*?\udcfd")
    assert lnt.rows("triage") == []


@pytest.mark.parametrize("arguments, message", [
    (["restart", "(total)"], "computed from the tests"),
    (["rename", "t1", ""], "cannot be renamed"),
    (["undo", "x"], "no triage has the id"),
    (["restore", "2"], "no run at '2' is dropped"),
])
def test_a_decision_that_means_nothing_is_refused(lnt, arguments, message):
    load(lnt, history(nights=2))
    assert message in lnt.error("triage", *arguments)


def test_a_store_whose_runs_are_all_dropped_says_so(lnt):
    load(lnt, history(nights=1))
    lnt("triage", "drop", 1)
    assert "triage restore" in lnt.error("report")
    assert "triage restore" in lnt.error("triage", "mute", "t1")
