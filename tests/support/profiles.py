"""Makes profiles: real recordings of small programs, perf's text, and LNT's version 2."""
import bz2
import os
import struct
import subprocess

import pytest

# `scan` gets slower with -DSLOW, in the inner one of its two loops. `steady` does not change.
PROGRAM = r"""
#include <stdlib.h>
volatile unsigned long sink;

__attribute__((noinline)) void steady(long n)
{
    unsigned long x = sink;
    for (long i = 0; i < n; i++)
        x = x * x + 3;
    sink = x;
}

__attribute__((noinline)) void SCAN(long n)
{
    unsigned long x = sink | 1;
    for (long i = 0; i < n; i++) {
        x = x * x + 5;
#ifdef SLOW
        if (i % 64 == 0) {
            long rounds = 64 + sink % 2;
            do
                x += x / (unsigned long)(rounds | 3), x += x / (x % 251 | 1);
            while (--rounds);
        }
#endif
    }
    sink = x;
}

void idle(void) { sink = 0; }

int main(int argc, char **argv)
{
    steady(atol(argv[1]));
    SCAN(atol(argv[1]));
    return argc > 2;
}
"""


class Recorder:
    """Builds and records in a folder, which is also perf's home."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "HOME": str(folder), "DEBUGINFOD_URLS": "", "LC_ALL": "C"}

    def run(self, *words):
        return subprocess.run(list(map(str, words)), cwd=self.folder, env=self.env, check=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True).stdout

    def build(self, name, *flags, source=PROGRAM, compiler="gcc", language="c"):
        (self.folder / f"{name}.src").write_text(source)
        self.run(compiler, "-O2", "-DSCAN=scan", "-w", "-x", language, f"{name}.src", "-x", "none",
                 *flags, "-o", name)

    def record(self, name, *command, options=("-e", "cpu-clock"), cache=False):
        """With `cache`, perf keeps a copy of the binaries, as it does by default."""
        try:
            self.run("perf", "record", *options, *["--no-buildid-cache"] * (not cache), "-o", name,
                     "--", *command)
        except subprocess.CalledProcessError:
            with open("/proc/sys/kernel/perf_event_paranoid") as setting:
                if int(setting.read()) > 2 and os.geteuid() != 0:
                    pytest.skip("perf_event_paranoid forbids recording")
            raise
        return self.folder / name

    def report(self, name):
        """{symbol: (period, samples)} according to perf report."""
        text = self.run("perf", "report", "--stdio", "-i", name, "--no-children", "-g", "none",
                        "-F", "period,sample,sym", "-t", "\t")
        rows = (line.split("\t") for line in text.splitlines() if line.strip("\n")[:1] not in "#")
        return {symbol.strip()[4:]: (int(period), int(samples)) for period, samples, symbol in rows}


def script(samples, event="cycles", period=1000, binary="/no/such/program"):
    """The text of perf script for {symbol: number of samples}."""
    return "".join(
        f"   program  4711  100.000001: {period:10} {event}:  {0x1000 * (i + 1):16x} "
        f"{symbol}+0x0 ({binary})\n" * count for i, (symbol, count) in enumerate(samples.items()))


def _number(value):
    low = bytes([value & 0x7f | 0x80 * (value > 0x7f)])
    return low + _number(value >> 7) if value > 0x7f else low


def _float(value):
    return _number(struct.unpack("<I", struct.pack("<f", value))[0])


def lntprof_sections(total, functions, event="cycles"):
    """`functions` is {name: (percent, [(address, text, percent of the function), ...])}."""
    shares = addresses = texts = pool = b""
    table = _number(len(functions))
    for name, (percent, code) in functions.items():
        table += f"{name}\n".encode() + _number(len(code))
        table += b"".join(_number(len(section)) for section in (shares, addresses, texts))
        table += _number(1) + _number(0) + _float(percent)
        last = 0
        for address, text, share in code:
            shares += _float(share)
            addresses += _number(address - last)
            texts += _number(len(pool))
            pool += f"{text}\n".encode()
            last = address
        texts += _number(0)
    return [b"raw\n", _number(1) + f"{event}\n".encode(), _number(1) + _number(0) + _number(total),
            shares, addresses, texts, pool, table]


def lntprof(total, functions, event="cycles"):
    return pack_lntprof(lntprof_sections(total, functions, event))


def pack_lntprof(sections):
    head, body = _number(2), b""
    for i, section in enumerate(sections):
        stored = bz2.compress(section) if 3 <= i <= 6 else section
        head += _number(len(body)) + _number(len(stored)) + b"\n" * (i == 6)
        body += stored
    return head + body
