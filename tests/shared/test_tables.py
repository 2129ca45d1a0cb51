"""The public tables give the values that their SOURCES.md lists."""
import re
import shlex

import pytest

from reading import Read


@pytest.fixture
def folder(shared):
    return shared / "samples/more"


def at(got, revision, test, metric="execution_time"):
    return [(float(row["value"]), row["unit"]) for row in got.select(test=test, metric=metric)
            if row["revision"].startswith(revision)]


def test_otavas_wide_table(lnt, folder):
    got = Read(lnt, folder / "otava-sample.csv")
    assert at(got, "aaa0", "metric1") + at(got, "aaa0", "metric2") == [(154023, ""), (10.43, "")]
    assert got.column("time")[0] == "2026-01-01T02:00:00Z"


def test_otavas_branches_are_not_one_history(lnt, folder):
    lnt("import", folder / "otava-branches.csv")
    assert [row["revision"] for row in lnt.rows("history", "metric1")] == [
        "aaa0", "aaa1", "aaa4", "aaa7"]
    assert len({row["revision"] for row in lnt.rows("export")}) == 8


def test_times_with_the_unit_in_the_heading(lnt, folder):
    got = Read(lnt, folder / "table-times.csv")
    assert at(got, "47776f9f", "collatz 27 plain rust")[0] == (pytest.approx(73.7974e-9), "s")


def test_sizes_under_the_names_of_metrics(lnt, folder):
    got = Read(lnt, folder / "table-sizes.csv")
    assert at(got, "e2e222ad", "fft_wasm_bytes", "value")[0] == (38803, "B")


def test_rebar(lnt, folder):
    got = Read(lnt, folder / "rebar.csv")
    assert at(got, "", "curated/01-literal/sherlock-en") == [(66.37e-6, "s")]
    assert len(got.tests()) == len(got.rows) == 67


def test_several_names_need_the_columns_that_the_refusal_gives(lnt, folder):
    path = folder / "table-several-names.csv"
    option = shlex.split(re.search(r"--columns .*", lnt.error("import", path))[0])
    got = Read(lnt, path, *option)
    assert at(got, "320e084", "bgzip/fetch/headline/8") == [(1108.52, "s")]
    assert len(got.tests()) == 40
