"""Runs the benchmarks bench_NAME.py beside this file: all of them, or those named."""
import importlib
import pathlib
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "support"))


def main():
    known = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    names = sys.argv[1:] or known
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    for name in names:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            importlib.import_module(f"bench_{name}").main(pathlib.Path(folder))


if __name__ == "__main__":
    main()
