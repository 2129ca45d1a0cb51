"""Wide tables, as people keep them in spreadsheets."""
import pytest

from reading import RESULTS, Read

DAYS = ["2026-01-05", "2026-01-13"]


def read(lnt, content):
    return Read(lnt, lnt.write("in.csv", content))


def sheet(header, *columns):
    """A row for each of the first days of March."""
    rows = [[f"2026-03-{day:02}", *cells] for day, cells in enumerate(zip(*columns), 1)]
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_wide_table(lnt):
    got = Read(lnt, RESULTS / "wide/table.csv")
    assert got.column("revision") == ["2024-03-01", "2024-03-02", "2024-03-14"]
    assert got.values("sort") == [1.2505, 1.25125, 1.3005]
    assert got.column("revision", test="parse") == ["2024-03-01", "2024-03-14"]
    assert got.tests() == {"sort", "parse"}
    assert "column 'remark' holds no numbers" in got.messages


SAME = {
    "points group": "Date;a\n05.01.2026;980\n13.01.2026;1.190\n",
    "commas group": "Date;a\n2026-01-05;980\n2026-01-13;1,190\n",
    "quoted groups": 'Date,a\n1/5/2026,980\n1/13/2026,"1,190"\n',
    "settled later": "Date;a\n13.01.2026;1.190\n05.01.2026;980,0\n",
    "any heading": "Jobs;\n;\nDatum;a\n;\n05.01.26;980\n13.01.26;1190\n",
    "no heading": ",a\n5-Jan-26,980\n13-Jan-26,1190\n",
    "dated title": "Date,2026-01-14\nRun date,a\n1/5/26,980\n1/13/26,1190\n",
    "durations": "Day,a\n2026-01-05,16:20\n2026-01-13,0:19:50.0\n",
    "lettered": 'Weekday,On,#,a\nMon,"Monday, January 5, 2026",1,16m20.0s\n'
                "Tue,2026-01-13,2,19m 50s\nWed,2026-01-14,3,–\n",
    "more rows": "Date,a\n2026-01-05,980\n2026-01-13,1190\n2026-01-14,\nAverage,#DIV/0!\n",
}


@pytest.mark.parametrize("kind", SAME)
def test_kept_another_way_gives_the_same(lnt, kind):
    got = read(lnt, SAME[kind])
    assert (got.column("revision"), got.values("a")) == (DAYS, [980, 1190])
    assert "2 new runs" in lnt("--db", "other.db", "import", "in.csv")
    assert ("line 5: 'Average' sums up other rows" in got.messages) == (kind == "more rows")


def test_three_decimals_stay_decimals(lnt):
    assert read(lnt, sheet("Date,a,b", [980, 985], ["1.190", 2])).values("b") == [1.19, 2]
    got = read(lnt, "Date;a;b\n05.01.2026;980;1,190\n13.01.2026;985;0,998\n")
    assert got.values("b") == [1.19, 0.998]


def test_a_job_may_have_the_name_of_a_key(lnt):
    times = [120, 110, 121, 119, 125]
    got = read(lnt, sheet("Date,Build,Test,Order,Run,Batch,Time", *[times] * 6))
    assert got.tests() == {"Build", "Test", "Order", "Run", "Batch", "Time"}
    assert got.column("revision")[0] == "2026-03-01"
    assert read(lnt, sheet("Date,Commit,Host", [1.5], [2.5])).tests() == {"Commit", "Host"}
    assert read(lnt, "revision,time\n1,2.5\n").values("time") == [2.5]
    assert read(lnt, sheet("Date,Time", ["1:23"])).values("Time") == [83]


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_numbers_that_count_the_runs_are_no_test(lnt, step):
    header, *rows = sheet("Date,Order,Build,Time,Start,a", range(7, 12), range(50, 55),
                          ["22:05"] * 5, ["21:00"] * 5, [3] * 5).splitlines()
    got = read(lnt, "\n".join([header, *rows[::step]]))
    assert (got.tests(), got.column("revision")) == ({"a"}, ["7", "8", "9", "10", "11"])
    assert got.column("time")[0] == "2026-03-01T22:05:00Z"
    assert "column 'Build' tells runs apart" in got.messages


def test_a_word_among_numbers_is_a_status(lnt):
    got = read(lnt, sheet("Date,a,Result", ["FAILED", 3], ["failed", "ok"]))
    assert got.column("revision", test="a", status="fail") == ["2026-03-01"]
    assert got.tests() == {"a"}


def test_a_column_with_no_heading_gets_a_note(lnt):
    assert "column 3 has no heading" in read(lnt, sheet("Date,a,", [1], [2])).messages


def test_a_corrected_sheet_makes_no_second_run(lnt):
    lnt("import", lnt.write("1.csv", sheet("Date,a", [1, 20])))
    lnt("import", lnt.write("2.csv", sheet("Date,a", [1, 2])))
    assert {row["revision"] for row in lnt.rows("export")} == {"2026-03-01", "2026-03-02"}


@pytest.mark.parametrize("content, message", [
    ("revision,a\n1,5\n2,slow\n", "line 3: value 'slow' of test 'a'"),
    ("revision,a\n1,5\n2,1:75\n", "line 3: value '1:75' of test 'a'"),
    (sheet("Date,Order,a", [110, 120], [1, 2]), "column 'Order' may number the runs or be a test"),
    ("Date;a;b\n13.01.2026;980;1.190\n", "line 2: the point in '1.190' may be"),
    ("Date,a\n26/01/05,1\n26/01/06,1\n", "'26/01/06' on line 3 may have the year first"),
    ("Date,a\n1/5/26,1\n", "'1/5/26' on line 2 may have the day or the month first"),
    ("Date,a,a\n2026-01-05,1,200\n", "two columns are called 'a'"),
    ("Date,Job,Took\n2026-01-05,a,1\n2026-01-06,a,1\n2026-01-05,b,200\n",
     "line 4: column 'Job' has both 'a' and 'b' for one run"),
    ("time,a\n1.5,1\n", "no column says which run a row is"),
    ("Date,a\n2026-01-05,1\nsoon,1\n", "line 3: time 'soon' is not a date"),
], ids=lambda value: repr(value)[-30:])
def test_bad_or_ambiguous_input_is_refused(lnt, content, message):
    assert message in lnt.error("import", lnt.write("in.csv", content))
