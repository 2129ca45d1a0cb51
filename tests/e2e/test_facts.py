"""What a file states beside its results: setups, versions, exact units, intervals and programs."""
import gzip
import json
import pathlib

import pytest

import stores
from reading import Read


def around(level):
    return [level * (1 + (i * 7 % 10 - 4.5) / 1500) for i in range(10)]


def go(level, head="", night=0):
    values = around(level + night % 3 / 9)
    return head + "".join(f"BenchmarkA 9 {value} ns/op\n" for value in values)


def go_nights(cpus, levels):
    return "".join(go(level, f"commit: {night}\ncpu: {cpu}\n", night)
                   for night, (cpu, level) in enumerate(zip(cpus, levels), 1))


def asv(night, level, version, other=1):
    results = {name: [[value], [], source, [around(value * (1 + night % 3 / 900))]]
               for name, value, source in [("time_a", level, version), ("time_b", other, "b")]}
    return json.dumps(dict(commit_hash=str(night), date=1.7e12 + night * 864e5, results=results,
                           result_columns=["result", "params", "version", "samples"]))


def criterion(level, margin=0.01):
    return f"a  time:   [{level * (1 - margin):.4f} ms {level} ms {level * (1 + margin):.4f} ms]\n"


def google(program, night=1, **levels):
    rows = [dict(name=name, run_type="iteration", repetition_index=i, real_time=value)
            for name, level in levels.items() for i, value in enumerate(around(level))]
    return json.dumps(dict(context=dict(executable=program, date=f"2026-01-{night:02}T01:00:00Z"),
                           benchmarks=rows))


def python(name, version, commit, level):
    return json.dumps(dict(
        machine_info=dict(python_implementation=name, python_version=version),
        commit_info=dict(id=str(commit)),
        benchmarks=[dict(fullname="t", stats=dict(median=level))]))


def verdicts(lnt, *args):
    return {(row["test"], row["verdict"]) for row in lnt.rows(*args)}


def levels(lnt):
    """The first sample of each test at each revision, to one digit."""
    rows = reversed(lnt.rows("export"))
    return {(row["revision"], row["test"]): f"{float(row['value']):.0e}"[0] for row in rows}


def test_a_new_processor_is_named_in_every_copy_of_the_store(lnt):
    lnt("import", lnt.write("go", go_nights("A" * 9 + "B", [100] * 9 + [150])))
    lnt("store", "backup", "backup.db")
    lnt("--db", "merged.db", "import", stores.NAME)
    for db in stores.NAME, stores.NAME, "backup.db", "merged.db":  # the second is from the cache
        row, = lnt.rows("--db", db, "report")
        assert (row["verdict"], row["remarks"]) == ("regressed", "cpu changed from 'A' to 'B'")
    assert "cpu is 'A', then 'B'" in lnt("compare", 9, 10, "--check", status=3)


def test_an_earlier_change_of_the_setup_explains_nothing(lnt):
    lnt("import", lnt.write("go", go_nights("AAA" + "B" * 7, [100] * 9 + [150])))
    assert [row["remarks"] for row in lnt.rows("report")] == [""]


@pytest.mark.parametrize("head, status", [("cpu: A\n", 1), ("", 1), ("cpu: B\n", 3)])
def test_a_patch_on_another_processor_is_not_comparable(lnt, head, status):
    lnt("import", lnt.write("go", go_nights("A" * 9, [100] * 9)))
    text = lnt("report", lnt.write("patch", go(150, head)), "--check", status=status)
    assert ("not comparable" in text) == (status == 3)


def test_a_version_restarts_only_its_own_baseline(lnt):
    for night in range(1, 11):
        lnt.write(f"asv/{night}.json", asv(night, 1, "old"))
    lnt("import", "asv")
    lnt("report")
    edited = lnt.write("edited.json", asv(11, 3, "new", other=2))
    assert verdicts(lnt, "report", edited) == {("time_b", "regressed")}
    lnt("import", edited)
    assert verdicts(lnt, "report") == verdicts(lnt, "replay") == {("time_b", "regressed")}


def test_an_edited_benchmark_is_not_pooled_with_its_former_self(lnt):
    for night, level, version in (1, 1, "old"), (1, 3, "new"), (2, 3, "new"):
        lnt("import", lnt.write("asv.json", asv(night, level, version)))
    rows = {row["test"]: row for row in lnt.rows("compare", 1, 2, "--check")}
    assert (rows["time_a"]["n_before"], rows["time_b"]["n_before"]) == ("10", "20")


@pytest.mark.parametrize("head, status", [("Unit nodes assume=exact\n", 1), ("", 3)])
def test_an_exact_unit_needs_one_sample(lnt, head, status):
    for revision, value in (1, 100), (2, 103):
        lnt("import", "--revision", revision,
            lnt.write("go", f"{head}BenchmarkA 1 {value} nodes\n"))
    lnt("compare", 1, 2, "--check", status=status)
    assert (("BenchmarkA", "regressed") in verdicts(lnt, "report")) == (status == 1)


@pytest.mark.parametrize("level, margin, verdict", [
    (1.2, 0.01, "regressed"), (0.8, 0.01, "improved"), (1.02, 0.05, "unchanged"),
    (1.5, 0.4, "suspect")])
def test_an_interval_is_evidence_in_files_and_in_a_store(lnt, level, margin, verdict):
    for revision, value in (1, 1), (2, level):
        lnt("import", lnt.write(f"{revision}.txt", criterion(value, margin)),
            "--revision", revision)
    lnt("--db", "merged.db", "import", stores.NAME)
    assert verdicts(lnt, "--db", "none.db", "compare", "1.txt", "2.txt") == {("a", verdict)}
    assert verdicts(lnt, "--db", "merged.db", "compare", 1, 2) == {("a", verdict)}


def vitest(level, margin):
    return json.dumps({"files": [{"filepath": "a.bench.ts", "groups": [{
        "fullName": "all", "benchmarks": [{"name": "a", "mean": level, "moe": level * margin}]}]}]})


@pytest.mark.parametrize("harness", [criterion, vitest])
@pytest.mark.parametrize("margin, status", [(0.001, 1), (0, 3)])
def test_an_interval_without_width_is_one_measurement(lnt, harness, margin, status):
    lnt("compare", lnt.write("old", harness(1, margin)), lnt.write("new", harness(1.06, margin)),
        "--check", status=status)


@pytest.mark.parametrize("margin, verdict", [(0.01, "regressed"), (0.4, "suspect")])
def test_a_narrow_interval_vouches_for_a_night(lnt, margin, verdict):
    for night, level in enumerate([1, 1.01, 0.99, 1, 1.005, 2]):
        lnt.write(f"nights/{night}.txt", criterion(level, margin))
    assert verdicts(lnt, "report", "nights") == {("a", verdict)}


def test_a_store_without_the_tables_of_facts_gets_them(lnt):
    old = pathlib.Path(__file__).with_name("stores") / "format2-without-facts.db.gz"
    lnt.write(stores.NAME, gzip.decompress(old.read_bytes()))
    before = lnt("export", "--machine", "m")
    lnt("import", "--machine", "go", lnt.write("go", go_nights("AB", [100, 150])))
    lnt("store", "check")
    assert lnt("export", "--machine", "m") == before
    assert "cpu is 'A'" in lnt("compare", 1, 2, "--machine", "go", "--check", status=3)


@pytest.mark.parametrize("together", [True, False])
def test_a_namesake_that_joins_the_suite_leaves_the_history_alone(lnt, together):
    lnt("import", "--revision", 1, lnt.write("z.json", google("./z", copy=1)))
    for revision in 2, 3:
        files = [lnt.write("a.json", google("b/a", copy=5)), "z.json"]
        if revision == 2 and not together:
            files.reverse()
        for some in [files] if together else [[file] for file in files]:
            lnt("import", "--revision", revision, *some)
    assert levels(lnt) == {("1", "copy"): "1", ("2", "copy"): "1", ("3", "copy"): "1",
                           ("2", "a::copy"): "5", ("3", "a::copy"): "5"}
    assert ("a::copy", "unchanged") in verdicts(lnt, "compare", 3, "a.json")


def test_a_renamed_program_continues_but_programs_that_take_turns_do_not(lnt):
    for night, program in enumerate(["./old", "./old", "new", "/b/new-0123abcd"], 1):
        lnt.write(f"renamed/{night}.json", google(program, night, copy=1))
    assert Read(lnt, "renamed").tests() == {"copy"}
    for night, program in enumerate("abab", 1):
        lnt.write(f"turns/{night}.json", google(program, night, copy=1))
    assert Read(lnt, "turns").tests() == {"copy", "b::copy"}


def test_interpreters(lnt):
    for name, version, commit, level in [("CPython", "3.11.9", 1, 1), ("PyPy", "3.10.1", 2, 2),
                                         ("CPython", "3.12.0", 3, 3), ("CPython", "3.13.1", 3, 4)]:
        lnt("import", lnt.write("saved.json", python(name, version, commit, level)))
    assert levels(lnt) == {("1", "t"): "1", ("2", "PyPy 3.10::t"): "2", ("3", "t"): "3",
                           ("3", "CPython 3.13::t"): "4"}
