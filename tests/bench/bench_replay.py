"""Replay of years of history from a store, against the fastest peer detector.

The peer is ruptures' KernelCPD, which Debian lacks. Name a Python that has it in
$RUPTURES_PYTHON, after for instance `micromamba create -p peer -c conda-forge ruptures`.
"""
import os
import subprocess

import generate
from program import BINARY
from timing import Cost, measure, show

TESTS, NIGHTS = 2000, 1000

# Only the detector is timed: reading the file and taking each night's median are free.
PEER = """
import sys, time, numpy, ruptures
values = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1, usecols=4)
nights = numpy.log(numpy.median(values.reshape(int(sys.argv[2]), -1, 3), axis=2))
series = [numpy.ascontiguousarray(column).reshape(-1, 1) for column in nights.T]
penalties = [3 * numpy.log(len(s)) * (numpy.median(abs(numpy.diff(s[:, 0]))) / 0.954) ** 2
             for s in series]
cpu, wall = time.process_time(), time.perf_counter()
for signal, penalty in zip(series, penalties):
    ruptures.KernelCPD(kernel="linear").fit(signal).predict(pen=penalty)
print(time.process_time() - cpu, time.perf_counter() - wall)
"""


def peer_cost(history):
    python = os.environ.get("RUPTURES_PYTHON")
    if not python:
        return None
    output = subprocess.run([python, "-c", PEER, history, str(NIGHTS)], check=True,
                            capture_output=True, text=True).stdout
    return Cost(*map(float, output.split()))


def main(folder):
    for name, no_hashes in (("with hashes", False), ("without hashes", True)):
        shape = dict(tests=TESTS, nights=NIGHTS, seed=11, no_hashes=no_hashes)
        history = generate.csv(folder / "history.csv", **shape)
        store = generate.store(folder / f"{name}.db", **shape)
        cost = measure([BINARY, "--db", store, "replay", "--format", "csv"], repeats=3)
        work = f"replay {TESTS} x {NIGHTS}, {name}"
        if peer := peer_cost(history):
            show(work, cost, "KernelCPD", peer, target=1 / 5, clock="wall")
        else:
            baseline = measure(["gzip", "-1", "-c", history], repeats=1)
            show(work, cost, "gzip -1 of the CSV; no $RUPTURES_PYTHON", baseline)
