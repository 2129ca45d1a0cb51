"""What the readers make of files, seen through import and export."""
import itertools
import pathlib

from program import parse_csv

RESULTS = pathlib.Path(__file__).resolve().parents[1] / "e2e/results"
STORES = itertools.count()


class Read:
    """Imports into a store of its own."""

    def __init__(self, lnt, *args, **options):
        self.db = f"read-{next(STORES)}.db"
        self.messages = lnt.run("--db", self.db, "import", *args, **options).stderr
        self.text = lnt("--db", self.db, "export")
        self.rows = parse_csv(self.text)

    def select(self, **cells):
        return [row for row in self.rows if all(row[name] == cell for name, cell in cells.items())]

    def values(self, test, metric="execution_time", **cells):
        return [float(row["value"]) for row in self.select(test=test, metric=metric, **cells)]

    def column(self, name, **cells):
        """The distinct cells of a column, in the order of the export."""
        return list(dict.fromkeys(row[name] for row in self.select(**cells)))

    def tests(self, **cells):
        return set(self.column("test", **cells)) - {"(total)"}
