"""A full disk, a read-only folder, a closed pipe, and many processes at once."""
import concurrent.futures
import ctypes
import os
import resource
import subprocess

import pytest

import stores
from histories import history
from program import BINARY


@pytest.fixture
def exported(lnt):
    """Fills the store, and is its export. large.csv would add about 200 kB to it."""
    lnt("import", lnt.write_rows("small.csv", history(steps={("t1", 30): 1.5})))
    lnt.write_rows("large.csv", history(tests=1500, nights=3, samples=1, machine="n"))
    return lnt("export")


def files_up_to(size):
    return dict(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)))


def obey_permissions():
    """Takes from root its right to ignore them."""
    drop_from_bounding_set, override_permissions = 24, 1  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions, 0, 0, 0) == 0


@pytest.mark.parametrize("share", [0.01, 0.5, 1, 1.33])
def test_a_write_that_does_not_fit_loses_nothing(lnt, exported, share):
    limit = files_up_to(int(len(stores.content(lnt)) * share))
    assert "cannot write the store" in lnt.error("import", "large.csv", **limit)
    lnt("store", "check")
    assert lnt("export") == exported
    assert "t1" in lnt("report", **limit)
    lnt("import", "large.csv")


def test_no_room_leaves_no_half_file(lnt, exported):
    lnt("store", "backup", "copy.db")
    lnt.write("out.csv", "good")
    files, copy, limit = stores.files(lnt), stores.content(lnt, "copy.db"), files_up_to(9000)
    assert "cannot write" in lnt.error("--db", "new.db", "import", "large.csv", **limit)
    assert "cannot write" in lnt.error("store", "backup", "copy.db", **limit)
    assert "cannot write" in lnt.error("export", "--output", "out.csv", **limit)
    assert stores.files(lnt) == files
    assert (stores.content(lnt, "copy.db"), stores.content(lnt, "out.csv")) == (copy, b"good")


def test_a_really_full_disk(lnt, exported):
    """On a small file system that only these processes see."""
    (lnt.folder / "disk").mkdir()
    script = """mount -t tmpfs -o size=200k none disk || exit
                echo mounted; cp lnt-analyze.db disk; export LNT_ANALYZE_DB=disk/lnt-analyze.db
                "$0" import large.csv; echo "import: $?"
                "$0" report >/dev/null && "$0" store check && "$0" export >after.csv"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script, BINARY], cwd=lnt.folder,
                          env=lnt.env, capture_output=True, text=True)
    if "mounted" not in done.stdout:
        pytest.skip("no file system can be mounted here")
    assert done.returncode == 0 and "import: 2" in done.stdout and "disk is full" in done.stderr
    assert (lnt.folder / "after.csv").read_text() == exported


@pytest.mark.parametrize("file_mode", [0o444, 0o644])
def test_a_read_only_folder_still_gives_reports(lnt, exported, file_mode):
    before, user = stores.content(lnt), dict(preexec_fn=obey_permissions)
    (lnt.folder / stores.NAME).chmod(file_mode)
    lnt.folder.chmod(0o555)
    try:
        report = lnt.run("report", **user)
        assert "t1" in report.stdout and not report.stderr
        assert lnt("export", **user) == exported
        lnt("store", "check", **user)
        assert "read-only" in lnt.error("import", "large.csv", **user)
        assert "Permission denied" in lnt.error("--db", "new.db", "import", "large.csv", **user)
    finally:
        lnt.folder.chmod(0o755)
    assert stores.content(lnt) == before


def test_a_closed_pipe_is_no_error_and_a_full_output_is_one(lnt, exported):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed, open("/dev/full", "wb") as full:
        for command, output, status, words in [
                (["export"], closed, 0, b""), (["report", "--check"], closed, 1, b""),
                (["import", "large.csv"], closed, 0, b"new machine"),
                (["export"], full, 2, b"No space left")]:
            with lnt.start(*command, stdout=output, stderr=subprocess.PIPE) as process:
                message = process.stderr.read()
            assert process.returncode == status and (words in message if words else not message)
    assert "33 runs" in lnt("store", "check")


def test_an_export_that_nobody_reads_holds_up_no_import(lnt, exported):
    lnt("import", "large.csv")
    with lnt.start("export", stdout=subprocess.PIPE) as export:
        export.stdout.read(1)
        with lnt.start("import", lnt.write_rows("o.csv", history(machine="o"))) as importer:
            assert importer.wait(timeout=60) == 0
        assert export.poll() is None


def test_eight_importers_and_two_reporters(lnt):
    """They start with no store, and four importers share each run."""
    shards = [[lnt.write_rows(f"{worker}-{night}.csv",
                              [dict(row, revision=night) for row in
                               history([f"t{worker}"], 1, machine=f"m{worker % 2}", seed=night)])
               for night in range(1, 7)] for worker in range(8)]

    def read(command):
        concurrent.futures.wait(importers, timeout=0.01)
        while not all(importer.done() for importer in importers):
            if (lnt.folder / stores.NAME).exists():
                assert lnt.run("report").stderr == ""
                lnt(*command)

    with concurrent.futures.ThreadPoolExecutor(10) as pool:
        importers = [pool.submit(list, (lnt("import", path) for path in paths)) for paths in shards]
        reporters = [pool.submit(read, ["replay"]), pool.submit(read, ["store", "backup", "b.db"])]
    for job in importers + reporters:
        job.result()
    assert "2 machines, 12 runs, 144 samples" in lnt("store", "check")
    assert not [name for name in stores.files(lnt) if name.endswith(("-draft", "-journal"))]
