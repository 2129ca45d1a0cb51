"""LNT's own profiles give the values that samples/lnt/SOURCES.md lists."""
import pytest

# file: ({event: (total, the function's percentage)}, function, instructions, first address)
VERSION_2 = {
    "test-v2": ({"cycles": (12345, 45), "branch-misses": (200, 10)}, "fn1", 2, 1048576),
    "fib-aarch64-v2": ({"cycles": (240949386, 99.77243)}, "fib", 14, 4196040),
    "fib2-aarch64-v2": ({"cycles": (243618286, 99.78902), "branch-misses": (1820692, 99.74054),
                         "cache-misses": (33054, 75.18001)}, "fib", 14, 4196040),
    "segments-dyn-v2": ({"cpu-clock": (121750000, 100)}, "correct", 6, 12288),
}


def read(lnt, shared, name, *args):
    path = shared / "samples/lnt/profiles" / name
    lnt.env["HOME"] = str(lnt.folder)
    events = lnt.json("profile", "diff", path, path, *args)["events"]
    return {event["name"]: event for event in events}


def instructions(event, side="new"):
    [function] = event["functions"]
    return [item for row in function["blocks"] for item in row[side]["instructions"]]


@pytest.mark.parametrize("name", VERSION_2)
@pytest.mark.parametrize("side", ["old", "new"])
def test_version_2(lnt, shared, name, side):
    figures, function, length, address = VERSION_2[name]
    events = read(lnt, shared, f"{name}.lntprof", "--function", function)
    assert events.keys() == figures.keys()
    for event, (total, percent) in figures.items():
        assert events[event][side]["count"] == total
        assert events[event]["functions"][0][side]["share"] == pytest.approx(percent / 100)
        code = instructions(events[event], side)
        assert (len(code), code[0]["address"]) == (length, address)


def test_instructions(lnt, shared):
    second = instructions(read(lnt, shared, "test-v2.lntprof")["cycles"])[1]
    assert (second["address"], second["text"], second["share"]) == (1048580, "sub r1, r0, r0", 1)
    cycles = read(lnt, shared, "fib-aarch64-v2.lntprof")["cycles"]
    assert instructions(cycles)[0]["share"] == pytest.approx(0.2247627)
    blocks = cycles["functions"][0]["blocks"]
    assert [row["new"]["successors"] for row in blocks] == [[2, 3], [3], []]


@pytest.mark.parametrize("name", ["fib-aarch64", "fib2-aarch64"])
def test_recordings_have_the_totals_of_their_conversions(lnt, shared, name):
    events = read(lnt, shared, f"{name}.perf_data")
    assert ({event: figures["new"]["count"] for event, figures in events.items()}
            == {event: total for event, (total, _) in VERSION_2[f"{name}-v2"][0].items()})


@pytest.mark.parametrize("name", ["test-v1", "fib2-aarch64-v1"])
def test_version_1_is_named(lnt, shared, name):
    path = shared / f"samples/lnt/profiles/{name}.lntprof"
    assert "lnt profile upgrade" in lnt.error("profile", "diff", path, path)
