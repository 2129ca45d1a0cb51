"""LNT's reports, text, schemas and instances, and lit's results."""
import base64
import gzip
import json
import plistlib
import sqlite3
import zlib

import pytest

from reading import RESULTS, Read

SCHEMA = RESULTS / "lnt-schema/web.yaml"
MICRO = "micro/loops.test:BM_Sum/8"


def report(tests, run=None, **top):
    return json.dumps({"machine": {"name": "box"}, "tests": tests, **top,
                       "run": run or {"llvm_project_revision": "1"}})


@pytest.fixture
def instance(tmp_path):
    with sqlite3.connect(tmp_path / "lnt.db") as db:
        db.executescript((RESULTS / "lnt-db/instance.sql").read_text())
    db.close()
    return tmp_path / "lnt.db"


def test_version_2(lnt):
    got = Read(lnt, RESULTS / "lnt/v2.json")
    assert (got.column("machine"), got.column("revision")) == (["box"], ["101"])
    assert got.column("time") == ["2024-03-01T01:00:00Z"]
    assert got.values("apps/zip", hash="aa11") == [0.83, 0.84]
    assert got.values("apps/zip", "code_size", unit="B") == [41824]
    assert got.tests(status="fail") == {"apps/sat"}
    assert got.values(MICRO, hash="bb22", unit="unstated") == [84.5]
    assert got.values("(total)", "wall_time") == [600]


def test_older_versions_give_the_same(lnt):
    tree = plistlib.loads((RESULTS / "lnt/v0.plist").read_bytes())
    binary = lnt.write("binary", plistlib.dumps(tree, fmt=plistlib.FMT_BINARY))
    expected = Read(lnt, RESULTS / "lnt/v2.json").text
    for path in RESULTS / "lnt/v1.json", RESULTS / "lnt/v0.plist", binary:
        assert Read(lnt, path).text == expected


def test_an_instance_gives_the_same_and_is_left_alone(lnt, instance):
    before = instance.read_bytes()
    got = Read(lnt, instance)
    assert got.select(machine="box") == [
        {**row, "schema_unit": ""} for row in Read(lnt, RESULTS / "lnt/v2.json").rows]
    assert got.values("login", "delay", machine="box/web", revision="2.10", unit="s") == [0.0125]
    assert got.column("better", metric="served") == ["higher"]
    assert instance.read_bytes() == before
    assert Read(lnt, lnt.write("lnt.db.gz", gzip.compress(before))).text == got.text


def test_a_damaged_instance_and_a_foreign_database_are_refused(lnt, instance):
    assert "malformed" in lnt.error("import", lnt.write("cut.db", instance.read_bytes()[:9000]))
    with sqlite3.connect(instance) as db:
        db.execute("DROP TABLE TestSuite")
    assert "not that of an LNT instance" in lnt.error("import", instance)


def test_samples_of_two_binaries_are_kept_apart(lnt):
    test = {"name": "a", "execution_time": [1, 2, 3], "hash": ["x", "y", "x"]}
    got = Read(lnt, lnt.write("r.json", report([test])))
    assert (got.values("a", hash="x"), got.values("a", hash="y")) == ([1, 3], [2])


def test_a_micro_benchmark_fails_with_its_parent(lnt):
    tests = [{"name": "p.test:B", "execution_time": 1}, {"name": "p", "execution_status": 1},
             {"name": "q", "execution_time": 1, "hash_status": 1}]
    assert Read(lnt, lnt.write("r.json", report(tests))).tests(status="fail") == {"p", "p.test:B"}


@pytest.mark.parametrize("schema_first", [True, False])
def test_a_schema_applies_wherever_it_stands(lnt, schema_first):
    tests = [{"name": "login", "delay": 12.5, "served": 900}, {"name": "pay", "outcome": 1}]
    paths = [lnt.write("r.json", report(tests, {"minor": 10, "major": "2"})),
             RESULTS / "lnt/v2.json", SCHEMA]
    got = Read(lnt, *(paths[::-1] if schema_first else paths))
    assert got.values("login", "delay", machine="box/web", revision="2.10", unit="s") == [0.0125]
    assert got.column("better", metric="served") == ["higher"]
    assert got.tests(machine="box/web", status="fail") == {"pay"}
    assert got.values("apps/zip", machine="box") == [0.83, 0.84]


def test_a_schema_says_which_metrics_a_hash_covers(lnt):
    for night in range(1, 21):
        noise = 1 + (night % 3) / 1000
        tests = [{"name": f"t{i}", "hash": "same", "delay": 5 * noise, "served": 900 / noise}
                 for i in range(8)]
        if night > 15:
            tests[0].update(delay=10 * noise, served=450 / noise)
        lnt.write(f"runs/{night}.json", report(tests, {"major": 1, "minor": night}))
    findings = lnt.rows("replay", "runs", SCHEMA)
    assert {row["metric"] for row in findings if row["verdict"] == "regressed"} == {"served"}


@pytest.mark.parametrize("names", [{"schema": "web"}, {}], ids=["suite named", "not named"])
def test_a_report_without_its_schema_continues_the_history(lnt, instance, names):
    lnt("import", instance)
    tonight = lnt.write("r.json", report([{"name": "login", "delay": 12.5}], **names))
    lnt("import", tonight, "--machine", "box/web", "--revision", "2.11")
    assert [(row["value"], row["unit"]) for row in lnt.rows("export")
            if row["metric"] == "delay"] == [("0.0125", "s")] * 2


def test_a_packed_instance_that_had_a_write_ahead_log(lnt, instance):
    expected = Read(lnt, instance).text
    db = sqlite3.connect(instance)
    db.execute("PRAGMA journal_mode = WAL")
    db.close()
    assert Read(lnt, lnt.write("lnt.db.gz", gzip.compress(instance.read_bytes()))).text == expected


def test_a_binary_plist_keeps_every_digit_and_obeys_the_limits(lnt):
    def binary(tree):
        return lnt.write("binary", plistlib.dumps(tree, fmt=plistlib.FMT_BINARY))
    tree = plistlib.loads((RESULTS / "lnt/v0.plist").read_bytes())
    tree["Tests"] = [{"Name": "nts.a.exec", "Info": {}, "Data": [1 / 3, 2e-9]}]
    assert Read(lnt, binary(tree)).values("a") == [1 / 3, 2e-9]
    assert "cut off" in lnt.error("import", lnt.write("cut", binary(tree).read_bytes()[:-9]))
    nested, shared = [], []
    for _ in range(100):
        nested = [nested]
    for _ in range(40):
        shared = [shared, shared]
    assert "limit of 64 levels" in lnt.error("import", binary(nested))
    assert "limit of 2000000 objects" in lnt.error("import", binary(shared))
    assert "limit of 256 MiB" in lnt.error("import", binary(["a" * 100000] * 3000))


def test_a_version_1_profile_is_left_out_with_a_note(lnt):
    profile = base64.b64encode(zlib.compress(b"a pickle")).decode()
    got = Read(lnt, lnt.write("r.json", report([{"name": "a", "score": 2, "profile": profile}])))
    assert got.values("a", "score") == [2]
    assert "lnt profile upgrade" in got.messages


def test_a_report_with_no_results_gets_a_note(lnt):
    assert "no measurement" in Read(lnt, lnt.write("r.json", report([{"name": "a"}]))).messages


def test_text(lnt):
    got = Read(lnt, RESULTS / "lnt-text/metrics.txt")
    assert got.values("apps/zip.v2", hash="aa11") == [0.83, 0.84]
    assert got.tests(status="fail") == {"apps/sat"}


def test_lit(lnt):
    got = Read(lnt, RESULTS / "lit/results.json")
    assert {row["metric"]: float(row["value"]) for row in got.select(test="apps/zip")} == {
        "execution_time": 0.83, "link_time": 0.25, "size": 9000, "code_size": 803,
        "bss_size": 16, "cache.misses": 7}
    assert "statistics, PASS.Counter, are left out" in got.messages
    assert got.values("micro/loops.test:BM_Sum<int>/8", hash="bb22", unit="unstated") == [84.5]
    assert got.tests(status="fail") == {"apps/sat", "apps/slow"}
    assert got.tests(status="skipped", hash="cc33") == {"apps/same"}
    assert got.values("(total)", "wall_time") == [12.5]


V1 = (RESULTS / "lnt/v1.json").read_text()


@pytest.mark.parametrize("content, message", [
    (V1[:300], "line 7: the JSON is cut off"),
    (V1.replace('"Tests":', '"Tests"'), "line 5: not valid JSON"),
    (V1 + V1, "more text follows the JSON"),
    (V1.replace('{}, "Data": [0.84]', '{"cc": "gcc"}, "Data": [0.84]'), "parameters in its 'Info'"),
    (V1.replace("nts.apps/sat", "apps/sat"), "does not start with the 'tag'"),
    (report([{"name": "a", "score": "high"}]), "score 'high' of test 'a' is not a number"),
    (report([{"name": "a", "execution_status": 7}]), "execution_status of test 'a' is '7'"),
    (report([{"score": 1}]), "entry 1 of 'tests' has no 'name'"),
    (report([], {"start_time": "noon"}), "start_time 'noon' is not a date"),
    (report([], format_version="4"), "format_version is '4'"),
    ('{"a": 1}', "JSON, but of no known format"),
    ("<plist><dict>\n<key>Run</key>", "line 2"),
    ("a.score 1\nb.score\n", "line 2: the line is not of the form"),
    (SCHEMA.read_text().replace("Real", "Integer"), "metric 'served' is 'Integer'"),
    (SCHEMA.read_text().replace("web", "w\x01b"), "byte 28: not valid YAML"),
    (SCHEMA.read_text(), "give a schema together with its reports"),
], ids=lambda value: value[-30:])
def test_bad_input_is_refused(lnt, content, message):
    assert message in lnt.error("import", lnt.write("input", content))
