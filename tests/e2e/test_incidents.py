"""Findings with one cause are one incident, across tests, metrics and machines."""
import math
import re

import pytest

from histories import history
from program import DATASET
from repositories import Repository

SLOWED = ["t0", "t1", "t2", "t3"]


def machine(name, revisions, steps, **options):
    """A machine that measures only some revisions."""
    rows = history(nights=max(revisions), steps=steps, machine=name, seed=name, **options)
    return [row for row in rows if row["revision"] in revisions]


def store(lnt, *machines):
    lnt("import", lnt.write_rows("runs.csv", [row for rows in machines for row in rows]))


def regressed(document):
    return [row for row in document["findings"] if row["verdict"] == "regressed"]


def bad_incidents(document):
    return [one for one in document["incidents"] if one["verdict"] == "regressed"]


def farm(last=66):
    """Revision 62 slows four tests. The machines see it in 60..66, 57..63 and 61..65."""
    steps = {(test, 62): 1.5 for test in SLOWED}
    return [machine("arm", range(6, last + 1, 6), steps),
            machine("ppc", range(3, last + 1, 6), steps),
            machine("x86", range(1, last + 1, 4), steps)]


def test_one_commit_on_three_machines_is_one_incident_with_the_narrowest_range(lnt):
    store(lnt, *farm())
    document = lnt.json("report")
    [incident] = bad_incidents(document)
    assert (incident["last_good"], incident["since"]) == ("61", "63")
    rows = [row for row in regressed(document) if row["test"] != "(total)"]
    assert len(rows) == len({row["id"] for row in rows}) == 12
    assert {row["incident"] for row in rows} == {incident["id"]}
    assert {row["id"] for row in rows} <= set(incident["findings"])


def test_times_order_the_revisions_of_different_machines(lnt):
    rows = [dict(row, revision=f"{row['revision'] * 2654435761 % 2**32:08x}abcd",
                 time=1700000000 + 86400 * row["revision"]) for rows in farm() for row in rows]
    store(lnt, rows)
    [incident] = bad_incidents(lnt.json("report"))
    assert [incident["last_good"], incident["since"]] == [
        f"{revision * 2654435761 % 2**32:08x}abcd" for revision in (61, 63)]


@pytest.mark.full
def test_a_repository_orders_the_commits_of_different_machines(lnt):
    repository = Repository(lnt.folder / "project")
    commits = [None, *repository.commits(66)]
    store(lnt, [dict(row, revision=commits[row["revision"]]) for rows in farm() for row in rows])
    [incident] = bad_incidents(lnt.json("report", "--repo", "project"))
    assert (incident["last_good"], incident["since"]) == (commits[61], commits[63])


def test_a_weekly_machine_does_not_join_two_causes(lnt):
    steps = {("t0", 72): 1.5, ("t1", 75): 1.5}
    store(lnt, machine("nightly", range(60, 78), steps), machine("weekly", range(7, 78, 7), steps))
    document = lnt.json("report")
    ranges = {one["id"]: one["since"] for one in document["incidents"]}
    assert {(row["machine"], row["test"]): ranges[row["incident"]] for row in regressed(document)} \
        == {(name, test): since for name in ("nightly", "weekly")
            for test, since in (("t0", "72"), ("t1", "75"))}


def test_ranges_that_only_overlap_narrow_nothing(lnt):
    store(lnt, machine("nightly", range(60, 78), {("t0", 72): 1.5}),
          machine("weekly", range(7, 78, 7), {("t1", 75): 1.5}))
    assert {(one["last_good"], one["since"]) for one in bad_incidents(lnt.json("report"))} \
        == {("71", "72"), ("70", "77")}


def test_each_test_is_regressed_clean_or_not_measured_on_each_machine(lnt):
    store(lnt, machine("a", range(1, 21), {("t0", 20): 1.5, ("t11", 20): 1.5}),
          machine("b", range(1, 22, 2), {}, tests=11), machine("behind", range(1, 20), {}))
    [incident] = bad_incidents(lnt.json("report"))
    assert {(one["test"], one["machine"]): one["state"] for one in incident["states"]} == {
        ("t0", "a"): "regressed", ("t0", "b"): "clean", ("t0", "behind"): "not measured",
        ("t11", "a"): "regressed", ("t11", "b"): "not measured", ("t11", "behind"): "not measured"}


def test_the_effect_on_the_suite_includes_the_gains(lnt):
    store(lnt, history(nights=20, steps={("t0", 20): 1.5, ("t1", 20): 0.5}))
    [incident] = bad_incidents(lnt.json("report"))
    [effect] = incident["effects"]
    assert effect["tests"] == 12
    assert effect["change"] == pytest.approx(0.75 ** (1 / 12) - 1, abs=0.003)


def test_ids_stay_when_machines_join_and_recover_and_a_test_is_renamed(lnt):
    steps = {("t0", 22): 1.5}
    machines = [machine("first", range(1, 33), {**steps, ("t0", 27): 1 / 1.5}),
                machine("second", range(2, 33, 2), steps)]
    findings, incidents = {}, set()
    for low, high in (0, 21), (21, 22), (22, 26), (26, 32):
        # The second machine is always one import behind.
        store(lnt, [row for row in machines[0] if low < row["revision"] <= high],
              [row for row in machines[1] if row["revision"] <= low])
        for row in regressed(lnt.json("report")):
            assert findings.setdefault(row["machine"], row["id"]) == row["id"]
            incidents.add(row["incident"])
    lnt("triage", "rename", "t0", "u0")
    [row] = regressed(lnt.json("report"))
    assert (row["test"], row["id"]) == ("u0", findings["second"])
    assert incidents == {row["incident"]} and len(set(findings.values())) == 2


def bisect(lnt, test, culprit, good=60, bad=66):
    """Bisects a test whose "binary" is a script that prints a higher level from `culprit` on."""
    lnt.write("build", f'#!/bin/sh\nprintf "#!/bin/sh\\necho $((2 + ($1 >= {culprit})))\\n" >p$1\n'
                       'chmod +x p$1; echo p$1\n').chmod(0o755)
    assert f"the first bad revision is {culprit}" in lnt(
        "bisect", test, "--machine", "arm", "--good", good, "--bad", bad,
        "--build", "./build {revision}", "--exec", "./p{revision}")


def test_two_commits_of_one_night_are_two_incidents_once_bisected(lnt):
    steps = {("t0", 62): 1.5, ("t1", 65): 1.5}
    store(lnt, *(machine(name, range(6, 67, 6), steps) for name in ("arm", "x86")))
    [before] = bad_incidents(lnt.json("report"))
    bisect(lnt, "t0", 62)
    [incident] = bad_incidents(lnt.json("report"))
    assert (incident["id"], incident["culprit"]) == (before["id"], "62")
    bisect(lnt, "t1", 65)
    document = lnt.json("report")
    culprits = {one["id"]: one["culprit"] for one in bad_incidents(document)}
    assert len(culprits) == 2 and before["id"] in culprits
    rows = regressed(document)
    assert {(row["machine"], row["test"]): culprits[row["incident"]] for row in rows} \
        == {(name, test): culprit for name in ("arm", "x86")
            for test, culprit in (("t0", "62"), ("t1", "65"))}
    assert {row["group"] for row in regressed(document) if row["machine"] == "arm"} == {None}
    for form in "text", "markdown":
        text = lnt("report", "--format", form)
        assert "2 incidents (4 regressions)" in text.splitlines()[0]
        assert [text.count(f"revision {culprit}") for culprit in (62, 65)] == [1, 1]


def test_a_total_is_no_third_incident_beside_two_culprits(lnt):
    rows = history(14, 22, steps={(f"t{i}", 22): 1.5 + i / 4 for i in range(4)}, machine="arm")
    store(lnt, [dict(row, revision=3 * row["revision"]) for row in rows])
    for i in range(4):
        bisect(lnt, f"t{i}", 64 if i < 3 else 65, good=63)
    document = lnt.json("report")
    [total] = [row for row in regressed(document) if row["test"] == "(total)"]
    first, second = sorted(bad_incidents(document), key=lambda one: one["culprit"])
    assert total["incident"] == first["id"]
    [effect] = first["effects"]
    assert effect["change"] == pytest.approx((1.5 * 1.75 * 2) ** (1 / 14) - 1, abs=0.01)


def test_a_total_has_the_change_of_the_geometric_mean(lnt):
    factors = [1.3, 1.4, 1.5, 1.6]
    store(lnt, history(14, 40, steps={(f"t{i}", 40): factor for i, factor in enumerate(factors)}))
    [total] = [row for row in regressed(lnt.json("report")) if row["test"] == "(total)"]
    assert total["change"] == pytest.approx(math.prod(factors) ** (1 / 14) - 1, abs=0.005)


def test_the_first_runs_of_several_machines_are_called_so(lnt):
    store(lnt, machine("arm", [1], {}), machine("x86", [1], {}))
    assert lnt("report").startswith("First run")


def test_a_culprit_outside_a_machines_range_does_not_explain_it(lnt):
    store(lnt, machine("arm", range(6, 67, 6), {("t0", 62): 1.5}),
          machine("x86", range(4, 69, 4), {("t0", 67): 1.5}))
    assert len(bad_incidents(lnt.json("report"))) == 1
    bisect(lnt, "t0", 62)
    assert {one["culprit"] for one in bad_incidents(lnt.json("report"))} == {"62", None}


def open_regressions(lnt):
    return {(row["machine"], row["test"], row["since"]): row
            for row in regressed(lnt.json("report", "--all"))}


@pytest.mark.parametrize("since", ["12", "20"])
def test_accepting_a_finding_leaves_the_other_regression_of_its_test(lnt, since):
    store(lnt, history(steps={("t0", 12): 1.5, ("t0", 20): 1.5}))
    before = open_regressions(lnt)
    assert len(before) == 2
    lnt("triage", "accept", before["m", "t0", since]["id"])
    assert set(open_regressions(lnt)) == set(before) - {("m", "t0", since)}
    lnt("import", "lnt-analyze.db", "--db", "merged.db")
    assert len(regressed(lnt.json("report", "--db", "merged.db"))) == 1


def test_accepting_an_incident_covers_it_on_all_machines_and_nothing_else(lnt):
    steps = {("t0", 24): 1.5, ("t1", 24): 1.5, ("t0", 14): 1.5}
    store(lnt, machine("a", range(1, 31), steps), machine("b", range(1, 31, 2), steps))
    before = open_regressions(lnt)
    incident = before["a", "t1", "24"]["incident"]
    lnt("triage", "accept", incident, "--machine", "b")
    assert set(before) - set(open_regressions(lnt)) >= {("b", "t0", "25"), ("b", "t1", "25")}
    assert ("a", "t1", "24") in open_regressions(lnt)
    lnt("triage", "accept", incident)
    assert set(open_regressions(lnt)) == {("a", "t0", "14"), ("b", "t0", "15")}


def test_the_id_from_a_report_on_one_machine_is_accepted_too(lnt):
    store(lnt, *farm())
    for name in "arm", "ppc", "x86":
        [incident] = bad_incidents(lnt.json("report", "--machine", name))
        lnt("triage", "accept", incident["id"], "--machine", name)
    assert open_regressions(lnt) == {}


def test_an_id_that_stands_for_no_open_regression_is_refused(lnt):
    store(lnt, history(["t0", "t1", "t2", "f1000000"], steps={("t0", 30): .5, ("f1000000", 25): 2}))
    [gain] = [row for row in lnt.rows("report") if row["test"] == "t0"]
    assert "no open regression" in lnt.error("triage", "accept", gain["id"])
    assert "has the id 'i0000000'" in lnt.error("triage", "accept", "i0000000")
    assert "'f1000000' on m" in lnt("triage", "accept", "f1000000")


@pytest.mark.parametrize("command, form", [("report", "text"), ("report", "markdown"),
                                           ("digest", "text"), ("digest", "html")])
def test_an_incident_is_one_entry_with_its_range_table_and_effect(lnt, command, form):
    arm, _, x86 = farm()
    store(lnt, arm, machine("ppc", range(3, 67, 6), {(test, 62): 1.5 for test in SLOWED[1:]}),
          [row for row in x86 if row["test"] != "t1"])
    [incident] = bad_incidents(lnt.json("report"))
    text = re.sub("<[^>]*>", "", lnt(command, "--format", form))
    assert re.search(r"1 incident \(1\d regressions\)", text)
    assert text.count("61..63") == 1 and incident["id"] in text
    assert [text.count(state) for state in ("regressed +", "clean", "not measured")] == [10, 1, 1]
    assert re.search(r"net effect on the suite: execution\\?_time \+1\d\.\d% on ", text)


def test_many_machines_are_listed_by_state(lnt):
    store(lnt, *(machine(f"m{i}", range(1, 20 + (i < 6)), {("t0", 20): 1.5} if i < 5 else {})
                 for i in range(7)))
    assert re.search(r"worse on +clean on +not measured on +test\n"
                     r". m0, m1, m2 and 2 more +m5 +m6 +t0", lnt("report"))


def test_machines_of_another_suite_are_not_listed_as_not_measured(lnt):
    others = [[{**row, "test": "other"} for row in machine(f"o{i}", range(1, 21), {}, tests=1)]
              for i in range(6)]
    store(lnt, machine("a", range(1, 21), {("t0", 20): 1.5, ("t11", 20): 1.5}),
          machine("behind", range(1, 20), {}, tests=11), *others)
    text = lnt("report")
    assert re.search(r"not measured on +test\n. a +behind +t0\n. net effect", text)
    assert re.search(r"% +t11 +on a", text)


def test_the_readmes_example_ranks_times_and_large_suspects_before_sizes(lnt):
    rows = re.findall(r"^│ +[+-][\d.]+%  (.*)", lnt("report", DATASET, "--revision", 18), re.M)
    kinds = ["size" if "code_size" in row else "suspect" if "suspect" in row else "time"
             for row in rows[:12]]
    assert list(dict.fromkeys(kinds)) == ["time", "suspect", "size"]
    assert kinds == sorted(kinds, key=["time", "suspect", "size"].index)


def test_a_replay_gives_each_incident_a_few_lines_in_the_order_of_time(lnt):
    steps = {(f"t{i}", 22): 1.5 for i in range(5)} | {("t8", 11): 1.2, ("t9", 27): 3}
    store(lnt, machine("a", range(1, 31), steps, tests=40),
          machine("b", range(1, 31, 3), steps, tests=40))
    text = lnt("replay")
    assert re.findall(r"└ (\d+) regressions on 2 machines at (\S+)", text) == [
        ("2", "10..11"), ("10", "21..22"), ("2", "26..27")]
    assert text.count("regressed") == 2 + 3 + 2 and lnt("replay", "--all").count("regressed") == 14


def test_no_suspect_leads_an_incident_of_regressions_in_a_replay(lnt):
    document = lnt.json("replay", DATASET)
    verdict = {row["id"]: row["verdict"] for row in document["findings"]}
    lists = [[verdict[one] for one in incident["findings"]] for incident in document["incidents"]]
    mixed = [verdicts for verdicts in lists if {"regressed", "suspect"} <= set(verdicts)]
    assert mixed
    for verdicts in mixed:
        assert "regressed" not in verdicts[verdicts.index("suspect"):]
