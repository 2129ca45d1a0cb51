"""Replays llvm-nightly night by night with `plan` and `rerun`, and scores what they confirm.

Nightly samples come from the history. Reruns are served from reserve.csv.gz, which has 20 further
rounds of every binary, measured back to back. The known changes were drawn from those rounds, which
flatters the result somewhat.
"""
import collections
import csv
import gzip
import pathlib
import random

from program import DATASET, Program

RESERVE = pathlib.Path(__file__).with_name("reserve.csv.gz")
WARM_UP = 8  # nights that are not scored
LATE = 20  # nights within which a late alert for a real change is no false alarm
FULL_SAMPLES = 10

# Prints a binary's next round. No round is served twice in a night: after the last it gives up.
SERVE = """#!/bin/sh
n=0
[ ! -e "used/$1" ] || read -r n <"used/$1"
echo $((n + 1)) >"used/$1"
read -r values <"reserve/$1"
for value in $values; do
    [ $((n -= 1)) -ge 0 ] || { echo "$value"; echo >>executions; exit; }
done
exit 125
"""


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return list(csv.DictReader(file))


def lay_out_reserve(lnt, seed):
    """A file for each binary. The seed picks the order of the rounds, the same for all."""
    rounds = collections.defaultdict(dict)
    for row in read(RESERVE):
        rounds[row["hash"]][int(row["round"])] = row["seconds"]
    order = random.Random(seed).sample(range(1, 21), 20)
    for binary, values in rounds.items():
        lnt.write(f"reserve/{binary}", " ".join(values[i] for i in order))
    lnt.write("serve", SERVE).chmod(0o755)
    lnt.write("executions", "")
    (lnt.folder / "used").mkdir()


def run_night(lnt, rows):
    """Returns the number of nightly samples, and the findings on time."""
    hashes = [dict(test=test, hash=binary)
              for test, binary in {row["test"]: row["hash"] for row in rows}.items()]
    plan = lnt.rows("plan", "--hashes", lnt.write_rows("hashes.csv", hashes))
    wanted = {row["test"] for row in plan if row["measure"] == "yes"}
    measured = [row for row in rows if row["test"] in wanted]
    lnt("import", lnt.write_rows("night.csv", measured), "--plan", lnt.write_rows("plan.csv", plan))
    for counter in (lnt.folder / "used").iterdir():
        counter.unlink()
    lnt("rerun", "--exec", "./serve {hash}")
    findings = [row for row in lnt.rows("report")
                if row["revision"] == rows[0]["revision"] and row["metric"] == "execution_time"
                and row["verdict"] in ("regressed", "improved") and row["test"] != "(total)"]
    return sum(row["metric"] == "execution_time" for row in measured), findings


def score(findings):
    """Returns the certain changes, how many were found at once and at all, and the false alarms."""
    unclaimed = read(DATASET / "truth.csv")
    certain = sum(row["certain"] == "yes" for row in unclaimed)
    at_once = found = false_alarms = 0
    for finding in findings:
        night, slower = int(finding["revision"]), finding["verdict"] == "regressed"
        matches = [row for row in unclaimed
                   if row["test"] == finding["test"] and (float(row["change"]) > 0) == slower
                   and 0 <= night - int(row["revision"]) <= LATE]
        if not matches:
            false_alarms += night > WARM_UP
            continue
        match = max(matches, key=lambda row: int(row["revision"]))
        unclaimed.remove(match)
        found += match["certain"] == "yes"
        at_once += match["certain"] == "yes" and int(match["revision"]) == night
    return certain, at_once, found, false_alarms


def replay(folder, seed):
    lnt = Program(folder)
    lay_out_reserve(lnt, seed)
    nights = collections.defaultdict(list)
    for row in read(DATASET / "history.csv.gz"):
        nights[int(row["revision"])].append(row)
    nightly, findings, full = 0, [], 0
    for _, rows in sorted(nights.items()):
        samples, raised = run_night(lnt, rows)
        nightly, findings = nightly + samples, findings + raised
        full += FULL_SAMPLES * len({row["test"] for row in rows})
    reruns = (folder / "executions").stat().st_size
    certain, at_once, found, false_alarms = score(findings)
    print(f"order {seed}: {at_once} of {certain} changes on their own night "
          f"({at_once / certain:.0%}, target 80%), {found} in the end; {false_alarms} false alarms "
          f"(precision {found / (found + false_alarms):.2f}, target 0.95); {nightly} + {reruns} "
          f"measurements ({(nightly + reruns) / full:.1%} of {full}, target 25%)", flush=True)


def main(folder):
    for seed in (1, 2, 3):
        replay(folder / str(seed), seed)
