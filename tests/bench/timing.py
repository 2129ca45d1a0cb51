"""Times whole processes, and prints each result as a ratio to its baseline."""
import os
import statistics
import subprocess
import time
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float  # user and system seconds, children included
    wall: float
    megabytes: float = 0  # peak resident size


def run_once(commands, cwd=None):
    """Runs the commands, each a list of words, one after the other."""
    cpu, megabytes, start = 0, 0, time.perf_counter()
    for words in commands:
        with subprocess.Popen(list(map(str, words)), cwd=cwd, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE) as process:
            message = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{words}: exit {process.returncode}: {message}")
        cpu += usage.ru_utime + usage.ru_stime
        megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return Cost(cpu, time.perf_counter() - start, megabytes)


def measure(*commands, repeats=5, before=None, cwd=None):
    """The median Cost of the commands together. `before` is called, untimed, before each repeat."""
    costs = []
    for _ in range(repeats):
        if before:
            before()
        costs.append(run_once(commands, cwd))
    return Cost(*map(statistics.median, zip(*costs)))


def show(work, cost, baseline_name, baseline, target=None, clock="cpu"):
    """`target` is the largest ratio that is wanted, of the time that `clock` names."""
    against = getattr(baseline, clock)
    ratio = getattr(cost, clock) / against
    verdict = f", target {target:.3g}: {'met' if ratio <= target else 'MISSED'}" if target else ""
    print(f"{work:48} {cost.cpu * 1000:9.1f} ms CPU {cost.wall * 1000:9.1f} ms wall  "
          f"{ratio:.3g} x {baseline_name} ({against * 1000:.1f} ms {clock}){verdict}", flush=True)
