"""Made-up histories of any size. The options are those of generate.c, such as tests=2000,
nights=200, samples=3, metrics=1, machines=1, seed=1, first_night=1, present=50 and
no_hashes=True."""
import subprocess

from program import BINARY


def command(**options):
    flags = {"--" + name.replace("_", "-"): value for name, value in options.items()}
    return [BINARY.parent / "tests/bench/generate",
            *(flag if value is True else f"{flag}={value}"
              for flag, value in flags.items() if value is not False)]


def csv(path, **options):
    """Writes a CSV history and returns its path."""
    with open(path, "wb") as file:
        subprocess.run(command(**options), stdout=file, check=True)
    return path


def reports(folder, **options):
    """Writes an LNT report for each machine and night, and returns their paths in order."""
    subprocess.run(command(reports=folder, **options), check=True)
    return sorted(folder.glob("*.json"))


def store(path, **options):
    """Imports a history into the store at `path`, and returns that."""
    with subprocess.Popen(command(**options), stdout=subprocess.PIPE) as rows:
        subprocess.run([BINARY, "--db", path, "import", "-"], stdin=rows.stdout, check=True,
                       capture_output=True)
    return path


def experiments(path, count):
    """Adds `count` comparisons to each night of a store but the first, as `run` would."""
    subprocess.run([BINARY.parent / "tests/bench/experiments", path, str(count)], check=True)
    return path
