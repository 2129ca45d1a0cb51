"""What a digest holds; test_digest_timing.py has when it is sent. Every test names its own
sendmail command."""
import datetime
import gzip
import html.parser
import re

import pytest

from histories import history
from mailbox_server import Mail
from program import DATASET, parse_csv

AWKWARD = ["</script><b>", "=1+1", "a|b", "größe", "two\nBcc: eve@example.org", "esc\x1b[31m",
           "=?utf-8?q?x?=", "$1 {cards}"]


@pytest.fixture(autouse=True)
def nothing_waits(lnt):
    lnt.write("lnt-analyze.ini", "[mail]\nwait_days = 0\n")


def load(lnt, rows, revisions=None):
    lnt("import", lnt.write_rows("runs.csv", [row for row in rows if revisions is None
                                              or row["revision"] in revisions]))


def send(lnt, *options):
    """Returns the Mail that is sent, or None."""
    sent = lnt.folder / "sent"
    sent.unlink(missing_ok=True)
    assert lnt("digest", "--send", "--to", "ann@example.org", "--sendmail", "cat > sent",
               *options) == ""
    return Mail(sent.read_bytes()) if sent.exists() else None


def named(mail):
    """The tests t0, t1, ... in the mail, on which its two parts must agree."""
    in_text, in_html = (set(re.findall(r"\bt\d+\b", part)) for part in (mail.text, mail.html))
    assert in_text == in_html
    return in_text


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.texts.append(data)


def test_printing_records_nothing(lnt):
    load(lnt, history(steps={("t3", 30): 1.2}))
    mail = Mail(lnt("digest"))
    assert re.fullmatch(r"\[lnt-analyze\] 1 regression on m: t3 \+(19|20)\.\d% at 30", mail.subject)
    assert lnt("digest", "--format", "text") == f"Subject: {mail.subject}\n\n{mail.text}"
    assert lnt("digest", "--format", "html") == mail.html
    assert named(send(lnt)) == {"t3"}
    assert lnt("digest") == ""


def test_a_quiet_night_is_mailed_only_with_always(lnt):
    load(lnt, history())
    assert lnt("digest") == "" and send(lnt) is None
    mail = send(lnt, "--always")
    assert mail.subject.startswith("[lnt-analyze] nothing new on m, a slowdown of ")
    assert "execution_time" in mail.text and "execution_time" in mail.html


@pytest.mark.parametrize("name", ["mail.html", "mail.txt", "mail.eml"])
def test_no_news_neither_makes_nor_replaces_the_output(lnt, name):
    load(lnt, history())
    assert lnt("digest", "--output", name) == ""
    assert not list(lnt.folder.glob("mail*"))
    path = lnt.write(name, "yesterday")
    lnt("digest", "--output", name)
    assert list(lnt.folder.glob("mail*")) == [path] and path.read_text() == "yesterday"
    lnt("digest", "--always", "--output", name)
    assert "nothing new" in path.read_text()


@pytest.mark.parametrize("command, status", [
    (["rerun"], 0),
    (["bisect", "t0", "--good", 1, "--bad", 2], 0),
    (["plan", "--hashes", "hashes.csv", "--controls", 0], 0),
    (["hash", "absent"], 2),
])
def test_an_empty_list_does_replace_the_output(lnt, command, status):
    load(lnt, [dict(row, hash="ab12") for row in history(tests=1)])
    lnt.write("hashes.csv", "test,hash\nt0,ab12\n")
    path = lnt.write("list.txt", "yesterday")
    lnt(*command, "--output", path, status=status)
    assert path.read_text() == ""


def test_the_first_mail_has_only_what_still_stands_and_later_ones_miss_no_run(lnt):
    rows = history(nights=40, steps={("t1", 20): 1.2, ("t2", 32): 1.2, ("t3", 34): 0.8,
                                     ("t4", 12): 2, ("t4", 18): 0.5})
    load(lnt, rows, range(1, 31))
    assert named(send(lnt)) == {"t1"}
    load(lnt, rows, range(31, 41))
    assert named(send(lnt)) == {"t2", "t3"}
    assert send(lnt) is None


def test_a_refused_first_mail_keeps_its_findings_when_more_runs_arrive(lnt):
    rows = history(nights=32, steps={("t1", 20): 1.2, ("t2", 30): 1.2, ("t3", 30): 0.8})
    load(lnt, rows, range(1, 31))
    lnt.error("digest", "--send", "--to", "ann@example.org", "--sendmail", "false")
    load(lnt, rows, (31, 32))
    assert named(send(lnt)) == {"t1", "t2", "t3"}


def test_a_regression_that_was_never_mailed_is_news_at_any_age(lnt):
    rows = history(nights=70, steps={("t1", 20): 2})
    load(lnt, rows, range(1, 20))
    lnt("triage", "mute", "t1")
    for nights in range(20, 30), range(30, 70):
        load(lnt, rows, nights)
        assert send(lnt) is None
    lnt("triage", "undo", 1)
    assert named(send(lnt)) == {"t1"}
    assert send(lnt) is None


@pytest.mark.parametrize("late", [(28,), (27,), (26, 27, 28, 29)])
def test_a_late_import_that_moves_a_finding_does_not_mail_it_again(lnt, late):
    rows = history(nights=32, steps={("t3", 28): 1.2, ("t3", 31): 1.2})
    load(lnt, rows, range(1, 26))
    assert send(lnt) is None
    load(lnt, rows, set(range(26, 31)) - set(late))
    assert named(send(lnt)) == {"t3"}
    load(lnt, rows, late)
    assert send(lnt) is None
    load(lnt, rows, (31,))
    assert send(lnt).subject.endswith(" at 31")


def test_a_second_regression_on_the_next_run_is_mailed(lnt):
    rows = history(nights=31, steps={("t3", 30): 1.2, ("t3", 31): 1.3})
    load(lnt, rows, range(1, 31))
    assert send(lnt).subject.endswith(" at 30")
    load(lnt, rows, (31,))
    assert re.search(r"1 regression on m: t3 .* at 31$", send(lnt).subject)


def test_a_late_shard_of_an_earlier_run_is_mailed(lnt):
    rows = history(steps={("t3", 29): 1.2, ("t4", 29): 0.8})
    late = [row for row in rows if row["revision"] >= 29 and row["test"] in ("t3", "t4")]
    load(lnt, [row for row in rows if row not in late])
    assert send(lnt) is None
    load(lnt, late)
    assert named(send(lnt)) == {"t3", "t4"}
    assert send(lnt) is None


def test_of_years_of_history_imported_afterwards_only_what_stands_is_news(lnt):
    rows = history(nights=100, steps={("t1", 20): 1.2, ("t2", 40): 0.8})
    load(lnt, rows, range(90, 101))
    assert send(lnt) is None
    load(lnt, rows, range(1, 90))
    assert named(send(lnt)) == {"t1"}
    assert send(lnt) is None


def test_a_failure_is_mailed_each_time_it_begins(lnt):
    rows = history(nights=14)
    for row in rows:
        row["status"] = "fail" if row["test"] == "t2" and row["revision"] in (11, 12, 14) else ""
    load(lnt, rows, range(1, 11))
    subjects = []
    for revision in range(11, 15):
        load(lnt, rows, (revision,))
        mail = send(lnt)
        subjects.append(mail and mail.subject.split(": ")[1])
    assert subjects == ["t2 failed at 11", None, "t2 fixed at 13", "t2 failed at 14"]


def after_a_mail(lnt, rows):
    """Mails the runs up to revision 20, and imports the rest."""
    load(lnt, rows, range(1, 21))
    send(lnt)
    load(lnt, [row for row in rows if row["revision"] > 20])


def closed(mail):
    """The findings that no longer stand, without figures. The two parts must agree on them."""
    pattern = r"(\S+ on \w+ had (?:failed|regressed))(?: by \+[\d.]+%)? at \d+\.\.(\d+)"
    in_text = re.findall(pattern, mail.text)
    assert in_text == re.findall(pattern, "".join(Page(mail.html).texts))
    return [f"{what} at {since}" for what, since in in_text]


def assert_nothing_is_bad(mail):
    assert not re.search(r"\d (regression|failure)|Regressions|Failures|still open",
                         mail.subject + mail.text + mail.html)
    assert 'bgcolor="#c62828"' not in mail.html  # the red of the banner


def failing(rows, test, revisions):
    return [dict(row, status="fail" if row["test"] == test and row["revision"] in revisions else "")
            for row in rows]


STEP = {("t3", 22): 2}


@pytest.mark.parametrize("rows, counts, line", [
    (history(steps={**STEP, ("t3", 27): 0.5}), "1 improvement", "t3 on m had regressed at 22"),
    (failing(history(), "t3", range(22, 27)), "1 fixed", "t3 on m had failed at 22"),
    ([row for row in history(steps=STEP) if row["test"] != "t3" or row["revision"] < 27],
     "1 missing", "t3 on m had regressed at 22"),
], ids=["recovered", "passed", "left"])
def test_what_came_and_went_is_mailed_once_as_no_longer_standing(lnt, rows, counts, line):
    after_a_mail(lnt, rows)
    mail = send(lnt)
    assert_nothing_is_bad(mail)
    assert f"no regressions, {counts} on m" in mail.subject
    assert mail.subject.endswith("; 1 earlier finding no longer stands")
    assert closed(mail) == [line]
    assert send(lnt) is None
    load(lnt, history(["late"]), (21,))  # a late shard has the runs since then looked at again
    assert closed(send(lnt, "--always")) == []


def test_a_regression_that_a_restart_closed_is_news_by_itself(lnt):
    after_a_mail(lnt, history(steps=STEP))
    lnt("triage", "restart", "t3", "--revision", 26)
    mail = send(lnt)
    assert_nothing_is_bad(mail)
    assert mail.subject == "[lnt-analyze] 1 earlier finding no longer stands"
    assert closed(mail) == ["t3 on m had regressed at 22"]
    assert "to 30: nothing new that still stands" in mail.text
    assert send(lnt) is None


def test_a_regression_of_the_total_that_was_undone_no_longer_stands(lnt):
    steps = {(f"t{i}", revision): factor for i in range(12)
             for revision, factor in ((22, 1.25), (27, 0.8))}
    after_a_mail(lnt, history(steps=steps))
    raised = [row["test"] for row in lnt.rows("replay") if row["verdict"] == "regressed"]
    mail = send(lnt)
    assert_nothing_is_bad(mail)
    assert "(total)" in raised and f"{len(raised)} earlier finding" in mail.subject
    assert len(closed(mail)) == min(len(raised), 10)


@pytest.mark.parametrize("rows, subject, line", [
    (history(steps={**STEP, ("t3", 25): 0.5, ("t3", 28): 2}), "1 regression", "regressed"),
    (failing(history(), "t3", (22, 28, 29, 30)), "1 failure", "failed"),
], ids=["regression", "failure"])
def test_what_came_back_counts_once(lnt, rows, subject, line):
    after_a_mail(lnt, rows)
    mail = send(lnt)
    assert re.fullmatch(rf"\S+ {subject} on m: t3 \S+ at 28", mail.subject)
    assert closed(mail) == [f"t3 on m had {line} at 22"]
    assert send(lnt) is None


def test_a_partly_fixed_regression_has_the_figures_of_the_report(lnt):
    after_a_mail(lnt, history(steps={**STEP, ("t3", 27): 0.75}))
    change, = re.findall(r"(\+(?:49|50)\.\d%)  t3 .*partly fixed", lnt("report"))
    mail = send(lnt)
    assert mail.subject == f"[lnt-analyze] 1 regression on m: t3 {change} at 22"
    assert all(change in part and "partly fixed" in part for part in (mail.text, mail.html))
    assert closed(mail) == [] and send(lnt) is None


def test_a_regression_that_undoes_an_improvement_stands(lnt):
    after_a_mail(lnt, history(steps={("t3", 22): 0.5, ("t3", 27): 2}))
    mail = send(lnt)
    assert re.search(r"1 regression on m: t3 .* at 27$", mail.subject) and closed(mail) == []


def test_a_regression_stands_however_long_ago_the_last_mail_was(lnt):
    after_a_mail(lnt, history(nights=70, steps=STEP))
    mail = send(lnt)
    assert re.search(r"1 regression on m: t3 .* at 22$", mail.subject) and closed(mail) == []


def test_a_drift_that_was_raised_twice_counts_once(lnt):
    after_a_mail(lnt, history(nights=120, steps={("t3", n): 1.002 for n in range(21, 121)}))
    raised, standing = ([row for row in lnt.rows(*command) if row["verdict"] == "regressed"]
                        for command in (["replay"], ["report", "--all"]))
    assert len(raised) > len(standing)
    mail = send(lnt)
    assert f" {len(standing)} regression" in mail.subject and closed(mail) == []


def test_a_finding_stands_or_not_on_each_machine(lnt):
    after_a_mail(lnt, history(machine="alpha", steps={**STEP, ("t3", 27): 0.5})
                 + history(machine="beta", steps={("t3", 22): 1.2}))
    mail = send(lnt)
    assert mail.subject.startswith("[lnt-analyze] 1 regression on beta: t3 +")
    assert closed(mail) == ["t3 on alpha had regressed at 22"]


def test_a_regression_that_stands_again_is_mailed_as_one(lnt):
    rows = history(nights=32, steps=STEP)
    after_a_mail(lnt, [row for row in rows if row["revision"] < 30
                       or row["revision"] == 30 and row["test"] != "t3"])
    assert closed(send(lnt)) == ["t3 on m had regressed at 22"]
    load(lnt, rows, (31,))
    assert re.search(r"1 regression on m: t3 .* at 22$", send(lnt).subject)
    load(lnt, rows, (32,))
    assert send(lnt) is None


def test_a_mailed_regression_is_not_mailed_again_when_it_is_undone(lnt):
    rows = history(steps={**STEP, ("t3", 27): 0.5})
    load(lnt, rows, range(1, 23))
    assert "1 regression" in send(lnt).subject
    load(lnt, rows, range(23, 31))
    mail = send(lnt)
    assert "1 improvement" in mail.subject and closed(mail) == []


def rerun(lnt):
    """Measures t3 again, and finds it a fifth slower at revision 30."""
    lnt.write("bench", """#!/bin/sh
echo >> calls
[ "$1 $2" = "t3 30" ] && level=2.1 || level=1.75
echo "${level}0$(($(wc -l < calls) % 7))"
""").chmod(0o755)
    assert "confirmed" in lnt("rerun", "--exec", "./bench {test} {revision}")


def test_a_regression_that_a_rerun_confirms_is_not_mailed_again(lnt):
    load(lnt, history(steps={("t3", 30): 1.2}))
    assert named(send(lnt)) == {"t3"}
    rerun(lnt)
    assert send(lnt) is None
    assert "m at 30: nothing new" in send(lnt, "--always").text


def history_with_suspect(lnt):
    for permille in range(10, 120, 5):
        rows = history(samples=1, noise=0.01, steps={("t3", 30): 1 + permille / 1000})
        found = lnt.rows("report", lnt.write_rows("trial.csv", rows))
        if {row["verdict"] for row in found if row["revision"] == "30"} == {"suspect"}:
            return rows
    pytest.fail("no size of step gives a suspect")


@pytest.mark.parametrize("is_idle", [False, True])
def test_a_mail_about_another_machine_has_only_the_suspects_of_new_runs(lnt, is_idle):
    load(lnt, history_with_suspect(lnt))
    if is_idle:
        assert send(lnt) is None
    load(lnt, [{**row, "machine": "other"} for row in history(steps={("t5", 30): 1.3})])
    assert named(send(lnt)) & {"t3", "t5"} == ({"t5"} if is_idle else {"t3", "t5"})


def test_a_suspect_is_mailed_only_once_it_is_confirmed(lnt):
    load(lnt, history_with_suspect(lnt))
    assert send(lnt) is None
    mail = send(lnt, "--always")
    assert "nothing new" in mail.subject
    assert "Suspects" in mail.html and "Regressions" not in mail.html + mail.text
    rerun(lnt)
    mail = send(lnt)
    assert "1 regression on m: t3" in mail.subject and "confirmed by rerun" in mail.html


def test_triage_is_respected(lnt):
    load(lnt, history(steps={("t1", 30): 1.2, ("t2", 30): 1.3, ("t3", 30): 1.4}))
    lnt("triage", "mute", "t1")
    lnt("triage", "accept", "t2")
    assert named(send(lnt)) == {"t3"}
    lnt("triage", "rename", "t3", "t33")
    assert send(lnt) is None
    lnt("triage", "undo", "1")
    assert named(send(lnt)) == {"t1"}
    lnt("triage", "drop", "30")
    assert send(lnt) is None
    lnt("triage", "restore", "30")
    assert send(lnt) is None


def test_the_worst_machine_comes_first(lnt):
    load(lnt, history(machine="alpha") + history(machine="beta", steps={("t1", 30): 1.1})
         + history(machine="gamma", steps={("t2", 30): 1.5}))
    assert named(Mail(lnt("digest", "--machine", "beta"))) == {"t1"}
    mail = send(lnt)
    assert mail.subject.startswith("[lnt-analyze] 1 incident (2 regressions) on 2 machines: t2 +")
    for part in mail.text, mail.html:
        assert part.index("gamma at") < part.index("beta at") < part.index("alpha at")


def dated(machine, days_ago):
    """One run, whose revision is its number, on each of those days."""
    now = datetime.datetime.now(datetime.timezone.utc)
    rows = history(tests=2, nights=len(days_ago), machine=machine)
    return [dict(row, time=(now - datetime.timedelta(days_ago[row["revision"] - 1])).isoformat())
            for row in rows]


def test_a_stale_machine_is_mailed_once_by_its_own_schedule(lnt):
    weekdays = [day for day in range(40, 3, -1) if day % 7 not in (2, 3)]
    nightly = dated("nightly", [*range(30, 9, -1), 5])
    load(lnt, dated("alive", range(30, -1, -1)) + dated("weekly", range(80, 9, -7))
         + dated("weekdays", weekdays) + [row for row in nightly if row["revision"] < 22])
    mail = send(lnt)
    assert mail.subject == "[lnt-analyze] nightly has stopped reporting"
    assert all("was revision 21" in part and "every day" in part
               for part in (mail.text, mail.html))
    assert send(lnt) is None

    load(lnt, nightly, (22,))
    assert send(lnt) is None


def test_without_times_a_machine_is_stale_by_the_revisions_it_misses(lnt):
    load(lnt, history(tests=2, machine="all") + history(tests=2, nights=20, machine="gone")
         + [row for row in history(tests=2, machine="some") if row["revision"] % 8 == 0])
    assert send(lnt).subject == "[lnt-analyze] gone has stopped reporting"


@pytest.mark.parametrize("name", AWKWARD)
def test_names_stay_text(lnt, name):
    load(lnt, history([name, "a", "b", "c", "d"], 15, steps={(name, 15): 1.3}, machine=name))
    mail = send(lnt)
    shown = name.replace("\n", "\\n").replace("\x1b", "\\x1b")
    assert f"on {shown}: {shown} +" in mail.subject.replace("\u200b", "")
    assert mail.message["Bcc"] is None and b"\x1b" not in mail.raw
    assert shown in mail.text and "\x1b" not in mail.text + mail.html
    assert shown in "".join(Page(mail.html).texts)


def test_the_html_needs_nothing_that_mail_programs_lack(lnt):
    lnt.write("lnt-analyze.ini",
              "[general]\ncommit_url = https://example.org/log?a={last_good}&b={since}\n")
    load(lnt, history(steps={("t3", 30): 1.2}))
    page = Page(send(lnt).html)
    optional = {"style", "wbr"}  # dark colours, and where a name may wrap
    assert page.tags - optional <= set(
        "html head meta title body table tr td div span font b a code".split())
    assert page.links == ["https://example.org/log?a=29&b=30"]


def sizes(machine, tests, grown):
    """Code sizes, of which the first `grown` grow on the last run, the first of them most."""
    return [dict(machine=machine, revision=revision, test=test, metric="size", unit="B",
                 hash=f"{index}-{revision == 4 and index < grown}",
                 value=10**6 + (revision == 4 and index < grown) * (900000 - 150 * index))
            for revision in range(1, 5) for index, test in enumerate(tests)]


def test_5000_regressions_fit_with_true_counts(lnt):
    load(lnt, sizes("m", [f"suite/größe/benchmark_{i:05}" for i in range(5000)], 5000))
    count = sum(row["verdict"] == "regressed" for row in lnt.rows("report"))
    mail = send(lnt)
    assert count >= 5000
    assert len(mail.raw.replace(b"\n", b"\r\n")) < 100000
    assert f"{count:,} regressions" in mail.subject
    for part in mail.text, "".join(Page(mail.html).texts):
        shown = re.findall(r"(?<!--explain 'suite/größe/)benchmark_\d+|\(total\)", part)
        rest = sum(int(more.replace(",", "")) for more in re.findall(r"and ([\d,]+) more", part))
        assert len(shown) >= 10 and "benchmark_00000" in shown[:2] and len(shown) + rest == count
    assert send(lnt) is None


@pytest.mark.full
def test_many_machines_and_huge_names_fit(lnt):
    tests = [f"{'größe=' * 150}{i}" for i in range(12)]
    load(lnt, [row for i in range(80) for row in sizes(f"{'ü' * 400}{i}", tests, 4)])
    mail = send(lnt)
    assert len(mail.raw.replace(b"\n", b"\r\n")) < 100000
    assert "regressions) on 80 machines" in mail.subject and len(mail.subject) < 160
    assert "more machines" in mail.text and "more machines" in mail.html


@pytest.mark.full
def test_nightly_mails_add_up_to_the_replay(lnt):
    with gzip.open(DATASET / "history.csv.gz", "rt") as file:
        rows = parse_csv(file.read())
    mailed = 0
    for revision in dict.fromkeys(row["revision"] for row in rows):
        load(lnt, rows, (revision,))
        mail = send(lnt)
        assert not mail or "no longer standing" not in mail.text
        count = mail and re.search(r"(\d+) regression", mail.subject.split(";")[0])
        mailed += int(count[1]) if count else 0
    assert mailed == sum(row["verdict"] == "regressed" for row in lnt.rows("replay")) > 100


def test_a_mail_counts_what_is_still_open(lnt):
    rows = history(nights=31, steps={("t1", 20): 1.2, ("t2", 31): 1.2})
    load(lnt, rows, range(1, 31))
    send(lnt)
    mail = send(lnt, "--always")
    assert all("1 regression still open" in part for part in (mail.subject, mail.text, mail.html))
    load(lnt, rows, (31,))
    lnt("triage", "accept", "t1")
    assert "still open" not in send(lnt).text


@pytest.mark.parametrize("hours_apart, has_stopped", [(2, False), (24, True)])
def test_the_mail_and_the_page_agree_that_a_machine_has_stopped(lnt, hours_apart, has_stopped):
    days_ago = [run * hours_apart / 24 for run in range(19, -1, -1)]
    load(lnt, dated("alive", days_ago) + dated("late", days_ago[:14]))
    mail = send(lnt)
    assert bool(mail and "late has stopped reporting" in mail.subject) == has_stopped
    assert ("late has stopped reporting" in lnt("report", "--format", "html")) == has_stopped


def test_a_retired_machine_has_not_stopped_and_leaves_nothing_undecided(lnt):
    days_ago = list(range(19, -1, -1))
    load(lnt, dated("alive", days_ago) + dated("gone", days_ago[:1]))
    for narrower in (["*"], ["*", "--machine", "gone", "--metric", "execution_time"]):
        answer = lnt("triage", "mute", *narrower)
        lnt("report", "--check", status=3)
        lnt(*answer.split("lnt-analyze ")[-1].split())
    assert "gone has stopped reporting" in lnt("report", "--format", "html")

    lnt("triage", "mute", "*", "--machine", "gone")
    assert "Cannot tell" not in lnt("report", "--check")
    assert "gone has stopped reporting" not in lnt("report", "--format", "html")
    assert send(lnt) is None


def test_without_times_or_shared_revisions_their_numbers_show_a_stale_machine(lnt):
    load(lnt, [dict(machine="odd" if revision % 2 else "even", revision=revision, test="t", value=1)
               for revision in range(1, 60) if revision % 2 or revision < 30])
    assert send(lnt).subject == "[lnt-analyze] even has stopped reporting"
    assert "even has stopped reporting" in lnt("report", "--format", "html")
