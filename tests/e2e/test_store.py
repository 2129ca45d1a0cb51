"""Merging, backups, and files that are damaged or are not ours."""
import random
import stat
import subprocess

import pytest

import stores
from histories import history
from profiles import script


@pytest.fixture
def exported(lnt):
    """Fills the store, and is its export."""
    lnt("import", lnt.write_rows("in.csv", history(["apple", "banana"], nights=20)))
    return lnt("export")


def test_stores_merge_once(lnt, exported):
    lnt("--db", "farm.db", "import",
        lnt.write_rows("farm.csv", history(machine="n") + history(["cherry"], nights=22)))
    lnt("--db", "both.db", "import", "in.csv")
    lnt("--db", "both.db", "import", "farm.csv")
    lnt("import", "farm.db")
    assert lnt("export") == lnt("--db", "both.db", "export")
    before = stores.content(lnt)
    lnt("import", "farm.db", stores.NAME)
    assert stores.content(lnt) == before


def test_a_large_merge_may_name_the_store_itself(lnt, exported):
    rows = [dict(machine="big", revision=1, test=f"t{i}", value=1, hash="x" * 2000)
            for i in range(400)]
    lnt("--db", "big.db", "import", lnt.write_rows("big.csv", rows))
    with lnt.start("import", "big.db", stores.NAME, stdout=subprocess.DEVNULL) as merge:
        try:
            assert merge.wait(timeout=60) == 0
        finally:
            merge.kill()


def test_check_counts_what_it_verified(lnt, exported):
    assert "intact: 1 machine, 20 runs, 120 samples" in lnt("store", "check")


def test_a_backup_replaces_only_an_earlier_backup(lnt, exported):
    (lnt.folder / stores.NAME).chmod(0o600)
    lnt("store", "backup", "copy.db")
    assert lnt("--db", "copy.db", "export") == exported
    assert stat.S_IMODE((lnt.folder / "copy.db").stat().st_mode) == 0o600
    lnt("import", lnt.write_rows("n.csv", history(machine="n", nights=1)))
    assert "not an earlier backup" in lnt.error("--db", "copy.db", "store", "backup", stores.NAME)
    lnt("store", "backup", "copy.db")
    assert lnt("--db", "copy.db", "export") == lnt("export")
    assert "not an earlier backup" in lnt.error("store", "backup", "in.csv")
    assert "the store itself" in lnt.error("store", "backup", "./" + stores.NAME)
    assert "No such file" in lnt.error("store", "backup", "nowhere/copy.db")


def test_a_damaged_blob_names_its_run_and_spares_the_backup(lnt, exported):
    lnt("store", "backup", "copy.db")
    [[blob]] = stores.query(lnt, "SELECT packed FROM samples WHERE batch = 5")
    stores.query(lnt, "UPDATE samples SET packed = ? WHERE batch = 5", stores.flip(blob, 9))
    for command in ["export"], ["replay"], ["store", "check"], ["store", "backup", "copy.db"]:
        message = lnt.error(*command)
        assert "damaged" in message and "revision '5' of machine 'm'" in message
    assert lnt("--db", "copy.db", "export") == exported
    assert len(lnt.rows("export", "--revision", 6)) == 6


@pytest.mark.parametrize("change, named", [
    ("UPDATE tests SET name = 'bananb' WHERE id = 1", "table 'tests'"),
    ("UPDATE machines SET name = 'n'", "table 'machines'"),
    ("UPDATE runs SET revision = '21' WHERE id = 3", "table 'runs'"),
    ("DELETE FROM batches WHERE id = 20", "batches of machine 'm' are missing"),
    ("DELETE FROM series WHERE id = 0", "series of machine 'm' are missing"),
    ("DELETE FROM outcomes WHERE batch = 20", "revision '20'"),
    ("DROP TABLE runs", "no such table"),
])
def test_changed_and_missing_rows_are_named(lnt, exported, change, named):
    stores.query(lnt, change)
    for command in ["report"], ["store", "check"]:
        message = lnt.error(*command)
        assert "damaged" in message and named in message


def test_a_damaged_cache_changes_no_answer(lnt, exported):
    report = lnt("report")
    spoil = "UPDATE checkpoints SET bytes = zeroblob(length(bytes)) RETURNING slot"
    assert stores.query(lnt, spoil)
    assert lnt("report") == report
    assert stores.query(lnt, spoil)
    assert "all results are intact" in lnt.error("store", "check")
    lnt("store", "check")


@pytest.mark.parametrize("kept", [50, 4096, 50000, -4096, -1])
def test_a_cut_off_store_is_refused_untouched(lnt, exported, kept):
    cut = stores.content(lnt)[:kept]
    lnt.write(stores.NAME, cut)
    for command in ["report"], ["import", "in.csv"], ["store", "check"]:
        assert "damaged" in lnt.error(*command)
    assert stores.content(lnt) == cut


@pytest.mark.full
def test_no_flipped_bit_is_read_as_data(lnt, exported):
    good = stores.content(lnt)
    used = [place for place in range(len(good)) if good[place]]
    rng, noticed = random.Random(1), 0
    for place in rng.sample(used, 300):
        lnt.write(stores.NAME, stores.flip(good, place, rng.randrange(8)))
        with lnt.start("export", "--output", "out.csv", stderr=subprocess.PIPE) as export:
            message = export.communicate()[1]
        if export.returncode == 0:
            assert (lnt.folder / "out.csv").read_text() == exported, place
        else:
            assert export.returncode == 2, (place, message)
            lnt.error("store", "check")
            noticed += 1
    assert noticed > 50


def test_a_newer_store_is_refused_untouched(lnt, exported):
    stores.query(lnt, "PRAGMA user_version = 1000")
    before = stores.content(lnt)
    for command in (["report"], ["import", "in.csv"], ["store", "check"],
                    ["--db", "other.db", "import", stores.NAME]):
        assert "newer release" in lnt.error(*command)
    assert stores.content(lnt) == before
    assert stores.files(lnt) == ["in.csv", stores.NAME]


def test_other_files_are_refused_untouched(lnt):
    lnt.write_rows("in.csv", history(nights=1))
    stores.query(lnt, "CREATE TABLE notes (text)", name="notes.db")
    for name in "notes.db", "in.csv", lnt.write("short", "x").name:
        before = stores.content(lnt, name)
        assert "not a store" in lnt.error("--db", name, "import", "in.csv")
        assert stores.content(lnt, name) == before
    assert "not a file" in lnt.error("--db", ".", "import", "in.csv")
    assert "no store" in lnt.error("export")


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", "empty"])
def test_any_name_and_an_empty_file_become_a_store(lnt, name):
    lnt.write("empty", "")
    lnt("--db", name, "import", lnt.write_rows("in.csv", history(nights=1)))
    assert "1 run" in lnt("--db", lnt.folder / name, "store", "check")


def test_a_damaged_profile_is_not_taken_for_none(lnt):
    lnt("import", lnt.write_rows("runs.csv", history(steps={("t1", 30): 1.5})))
    for revision in 29, 30:
        lnt("profile", "add", lnt.write("profile", script(dict(inner=100 * revision**2))),
            "--test", "t1", "--revision", revision)
    assert "in inner (+7%)" in lnt("report")
    stores.query(lnt, "UPDATE profiles SET bytes = x'00' WHERE run = 30")
    message = lnt.error("report")
    assert "the profile of 't1' at 30" in message and "damaged" in message


@pytest.mark.parametrize("damage", ["DELETE FROM samples WHERE batch = 29",
                                    "UPDATE tests SET name = 'x' WHERE id = 3",
                                    "UPDATE triage SET test = 't*'"])
def test_no_command_reads_past_damage(lnt, damage):
    rows = history(steps={("t1", 30): 1.5})
    lnt("import", lnt.write_rows("runs.csv", rows))
    lnt("triage", "mute", "t2")
    lnt.write_rows("patch.csv", rows[-36:])
    stores.query(lnt, damage)
    for command in ("report", "report patch.csv", "replay", "compare 29 30", "compare 1 2", "trend",
                    "history t1", "digest", "export", "export --format lnt --output out",
                    "triage accept t1", "store check"):
        assert "damaged" in lnt.error(*command.split()), command


@pytest.mark.parametrize("metric, values", [("code_size", ["100", "200", "100"]),
                                            ("execution_time", ["100", "200"])])
def test_sizes_that_come_back_are_a_new_run_and_timings_a_repeat(lnt, metric, values):
    for value in 100, 200, 100, 100:
        lnt("import", lnt.write("night.csv", f"test,metric,value\nt,{metric},{value}\n"))
    assert [row["value"] for row in lnt.rows("export")] == values
