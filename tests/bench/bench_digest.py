"""digest and triage against the report of the same store, at the usual size and ten times it."""
import generate
from program import BINARY
from timing import measure, show

SIZES = {
    "2,000 tests": dict(tests=2000, nights=100),
    "20,000 tests": dict(tests=20000, nights=40),
    "10,000 nights": dict(tests=50, nights=10000),
    "10,000 samples": dict(tests=4, nights=40, samples=10000),
    "50 machines": dict(tests=200, nights=100, machines=50),
}
COMMANDS = [
    ["digest", "--always"],
    ["digest", "--send", "--to", "ann@example.org", "--sendmail", "cat"],
    ["triage", "mute", "*"],
    ["triage", "list"],
]


def main(folder):
    for index, (size, options) in enumerate(SIZES.items()):
        program = [BINARY, "--db", generate.store(folder / f"digest{index}.db", **options)]
        report = measure([*program, "report"])
        for words in COMMANDS:
            show(f"{' '.join(words[:2])}, {size}", measure([*program, *words]), "report", report)
