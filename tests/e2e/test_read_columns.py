"""Tables with headings of their own: units in headings, --columns, and what is never pooled."""
import json
import re
import shlex

import pytest

from reading import Read


def read(lnt, content, *args):
    return Read(lnt, lnt.write("in.csv", content), *args)


def series(got):
    """Each series as (test, metric, unit), with its values."""
    found = {}
    for row in got.rows:
        if row["value"]:
            key = row["test"], row["metric"], row["unit"]
            found.setdefault(key, []).append(float(row["value"]))
    return found


def timed(**tests):
    return {(test, "execution_time", "s"): values for test, values in tests.items()}


def follow_hint(lnt, content):
    """The refusal, and what the option in it reads."""
    error = lnt.error("import", lnt.write("in.csv", content))
    option = shlex.split(re.search(r"--columns .*", error)[0])
    return error, Read(lnt, "in.csv", *option)


@pytest.mark.parametrize("content, expected", [
    ("benchmark,time_ns\na,2.5\n", timed(a=[2.5e-9])),
    ('name,note,median\na,"two\nlines",5 ms\n', timed(a=[0.005])),
    ("test,seconds\na,2\n", timed(a=[2])),
    ("name;Mean (ms);StdDev (ms);Min (ms)\na;2,5;0,1;2,0\n", timed(a=[0.0025])),
    ("bench,mean_us,median_us,lower_us,iterations\na,3,2,1,500\n", timed(a=[2e-6])),
    ("name,total,median,max\na,4.6s,66us,92us\n", timed(a=[66e-6])),
    ("benchmark,time_ns,unit\na,2500,µs\n", timed(a=[2.5e-6])),
    ("date,test,time\n2026-01-05,a,12 ms\n", timed(a=[0.012])),
    ("name,size_bytes,timeout_s,ns_per_op,bytes_per_op,ops_sec\na,64,5,2,16,9\n", {
        **timed(a=[2e-9]), ("a", "bytes_per_op", "B"): [16], ("a", "ops_sec", "ops/s"): [9]}),
    ("rev,metric,value\n1,wasm_bytes,38\n1,lines,12\n1,start_ms,5\n", {
        ("wasm_bytes", "value", "B"): [38], ("lines", "value", ""): [12],
        **timed(start_ms=[0.005])}),
    ("rev,sort_ms,read_mb_s,files,Deploy US\n1,5,2,58,1.5\n", {
        **timed(sort_ms=[0.005]), ("read_mb_s", "execution_time", "B/s"): [2e6],
        ("files", "execution_time", "unstated"): [58],
        ("Deploy US", "execution_time", ""): [1.5]}),
], ids=lambda value: repr(value)[:40])
def test_units_are_found_in_headings_and_cells(lnt, content, expected):
    assert series(read(lnt, content)) == expected


def test_a_rate_or_a_score_that_falls_has_regressed(lnt):
    for name, level in ("old.csv", 200), ("new.csv", 100):
        lnt.write(name, "rev,ops_per_sec,score,sort_ms\n" + "".join(
            f"1,{level + i},{level + i},{level + i}\n" for i in range(9)))
    assert {row["test"]: row["verdict"] for row in lnt.rows("compare", "old.csv", "new.csv")} == {
        "ops_per_sec": "regressed", "score": "regressed", "sort_ms": "improved"}


def test_numbers_stored_without_their_headings_unit_continue(lnt):
    lnt("import", lnt.write("1.csv", "revision,test,value\n1,sort_ms,5\n1,parse,2.5\n"))
    sheet = lnt.write("2.csv", "revision,sort_ms,parse\n1,5,2.5\n2,6,2.5\n")
    assert "1 submission already stored" in lnt("import", sheet)
    lnt("triage", "rename", "sort_ms", "sort")
    assert {row["test"]: (float(row["before"]), float(row["after"]))
            for row in lnt.rows("compare", 1, 2)} == {"sort": (0.005, 0.006), "parse": (2.5, 2.5)}


def test_runs_that_are_stored_by_time_are_not_stored_again_by_commit(lnt):
    rows = "2026-01-05,aaaaaaa,a,1\n", "2026-01-06,bbbbbbb,a,2\n"
    lnt("import", lnt.write("1.csv", "date,comment,test,value\n" + rows[0]))
    lnt("import", lnt.write("2.csv", "date,commit_sha,test,value\n" + "".join(rows)))
    assert [row["revision"] for row in lnt.rows("export")] == ["2026-01-05", "2026-01-06"]
    assert Read(lnt, "2.csv").column("revision") == ["aaaaaaa", "bbbbbbb"]


@pytest.mark.parametrize("cell", ["2026.01.05 3:00:00 +0100", "20260105_020000",
                                  "2026-01-05_02-00-00", "1767578400"])
def test_a_time_may_stand_under_any_heading(lnt, cell):
    got = read(lnt, f"run_timestamp,git_commit,name,ms\n{cell},abcdef1,a,1\n")
    assert (got.column("time"), got.column("revision")) == (["2026-01-05T02:00:00Z"], ["abcdef1"])


def test_failures_are_kept_and_nothing_is_left_out_unsaid(lnt):
    got = read(lnt, "name,err,median_ms,cycles\na,no such engine,0,0\nb,,timeout,\nc,,2,70\n")
    assert (got.tests(status="fail"), series(got)) == ({"a", "b"}, timed(c=[0.002]))
    assert "the numbers under 'cycles' are left out" in got.messages
    assert read(lnt, "experiment,test,value\nbaseline,a,1\n").values("a") == [1]


def test_a_column_is_said_to_be_left_out_also_if_its_first_number_is_round(lnt):
    assert "under 'other' are left out" in read(
        lnt, "test,value,other\na,3.65,0.5\nb,4.01,1.273\n").messages


def test_a_failed_step_is_a_failure_and_no_part_of_a_name(lnt):
    table = ("{},checkSeconds,checkStatus,link_status\n"
             "a,1,cached,ok\nb,2,failed:SIGSEGV,\nc,3,ok,error: no main\n")
    for got in read(lnt, table.format("name")), follow_hint(lnt, table.format("range"))[1]:
        assert (got.tests(status="pass"), got.tests(status="fail")) == ({"a"}, {"b", "c"})
    assert follow_hint(lnt, "name,http_status,ms\na,200,1\na,404,9\n")[1].tests() == {
        "a/200", "a/404"}


def test_a_hint_names_tests_by_what_was_chosen_and_not_by_how_they_ended(lnt):
    _, got = follow_hint(lnt, "sha,n_files,pass,known_failure,wall_s,jobs\n" + "".join(
        f"abcdef{night},{files},{files - failed},{failed},{files / jobs},{jobs}\n"
        for night in range(3) for files in (5, 9) for jobs in (1, 4) for failed in (0, 1)))
    assert series(got) == timed(**{f"{files}/{jobs}": [files / jobs] * 6
                                   for files in (5, 9) for jobs in (1, 4)})


def test_beside_a_rate_the_ending_sec_does_not_make_a_time(lnt):
    table = "median_sec,itr_sec,gc_sec\n1,a,2,0.5,0.3\n1,b,4,0.25,0.2\n"
    got = read(lnt, "rev,name," + table)
    assert "the numbers under 'gc_sec' are left out" in got.messages
    assert series(got) == series(follow_hint(lnt, "rev,expression," + table)[1]) == {
        **timed(a=[2], b=[4]), ("a", "itr_sec", "itr/s"): [0.5], ("b", "itr_sec", "itr/s"): [0.25]}
    assert read(lnt, "name,median_sec,gc_sec\na,2,0.3\n").values("a", "gc_sec", unit="s") == [0.3]


def test_the_hint_keeps_machines_out_of_the_tests_names(lnt):
    error, got = follow_hint(lnt, "rev,host_tag,case,ms\n1,x,a,1\n1,x,b,2\n1,y,a,3\n1,y,b,4\n")
    assert "left out" not in error
    assert got.values("b", machine="y") == [0.004]


TABLE = ("Nightly\nBuild no,Host,Suite,Case,Took,Peak: RSS,When,Result\n"
         "7,box,io,read,2.5,30,2026-01-05,ok\n7,box,io,write,3.5,40,2026-01-05,failed\n")


def test_a_broken_table_is_refused_for_its_cause(lnt):
    for content, message in [("name,time_ns\na,µs\n", "line 2: value 'µs' of test 'a'"),
                             ("rev,name,a_ns\n,,ns\n1,a,1\n1,b,2\n", "line 2: value 'ns'"),
                             ("name,note,time_ns\na,\0,1\n", "a NUL byte")]:
        assert message in lnt.error("import", lnt.write("in.csv", content))


def test_columns_names_every_part(lnt):
    got = read(lnt, TABLE, "--columns", "test=suite+Case,value=Took:ms,value=Peak: RSS:KiB,"
               "revision=Build no,time=When,status=8")
    assert series(got) == {
        ("io/read", "Took", "s"): [0.0025], ("io/read", "Peak: RSS", "B"): [30720],
        ("io/write", "Took", "s"): [0.0035], ("io/write", "Peak: RSS", "B"): [40960]}
    assert [got.column(name) for name in ("machine", "revision", "time", "status")] == [
        ["box"], ["7"], ["2026-01-05T00:00:00Z"], ["pass", "fail"]]


def test_columns_may_name_only_what_is_missing(lnt):
    assert read(lnt, "job,a,b\n7,1,2\n", "--columns", "revision=job").tests(revision="7") == {
        "a", "b"}
    assert series(read(lnt, "rev,a,b\n7,1,2\n", "--columns", "value=b:ms")) == timed(b=[0.002])
    assert series(read(lnt, "test,time\na,1\n", "--columns", "value=time:ms")) == timed(a=[0.001])
    got = read(lnt, "test,value,unit\na,1,ms\na,1,KiB\n", "--columns", "metric=unit")
    assert series(got) == {("a", "ms", "s"): [0.001], ("a", "KiB", "B"): [1024]}


@pytest.mark.parametrize("option, message", [
    ("test=Case,value=Time", "no column 'Time', which --columns names\nhint: it has 'Build no'"),
    ("tests=Case", "--columns cannot take 'tests=Case'"),
    ("test=Case,test=Suite", "--columns names 'test' twice"),
    ("test=Case", "no column 'value'"),
    ("test=Case,value=Suite", "line 3: value 'io' of test 'read' is not a number"),
    ("test=Suite,value=Took", "keep them apart with --columns test=Suite+Case,value=Took"),
])
def test_a_wrong_columns_is_refused(lnt, option, message):
    assert message in lnt.error("import", lnt.write("in.csv", TABLE), "--columns", option)


def test_every_command_that_reads_files_takes_columns(lnt):
    lnt.write("runs/in.csv", "job,what,ms\n" + "".join(
        f"{n},a,{(10 if n < 20 else 20) + n % 3 / 100}\n" for n in range(25)))
    lnt.write("runs/other.csv", "x,y\n1,2\n")
    rows = lnt.rows("replay", "runs", "--columns", "test=what,revision=job")
    assert [row["since"] for row in rows if row["verdict"] == "regressed"] == ["20"]


def at_own_times(*rows):
    return "".join(f"2026-01-05T10:00:{i:02}Z,{row}\n" for i, row in enumerate(rows))


@pytest.mark.parametrize("content, column, tests", [
    ("test,size,value\na,1,5\na,10,5\na,1,5\n", "size", ["a/1", "a/10"]),
    ("test,value,rows\na,1,100\na,9,1000\n", "rows", ["a/100", "a/1000"]),
    ("test,python,value\na,3.11,1\na,3.12,1\n", "python", ["a/3.11", "a/3.12"]),
    ("test,batch,value\na,1,1\na,8,2\n", "batch", ["a/1", "a/8"]),
    ("experiment,test,value\nx,a,1\ny,a,1\n", "experiment", ["a/x", "a/y"]),
    ("test,value,unit\na,1,user-ns\na,2,sys-ns\n", "unit", ["a/sys-ns", "a/user-ns"]),
    ("name,engine,engine_version,ms\na,x,v1,1\na,y,v2,1\n", "engine", ["a/x", "a/y"]),
    ("name,os,n,ms\na,x,1,1\na,x,2,1\na,y,1,1\na,y,2,1\n", "os",
     ["a/x/1", "a/x/2", "a/y/1", "a/y/2"]),
    ("rev,test,kind,value\n1,a,x,1\n2,a,x,1\n1,a,y,1\n2,a,y,1\n", "kind", ["a/x", "a/y"]),
    ("time,test,n,value\n" + at_own_times("a,1,1", "a,2,2", "a,4,4"), "n", ["a/1", "a/2", "a/4"]),
    ("time,test,os,value\n" + at_own_times("a,x,1", "a,y,1", "a,x,1"), "os", ["a/x", "a/y"]),
    ("time,job,ms\n" + at_own_times("a,1", "b,9", "a,1", "b,9"), "job", ["a", "b"]),
    ("rev,threads,ms\n1,1,8\n1,2,4\n", "threads", ["1", "2"]),
], ids=lambda value: repr(value)[:30])
def test_a_column_that_tells_tests_apart_is_never_ignored(lnt, content, column, tests):
    error, got = follow_hint(lnt, content)
    assert f"column '{column}' has both" in error
    assert sorted(got.tests()) == tests


@pytest.mark.parametrize("heading, first, second", [
    ("comment", "cold", "warm"), ("trial_id", 1, 2), ("iterations", 10, 500), ("stddev", 1, 2),
    ("max_rss", 100, 900), ("nodes", 5163, 22230), ("load", 0.173, 2.591), ("flags", "", "noisy"),
    ("started", "2026-01-05 10:00", "2026-01-05 11:00")])
def test_other_columns_may_differ_between_samples(lnt, heading, first, second):
    got = read(lnt, f"revision,test,value,{heading}\n1,a,1,{first}\n1,a,1.1,{second}\n")
    assert got.values("a") == [1, 1.1]


def test_a_column_may_be_ignored_and_a_setting_may_change_over_time(lnt):
    assert read(lnt, "test,slot,value\na,x,1\na,y,2\n", "--columns", "ignore=slot").values("a") == [
        1, 2]
    assert read(lnt, "rev,test,os,value\n1,a,x,1\n2,a,x,1\n3,a,y,5\n").values("a") == [1, 1, 5]


@pytest.mark.parametrize("content, expected", [
    ("tool,depth,trial,nanoseconds\nx,1,1,5\nx,1,2,6\nx,2,1,7\ny,1,1,8\n", {
        (name, "execution_time", "s"): values
        for name, values in [("x/1", [5e-9, 6e-9]), ("x/2", [7e-9]), ("y/1", [8e-9])]}),
    ("name,time\na,2.9\n", {("a", "time", "unstated"): [2.9]}),
    ("name,mean,unit\na,2.9,ns\n", timed(a=[2.9e-9])),
    (",wall (ms)\na,1\n", timed(a=[0.001])),
    ("what it's for,a+b $(x) ms\na,1\n", {("a", "a+b $(x) ms", "s"): [0.001]}),
    ("sort_ms,parse_us\n1,2\n", timed(sort_ms=[0.001], parse_us=[2e-6])),
    ("case name,Time (ms),note\na,1,x\nb,2,y\n", timed(a=[0.001], b=[0.002])),
], ids=lambda value: repr(value)[:30])
def test_the_hint_for_an_unknown_table_reads_it_rightly(lnt, content, expected):
    assert series(follow_hint(lnt, content)[1]) == expected


def test_other_processors_are_not_comparable(lnt):
    for name, cpu, level in ("old.csv", "Alpha", 100), ("new.csv", "Beta", 113):
        lnt.write_rows(name, [dict(test="a", cpu=cpu, value=level + i / 10) for i in range(9)])
    assert "'Alpha', then 'Beta'" in " ".join(
        lnt("compare", "old.csv", "new.csv", "--check", status=3).split())


def nights(branch_of, count=30):
    """The branch `slow` takes twice as long."""
    return [dict(date=f"2026-01-{n + 1:02}", commit=f"c0ffee{n:02}", branch=branch_of(n), test="a",
                 value=(2 if branch_of(n) == "slow" else 1) + n % 3 / 1000) for n in range(count)]


def line(lnt, *args):
    return [int(row["revision"][-2:]) for row in lnt.rows("history", "a", *args)]


def test_branches_are_not_one_history(lnt):
    rows = nights(lambda n: "slow" if 20 <= n < 26 else "master" if n < 9 else "origin/main")
    lnt("import", lnt.write_rows("all.csv", rows[:-1]))
    assert lnt.rows("replay") == lnt.rows("replay", "all.csv") == []
    assert [row["verdict"] for row in lnt.rows("report", "--revision", "c0ffee25", "--all")] == [
        "regressed"]
    lnt("import", lnt.write_rows("night.csv", [dict(rows[-1], branch="slow")]))
    assert line(lnt) == [*range(20), 26, 27, 28]
    lnt("--db", "copy.db", "import", lnt.write("export.csv", lnt("export")))
    assert line(lnt, "--db", "copy.db") == line(lnt)
    lnt.write("lnt-analyze.ini", "branch = slow\n")
    assert line(lnt) == [*range(20, 26), 29]


def test_the_busiest_branch_is_the_main_line_where_none_is_called_so(lnt):
    names = ["", "topic", "develop", "develop", "topic", "develop"]
    assert line(lnt, lnt.write_rows("a.csv", nights(names.__getitem__, 6))) == [0, 2, 3, 5]


def test_a_patch_from_a_branch_is_judged_against_the_main_line(lnt):
    rows = nights(lambda n: "slow" if n == 29 else "main")
    lnt("import", lnt.write_rows("main.csv", rows[:-1]))
    lnt("report", lnt.write_rows("patch.csv", rows[-1:] * 5), "--check", status=1)


def test_two_branches_on_one_day_are_two_runs(lnt):
    got = read(lnt, "date,branch,a\n2026-01-05,topic,2\n2026-01-05,main,1\n"
                    "2026-01-05,Topic.,2\n")
    assert {row["revision"]: row["value"] for row in got.rows} == {
        "2026-01-05": "1", "2026-01-05+topic": "2"}
    assert "cannot be one run" in lnt.error("import", "in.csv", "--revision", "1")


def test_harnesses_name_branches_too(lnt):
    for number, branch in enumerate(["main", "topic", "main"]):
        lnt.write(f"go/{number}.txt",
                  f"commit: c0ffee0{number}\nbranch: {branch}\nBenchmarkData 1 5 ns/op\n")
        lnt.write(f"py/{number}.json", json.dumps({
            "commit_info": {"id": f"c0ffee0{number}", "branch": branch},
            "benchmarks": [{"fullname": "a", "stats": {"data": [1]}}]}))
    assert line(lnt, "go") == line(lnt, "py") == [0, 2]
