"""Which news is mailed at once, which waits, and what a reader can do with a mail."""
import datetime
import re
import shlex

import pytest

from histories import history
from test_digest import Page, load, named, send, sizes

GREEN = 'bgcolor="#17754a"'


def dated(rows):
    first = datetime.datetime(2020, 1, 1)
    return [dict(row, time=(first + datetime.timedelta(row["revision"])).isoformat())
            for row in rows]


def quiet(steps, nights=30, **options):
    return dated(history(nights=nights, steps=steps, noise=0.001, **options))


def with_instructions(rows, factor):
    counts = {(row["revision"], row["test"]): dict(
        row, metric="instructions",
        value=int(10**9 * (factor if (row["test"], row["revision"]) == ("t3", 30) else 1)))
        for row in rows}
    return [dict(row, metric="execution_time") for row in rows] + list(counts.values())


@pytest.mark.parametrize("rows, urgent", [
    (quiet({("t3", 30): 1.02}), False),
    (quiet({("t3", 30): 1.04}), True),
    (quiet({("t3", 30): 0.5}), False),
    ([dict(row, metric="memory", unit="B") for row in quiet({("t3", 30): 1.04})], False),
    ([dict(row, metric="memory", unit="B") for row in quiet({("t3", 30): 1.06})], True),
    ([dict(row, metric="speed", unit="ops/s") for row in quiet({("t3", 30): 0.96})], True),
    (quiet({(f"t{i}", 24): 1.02 for i in range(12)}), True),
    (with_instructions(quiet({("t3", 30): 1.04}), 1), False),
    (with_instructions(quiet({("t3", 30): 1.02}), 1.02), True),
    ([row for row in quiet({}) if (row["test"], row["revision"]) != ("t3", 30)], False),
    ([row for row in quiet({}) if row["test"] == "t3" or row["revision"] < 30], True),
    (quiet({})[:-3] + dated([dict(machine="m", revision=30, test="t11", status="fail")]), True),
], ids=["2%", "4% of time", "a gain", "4% of memory", "6% of memory", "4% of a rate", "the total",
        "same work", "more work", "one missing", "most missing", "a failure"])
def test_only_grave_news_goes_out_at_once(lnt, rows, urgent):
    load(lnt, rows)
    assert "nothing new" not in lnt("digest", "--always", "--format", "text")
    assert bool(lnt("digest")) == bool(send(lnt)) == urgent


@pytest.mark.parametrize("setting, night", [("", 27), ("wait_days = 2", 22), ("wait_days = 0", 20)])
def test_other_news_waits_by_the_runs_own_times(lnt, setting, night):
    lnt.write("lnt-analyze.ini", f"[mail]\n{setting}\n")
    rows = quiet({("t3", 20): 0.8})
    load(lnt, rows, range(1, 20))
    mails = {}
    for revision in range(20, 29):
        load(lnt, rows, (revision,))
        mails[revision] = send(lnt)
    assert {revision: named(mail) for revision, mail in mails.items() if mail} == {night: {"t3"}}


def test_what_waits_goes_with_the_next_mail_and_what_was_fixed_is_shown_as_fixed(lnt):
    rows = quiet({("t1", 20): 1.02, ("t1", 23): 1 / 1.02, ("t2", 21): 1.02, ("t3", 25): 1.2})
    for revisions in range(1, 20), (20, 21, 22), (23, 24):
        load(lnt, rows, revisions)
        assert send(lnt) is None
    load(lnt, rows, (25,))
    mail = send(lnt)
    assert "2 regressions on m: t3" in mail.subject and named(mail) == {"t1", "t2", "t3"}
    for part in mail.text, mail.html:
        assert re.search(r"t1 on m had regressed by \S+ at 19\.\.20, fixed at 23", part)


def test_a_wait_that_is_no_number_of_days_is_refused(lnt):
    load(lnt, history(nights=2))
    lnt.write("lnt-analyze.ini", "[mail]\nwait_days = soon\n")
    assert "wait_days 'soon'" in lnt.error("digest")


def test_no_green_banner_stands_over_an_open_regression(lnt):
    rows = history(nights=31, steps={("t1", 25): 1.2, ("t2", 31): 0.5})
    load(lnt, rows, range(1, 31))
    send(lnt)
    load(lnt, rows, (31,))
    page = lnt("digest", "--always", "--format", "html")
    assert GREEN not in page
    assert re.search("no new regressions, 1 improvement on m<.*\n.*>1 regression still open", page)
    lnt("triage", "accept", "t1")
    assert GREEN in lnt("digest", "--always", "--format", "html")


def test_a_long_mail_keeps_the_largest_regression_of_every_incident(lnt):
    tests = [f"suite/group_{group:02}/t{i:02}" for group in range(12) for i in range(40)]
    rows = [dict(sizes("m", ["t"], 0)[0], revision=revision, test=test, hash=f"{index}-{grown}",
                 value=10**6 + grown * (10**5 + index * 100))
            for revision in range(1, 17) for index, test in enumerate(tests)
            for grown in [int(revision >= 5 + index // 40)]]
    load(lnt, rows)
    mail = send(lnt)
    for part in mail.text, "".join(Page(mail.html).texts):
        assert all(f"suite/group_{group:02}/t39" in part for group in range(12))


@pytest.mark.parametrize("name", ["suite/linear_algebra/solvers/lu.large", "-it's  $a"])
def test_names_and_commands_can_be_pasted_in_any_folder(lnt, name):
    rows = history([name, "b", "c", "d"], steps={(name, 30): 1.2})
    lnt("import", lnt.write_rows("runs.csv", rows), "--db", "my store.db")
    page, text = (lnt("digest", "--db", "my store.db", "--format", form)
                  for form in ("html", "text"))
    assert name in "".join(Page(page).texts) and ("/" not in name or "solvers/<wbr>lu." in page)
    commands = ["".join(Page(code).texts) for code in re.findall("<code.*?</code>", page)]
    assert commands == re.findall(": (lnt-analyze .*)", text)
    lnt.folder = lnt.write("elsewhere/empty", "").parent
    look, accept, report = (lnt(*shlex.split(command)[1:]) for command in commands)
    assert f"{name}, execution_time" in look and "Stored" in accept and "1 accepted" in report


def test_a_sendmail_command_that_hangs_is_ended_and_loses_nothing(lnt):
    load(lnt, history(steps={("t3", 30): 1.2}))
    assert "'sendmail' timed out" in lnt.error("digest", "--send", "--to", "ann@example.org",
                                               "--sendmail", "sleep 600", "--timeout", "0.2")
    assert named(send(lnt)) == {"t3"}
