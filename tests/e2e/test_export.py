import json
import pathlib
import random
import struct

import pytest

import stores
from histories import history, run_at
from reading import RESULTS, Read

HEADER = ("machine,revision,test,metric,value,hash,unit,status,time,better,"
          "own_hash,batch,multiplexed,experiment\n")
OWN = "0123456789abcdef" * 2
EVERYTHING = HEADER + f"""\
a,9,(total),wall_time,12.5,,s,pass,2024-03-01T10:00:00.250000Z,,,1,,
a,9,"'=cmd, ""x"" y",rate,-3,AB-1,ops/s,pass,2024-03-01T10:00:00.250000Z,higher,,1,,
a,9,broken,,,,,fail,2024-03-01T10:00:00.250000Z,,,1,,
a,9,sort,cycles,1000000,{OWN},,pass,2024-03-01T10:00:00.250000Z,,{OWN},1,yes,
a,9,sort,execution_time,0.30000000000000004,{OWN},s,pass,2024-03-01T10:00:00.250000Z,,{OWN},1,,
a,9,sort,execution_time,0.25,{OWN},s,pass,2024-03-01T10:00:00.250000Z,,{OWN},1,,
a,9,broken,execution_time,2,,,pass,2024-03-01T11:00:00Z,,,2,,
a,10," padded ",execution_time,0,,,pass,,,,1,,
a,10,sort,,,ff,,skipped,,,{OWN},1,,
b,1,"two
lines é",execution_time,1e-300,,,fail,,,,1,,
"""


def test_an_export_comes_back_as_it_was(lnt):
    lnt("import", lnt.write("all.csv", EVERYTHING))
    assert lnt("export") == EVERYTHING
    before = stores.content(lnt)
    lnt("import", "all.csv")
    assert stores.content(lnt) == before


@pytest.mark.parametrize("name, cells", [
    ("pyperf/suite.json", {"test_version": "1.11.0", "setup.cpu": "Model 1", "branch": "main"}),
    ("lnt-v5/string-commit.json", {"setup.kernel": "linux"}), ("catch2/report.xml", {}),
    ("valgrind/cachegrind.out", {"exact": "yes"}),
    ("google-benchmark/aggregates.json", {})])
def test_what_a_file_states_comes_back_from_an_export(lnt, name, cells):
    first = Read(lnt, RESULTS / name)
    assert first.select(**cells) if cells else any(first.column("margin"))
    assert Read(lnt, lnt.write("all.csv", first.text)).text == first.text
    assert "new run" not in lnt("--db", first.db, "import", "all.csv")
    assert lnt("--db", first.db, "export") == first.text


def test_exports_are_judged_as_their_files_are(lnt):
    for name, level, cpu in ("old", 100, "A"), ("new", 120, "A"), ("other", 120, "B"):
        text = f"cpu: {cpu}\nUnit nodes assume=exact\nBenchmarkA 1 {level} nodes\n"
        lnt.write(f"{name}.csv", Read(lnt, lnt.write(name, text)).text)
    lnt("compare", "old.csv", "new.csv", "--check", status=1)
    lnt("compare", "old.csv", "other.csv", "--check", status=3)


def test_values_are_exact_to_the_bit(lnt):
    rng = random.Random(1)
    values = [-0.0, 5e-324, 1.7976931348623157e308, 2.0**53 + 2]
    values += [rng.lognormvariate(0, 30) for _ in range(300)]
    values += [round(rng.uniform(-9, 9), rng.randrange(16)) for _ in range(300)]
    rows = [dict(revision=1, test=f"t{i // 3:04}", value=repr(v)) for i, v in enumerate(values)]
    lnt("import", lnt.write_rows("in.csv", rows))
    assert ([struct.pack("d", float(row["value"])) for row in lnt.rows("export")]
            == [struct.pack("d", value) for value in values])


def test_shuffled_rows_are_a_repeat(lnt):
    rows = history(nights=3)
    lnt("import", lnt.write_rows("in.csv", rows))
    before = lnt("export")
    random.Random(1).shuffle(rows)
    lnt("import", lnt.write_rows("in.csv", rows))
    assert lnt("export") == before


@pytest.mark.parametrize("name", [str, lambda night: f"build-{night * 7 % 31}x"],
                         ids=["numbers", "arrival"])
def test_a_new_store_has_the_same_export_and_findings(lnt, name):
    rows = [dict(row, revision=name(row["revision"])) for row in history(steps={("t3", 20): 1.3})]
    lnt("import", lnt.write_rows("late.csv", rows[len(rows) // 2:]))
    lnt("import", lnt.write_rows("early.csv", rows[:len(rows) // 2]))
    lnt("export", "--output", "out.csv")
    lnt("--db", "new.db", "import", "out.csv")
    assert lnt("--db", "new.db", "export") == lnt("export")
    assert lnt.rows("--db", "new.db", "replay") == lnt.rows("replay") != []


def test_runs_with_no_revision_are_not_added_again(lnt):
    lnt("import", lnt.write("timed.csv", "test,value,time\nt,1,2024-03-01T10:00:00Z\n"))
    lnt("import", lnt.write("bare.csv", "test,value\nt,2\n"))
    before = lnt("export")
    lnt("import", "timed.csv", "bare.csv", lnt.write("out.csv", before))
    assert lnt("export") == before


def test_machine_and_revision_select(lnt):
    def runs(*options):
        return {(row["machine"], row["revision"]) for row in lnt.rows("export", *options)}
    lnt("import", lnt.write("all.csv", EVERYTHING))
    assert runs("--machine", "a") == {("a", "9"), ("a", "10")}
    assert runs("--revision", "1") == {("b", "1")}
    assert "no run at revision '1'" in lnt.error("export", "--machine", "a", "--revision", "1")
    assert "no machine 'c'" in lnt.error("export", "--machine", "c")
    assert "csv, lnt" in lnt.error("export", "--format", "html")
    assert "overwrite the store" in lnt.error("export", "--output", stores.NAME)


def test_one_run_as_an_lnt_report(lnt):
    lnt("import", lnt.write("in.csv", """machine,revision,test,value,unit,hash,status,time,metric
m,7,zip,830,ms,9de6,,2024-03-08T10:00:00+09:00,
m,7,zip,820,ms,9de6,,2024-03-08T10:00:00+09:00,
m,7,sat,,,,fail,2024-03-08T10:00:00+09:00,
m,7,(total),90,s,,,2024-03-08T10:00:00+09:00,wall_time
m,8,zip,1,s,,,,
"""))
    assert "exactly one run" in lnt.error("export", "--format", "lnt")
    assert json.loads(lnt("export", "--format", "lnt", "--revision", 7)) == {
        "format_version": "2", "machine": {"name": "m"},
        "run": {"llvm_project_revision": "7", "start_time": "2024-03-08T01:00:00Z",
                "end_time": "2024-03-08T01:01:30Z", "totals": {"wall_time": [90]}},
        "tests": [{"name": "zip", "hash": "9de6", "execution_status": 0,
                   "execution_time": [0.83, 0.82]},
                  {"name": "sat", "execution_status": 1}]}


def test_a_folder_of_lnt_reports_is_read_back(lnt):
    def samples(*options):
        columns = "machine", "revision", "test", "metric", "value", "hash", "status"
        return [[row[column] for column in columns] for row in lnt.rows(*options, "export")]
    rows = history(nights=3, machine="../x y") + history(nights=2, machine="../x_y")
    lnt("import", lnt.write_rows("in.csv", rows))
    assert "5 reports" in lnt("export", "--format", "lnt", "--output", "out")
    assert len(list((lnt.folder / "out").iterdir())) == 5
    lnt("--db", "new.db", "import", "out")
    assert samples("--db", "new.db") == samples()


def test_metrics_that_lnt_lacks_get_a_schema(lnt):
    lnt("import", lnt.write("in.csv", "revision,test,metric,value,better\n"
                                      "1,t,points,5,higher\n1,t,name,6,\n"))
    assert "exported.yaml" in lnt("export", "--format", "lnt", "--output", "out")
    lnt("--db", "new.db", "import", "out")
    rows = lnt.rows("--db", "new.db", "export")
    assert [(row["metric"], row["better"]) for row in rows] == [
        ("name_value", "lower"), ("points", "higher")]
    assert {row["machine"] for row in rows} == {"default"}


def test_an_export_names_what_it_does_not_carry(lnt):
    lnt("import", lnt.write_rows("in.csv", history(steps={("t3", 30): 1.3})))
    assert lnt.run("export").stderr == ""
    lnt("triage", "drop", 7)
    assert "not their triage; 'lnt-analyze store backup" in lnt.run("export").stderr
    lnt("rerun", "--exec", "echo 1.{revision}")
    assert "triage and reruns" in lnt.run("export").stderr
    assert any(row["experiment"] for row in lnt.rows("export", "--revision", 30))
    assert not any(row["experiment"] for row in lnt.rows("export", "--revision", 29))


AWKWARD = """machine,revision,test,metric,value,unit,better,status,hash
c,1,t,name,6,,,,
c,1,t,exit_status,7,,,,
c,1,t,rate,0.1,ops/s,higher,,
c,1,u,rate,1234.5678901234567,ms,,,
c,1,micro.test:BM_a,execution_time,5,us,,,
c,1,(total),points,3,,,,
c,2,t,,,,,skipped,ff
c,3,t,,,,,fail,
"""


def fixtures():
    folder = pathlib.Path(__file__).with_name("results")
    return [folder / name for name in ("lit/results.json", "lnt/v1.json", "lnt/v2.json",
                                       "google-benchmark/repetitions.json", "go/packages.txt",
                                       "hyperfine/failures.json", "perf-stat/repeated.txt")]


@pytest.mark.parametrize("form", ["lnt", "csv"])
def test_no_export_adds_to_its_own_store(lnt, form):
    def export(name):
        lnt("export", "--format", form, "--output", name)
    lnt("import", lnt.write("all.csv", EVERYTHING), lnt.write("awkward.csv", AWKWARD))
    for path in fixtures():
        lnt("import", path, "--machine", path.parent.name + path.stem)
    for seed in 1, 2, 3:
        stores.add(lnt, history(nights=2, seed=seed))
        export(f"after{seed}")
    stores.add(lnt, history(nights=1, seed=4), "--replace")
    export("after4")
    before = stores.content(lnt)
    for seed in 1, 2, 3, 4:
        assert "sample" not in lnt("import", f"after{seed}")
    assert stores.content(lnt) == before


def test_an_edited_report_is_a_further_batch(lnt):
    for seed in 1, 2:
        stores.add(lnt, run_at(1, seed))
    report = json.loads(lnt("export", "--format", "lnt"))
    report["tests"][-1]["execution_time"][-1] += 1
    assert "1 further batch" in lnt("import", lnt.write("edited.json", json.dumps(report)))


def test_lits_micro_benchmarks_lend_their_unit_to_no_other_test(lnt):
    def units(*options):
        return {row["test"]: row["unit"] for row in lnt.rows(*options, "export")
                if row["metric"] == "execution_time"}
    lnt("import", fixtures()[0])
    lnt("export", "--format", "lnt", "--output", "out")
    lnt("--db", "new.db", "import", "out")
    assert units("--db", "new.db") == units() and len(set(units().values())) == 2


def test_skips_failures_and_totals_come_back_from_lnt_reports(lnt):
    def content(*options):
        return [(row["test"], row["metric"], row["value"], row["status"], row["hash"])
                for row in lnt.rows(*options, "export")]
    lnt("import", lnt.write("in.csv", "revision,test,metric,value,status,hash\n1,a,,1,,\n"
                                      "1,b,,,skipped,ff\n1,c,,,fail,\n1,(total),points,3,,\n"))
    lnt("export", "--format", "lnt", "--output", "out")
    lnt("--db", "new.db", "import", "out")
    assert content("--db", "new.db") == content()
