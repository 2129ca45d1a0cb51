"""The store: import, a night's job, size, start-up, memory, and the commands on the whole file."""
import shutil
import statistics

import generate
from program import BINARY
from timing import Cost, measure, run_once, show

TESTS, NIGHTS, SAMPLES = 2000, 200, 3
LONG = 1000
# The cache is renewed every few nights, so one night says little.
TIMED_NIGHTS = 16


def lnt(store, *args):
    return [BINARY, "--db", store, *args]


def show_limit(work, figure, unit, limit):
    verdict = "met" if figure <= limit else "MISSED"
    print(f"{work:48} {figure:9.1f} {unit}, target {limit}: {verdict}", flush=True)


def time_nights(folder, ages):
    """The mean Cost of a night on a store of each age. The stores take turns."""
    stores, reports, costs = {}, {}, {age: [] for age in ages}
    for age in ages:
        stores[age] = generate.store(folder / f"{age}.db", tests=TESTS, nights=age)
        run_once([lnt(stores[age], "report")])
        reports[age] = generate.reports(folder / f"after{age}", tests=TESTS,
                                        first_night=age + 1, nights=age + TIMED_NIGHTS)
    for night in range(TIMED_NIGHTS):
        for age in ages:
            costs[age].append(run_once([lnt(stores[age], "import", reports[age][night]),
                                        lnt(stores[age], "report")]))
    return [Cost(*map(statistics.mean, zip(*costs[age]))) for age in ages]


def time_whole_store(folder, store, baseline):
    for work, args in [("export as CSV", ["export"]),
                       ("export as LNT reports", ["export", "--format=lnt", "--output=reports"]),
                       ("store check", ["store", "check"]),
                       ("store backup", ["store", "backup", "backup.db"])]:
        show(work, measure(lnt(store, *args), repeats=3, cwd=folder), "sqlite3 .import", baseline)
    shutil.rmtree(folder / "reports")
    merged = folder / "merged.db"
    show("import of that store into another",
         measure(lnt(merged, "import", store), before=lambda: merged.unlink(missing_ok=True)),
         "sqlite3 .import", baseline)


def main(folder):
    rows = generate.csv(folder / "history.csv", tests=TESTS, nights=NIGHTS, samples=SAMPLES)
    plain, store = folder / "plain.db", folder / "store.db"
    baseline = measure(["sqlite3", plain, f".import --csv '{rows}' samples"], repeats=3,
                       before=lambda: plain.unlink(missing_ok=True))
    show(f"import, {TESTS:,} tests x {NIGHTS} nights x {SAMPLES} samples",
         measure(lnt(store, "import", rows), before=lambda: store.unlink(missing_ok=True)),
         "sqlite3 .import", baseline, 1 / 4)
    run_once([lnt(store, "report")])
    show_limit("size of that store, with its cache",
               store.stat().st_size / (TESTS * NIGHTS * SAMPLES), "bytes a value", 12)
    time_whole_store(folder, store, baseline)

    young, old = time_nights(folder, [100, LONG])
    show("a night (import, report) after 100 nights", young, "sqlite3 .import", baseline, 1 / 70)
    show(f"a night after {LONG:,} nights", old, "after 100", young, 1.3)

    show("start-up (--version)", measure([BINARY, "--version"], repeats=101), "sqlite3 --version",
         measure(["sqlite3", "--version"], repeats=101), 3)

    wide = generate.store(folder / "wide.db", tests=TESTS, nights=LONG, metrics=5)
    show_limit(f"replay, {TESTS:,} tests x {LONG:,} nights x 5 metrics",
               run_once([lnt(wide, "replay")]).megabytes, "MB at its peak", 256)
