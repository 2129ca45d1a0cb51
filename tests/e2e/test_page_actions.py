"""The links and the commands of pages, followed and run in Chromium and in Firefox."""
import shlex
import shutil
import subprocess

import pytest

from browser import Browser, Firefox
from histories import history
from program import BINARY
from projects import Project

pytestmark = pytest.mark.full

ODD = "-it's a&b=c #3"
TESTS = ["t0", "t1", ODD, *(f"t{i}" for i in range(3, 12))]
# t1 regresses twice, and ODD on both machines. Revisions count in tens.
STEPS = {"x86 #1": {("t1", 20): 1.2, ("t1", 30): 1.3, (ODD, 30): 1.25, ("t5", 30): 0.8},
         "arm": {(ODD, 30): 1.25, ("t7", 24): 1.1}}
CHART = "details[open] .plot svg"
PASTE = "\ue009av"  # Control with A and V

# Opens every row, also those inside rows, and returns its link with its text. This script and the
# next hide the page, since painting its charts would take most of their time.
COLLECT_LINKS = """
document.body.hidden = true;
const closed = ".more, .item:not([open]) > summary";
for (let next; (next = document.querySelector(closed)); ) next.click();
return [...document.querySelectorAll(".permalink")].map((link) => {
  const row = link.closest("[data-row]");
  return [link.href, row.dataset.row, row.querySelector(":scope > summary")?.textContent ?? ""];
});"""

# Follows each link, and returns the innermost row that is then open.
FOLLOW_LINKS = """
const [links, done] = arguments;
document.body.hidden = true;
(async () => {
  const found = [];
  for (const href of links) {
    await new Promise((then) => {
      addEventListener("hashchange", then, { once: true });
      location.href = href;
    });
    const row = [...document.querySelectorAll(".item[open]")].at(-1);
    found.push(row ? row.firstChild.textContent : "");
  }
  done(found);
})();"""


@pytest.fixture(scope="module", params=[Browser, Firefox], ids=["chromium", "firefox"])
def browser(request):
    with request.param() as driven:
        yield driven


@pytest.fixture
def show(lnt, browser):
    """Opens a page of two machines, whose store lies in a folder of its own."""
    rows = [dict(row, revision=10 * row["revision"]) for machine, steps in STEPS.items()
            for row in history(TESTS, steps=steps, machine=machine)]
    # With so short a past, a doubling is only a suspect.
    rows += [dict(machine="arm", revision=revision, test="young", value=value)
             for revision, value in [(290, 1.013), (300, 2.021)]]
    lnt.write("the farm/lnt-analyze.ini", "")
    lnt.env["LNT_ANALYZE_DB"] = "the farm/nights.db"
    for nights in range(10, 300), [300]:
        lnt("import", lnt.write_rows("h.csv", [row for row in rows if row["revision"] in nights]))

    def open_page(*command):
        lnt(*command, "--format", "html", "--output", "page.html")
        browser.open(lnt.folder / "page.html")
        return browser
    yield open_page
    assert browser.complaints() == []


@pytest.mark.parametrize("command", [["report"], ["replay"],
                                     ["compare", 290, 300, "--machine", "arm"]], ids=lambda c: c[0])
def test_the_link_of_every_row_opens_that_row(lnt, show, command):
    page = show(*command)
    links = [link for link in page.run(COLLECT_LINKS) if link[2]]
    assert len(links) >= len(lnt.rows(*command)) > 5
    assert len({href for href, _, _ in links}) == len(links)
    page.open(lnt.folder / "page.html")
    opened = page.driver.execute_async_script(FOLLOW_LINKS, [href for href, _, _ in links])
    assert opened == [text for _, _, text in links]


def seen(page):
    """The search, the chosen machine, the open row and the number of runs in its chart."""
    page.settle()
    return (page.run("return document.querySelector('input').value"),
            page.texts(".chip[aria-pressed=true] b"), page.texts(".item[open] > summary .change"),
            page.run("return [...document.querySelectorAll(arguments[0])]"
                     ".map((chart) => chart.dataset.runs)", CHART))


def test_a_link_a_reload_and_back_keep_the_row_the_search_the_machine_and_the_zoom(show):
    page = show("report")
    page.find("input").send_keys("t1 regression")
    page.run("[...document.querySelectorAll('.chip')].find((c) => /x86/.test(c.innerText)).click()")
    before = seen(page)
    # The older of the two findings on t1.
    page.run("[...document.querySelectorAll('.findings summary')].at(-1).click()")
    page.point(CHART, 0.5, 0.8)
    view = search, machines, [change], [runs] = seen(page)
    assert (search, machines) == ("t1 regression", ["x86 #1"])
    assert float(change[:-1]) == pytest.approx(20, abs=2) and 5 < int(runs) < 15

    page.load(page.run("return document.querySelector('.item[open] .permalink').href"))
    assert seen(page) == view
    page.driver.refresh()
    assert seen(page) == view
    page.click(".chip[aria-pressed=false]")
    assert seen(page)[1:3] == (["arm"], [])
    page.driver.back()
    assert seen(page) == view

    show("report")
    page.find("input").send_keys("t1 regression")
    page.run("[...document.querySelectorAll('.chip')].find((c) => /x86/.test(c.innerText)).click()")
    page.click(".findings summary .change")
    page.driver.back()
    assert seen(page) == before


def test_a_link_to_a_total_keeps_its_kind_and_its_zoom(show):
    page = show("trend")
    last = "main > div:last-of-type"
    page.click(f"{last} .switch button:last-child")
    page.click(f"{last} [aria-label='Zoom in']")
    page.load(page.run("return arguments[0].href", page.find(f"{last} .permalink")))
    assert page.texts(".switch [aria-pressed=true]") == ["Geometric mean", "Sum"]
    assert page.run("return [...document.querySelectorAll('.plot svg')]"
                    ".map((chart) => chart.dataset.runs)") == ["30", "15"]


def copy_commands(page):
    """Presses the Copy button of every command, and returns what each one pastes."""
    page.run("for (let next; (next = document.querySelector(arguments[0])); ) next.click();"
             "document.body.append(document.createElement('textarea'))",
             ".list:not(.tracks) :is(.more, .item:not([open]) > summary)")
    shown, field = page.texts(".commands code"), page.find("textarea")
    pasted = []
    for button in page.run("return [...document.querySelectorAll('.copy')]"):
        button.click()
        field.send_keys(PASTE)
        pasted.append(page.run("return arguments[0].value", field))
    assert pasted == shown
    return pasted


def run_elsewhere(lnt, command, **variables):
    """Runs a command in a shell that knows nothing of the store."""
    folder = lnt.folder / "elsewhere"
    folder.mkdir(exist_ok=True)
    env = dict(lnt.env, PATH=f"{BINARY.parent}:{lnt.env['PATH']}", LNT_ANALYZE_DB="", **variables)
    output = subprocess.run(command, shell=True, cwd=folder, env=env, check=True, text=True,
                            stdout=subprocess.PIPE).stdout
    assert not (folder / "lnt-analyze.db").exists()
    return output


def test_every_copied_command_does_what_it_says_in_any_folder(lnt, show):
    store, kept = lnt.folder / "the farm/nights.db", lnt.folder / "kept.db"
    commands = copy_commands(show("report"))
    shutil.copy(store, kept)
    regressions = [row for row in lnt.rows("report") if row["verdict"] == "regressed"]
    # A "binary" holds the time that it takes, which grows three revisions before the bad end.
    build = lnt.write("build", '[ $1 -ge $((BAD - 3)) ] && t=2 || t=1\necho $t > $1\necho $1\n')
    assert {command.split()[1] for command in commands} == {"bisect", "triage", "rerun"}
    for command in set(commands):
        shutil.copy(kept, store)
        words = shlex.split(command)
        bad = words[words.index("--bad") + 1] if "--bad" in words else ""
        output = run_elsewhere(lnt, command, BUILD=f"sh {build} {{revision}}", BAD=bad,
                               MEASURE="cat {binary}")
        if words[1] == "bisect":
            assert str(int(bad) - 3) in output.splitlines()[0]
        elif words[1] == "rerun":
            assert "young" in output
        else:
            accepted = {row["id"] for row in lnt.json("report")["triaged"]}
            assert accepted == {row["id"] for row in regressions
                                if words[-1] in (row["id"], row["incident"])} != set()


def test_the_commands_of_a_suite_that_measures_itself_need_no_further_option(lnt, browser):
    settings = "[build]\ncommand = cp value {build}\n" + "".join(
        f"[benchmark {name}]\nread = cat {{build}}/value\n" for name in ("old", "young"))
    project = Project(lnt, settings, {"value": "2"})
    commits = [project.commit({"value": value}) for value in "22222244"]
    values = dict(old=[*zip(commits, "22222"), (commits[-1], 4)] * 5,
                  young=[(commits[4], 2.013), (commits[-1], 4.021)])
    lnt("import", lnt.write_rows("h.csv", [
        dict(machine="m", revision=commit, test=test, value=value)
        for test in values for commit, value in values[test]]))
    lnt("report", "--format", "html", "--output", "page.html")
    browser.open(lnt.folder / "page.html")
    outputs = {command.split()[1]: run_elsewhere(lnt, command)
               for command in dict.fromkeys(copy_commands(browser)) if " triage " not in command}
    assert set(outputs) == {"bisect", "why", "rerun"} and "young" in outputs["rerun"]
    assert commits[6][:12] in outputs["bisect"] and commits[6][:12] in outputs["why"]
