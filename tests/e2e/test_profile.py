"""profile diff and profile add, on profiles that need no perf."""
import base64
import json
import zlib

import pytest

from browser import Browser
from profiles import lntprof, script

LOOP = [(0x10, "mov $0x0,%eax", 10), (0x15, "add $0x1,%eax", 70), (0x18, "jne 15 <f+0x5>", 20),
        (0x1a, "ret", 0)]


def write_both(lnt, old, new):
    return [lnt.write(name, script(content) if isinstance(content, dict) else content).name
            for name, content in [("old", old), ("new", new)]]


def functions(lnt, old, new, *args):
    [event] = lnt.json("profile", "diff", *write_both(lnt, old, new), *args)["events"]
    return {function["name"]: function for function in event["functions"]}


def report(revision, profiles, seconds=1):
    return json.dumps(dict(
        format_version="2", machine=dict(name="m"),
        run=dict(llvm_project_revision=str(revision), start_time="2026-01-01T00:00:00"),
        tests=[dict(name=test, execution_time=seconds, profile=base64.b64encode(content).decode())
               for test, content in profiles.items()]))


def test_functions_are_ranked_by_what_they_explain(lnt):
    rows = functions(lnt, dict(big=900, slow=100, rare=3, fast=200),
                     dict(big=905, slow=500, rare=5, fast=100))
    assert list(rows) == ["slow", "fast", "big", "rare"]
    verdicts = [row["absolute"]["verdict"] for row in rows.values()]
    assert verdicts == ["more", "less", "noise", "noise"]
    assert rows["slow"]["explains"] == pytest.approx(400 / 307)
    assert (rows["slow"]["old"]["count"], rows["slow"]["new"]["count"]) == (100_000, 500_000)
    assert rows["slow"]["old"]["share"] == pytest.approx(100 / 1203)


def test_periods_are_honoured(lnt):
    rows = functions(lnt, script(dict(f=400), period=1000), script(dict(f=100), period=4000))
    assert rows["f"]["absolute"]["change"] == 0


@pytest.mark.parametrize("scale, figures", [("--absolute", ["30000", "90000", "+60000"]),
                                            ("--relative", ["30.0%", "90.0%", "+60.0"])])
def test_text_has_both_sides_on_each_scale(lnt, scale, figures):
    text = lnt("profile", "diff", *write_both(lnt, dict(f=30, g=70), dict(f=90, g=10)), scale)
    assert text.splitlines()[4].split()[:3] == figures


def test_clones_and_mangled_names_are_paired(lnt):
    rows = functions(lnt, {"f.isra.0": 10, "f.cold": 1, "_Z1gi": 20, "_Z1gd": 30, "_Z1hi": 5},
                     {"f.llvm.123": 40, "_Z1gi.constprop.0": 21, "_Z1gd": 32, "h": 6})
    counts = {name: (row["old"]["samples"], row["new"]["samples"]) for name, row in rows.items()}
    assert counts == {"f": (11, 40), "g(int)": (20, 21), "g(double)": (30, 32),
                      "h(int) → h": (5, 6)}
    assert rows["f"]["old"]["name"] == "f.isra.0 + f.cold"
    assert "'g(int)@program' or 'g(double)@program'" in lnt.error(
        "profile", "diff", "old", "new", "--function", "g")


def test_a_renamed_function_is_absent_until_it_is_paired(lnt):
    old, new = {"A::operator==": 100}, {"equal": 300}
    rows = functions(lnt, old, new)
    assert rows["A::operator=="]["new"] is None and rows["equal"]["old"] is None
    assert lnt("profile", "diff", "old", "new").splitlines()[4].split()[0] == "absent"
    [row] = functions(lnt, old, new, "--function", "A::operator===equal").values()
    assert (row["old"]["samples"], row["new"]["samples"]) == (100, 300)
    assert "'typo' in the new profile" in lnt.error("profile", "diff", "old", "new", "--function",
                                                    "A::operator===typo")


def test_every_shared_event_is_compared(lnt):
    names = write_both(
        lnt, "# event : name = faults, , id = { 1 }\n" + script(dict(f=9), "cycles:u")
        + script(dict(f=9), "cs"), script(dict(f=9), "cycles:pu") + script(dict(f=50), "faults"))
    result = lnt.json("profile", "diff", *names)
    assert [(event["name"], event["old"]["samples"], event["new"]["samples"])
            for event in result["events"]] == [("faults", 0, 50), ("cycles", 9, 9)]
    assert "only old has the event 'cs'" in result["notes"]
    assert len(lnt.json("profile", "diff", *names, "--event", "cycles")["events"]) == 1
    assert "'cs' is not in both" in lnt.error("profile", "diff", *names, "--event", "cs")


def test_lnt_profiles_give_counts_by_block_on_both_sides(lnt):
    [row] = functions(lnt, lntprof(1000, dict(f=(50, LOOP))), lntprof(4000, dict(f=(75, LOOP))),
                      "--function", "f").values()
    assert [(block["old"]["count"], block["new"]["count"], block["new"]["successors"])
            for block in row["blocks"]] == [(50, 300, [2]), (450, 2700, [3, 2]), (0, 0, [])]
    assert row["absolute"] == dict(change=2500, error=None, verdict="unknown")
    assert "largest change: new B2, +2250" in lnt("profile", "diff", "old", "new")
    assert "2100" not in lnt("profile", "diff", "old", "new", "--function", "f")
    assert "2100" in lnt("profile", "diff", "old", "new", "--function", "f", "--instructions")


@pytest.mark.parametrize("content, message", [
    (zlib.compress(b"(dp0\n."), "lnt profile upgrade"),
    (b"", "not a profile"),
    (b"some words\n", "not a profile"),
    (lntprof(10, dict(f=(50, LOOP)))[:-9], "cut short"),
    (b"lnt-analyze profile 99\n\0", "newer release"),
    (b"test,value\nt,1\n", "no profile"),
    (script(dict(f=1), "faults").encode(), "no event in common"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_input_names_its_cause(lnt, content, message):
    assert message in lnt.error("profile", "diff", *write_both(lnt, dict(f=1), content))


def test_a_missing_perf_is_named_with_its_package(lnt):
    names = write_both(lnt, b"PERFILE2\0", dict(f=1))
    assert "linux-perf" in lnt.error("profile", "diff", *names, env={"PATH": str(lnt.folder)})


def test_names_stay_text(lnt):
    names = write_both(lnt, {"<b>\x1b[2J": 1}, {"<b>\x1b[2J": 90})
    assert "\x1b" not in lnt("profile", "diff", *names)
    page = lnt("profile", "diff", *names, "--format", "html")
    assert "&lt;b&gt;" in page and "<code><b>" not in page


def test_profiles_in_reports_are_compared_and_imported(lnt):
    small, large = (lntprof(total, dict(f=(50, LOOP))) for total in [1000, 3000])
    names = write_both(lnt, report(1, dict(a=small, b=small)),
                       report(2, dict(a=large, b=small, c=zlib.compress(b"(dp0\n."))))
    assert "--test 'a'" in lnt.error("profile", "diff", *names)
    assert "+200.0%" in lnt("profile", "diff", *names, "--test", "a")
    assert "lnt profile upgrade" in lnt.run("import", *names).stderr
    assert "+200.0%" in lnt("profile", "diff", 1, 2, "--test", "a")
    assert "no profile at revision '1'" in lnt.error("profile", "diff", 1, 2, "--test", "c")


def test_a_regression_names_its_functions(lnt):
    lnt("import", lnt.write_rows("history.csv", [
        dict(machine="m", revision=night, test=test, metric=metric,
             value=(1 + night % 3 / 1000) * (1.5 if night >= 20 and test == "sort" else 1))
        for night in range(22) for test in ["sort", "a", "b", "c"]
        for metric in ["execution_time", "compile_time"]]))
    old, new = write_both(lnt, dict(inner_loop=1000, memcpy=2000, rare=3),
                          dict(inner_loop=1810, memcpy=2240, rare=5))
    assert "no test 'typo'" in lnt.error("profile", "add", old, "--test", "typo")
    lnt("profile", "add", old, "--test", "sort", "--revision", 19)
    assert "inner_loop" not in lnt("report")
    lnt("profile", "add", new, "--test", "sort", "--revision", 20)
    text = lnt("report")
    assert text.count("inner_loop (+81%), memcpy (+12%)") == 1 and "rare" not in text
    lnt("profile", "add", lnt.write("unnamed", script({"[unknown]": 3000})), "--test", "sort",
        "--revision", 19)
    assert "inner_loop" not in lnt("report")
    lnt("profile", "add", old, "--test", "sort", "--revision", 19)
    lnt("triage", "rename", "sort", "order")
    assert "inner_loop (+81%)" in lnt("report")
    assert "+81.0%" in lnt("profile", "diff", 19, 20, "--test", "order")


@pytest.mark.full
def test_the_switches_on_the_page_change_both_sides(lnt):
    names = write_both(lnt, lntprof(1000, dict(f=(50, LOOP))), lntprof(4000, dict(f=(75, LOOP))))
    lnt("profile", "diff", *names, "--output", "page.html")
    with Browser() as browser:
        browser.open(lnt.folder / "page.html")
        assert browser.texts(".functions .number")[:2] == ["500", "3000"]
        assert browser.texts(".block summary span b") == ["50", "450", "300", "2700"]
        assert browser.texts(".block p b") == []
        browser.click("[for=relative]")
        browser.click("[for=instructions]")
        assert browser.texts(".functions .number")[:2] == ["50.0%", "75.0%"]
        assert browser.texts(".block summary span b") == ["10.0%", "90.0%"] * 2
        assert browser.texts(".block p b") == ["10.0%", "70.0%", "20.0%"] * 2
        assert browser.run("return [...document.querySelectorAll('g.loop title')]"
                           ".map((e) => e.textContent)") == ["B2 → B2"] * 2
        # The graph's edges are drawn for these heights.
        assert browser.run("return [...document.querySelectorAll('.block')].every((e) => "
                           "e.offsetHeight == parseInt(e.style.getPropertyValue('--height')))")
        assert browser.complaints() == []
