"""Adds a store of the current format to this folder, with a row in every table, and its export.

usage: PYTHONPATH=tests/support python3 tests/e2e/stores/make.py
The stores here stand for those that users have: never make one again once it is released.
"""
import gzip
import pathlib
import tempfile

import stores
from histories import history
from profiles import script
from program import Program

ODDITIES = """machine,revision,test,metric,value,unit,better,status,hash,own_hash,multiplexed,time
n,abc123,é,rate,0.30000000000000004,ops/s,higher,,Any-Text,,,2026-01-01T00:00:00.5Z
n,abc123,count,cycles,-12,,,,,00ff00ff00ff00ff00ff00ff00ff00ff,yes,2026-01-01T00:00:00.5Z
n,abc123,broken,,,,,fail,,,,2026-01-01T00:00:00.5Z
n,abc123,same,,,,,skipped,9f2c,,,2026-01-01T00:00:00.5Z
"""

STATED = {
    "go": "cpu: Alpha\nUnit nodes assume=exact\nBenchmarkTree 1 12 nodes\n",
    "cargo": "  Running benches/b.rs (target/release/deps/b-0123456789abcdef)\n"
             "parse   time:   [0.99 ms 1.00 ms 1.01 ms]\n",
}


def fill(lnt):
    # More nights than one group of batches holds.
    lnt("import", lnt.write_rows("m.csv", history(8, 20, steps={("t1", 20): 1.5})))
    lnt("import", lnt.write("n.csv", ODDITIES))
    lnt("import", "--machine", "m", "--revision", 3, lnt.write("shard.csv", "test,value\nt9,1\n"))
    lnt("import", "--machine", "n", lnt.write("t.csv", "test,value,time\nt,1,2026-01-02T00:00Z\n"))
    for name, text in STATED.items():
        lnt("import", "--machine", "n", "--revision", "abc123", lnt.write(f"{name}.txt", text))
    for revision, slow in (19, 100), (20, 500):
        lnt("profile", "add", lnt.write("perf.txt", script(dict(steady=900, slow=slow))),
            "--test", "t1", "--machine", "m", "--revision", revision)
    lnt("rerun", "--machine", "m", "--exec", "echo {revision}")
    lnt.write("build", '#!/bin/sh\necho "$1" >"binary$1"\necho "binary$1"\n').chmod(0o755)
    lnt("bisect", "t1", "--machine", "m", "--build", "./build {revision}", "--exec", "cat {binary}")
    lnt("triage", "drop", 7, "--machine", "m", "--note", "a backup ran")
    lnt("import", "--machine", "m", "--revision", 9, "--replace",
        lnt.write_rows("again.csv", history(8, 1, seed=2)))
    lnt("digest", "--send", "--to", "a@example.org", "--sendmail", "cat >/dev/null")
    lnt("counters", "check", "--machine", "m", "page-faults")
    lnt("report")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        program = Program(pathlib.Path(folder))
        fill(program)
        [[number]] = stores.query(program, "PRAGMA user_version")
        for ending, content in ("db", stores.content(program)), ("csv", program("export").encode()):
            with pathlib.Path(__file__).with_name(f"format{number}.{ending}.gz").open("xb") as file:
                file.write(gzip.compress(content, mtime=0))
