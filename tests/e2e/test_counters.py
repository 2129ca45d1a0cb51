"""counters check, and the workloads that it trusts."""
import errno
import pathlib
import platform
import re
import subprocess

import pytest

from program import BINARY, ROOT, parse_csv

PROGRAMS = BINARY.parent / "tests/measure/counters"
PMUS = pathlib.Path("/sys/bus/event_source/devices")


def output(*words):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def check(lnt, *args, **options):
    rows = {row["event"]: row for row in lnt.rows("counters", "check", *args, **options)}
    if any("needs 2 or less" in row["reason"] or "not permitted" in row["reason"]
           for row in rows.values()):
        pytest.skip("this user may not count events")
    return rows


def broken_pmu():
    return {"LD_PRELOAD": str(PROGRAMS / "libbroken-pmu.so"),
            "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0"}


def test_software_events_count_their_workloads(lnt):
    rows = check(lnt, "faults", "cs", "task-clock", "syscalls:sys_enter_getppid")
    assert rows["page-faults"]["verdict"] == rows["task-clock"]["verdict"] == "ok"
    for row in rows.values():
        if row["verdict"] == "ok":
            assert float(row["low"]) <= float(row["measured"]) <= float(row["high"])
            assert float(row["spread"]) >= 0 and row["running"] == "1"
        else:
            assert re.search("perf_event_paranoid|/sys/kernel/tracing", row["reason"])
    assert not list(lnt.folder.iterdir())


@pytest.mark.skipif(any(PMUS.glob("cpu*")) or any(PMUS.glob("arm*")), reason="there is a PMU")
def test_hardware_events_are_unavailable_without_a_pmu(lnt):
    rows = check(lnt, "instructions", "branches", "branch-misses", "cache-misses")
    assert [(row["verdict"], row["measured"]) for row in rows.values()] == [("unavailable", "")] * 4
    assert "no PMU" in lnt("counters", "check", "instructions")


@pytest.mark.parametrize("cause, event, reason", [
    (errno.EACCES, "cs", "perf_event_paranoid is .* needs 1 or less|not permitted"),
    (errno.EPERM, "faults", "perf_event_paranoid is .* needs 2 or less|not permitted"),
    (errno.EMFILE, "branches", "perf_event_open failed"),
])
def test_a_counter_that_will_not_open_is_unavailable_with_the_cause(lnt, cause, event, reason):
    [row] = lnt.rows("counters", "check", event, env=dict(broken_pmu(), PMU_ERRNO=str(cause)))
    assert row["verdict"] == "unavailable" and re.search(reason, row["reason"])


def test_an_unknown_event_is_refused(lnt):
    assert "'bogus'" in lnt.error("counters", "check", "bogus")


def test_findings_on_a_wrong_counter_are_only_suspects(lnt):
    metrics = ["branches:u", "branch-instructions", "page-faults"]
    lnt("import", lnt.write_rows("history.csv", [
        dict(machine=machine, revision=night, test="t", metric=metric,
             value=(1000 + night % 3) * (2 if night >= 20 else 1))
        for machine in ["broken", "sound"] for night in range(22) for metric in metrics]))

    def findings(machine):
        rows = parse_csv(lnt("replay", "--machine", machine, "--format", "csv"))
        return {(row["metric"], row["verdict"]) for row in rows}

    check(lnt, "faults")
    rows = check(lnt, "branches", "faults", "--machine", "broken", env=broken_pmu(), status=1)
    assert rows["branches"]["verdict"] == "wrong" and "nothing" in rows["branches"]["reason"]
    assert {(metric, "regressed") for metric in metrics} <= findings("sound")
    expected = {("branches:u", "suspect"), ("branch-instructions", "suspect"),
                ("page-faults", "regressed")}
    assert findings("broken") - {("page-faults", "suspect")} == expected
    assert "counter" in lnt("report", "--machine", "broken")

    if check(lnt, "branches", "--machine", "broken")["branches"]["verdict"] == "unavailable":
        assert expected <= findings("broken")


def valgrind(tmp_path, *words):
    """Callgrind's totals, with the taken conditional jumps, and the program's output."""
    log = tmp_path / "callgrind.out"
    text = output("valgrind", "--tool=callgrind", "--branch-sim=yes", "--cache-sim=yes",
                  "--collect-jumps=yes", "--dump-instr=yes", f"--callgrind-out-file={log}", *words)
    profile = log.read_text()
    names, totals = (re.search(f"^{key}: (.*)", profile, re.M)[1].split()
                     for key in ["events", "totals"])
    taken = sum(map(int, re.findall(r"^jcnd=(\d+)/", profile, re.M)))
    return dict(zip(names, map(int, totals)), taken=taken), list(map(int, text.split()))


@pytest.mark.full
def test_valgrind_counts_what_the_loop_claims(tmp_path):
    small, claimed = valgrind(tmp_path, PROGRAMS / "counters-loop", 1000)
    large, _ = valgrind(tmp_path, PROGRAMS / "counters-loop", 3000)
    assert [(large[key] - small[key]) / 2000 for key in ["Ir", "Bc", "taken"]] == claimed
    assert large["Bi"] == small["Bi"]


@pytest.mark.full
@pytest.mark.parametrize("event, simulated", [("branch-misses", "Bcm"),
                                              ("L1-dcache-load-misses", "D1mr")])
def test_valgrind_simulates_the_expected_misses(tmp_path, event, simulated):
    small, [expected] = valgrind(tmp_path, PROGRAMS / "counters-workload", event, 1)
    large, _ = valgrind(tmp_path, PROGRAMS / "counters-workload", event, 2)
    assert large[simulated] - small[simulated] == pytest.approx(expected, rel=0.05)


@pytest.mark.full
@pytest.mark.skipif(platform.machine() != "x86_64", reason="valgrind checks the native loop")
def test_qemu_executes_what_the_aarch64_loop_claims(tmp_path):
    program, log = tmp_path / "loop", tmp_path / "trace"
    output("aarch64-linux-gnu-gcc", "-O2", "-static", "-I", ROOT, "-o", program,
           ROOT / "measure/counters/loops.c", ROOT / "tests/measure/counters/programs/loop.c")
    code = output("aarch64-linux-gnu-objdump", "--disassemble=lnt_loop_known", program)
    mnemonics = {int(address, 16): mnemonic
                 for address, mnemonic in re.findall(r"^ +(\w+):\t\w+ \t(\S+)", code, re.M)}

    def trace(rounds):
        claimed = output("qemu-aarch64", "-singlestep", "-d", "exec,nochain", "-D", log, program,
                         rounds)
        steps = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", log.read_text())]
        branches = [(pc, then) for pc, then in zip(steps, steps[1:])
                    if mnemonics.get(pc, "").startswith("b.")]
        return [len(steps), len(branches), sum(then != pc + 4 for pc, then in branches)], claimed

    (small, claimed), (large, _) = trace(100), trace(300)
    assert [(b - a) / 200 for a, b in zip(small, large)] == list(map(int, claimed.split()))
