"""Every command at a usual size, and at ten times it or more in each direction.

Each cell is milliseconds of CPU and, after the first column, its ratio to the first.
"""
import generate
from program import BINARY
from timing import measure

USUAL = dict(tests=2000, nights=100)
SIZES = {
    "usual": USUAL,
    "20,000 tests": dict(USUAL, tests=20000),
    "10,000 nights": dict(tests=200, nights=10000),
    "10,000 samples": dict(tests=6, nights=100, samples=10000),
    "50 machines": dict(tests=400, nights=100, machines=50),
}
COMMANDS = [
    "report", "report --format json", "report --format html", "compare 99 100", "replay",
    "trend", "history */test1", "digest --always", "export", "export --format lnt --output lnt",
    "plan --machine m --hashes hashes.csv", "rerun", "triage mute */test1", "store check",
]


def main(folder):
    rows = {command: [] for command in COMMANDS}
    for index, shape in enumerate(SIZES.values()):
        place = folder / str(index)
        place.mkdir()
        generate.store(place / "lnt-analyze.db", **shape, seed=7)
        generate.csv(place / "hashes.csv", tests=shape["tests"], nights=1, samples=1)
        for command, row in rows.items():
            row.append(measure([BINARY, *command.split()], repeats=3, cwd=place).cpu * 1000)
    print(f"| command | {' | '.join(SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for command, (usual, *others) in rows.items():
        cells = [f"{usual:.0f}", *(f"{cost:.0f} ({cost / usual:.1f})" for cost in others)]
        print(f"| `{command}` | {' | '.join(cells)} |")
