"""compare, on files and on stored revisions."""
import json
import random

import pytest

import stores
from histories import history


def run(values, **columns):
    return [dict(test=test, value=value, **columns) for test, samples in values.items()
            for value in samples]


def verdicts(rows):
    return {row["test"]: row["verdict"] for row in rows}


def spread(level, count=10):
    return [level * (1 + i / 1000) for i in range(count)]


def test_two_files_need_no_store(lnt):
    lnt.write_rows("old.csv", run(dict(slow=spread(1), fast=spread(2), same=spread(3), gone=[1])))
    lnt.write_rows("new.csv", run(dict(slow=spread(1.2), fast=spread(1), same=spread(3), add=[1])))
    rows = lnt.rows("compare", "old.csv", "new.csv", "--check", status=1)
    assert verdicts(rows) == dict(slow="regressed", fast="improved", same="unchanged",
                                  gone="missing", add="new")
    assert float(rows[0]["change"]) == pytest.approx(0.2)
    assert float(rows[0]["p_value"]) == pytest.approx(2 / 184756)  # 2 of the splits of 20 in two
    assert float(rows[0]["q_value"]) == pytest.approx(2 / 184756 * 3 / 2)
    assert lnt("compare", "old.csv", "new.csv").startswith("old.csv → new.csv: 1 regression")
    assert not (lnt.folder / "lnt-analyze.db").exists()


def test_too_few_samples_give_a_suspect_and_say_how_many_would_do(lnt):
    lnt.write_rows("old.csv", run(dict(t=spread(1, 3))))
    lnt.write_rows("new.csv", run(dict(t=spread(1.5, 3))))
    row, = lnt.rows("compare", "old.csv", "new.csv", "--check", status=3)
    assert (row["verdict"], row["p_value"]) == ("suspect", "0.1")
    assert int(row["n_needed"]) >= 4


def test_equal_hashes_never_regress_and_sizes_need_one_sample(lnt):
    for name, level, binary in (("old.csv", 1, "a"), ("new.csv", 2, "b")):
        lnt.write_rows(name, run(dict(same=spread(level)), metric="execution_time", hash="x") +
                       run(dict(size=[4000 * level]), metric="code_size", hash=binary))
    found = verdicts(lnt.rows("compare", "old.csv", "new.csv"))
    assert found["size"] == "regressed"
    assert found["same"] != "regressed"


def test_a_folder_of_files_without_revisions_is_pooled(lnt):
    for i in range(5):
        lnt.write_rows(f"old/{i}.csv", run(dict(t=[1 + i / 100])))
        lnt.write_rows(f"new/{i}.csv", run(dict(t=[2 + i / 100])))
    row, = lnt.rows("compare", "old", "new")
    assert (row["verdict"], row["n_before"], row["n_after"]) == ("regressed", "5", "5")


def test_stored_revisions_use_the_noise_of_the_history(lnt):
    lnt("import", lnt.write_rows("history.csv", history(steps={("t1", 20): 1.3})))
    found = verdicts(lnt.rows("compare", 19, 20))
    assert len(found) == 12
    assert [test for test in found if found[test] == "regressed"] == ["t1"]
    assert "holds 30 runs" in lnt.error("compare", "history.csv", 20)
    assert "no run at revision 'typo.json'" in lnt.error("compare", 19, "typo.json")


def test_check_cannot_tell_where_no_test_is_shared(lnt):
    lnt.write_rows("old.csv", run(dict(a=[1])))
    lnt.write_rows("new.csv", run(dict(b=[1])))
    assert "nothing to compare" in lnt("compare", "old.csv", "new.csv", "--check", status=3)


def test_a_file_follows_the_renames_of_the_store(lnt):
    rows = history()
    lnt("import", lnt.write_rows("history.csv", rows))
    lnt("triage", "rename", "t1", "sort")
    lnt.write_rows("patch.csv", [{**row, "hash": "new", "value": float(row["value"]) * 2}
                                 for row in rows if row["revision"] == 30])
    found = verdicts(lnt.rows("compare", 30, "patch.csv"))
    assert found["sort"] == "regressed" and "t1" not in found


def test_a_damaged_store_is_not_taken_for_one_without_the_machine(lnt):
    lnt("import", lnt.write_rows("history.csv", history()))
    lnt.write_rows("old.csv", run(dict(t1=spread(1))))
    lnt.write_rows("new.csv", run(dict(t1=spread(1.2)), machine="other"))
    assert "different machines" in lnt.run("compare", "old.csv", "new.csv").stderr
    stores.query(lnt, "UPDATE tests SET name = 'x' WHERE id = 3")
    assert "damaged" in lnt.error("compare", "old.csv", "old.csv")


def test_an_empty_file_in_the_place_of_the_store_is_none(lnt):
    lnt.write(stores.NAME, "")
    lnt.write_rows("old.csv", run(dict(t=spread(1))))
    assert verdicts(lnt.rows("compare", "old.csv", "old.csv")) == dict(t="unchanged")
    assert "there is no store" in lnt.error("compare", "old.csv", 20)


def test_sides_that_do_not_go_together_are_refused(lnt):
    lnt("import", lnt.write("runs.csv", "machine,revision,test,value\na,1,t,1\nb,2,t,1\n"))
    assert "no machine in common" in lnt.error("compare", 1, 2)
    lnt.write_rows("old.csv", run(dict(t=[1]), machine="c", unit="s"))
    lnt.write_rows("new.csv", run(dict(t=[1]), machine="c", unit="B"))
    assert "cannot be converted" in lnt.error("compare", "old.csv", "new.csv")


def test_a_skipped_test_has_the_samples_of_its_binary(lnt):
    def night(revision, binary, level=None):
        values = dict(t=spread(level) if level else [""])
        return (run(values, revision=revision, hash=binary, status="" if level else "skipped") +
                run(dict(other=spread(3)), revision=revision))
    lnt("import", lnt.write_rows("runs.csv", night(1, "a", 1) + night(2, "a") + night(3, "b", 1.5) +
                                 night(4, "b") + night(5, "a") + night(6, "unknown")))
    row = lnt.rows("compare", 2, 4, "--check", status=1)[0]
    assert (row["test"], row["verdict"], row["n_before"]) == ("t", "regressed", "10")
    assert float(row["change"]) == pytest.approx(0.5)
    assert verdicts(lnt.rows("compare", 4, 5))["t"] == "improved"
    assert verdicts(lnt.rows("compare", 4, 6))["t"] == "suspect"  # its binary never ran
    lnt.write_rows("patch.csv", night(7, "b"))
    assert verdicts(lnt.rows("compare", 1, "patch.csv"))["t"] == "regressed"


def test_two_files_are_compared_beside_a_store_of_several_machines(lnt):
    lnt("import", lnt.write_rows("history.csv", history(machine="a") + history(machine="b")))
    lnt.write_rows("old.csv", run(dict(t=spread(1))))
    lnt.write_rows("new.csv", run(dict(t=spread(2))))
    assert verdicts(lnt.rows("compare", "old.csv", "new.csv")) == dict(t="regressed")
    assert "--machine" in lnt.error("compare", 30, "new.csv")


@pytest.mark.parametrize("tests, samples", [(1, 1), (1, 2), (20, 1), (20, 3), (200, 5), (5000, 10)])
def test_too_few_samples_pass_only_without_a_slowdown(lnt, tests, samples):
    def side(name, factor, seed):
        rng = random.Random(seed)
        return lnt.write_rows(name, run({
            f"t{test}": [(1 if test else factor) * rng.gauss(1, 0.002) for _ in range(samples)]
            for test in range(tests)}))
    old = side("old.csv", 1, 1)
    lnt("compare", old, side("new.csv", 1, 2), "--check")
    for factor in 1.2, 2, 10:
        summary, = lnt.json("compare", old, side("new.csv", factor, 2))["runs"]
        assert summary["answer"] == "undecided" and "t0 +" in summary["reasons"][0]


def test_the_samples_that_it_asks_for_settle_it(lnt):
    def sides(samples):
        return [lnt.write_rows(f"{factor}.csv", run({
            f"t{test}": spread(1 if test else factor, samples) for test in range(5000)}))
            for factor in (1, 2)]
    needed = int(lnt.rows("compare", *sides(3), "--check", status=3)[0]["n_needed"])
    lnt("compare", *sides(needed), "--check", status=1)


def test_a_halved_rate_is_as_large_as_a_doubled_time(lnt):
    for name, values in ("old.csv", [50, 100, 200]), ("new.csv", [25, 50, 100]):
        lnt.write_rows(name, run(dict(t=values), metric="rate", better="higher"))
    row, = lnt.rows("compare", "old.csv", "new.csv", "--check", status=3)
    assert row["verdict"] == "suspect" and float(row["confidence"]) < 0.5


def test_samples_with_two_modes_are_marked(lnt):
    lnt.write_rows("old.csv", run(dict(one=spread(1), two=spread(1, 6) + spread(1.3, 4))))
    lnt.write_rows("new.csv", run(dict(one=spread(1), two=spread(1, 4) + spread(1.3, 6))))
    remarks = {row["test"]: row["remarks"] for row in lnt.rows("compare", "old.csv", "new.csv")}
    assert "two modes" in remarks["two"] and remarks["one"] == ""


def go_on(setup, level):
    return f"cpu: {setup}\n" + "".join(f"BenchmarkA\t9\t{each} ns/op\n" for each in spread(level))


def google_on(setup, level):
    return json.dumps(dict(context=dict(library_build_type=setup),
                           benchmarks=[dict(name="a", real_time=each) for each in spread(level)]))


def pytest_on(setup, level):
    return json.dumps(dict(machine_info=dict(cpu=dict(brand_raw=setup)),
                           benchmarks=[dict(name="a", stats=dict(data=spread(level)))]))


def asv_on(setup, level):
    return json.dumps(dict(commit_hash=str(level), result_columns=["result", "version", "samples"],
                           results={"b.time_a": [[level], setup, [spread(level)]]}))


@pytest.mark.parametrize("write", [go_on, google_on, pytest_on, asv_on])
def test_sides_that_are_not_comparable_are_no_verdict_on_the_code(lnt, write):
    lnt.write("old", write("alpha", 100))
    lnt("compare", "old", lnt.write("new", write("alpha", 113)), "--check", status=1)
    for level, verdict in (113, "environment"), (100, "unchanged"):
        lnt.write("new", write("beta", level))
        found = lnt.json("compare", "old", "new", "--check", status=3)
        assert "is 'alpha', then 'beta'" in found["runs"][0]["reasons"][0]
        assert [row["verdict"] for row in found["findings"]] == [verdict]


def test_a_test_or_a_metric_limits_what_is_judged(lnt):
    for name, time in ("old.csv", 1), ("new.csv", 1.2):
        lnt.write_rows(name, run({"a": spread(time), "ab": spread(1)}, metric="execution_time")
                       + run({"a": spread(64), "c": spread(64)}, metric="allocated_bytes"))

    def judged(*options, status=0):
        rows = lnt.rows("compare", "old.csv", "new.csv", "--check", *options, status=status)
        return sorted(row["test"] + " " + row["metric"][:4] for row in rows)
    assert judged("--metric", "allocated_bytes") == ["a allo", "c allo"]
    assert judged("--test", "a", status=1) == ["a allo", "a exec"]
    assert judged("--test", "b", "--test", "c*") == ["ab exec", "c allo"]
    for options, message in [(["--metric", "time"], "no metric 'time'"),
                             (["--test", "z"], "no test 'z'"),
                             (["--test", "ab", "--metric", "allocated_bytes"], "have no metric")]:
        assert message in lnt.error("compare", "old.csv", "new.csv", *options)


def test_a_failure_counts_whatever_the_metric(lnt):
    lnt.write("old.csv", "test,metric,value,status\na,size,1,\nb,size,1,\n")
    lnt.write("new.csv", "test,metric,value,status\na,size,1,\nb,,,fail\n(harness),,,fail\n")
    sides = "compare", "old.csv", "new.csv", "--check"
    assert verdicts(lnt.rows(*sides, "--metric", "size", status=1)) == {
        "a": "unchanged", "b": "failed", "(harness)": "failed"}
    assert set(verdicts(lnt.rows(*sides, "--test", "a", status=1))) == {"a", "(harness)"}


def test_two_machines_side_by_side(lnt):
    def night(machine, revision, level):
        return run(dict(t=spread(level)), machine=machine, revision=revision, hash=machine + "x",
                   status="pass")
    skipped = dict(test="t", value="", machine="ci@clang", revision=3, hash="ci@clangx",
                   status="skipped")
    lnt("import", lnt.write_rows("all.csv", night("gcc", 1, 1) + night("gcc", 2, 1.5)
                                 + night("ci@clang", 2, 3) + [skipped]))

    def change(*sides):
        row, = lnt.rows("compare", *sides)
        return pytest.approx(float(row["change"]))
    assert change("gcc@", "ci@clang@") == 1
    assert change("gcc@1", "ci@clang@2") == 2
    assert change("1", "gcc@") == 0.5
    assert change("ci@clang@", lnt.write_rows("new.csv", run(dict(t=spread(6))))) == 1
    assert "gcc@2 → ci@clang@3: 1 regression" in lnt("compare", "gcc@", "ci@clang@")
    assert "no machine 'icc'" in lnt.error("compare", "gcc@", "icc@")
    error = lnt.error("compare", "2", "2", "--machine", "gcc", "--machine", "ci@clang")
    assert "both 'gcc' and 'ci@clang'" in error and "compare A@ B@" in error


def test_a_large_suspect_is_listed_before_a_small_change_of_environment(lnt):
    lnt.write_rows("old.csv", run(dict(small=spread(1), large=[1]), hash="same"))
    lnt.write_rows("new.csv", run(dict(small=spread(1.05), large=[2]), hash="same"))
    assert list(verdicts(lnt.rows("compare", "old.csv", "new.csv")).items()) == [
        ("large", "suspect"), ("small", "environment")]
