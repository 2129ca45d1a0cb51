"""Runs lnt-analyze as a user would."""
import csv
import io
import json
import os
import pathlib
import subprocess

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = pathlib.Path(os.environ.get("LNT_ANALYZE", ROOT / "build/lnt-analyze")).resolve()
DATASET = ROOT / "datasets/llvm-nightly"


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Program:
    def __init__(self, folder):
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if k != "LNT_ANALYZE_DB"}
        # A sanitizer's report must never pass for one of the program's own exit codes.
        self.env.update(ASAN_OPTIONS="exitcode=99", UBSAN_OPTIONS="exitcode=99",
                        G_DEBUG="fatal-warnings")

    def start(self, *args, env=None, **options):
        """Starts the program and returns its Popen."""
        return subprocess.Popen([BINARY, *map(str, args)], cwd=self.folder,
                                env={**self.env, **(env or {})}, **options)

    def run(self, *args, status=0, stdin="", **options):
        """Runs the program, checks its exit status and returns the CompletedProcess."""
        pipe = subprocess.PIPE
        with self.start(*args, stdin=pipe, stdout=pipe, stderr=pipe, **options) as process:
            out, err = (data.decode() for data in process.communicate(stdin.encode()))
        assert process.returncode == status, f"exit {process.returncode}: {err}"
        return subprocess.CompletedProcess(args, status, out, err)

    def __call__(self, *args, **options):
        """Returns standard output."""
        return self.run(*args, **options).stdout

    def error(self, *args, **options):
        """Returns the message of a call that must end with exit status 2."""
        return self.run(*args, status=2, **options).stderr

    def rows(self, *args, **options):
        return parse_csv(self(*args, "--format", "csv", **options))

    def json(self, *args, **options):
        def refuse(word):
            raise AssertionError(f"{word} is not JSON")
        return json.loads(self(*args, "--format", "json", **options), parse_constant=refuse)

    def write(self, name, content):
        """Writes text or bytes to a file in the program's folder and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def write_rows(self, name, rows):
        """Writes dictionaries as a CSV file and returns its path."""
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
        return self.write(name, text.getvalue())
