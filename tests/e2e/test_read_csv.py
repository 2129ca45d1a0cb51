"""CSV histories, long and wide, as people save them."""
import gzip
import random

import pytest

from reading import RESULTS, Read

CLEAN = "revision,test,value\n9,a,1250.5\n9,a,0.25\n10,a,2\n"


def read(lnt, content, *args):
    return Read(lnt, lnt.write("in.csv", content), *args)


def test_every_column_is_read(lnt):
    got = Read(lnt, RESULTS / "csv/history.csv")
    assert got.values("sort, large") == [1.2505, 1.25125, 1.3]
    assert got.column("hash", test="sort, large") == ["aa11", "aa12"]
    assert got.column("time") == ["2024-03-01T22:00:00Z", "2024-03-14T22:00:00Z"]
    [rate] = got.select(metric="rate")
    assert (rate["value"], rate["unit"], rate["better"]) == ("80500000", "B/s", "higher")
    [failure] = got.select(status="fail")
    assert (failure["test"], failure["revision"], failure["value"]) == ("parse", "10", "")


@pytest.mark.parametrize("content", [
    "\ufeff" + CLEAN.replace("\n", "\r\n"),
    CLEAN.replace("\n", "\r"),
    CLEAN.rstrip(),
    gzip.compress(CLEAN.encode(), mtime=0),
    "sep=;\nRevision ; TEST;Value\n9;a;1.250,5\n;;\n9;a;0,25\n10;a;2;\n",
    "Nightly, by test\n\nvalue\ttest\tRev\n1\u00a0250,5\ta\t9\n0,25\ta\t9\n \n2\ta\t10\n",
    '"revision","test","value",note\n9, a, "1,250.5"\n10,a,2e0,x\n9,a,.25,\n9,a,NaN\n9,b,n/a\n',
    "```csv\nrevision,test,value\n9,a,1250.5\n9,a,0.25\nrevision,test,value\n10,a,2\n```\n",
], ids=["bom-crlf", "cr", "no-end", "gzip", "semicolons", "title-tabs", "typed", "joined"])
def test_saved_another_way_gives_the_same(lnt, content):
    got = read(lnt, content)
    assert [(r["revision"], r["test"], r["value"]) for r in got.rows] == [
        ("9", "a", "1250.5"), ("9", "a", "0.25"), ("10", "a", "2")]


@pytest.mark.parametrize("content, message", [
    ("test,value\na,1\n   \nb,fast\n", "line 4: value 'fast' of test 'b' is not a number"),
    ('test,value\n"a\nb",1\nc,inf\n', "line 4: value 'inf'"),
    ("test,value\na,1,5\n", "line 2: the row has 3 cells, but the header has 2"),
    ("test,value,hash\na,1,5,\n", "the row has 4 cells"),
    ("test,value,hash\na,1.5,ff\na,1.", "line 3: the file is cut off"),
    ('test,value\n"a,1\nb,2\n', "line 2: a quote is never closed"),
    ('test,value\na,"1,234"\n', "line 2: the comma in '1,234' may be"),
    ("test;value\na;1.234\na;0,5\n", "line 2: the point in '1.234' may be"),
    ("test;value\na;0,5\na;1.234\n", "line 3: the point in '1.234' may be"),
    ("test;value\na;980\na;1.190\n", "line 3: the point in '1.190' may be"),
    ("test;value\na;980\na;1,190\n", "line 3: the comma in '1,190' may be"),
    ("test;value\na;1.25\na;0,5\n", "'0,5' goes with a decimal comma, but '1.25' on line 2"),
    ("test,value,date\na,1,01/02/2024\n", "'01/02/2024' on line 2 may have the day or the month"),
    ("test,value,date\na,1,13/02/2024\na,1,02/14/2024\n", "has the day first, but '02/14/2024'"),
    ("test,value,time\na,1,soon\n", "line 2: time 'soon' is not a date"),
    ("test,value,status\na,1,maybe\n", "status 'maybe'"),
    ("test,value,Value\na,1,2\n", "two columns are called 'value'"),
    ("revision,test,value\n1,a,1\n,a,2\n", "line 3: the row has no revision"),
    ("machine,test,value\nbox,a,1\nBOX,a,2\n", "machine 'BOX' is spelt 'box' further up"),
    ("test,took\na,1\n", "no column 'value'"),
    ("test,value\n", "no results"),
    ("date,test,took\n2024-03-01,a,1\n", "no column 'value'"),
    ("Benchmark      Time   CPU   Iterations\n".join(["---\n", "BM_a 2 ns 2 ns 9\n"]),
     "--benchmark_out=FILE"),
    (b"test,value\nna\xefve,1\n", "not UTF-8"),
    (b"test,value\na,1\n\0\0\0", "line 3: there is a NUL"),
    (CLEAN.encode("utf-16"), "UTF-16"),
    (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "gzip data is cut off"),
    (b"PK\3\4", "save it as CSV"),
    ("", "it is empty"),
], ids=lambda value: repr(value)[:40])
def test_bad_or_ambiguous_input_is_refused(lnt, content, message):
    error = lnt.error("import", lnt.write("in.csv", content))
    assert "in.csv" in error and message in error


def test_units_that_do_not_convert_are_both_named(lnt):
    error = lnt.error("import", lnt.write("in.csv", "test,value,unit\na,1,ms\na,1,KiB\n"))
    assert "'s'" in error and "'B'" in error


def test_the_whole_file_settles_commas_and_the_order_of_day_and_month(lnt):
    got = read(lnt, 'revision,test,value\n2/1/2024,a,"1,234"\n2/13/2024,a,"1,234,567"\n')
    assert got.column("revision") == ["2024-02-01", "2024-02-13"]
    assert got.values("a") == [1234, 1234567]
    got = read(lnt, "revision;test;value\n31.01.2024;a;1,234\n01.02.2024;a;1,302\n")
    assert got.column("time") == ["2024-01-31T00:00:00Z", "2024-02-01T00:00:00Z"]
    assert got.values("a") == [1.234, 1.302]


def test_a_version_that_looks_like_a_date_stays_a_version(lnt):
    got = read(lnt, "revision,test,value\n1.2.2024,a,1\n1.2.9000,a,1\n")
    assert got.column("revision") == ["1.2.2024", "1.2.9000"]
    got = read(lnt, "revision,test,value\n1.2.24,a,1\n1.100,a,1\n")
    assert got.column("revision") == ["1.2.24", "1.100"]


def test_a_date_and_a_time_of_day_name_a_run_together(lnt):
    got = read(lnt, "date,time,test,value\n2024-03-01,22:00,a,2 ms\n2024-03-01,9:30,a,1 s\n")
    assert got.column("revision") == ["2024-03-01T09:30:00Z", "2024-03-01T22:00:00Z"]
    assert got.values("a") == [1, 0.002]


def test_rows_may_come_in_any_order(lnt):
    rows = [dict(machine=m, revision=r, test=f"t{t}", metric=k, value=r * t + 0.5, hash=f"h{r}")
            for m in "ab" for r in range(1, 6) for t in range(7) for k in ("x", "y")]
    in_order = Read(lnt, lnt.write_rows("a.csv", rows))
    random.Random(1).shuffle(rows)
    assert Read(lnt, lnt.write_rows("b.csv", rows)).text == in_order.text
    assert len(in_order.rows) == len(rows)


def test_an_export_is_read_back_whole(lnt):
    names = ["=1+1", "'=x", 'say "hi"', "two\nlines", "\x1b[31mred", "-O2", "a,b", "#1", "窗"]
    rows = [dict(revision="r1", test=name, value=0.1 + index / 3, batch=batch, hash=f"h{batch}",
                 own_hash="ours" * (index % 2), multiplexed="yes" * (batch - 1))
            for batch in (2, 1) for index, name in enumerate(names)]
    path = lnt.write_rows("a.csv", rows)
    path.write_bytes(path.read_bytes() + b'r1," padded ",1,1,,,\r\n')
    first = Read(lnt, path)
    assert first.tests() == {"'=1+1", "'=x", "'-O2", " padded ", *names[2:5], *names[6:]}
    assert first.column("hash", test="a,b") == ["h1", "h2"]
    assert first.column("multiplexed", test="a,b") == ["", "yes"]
    assert read(lnt, first.text).text == first.text


def test_rows_of_an_experiment_are_no_run(lnt):
    got = read(lnt, "revision,test,value,experiment\n1,a,1,\n2,a,9,rerun\n")
    assert got.values("a") == [1]


def test_a_row_may_span_the_pieces_that_a_file_is_read_in(lnt):
    name = "x" * 1000 + '\n"'
    rows = [dict(revision=1, test=name, value=index) for index in range(2500)]
    assert Read(lnt, lnt.write_rows("a.csv", rows)).values(name) == list(range(2500))


@pytest.mark.parametrize("separator", ",;\t")
def test_rows_without_quotes_are_split_as_those_with_them(lnt, separator):
    def table(quote):
        rng = random.Random(1)
        blanks = ["", "", " ", "  "] + ["\t "] * (separator != "\t")
        lines = [separator.join(["revision", "test", "value", "hash"]) + "\n"]
        for number in range(300):
            test = rng.choice(["a", "b c", "d'e", '"f\n1,2;3\t4\ng"', 'h"i'])
            cells = [f"{quote}{number // 9}{quote}", test, str(number), rng.choice(["", "ab"])]
            padded = (rng.choice(blanks) + cell + rng.choice(blanks) for cell in cells)
            lines.append(separator.join(padded) + rng.choice(["\n", "\r\n", "\r", "\n \n"]))
        return "".join(lines)

    plain = read(lnt, table("")).rows
    assert len(plain) == 300
    assert plain == read(lnt, table('"')).rows


def test_only_a_unit_is_cut_off_a_heading(lnt):
    got = read(lnt, "revision,a (big) [us],b （ms）,c (big),f(s)\n1,1,1,1,1\n")
    assert {row["test"]: float(row["value"]) for row in got.rows} == {
        "a (big)": 1e-6, "b": 1e-3, "c (big)": 1, "f(s)": 1}


def test_grouped_numbers_beside_decimal_commas(lnt):
    assert read(lnt, "test;value\na;980,5\na;1.190\n").values("a") == [980.5, 1190]


def test_days_may_stand_under_any_heading_and_blank_rows_are_no_runs(lnt):
    got = read(lnt, "Tag;test;value\n30.01.24;a;1:23\n31.01.24;a;2\n01.02.24;a;\n02.02.24;;\n")
    assert got.column("revision") == ["2024-01-30", "2024-01-31"]
    assert got.values("a") == [83, 2]
    assert "2 new runs" in lnt("--db", "other.db", "import", "in.csv")


@pytest.mark.parametrize("mark", [",", ".", " ", "\u00a0"], ids=repr)
def test_a_revision_may_have_its_digits_grouped(lnt, mark):
    got = read(lnt, f"machine;revision;test;value\nm;1{mark}041;a;2\nm;999;a;1\nTotal;;;3\n")
    assert got.column("revision") == ["999", "1041"]
    assert "line 4: 'Total' sums up other rows" in got.messages
