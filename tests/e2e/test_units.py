"""A metric that a schema gives in ms or KiB: one history, in base units, however it arrives."""
import json
import random

import pytest

SCHEMA = """format_version: '2'
name: web
metrics:
- {name: %s, unit: %s, ignore_same_hash: true}
- {name: heap_size, unit: KiB, ignore_same_hash: true}
run_fields:
- {name: llvm_project_revision, order: true}
"""


def schema(lnt, metric="delay", unit="ms", name="web.yaml"):
    return lnt.write(name, SCHEMA % (metric, unit))


def report(lnt, revision, value=12.5, metric="delay", test="login", folder="runs", suite="web"):
    tree = {"machine": {"name": "box"}, "run": {"llvm_project_revision": str(revision)},
            "tests": [{"name": test, metric: value, "heap_size": 2}]}
    named = {"schema": suite} if suite else {}
    return lnt.write(f"{folder}/{revision}.json", json.dumps({**tree, **named}))


def table(lnt, revision, value, unit):
    return lnt.write_rows(f"{revision}.csv", [dict(
        machine="box/web", revision=revision, test="login", metric="delay", value=value,
        unit=unit)])


def nights(lnt, first, last, level=12.5, **names):
    return [report(lnt, night, round(level + night % 3 / 100, 2), **names)
            for night in range(first, last + 1)]


def exported(lnt, metric="delay", *options):
    return [(row["value"], row["unit"]) for row in lnt.rows("export", *options)
            if row["metric"] == metric]


def changes(lnt, *args):
    return [(float(row["before"]), float(row["after"]), row["unit"]) for row in lnt.rows(*args)
            if row["verdict"] in ("regressed", "improved")]


def seconds(before, after):
    return [(pytest.approx(before, rel=0.01), pytest.approx(after, rel=0.01), "s")]


@pytest.mark.parametrize("order", ["schema bare s us", "bare schema us bare", "s schema bare us",
                                   "us ms schema bare", "schema other bare-us s"])
def test_every_order_of_arrival_gives_one_level(lnt, order):
    calls = {
        "schema": lambda n: [report(lnt, n), schema(lnt)],
        "bare": lambda n: [report(lnt, n)],
        "other": lambda n: [report(lnt, n, 12500), schema(lnt, unit="us")],
        "bare-us": lambda n: [report(lnt, n, 12500)],
        "s": lambda n: [table(lnt, n, 0.0125, "s")],
        "us": lambda n: [table(lnt, n, 12500, "us")],
        "ms": lambda n: [table(lnt, n, 12.5, "ms")],
    }
    for revision, call in enumerate(order.split(), 1):
        lnt("import", *calls[call](revision))
    assert exported(lnt) == [("0.0125", "s")] * 4
    assert set(exported(lnt, "heap_size")) == {("2048", "B")}
    lnt("store", "check")


@pytest.mark.parametrize("step", [1, -1])
def test_one_call_joins_units_and_remembers_the_schema(lnt, step):
    lnt("import", *[table(lnt, 1, 12500, "us"), report(lnt, 2), schema(lnt)][::step])
    lnt("import", report(lnt, 3))
    assert exported(lnt) == [("0.0125", "s")] * 3


def test_a_test_that_only_came_without_the_schema_has_its_unit(lnt):
    lnt("import", report(lnt, 1, test="old"))
    lnt("import", report(lnt, 2), schema(lnt))
    lnt("import", report(lnt, 3, test="new"))
    assert exported(lnt) == [("0.0125", "s")] * 3


def test_a_stock_metric_follows_the_schema(lnt):
    names = dict(metric="execution_time", suite=None)
    lnt("import", report(lnt, 1, **names), schema(lnt, "execution_time"))
    lnt("import", report(lnt, 2, **names), "--machine", "box/web")
    assert exported(lnt, "execution_time") == [("0.0125", "s")] * 2


def test_numbers_that_were_taken_for_seconds_are_not_joined(lnt):
    names = dict(metric="execution_time", suite=None)
    lnt("import", report(lnt, 1, **names), "--machine", "box/web")
    assert "in the same call" in lnt.error("import", report(lnt, 2, **names),
                                           schema(lnt, "execution_time"))
    lnt("import", report(lnt, 3), schema(lnt))
    assert "in the same call" in lnt.error("import", report(lnt, 4), table(lnt, 5, 0.0125, "s"))
    assert "cannot be converted" in lnt.error("import", table(lnt, 5, 1, "KiB"))


def test_files_are_analysed_in_base_units(lnt):
    nights(lnt, 1, 15)
    nights(lnt, 16, 20, 25)
    assert changes(lnt, "replay", "runs", schema(lnt)) == seconds(0.0125, 0.025)


def test_a_late_schema_is_no_change_to_a_cached_history(lnt):
    names = dict(metric="load_time")
    lnt("import", *nights(lnt, 1, 14, **names))
    lnt("report")
    for path in nights(lnt, 15, 19, **names):
        lnt("import", path, schema(lnt, "load_time"))
        assert changes(lnt, "report") == []
    lnt("import", *nights(lnt, 20, 24, 25, **names))
    assert changes(lnt, "replay") == seconds(0.0125, 0.025)


@pytest.mark.parametrize("stored_has_schema", [True, False])
def test_trial_runs_and_comparisons(lnt, stored_has_schema):
    lnt("import", *nights(lnt, 1, 20), *[schema(lnt)] * stored_has_schema)
    report(lnt, 21, [25 + i / 100 for i in range(9)], folder="slow")
    report(lnt, 21, 12.5, folder="same")
    for folder in [] if stored_has_schema else ["slow", "same"]:
        schema(lnt, name=f"{folder}/web.yaml")
    assert changes(lnt, "report", "same") == []

    def figures(*args):
        return [(float(row["before"]), float(row["after"]), row["unit"])
                for row in lnt.rows(*args, "--all") if row["metric"] == "delay"]
    assert figures("report", "slow") == seconds(0.0125, 0.025)
    assert figures("compare", "20", "slow") == seconds(0.0125, 0.025)
    assert figures("compare", "slow", "20") == seconds(0.025, 0.0125)
    assert figures("compare", "runs/1.json", "slow") == seconds(0.0125, 0.025)
    assert figures("compare", "same", "slow") == seconds(0.0125, 0.025)


def test_two_files_are_compared_by_the_schema_of_either(lnt):
    bare = report(lnt, 1)
    report(lnt, 2, folder="new")
    schema(lnt, name="new/web.yaml")
    for sides in (bare, "new"), ("new", bare):
        row, = [row for row in lnt.rows("compare", *sides, "--all") if row["metric"] == "delay"]
        assert (row["before"], row["after"], row["unit"]) == ("0.0125", "0.0125", "s")


def test_a_renamed_test_keeps_its_level(lnt):
    lnt("import", *nights(lnt, 1, 15, test="old"), schema(lnt))
    lnt("import", *nights(lnt, 16, 20, 25))
    lnt("triage", "rename", "old", "login")
    assert changes(lnt, "replay") == seconds(0.0125, 0.025)


@pytest.mark.parametrize("metric", ["delay", "execution_time"])
def test_an_export_adds_nothing_to_its_store(lnt, metric):
    numbers = random.Random(1)
    for revision in 1, 2:
        report(lnt, revision, [numbers.uniform(1, 99) for _ in range(200)], metric)
    lnt("import", "runs", schema(lnt, metric))
    before = lnt("export")
    lnt("export", "--format", "lnt", "--output", "out")
    lnt("export", "--format", "lnt", "--revision", "2", "--output", "one.json")
    one = json.loads((lnt.folder / "one.json").read_text())["tests"][0]
    assert one["heap_size"] == [2048] and max(one[metric]) < 0.1
    for source in lnt.write("all.csv", before), "out", "one.json", "runs":
        lnt("import", source)
        assert lnt("export") == before
    lnt("import", report(lnt, 3, metric=metric))
    assert exported(lnt, metric, "--revision", "3") == [("0.0125", "s")]


@pytest.mark.parametrize("first", ["bare", "seconds", "nothing"])
@pytest.mark.parametrize("metric", ["delay", "execution_time"])
def test_a_store_made_from_an_export_remembers_the_schema(lnt, metric, first):
    lnt("--db", "other.db", "import", report(lnt, 2, metric=metric), schema(lnt, metric))
    if first != "nothing":
        lnt("import", report(lnt, 1, metric=metric) if first == "bare" else lnt.write(
            "1.csv", f"machine,revision,test,metric,value\nbox/web,1,login,{metric},0.0125 s\n"))
    lnt("import", lnt.write("all.csv", lnt("--db", "other.db", "export")))
    lnt("import", report(lnt, 3, metric=metric), report(lnt, 4, metric=metric, test="new"))
    assert exported(lnt, metric) == [("0.0125", "s")] * (3 if first == "nothing" else 4)
    assert set(exported(lnt, "heap_size")) == {("2048", "B")}
    assert "'KiB' cannot be converted to 's'" in lnt.error(
        "import", lnt.write("bad.csv", "test,value,unit,schema_unit\na,1,s,KiB\n"))


@pytest.mark.parametrize("first", ["bare", "seconds", "nothing"])
def test_another_store_brings_its_schema_unit(lnt, first):
    lnt("--db", "other.db", "import", table(lnt, 2, 0.0125, "s"))
    lnt("--db", "other.db", "import", report(lnt, 3), schema(lnt))
    if first != "nothing":
        lnt("import", report(lnt, 1) if first == "bare" else table(lnt, 1, 0.0125, "s"))
    lnt("import", "other.db")
    lnt("import", "other.db")
    lnt("import", report(lnt, 4))
    assert exported(lnt) == [("0.0125", "s")] * (3 if first == "nothing" else 4)
