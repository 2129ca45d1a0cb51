"""Histories of many years: `report` as the experiments pile up, and `trend` of a sparse one.

Against one year, the ten also have ten times the runs and the findings, which `report` does read.
"""
import generate
from program import BINARY
from timing import measure, run_once, show

TESTS, COMPARISONS = 2000, 50
# Both leave the same number of runs since the last checkpoint.
ONE_YEAR, TEN_YEARS = 366, 3650


def time_report(store):
    report = [BINARY, "--db", store, "report"]
    run_once([report])
    return measure(report, repeats=21)


def main(folder):
    young = generate.store(folder / "young.db", tests=TESTS, nights=ONE_YEAR, samples=1)
    old = generate.store(folder / "old.db", tests=TESTS, nights=TEN_YEARS, samples=1)
    bare = time_report(old)
    after_one, after_ten = (time_report(generate.experiments(store, COMPARISONS))
                            for store in (young, old))
    work = f"report, ten years of {COMPARISONS} experiments a night"
    show(work, after_ten, "one year", after_one, 1.3)
    show(work, after_ten, "ten years of none", bare, 1.3)

    sparse = generate.store(folder / "sparse.db", tests=20000, nights=4000, present=50)
    trend, replay = (measure([BINARY, "--db", sparse, command], repeats=3)
                     for command in ("trend", "replay"))
    show("trend, 4,000 runs of 50 of 20,000 tests", trend, "replay", replay, 1)
