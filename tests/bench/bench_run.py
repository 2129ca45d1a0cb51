"""What `run` itself adds to a night of unchanged tests, against `hash` of their files.

Only the CPU time of its own process counts, so the checkout and the build do not. Each test notes
that time when it is run, and what passed between the first control and the last is taken off.
"""
import ctypes
import os
import shutil
import statistics
import subprocess
import time

from program import BINARY, Program
from projects import Project
from timing import Cost, measure, show

TESTS, NIGHTS = 2000, 7
SETTINGS = "[benchmark small]\neach = tests/*\ntime = ./{file}\n"
TEST = r"""
#include <stdio.h>
#include <time.h>
#include <unistd.h>
int main(void)
{
    clockid_t clock;
    struct timespec used;
    FILE *log = fopen(LOG, "a");
    return !log || clock_getcpuclockid(getppid(), &clock) || clock_gettime(clock, &used) ||
           fprintf(log, "%ld.%09ld\n", (long)used.tv_sec, used.tv_nsec) < 0;
}
"""


def cpu_time(pid):
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


def own_cost(lnt, log):
    """The wall time includes the checkout and the controls."""
    log.unlink()
    start = time.perf_counter()
    with lnt.start("run", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        cpu = cpu_time(process.pid)
    assert process.returncode == 0
    noted = [float(line) for line in log.read_text().split()]
    return Cost(cpu - (noted[-1] - noted[0]), time.perf_counter() - start)


def main(folder):
    log, test = folder / "log", folder / "test"
    subprocess.run(["cc", "-O2", f'-DLOG="{log}"', "-o", test, "-xc", "-"], input=TEST.encode(),
                   check=True)
    lnt = Program(folder / "project")
    (lnt.folder / "tests").mkdir(parents=True)
    files = [shutil.copy(test, lnt.folder / f"tests/t{i}") for i in range(TESTS)]
    project = Project(lnt, SETTINGS)
    project.git("add", "tests")
    project.git("commit", "-q", "-m", "Add the tests")
    lnt("run")
    nights, hashes = [], []
    for night in range(NIGHTS):
        project.commit({"README": f"night {night}\n"})
        nights.append(own_cost(lnt, log))
        hashes.append(measure([BINARY, "hash", *files], repeats=1))
    night, hashing = (Cost(*map(statistics.median, zip(*costs))) for costs in (nights, hashes))
    show(f"run, {TESTS:,} unchanged tests", night, "hash of their files", hashing, 2)
