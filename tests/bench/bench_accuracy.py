"""Errors of the detector on real nights, with less and less to go by, and on no change at all."""
import collections
import csv
import gzip

from kinds import write_unchanged_suite
from program import DATASET, Program


def one_sample(rows):
    return list({(row["revision"], row["test"], row["metric"]): row for row in rows}.values())


def show_score(lnt, name, rows):
    path = lnt.write_rows("history.csv", rows)
    score = lnt.json("replay", path, "--truth", DATASET / "truth.csv")["score"]
    missed = score["changes"] - score["found"]
    print(f"llvm-nightly, {name:32} {score['changes']} changes, {missed} missed, "
          f"{score['false_alarms']} false: {missed + score['false_alarms']} errors", flush=True)


def main(folder):
    lnt = Program(folder)
    with gzip.open(DATASET / "history.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    no_hashes = [{**row, "hash": ""} for row in rows]
    show_score(lnt, "with hashes", rows)
    show_score(lnt, "without hashes", no_hashes)
    show_score(lnt, "without hashes or code sizes",
               [row for row in no_hashes if row["metric"] == "execution_time"])
    show_score(lnt, "with hashes and one sample", one_sample(rows))

    for seed in range(1, 5):
        path = write_unchanged_suite(folder / "unchanged.csv", tests=2000, nights=100, seed=seed)
        counts = collections.Counter(row["verdict"] for row in lnt.rows("replay", path))
        print(f"2000 unchanged tests, 100 nights, seed {seed}: {counts['regressed']} regressed, "
              f"{counts['improved']} improved, {counts['suspect']} suspect", flush=True)
