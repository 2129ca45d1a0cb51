"""`hash` against strip and md5sum for each program, as LLVM's test suite does it."""
import pathlib
import shutil
import subprocess

from program import BINARY
from timing import measure, show

PEER = 'for file; do strip -R .comment -o stripped "$file" && md5sum stripped; done'


def is_program(path):
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def main(folder):
    installed = [path for path in sorted(pathlib.Path("/usr/bin").iterdir()) if is_program(path)]
    # Leaves out those that find their libraries only through a wrapper.
    printed = subprocess.run([BINARY, "hash", *installed], capture_output=True, text=True).stdout
    programs = [pathlib.Path(line.split("  ", 1)[1]) for line in printed.splitlines()]
    largest = sorted(programs, key=lambda path: path.stat().st_size)[-5:]
    copies = [shutil.copy("/usr/bin/true", folder / f"small{i}") for i in range(500)]
    for name, files in [("500 small programs", copies),
                        (f"{len(programs[:500])} installed programs", programs[:500]),
                        ("the 5 largest installed programs", largest)]:
        peer = measure(["sh", "-c", PEER, "sh", *files], repeats=3, cwd=folder)
        show(f"hash of {name}", measure([BINARY, "hash", *files]), "strip and md5sum", peer, 0.1)
