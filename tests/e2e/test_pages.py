"""--format html: what a page holds, and how it works in Chromium."""
import statistics

import pytest

from browser import Browser
from documents import Document, page_data
from histories import history
from program import DATASET

STEPS = {("t3", 30): 1.25, ("t7", 30): 1.1, ("t5", 20): 1.1, ("t9", 30): 0.8}
ROWS = history(tests=40, steps=STEPS)
COMMANDS = ["report", "replay", "compare 29 30", "history t3", "trend"]
CHART = "details[open] .plot svg"


@pytest.fixture(scope="module")
def browser():
    with Browser() as chromium:
        yield chromium


@pytest.fixture
def show(lnt, browser):
    """Opens the page of a command. No page may log an error or request anything."""
    def open_page(command, **options):
        lnt(*command.split(), "--format", "html", "--output", "page.html")
        browser.open(lnt.folder / "page.html", **options)
        return browser
    yield open_page
    assert browser.complaints() == []


@pytest.fixture
def stored(lnt):
    lnt.write("lnt-analyze.ini", "commit_url = https://example.org/{last_good}...{since}\n")
    lnt("import", lnt.write_rows("history.csv", ROWS))
    return lnt


@pytest.mark.parametrize("command", COMMANDS)
def test_a_page_names_no_other_file_and_has_its_text_without_scripts(stored, command):
    document = Document(stored(*command.split(), "--format", "html"))
    assert [attributes.get("src") or attributes["href"] for _, attributes, _ in document.elements
            if {"src", "href"} & set(attributes)] == ["data:,"]
    assert document.texts("pre")[0].splitlines()[:4] == stored(*command.split()).splitlines()[:4]


@pytest.mark.full
def test_a_large_page_keeps_the_charts_of_its_findings_and_says_what_it_cut(lnt):
    lines = [f"{night},t{test},code_size,{2000 if (test, night) == (7, 100) else 1000}\n" * 15
             for night in range(1, 101) for test in range(1000)]
    lnt("import", lnt.write("h.csv", "revision,test,metric,value\n" + "".join(lines)))

    def first_runs(*options):
        page = page_data(lnt("report", "--format", "html", *options))
        tests = page["machines"][0]["tests"]
        return page["notes"], {test["test"]: test["tracks"][0]["first"] for test in tests}
    notes, firsts = first_runs()
    assert "--all" in notes[0] and firsts["t7"] == 0 < firsts["t8"]
    assert first_runs("--all") == ([], dict.fromkeys(firsts, 0))


@pytest.mark.full
def test_a_large_suite_keeps_old_runs_for_its_findings_and_for_the_table_of_machines(lnt):
    """Machine b has room for 82 whole runs, and the incident begins before them."""
    lines = [f"{machine},{night},t{test},code_size,{1000 + 500 * (test == 7 and night >= since)}\n"
             for machine, tests, since in [("a", 8, 10), ("b", 2000, 101)]
             for night in range(1, 101) for test in range(tests)]
    lines += [f"b,{night},t,code_size,{1000 + night // 100 * 500}\n" for night in range(1, 101)]
    lnt("import", lnt.write("h.csv", "machine,revision,test,metric,value\n" + "".join(lines)))
    page = page_data(lnt("replay", "--format", "html"))
    [tests] = [machine["tests"] for machine in page["machines"] if machine["name"] == "b"]
    firsts = {test["test"]: test["tracks"][0]["first"] for test in tests}
    assert "--all" in page["notes"][0] and firsts["t"] == 0 and firsts["t7"] > 10
    [[(_, _, states)]] = [one["rows"] for one in page["incidents"] if one["since"] == "10"]
    assert [text for text, _ in states] == ["regressed +50.0%", "clean"]


@pytest.mark.full
def test_the_first_screen_has_the_verdict_the_totals_and_the_regressions(stored, show):
    page = show("report")
    assert page.find("h1").text.startswith("1 incident (2 regressions)")
    assert page.texts(".list .name")[:2] == ["t3", "t7"]
    assert "execution_time" in page.texts(".total")[0]
    spark = page.find(".item .spark")
    assert spark.rect["y"] + spark.rect["height"] < 500
    assert page.find(".item a").get_attribute("href") == "https://example.org/29...30"


@pytest.mark.full
def test_hovering_gives_the_revision_the_value_and_the_hash(stored, show):
    page = show("report")
    page.click(".item .change")
    page.point(CHART, 0.98)
    rows = [row for row in ROWS if (row["test"], row["revision"]) == ("t3", 30)]
    value = statistics.median(float(row["value"]) for row in rows)
    [tip] = page.texts(".tip")
    assert "revision 30" in tip and f"{value:.3f} s" in tip and rows[0]["hash"][:8] in tip


@pytest.mark.full
def test_runs_of_one_binary_share_a_colour(lnt, show):
    lnt("import", lnt.write_rows("h.csv", [dict(revision=revision, test="t", value=1, hash=name)
                                           for revision, name in enumerate("aabccaa", 1)]))
    for dark in (False, True):
        page = show("history t", dark=dark)
        a, b, c, again = page.run("return [...document.querySelectorAll('.chart .band')]"
                                  ".map((band) => getComputedStyle(band).fill)")
        assert a == again and len({a, b, c}) == 3
        page.point(CHART, 0.9)
        assert page.run("return document.querySelectorAll('.band.lit').length") == 2


@pytest.mark.full
def test_dragging_zooms_and_a_button_undoes_it(stored, show):
    page = show("history t5")
    page.point(CHART, 0.5, 0.75)
    assert 7 <= int(page.find(CHART).get_attribute("data-runs")) <= 10
    page.click(".controls button:nth-of-type(3)")
    assert page.find(CHART).get_attribute("data-runs") == "30"


@pytest.mark.full
def test_searching_and_sorting_reach_rows_that_were_not_shown(stored, show):
    page = show("report")
    assert "t39" not in page.texts(".name")
    page.click(".tracks .head .lead")
    assert page.texts(".tracks .name")[:2] == ["t39", "t38"]
    page.find("input").send_keys("T7")
    assert page.texts(".name") == ["t7", "t7"]
    page.find("input").send_keys("x")
    assert page.texts(".name, .nothing") == ["No test matches."]


@pytest.mark.full
def test_a_link_opens_the_chart_of_any_test(stored, show):
    page = show("report", fragment="#machine=m&test=t8&metric=execution_time")
    assert page.texts("details[open] .name") == ["t8"]
    assert page.find(".permalink").get_attribute("href") == page.driver.current_url


@pytest.mark.full
def test_machines_are_ranked_together_and_can_be_chosen(stored, show):
    sizes = [dict(machine="n", revision=revision, test="t1", metric="code_size", value=value)
             for revision, value in enumerate([1000, 1000, 1500], 1)]
    stored("import", stored.write_rows("n.csv", sizes))
    page = show("report")
    assert page.texts(".findings .name")[:4] == ["t3", "t7", "t9", "t1"]
    page.click(".chip:nth-child(2)")
    assert page.texts(".name") == ["t1", "t1"] and page.texts(".machine h2") == ["n"]


@pytest.mark.full
def test_one_cause_on_several_machines_is_one_entry(lnt, show):
    slowed = {(f"t{i}", 62): 1.5 + i / 10 for i in range(4)} | {("t5", 62): 0.5}
    lnt("import", lnt.write_rows("h.csv", [
        row for name, first, step, steps in [("arm", 6, 6, slowed), ("x86", 1, 4, slowed),
                                             ("ppc", 2, 2, {})]
        for row in history(nights=66, steps=steps, machine=name, seed=name)
        if row["revision"] in range(first, 67, step)]))
    lnt("bisect", "t0", "--machine", "arm", "--good", 60, "--bad", 66,
        "--build", "sh -c 'echo $((2 + ({revision} >= 62))) > p{revision}; echo p{revision}'",
        "--exec", "cat {binary}")
    [incident] = [one for one in lnt.json("report")["incidents"] if one["verdict"] == "regressed"]
    page = show("report", fragment=f"#id={incident['id']}")
    [heading] = page.texts(".incident > summary")
    effect = next(one["change"] for one in incident["effects"] if one["machine"] == "arm")
    wanted = (f"{incident['last_good']}..{incident['since']}", "revision 62", "2 improvements",
              f"{effect:+.1%} on arm")
    assert [words for words in wanted if words not in heading] == []
    assert page.texts(".group > .item:not(.incident) .name") == ["t3", "t2", "t1"]
    assert page.texts(".by-machine th") == ["Test", "arm", "ppc", "x86"]
    assert [text.split()[0] for text in page.texts(".by-machine tbody tr:first-child td")] == [
        "t3", "regressed", "clean", "regressed"]


@pytest.mark.full
def test_what_is_new_in_an_incident_is_not_folded_under_what_is_worse(lnt, show):
    steps = {(f"t{i}", 29): 1.5 for i in range(8)}
    lnt("import", lnt.write_rows("a.csv", history(tests=40, steps=steps, machine="a")))
    lnt("import", lnt.write_rows("b.csv", history(tests=40, nights=29, steps={("t0", 29): 1.2},
                                                  machine="b")))
    titles = show("report").texts(".group .title")
    assert [title.endswith("still open") for title in titles] == [True, True, True, False]
    assert titles[-1] == "t0b"


def test_a_gain_that_joins_an_open_regression_leaves_its_incident_among_the_open(lnt):
    a = history(tests=40, steps={("t0", 29): 1.5, ("t1", 20): 2}, machine="a")
    b = history(tests=40, nights=29, steps={("t0", 29): 0.5}, machine="b")
    page = page_data(lnt("report", lnt.write_rows("h.csv", a + b), "--format", "html"))
    assert [(one["list"], one["counts"]) for one in page["incidents"]] == [
        ("open", "1 regression"), ("open", "1 regression, 1 improvement")]


@pytest.mark.full
def test_triage_shows_with_its_note(stored, show):
    stored("triage", "accept", "t3", "--note", "the price of <a> fix",
           "--url", "https://example.org/bug?id=7")
    page = show("report")
    assert page.find("h1").text.startswith("1 regression,")
    [section] = [text for text in page.texts(".list") if text.startswith("Accepted or muted")]
    assert "t3" in section and "accepted: the price of <a> fix" in section
    assert page.find(".remarks a").get_attribute("href") == "https://example.org/bug?id=7"
    assert page.texts(".item:has(.remarks a) .bad") == []


@pytest.mark.full
def test_a_bar_of_a_replay_lists_the_findings_of_its_run(stored, show):
    page = show("replay")
    page.click(".by-run g:last-of-type rect")
    assert {"t3", "t7", "t9"} <= set(page.texts(".name")) and "t5" not in page.texts(".name")


@pytest.mark.full
def test_unusual_values_are_drawn_as_they_are(lnt, show):
    values = {"zero": 0, "negative": -2.5, "tiny": 1.2345e-12, "huge": 1.2345e300,
              "count": 123456789012345}
    rows = [dict(revision=revision, test=test, metric="level", value=value)
            for revision in (1, 2, 3) for test, value in values.items()]
    rows += [dict(revision=3, test="many", metric="level", value=value) for value in range(1001)]
    rows += [dict(revision=3, test="broken", status="fail")]
    lnt("import", lnt.write_rows("h.csv", rows))
    for command in ("report --revision 1", "replay", "compare 2 3", "trend", "report"):
        page = show(command)
        page.run("document.querySelectorAll('summary, button.total').forEach((e) => e.click())")
        page.settle()
        assert not {"NaN", "undefined", "null"} & set(page.find("main").text.split())
    machine, = page_data((lnt.folder / "page.html").read_text())["machines"]
    latest = page.run("readMachine(arguments[0], []); return arguments[0].tracks"
                      ".map((track) => [track.test, track.points.at(-1).value])", machine)
    assert dict(latest) == pytest.approx({**values, "many": 500}, rel=1e-15, abs=0)


@pytest.mark.full
def test_every_page_of_real_data_fits_a_phone(lnt, show):
    lnt("import", DATASET)
    for command in ("report --revision 28", "replay", "compare 27 28", "history Olden/bh", "trend"):
        page = show(command, width=360, dark=True)
        page.run("document.querySelector('.item:not(.incident)')?.setAttribute('open', '')")
        page.settle()
        assert page.run("const root = document.documentElement;"
                        "return root.scrollWidth <= root.clientWidth")
        assert page.find(".plot svg").rect["width"] > 250
        assert page.find("body").value_of_css_property("background-color") == "rgba(16, 19, 25, 1)"


@pytest.mark.full
def test_sorting_by_change_puts_the_largest_first_and_a_heading_finds_its_rows(lnt, show):
    steps = {("t1", 30): 0.9, ("t2", 30): 0.5, ("t3", 30): 0.7, ("t4", 30): 1.4}
    page = show(f"report {lnt.write_rows('h.csv', history(tests=40, steps=steps))}")
    page.click(".findings .head .lead")
    assert page.texts(".findings .name") == ["t2", "t4", "t3", "t1"]
    page.find("input").send_keys("regression")
    assert page.texts(".findings .name") == ["t4"]


@pytest.mark.full
def test_an_opened_finding_has_its_label_among_larger_ones(lnt, show):
    rows = [dict(revision=night, test="t", metric="code_size",
                 value={90: 2000, 91: 2100}.get(night, 1000 if night < 90 else 4000))
            for night in range(1, 101)]
    page = show(f"replay {lnt.write_rows('h.csv', rows)}")
    page.run("[...document.querySelectorAll('.findings .change')]"
             ".find((change) => change.textContent == '+5.0%').click()")
    page.settle()
    assert "+5.0%" in page.texts("details[open] .label")


@pytest.mark.full
def test_a_test_that_failed_or_left_has_no_latest_value_and_one_row_in_a_replay(lnt, show):
    there = dict(stays=range(60), left=range(30), fails=range(59),
                 flaky=[night for night in range(60) if night // 10 % 2 == 0])
    rows = [dict(revision=night + 1, test=test, value=2) for test in there for night in there[test]]
    path = lnt.write_rows("h.csv", rows + [dict(revision=60, test="fails", status="fail")])
    page = show(f"replay {path}")
    assert page.texts(".tracks .item .lead") == [
        "failedlast 2 s at 59", "not measuredlast 2 s at 50", "not measuredlast 2 s at 30", "2 s"]
    assert page.texts(".findings .name") == ["fails"]
    page.click(".findings .more")
    assert page.texts(".findings .name") == ["fails", "flaky", "left"]
    page.click(".tracks .item:nth-child(2) summary")
    assert page.run("return document.querySelectorAll('.chart .level').length") == 3


@pytest.mark.parametrize("nights, is_silent", [
    (range(1, 31), False), (range(1, 29), False), (range(1, 21), True),
    (range(1, 23, 7), False), (range(1, 10, 4), True)
], ids=["nightly", "two nights late", "stopped", "weekly", "slow and stopped"])
@pytest.mark.parametrize("timed", [False, True])
def test_a_machine_that_stopped_reporting_says_so_first(lnt, nights, is_silent, timed):
    rows = [dict(machine=machine, test="t", value=1, revision=night)
            for machine, own in dict(a=range(1, 31), b=nights).items() for night in own]
    if timed:
        rows = [dict(row, revision=f"{row['machine']}-{row['revision']}x",
                     time=f"2024-03-{row['revision']:02}T03:00:00Z") for row in rows]
    path = lnt.write_rows("h.csv", rows)
    machines = page_data(lnt("report", path, "--format", "html"))["machines"]
    assert [(machine["name"], bool(machine["silence"])) for machine in machines] == (
        [("b", True), ("a", False)] if is_silent else [("a", False), ("b", False)])


def test_a_machine_with_an_open_regression_stands_before_those_that_are_fine(lnt):
    rows = history(machine="a") + history(machine="b", steps={("t3", 20): 1.3})
    lnt("import", lnt.write_rows("h.csv", [row for row in rows if row["revision"] < 30]))
    lnt("import", lnt.write_rows("h.csv", [row for row in rows if row["revision"] == 30]))
    machines = page_data(lnt("report", "--format", "html"))["machines"]
    assert [(machine["name"], machine["troubled"]) for machine in machines] == [
        ("b", True), ("a", False)]


@pytest.mark.full
def test_a_page_words_its_figures_as_the_text_does(lnt, show):
    levels = dict(tiny=9.6e-7, whole=3, negative=-10, large=2.5e7, zero=0)
    lnt("import", lnt.write_rows("h.csv", [
        dict(revision=night, test=test, metric="execution_time" if test == "tiny" else "count",
             value=level + (night == 12) * (abs(level) * 0.4 or 5))
        for night in range(1, 13) for test, level in levels.items() for _ in range(3)]))
    text = lnt("report", "--all")
    page = show("report")
    changes = page.texts(".findings .change")
    medians = [facts.split("·")[0].strip() for facts in page.texts(".findings .title + .small")]
    assert len(changes) >= len(levels) and "960 ns → 1.344 µs" in medians
    assert [words for words in changes + medians if words not in text] == []


@pytest.mark.full
def test_a_trend_page_without_values_says_so(lnt, show):
    lnt.write_rows("h.csv", [dict(revision=1, test="a", value="", status="fail")])
    assert "No test has passed with a value." in show("trend h.csv").texts("p")


@pytest.mark.full
def test_a_harness_total_with_a_hash_has_a_chart(lnt, show):
    lnt.write("h.csv", "revision,test,metric,value,hash\n1,(total),wall,1,h\n2,(total),wall,1,h\n")
    assert "h" in show("trend h.csv").texts(".hash")


def test_pages_carry_the_baseline_the_tests_behind_a_total_and_the_score(lnt):
    lnt("import", lnt.write_rows("h.csv", history(steps={(f"t{i}", 30): 1.2 for i in range(12)})))
    for command in ["report", "trend --baseline 5"]:
        page = page_data(lnt(*command.split(), "--format", "html"))
        [machine], table = page["machines"], page["findings"]
        findings = [dict(zip(table["columns"], row)) for row in table["rows"]]
        assert [len(f["movers"]) for f in findings if f["test"] == "(total)"] == [5]
    assert machine["runs"][machine["baseline"]][0] == "5"
    replay = ["replay", DATASET, "--truth", DATASET / "truth.csv"]
    score = page_data(lnt(*replay, "--format", "html"))["score"]
    assert score["found"] == lnt.json(*replay)["score"]["found"] > 0
