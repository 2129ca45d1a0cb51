"""The configuration file, seen through what a replay finds."""
import pytest

from histories import history
from reading import RESULTS


@pytest.fixture
def findings(lnt):
    """The verdicts, under a configuration, of a history in which t1 and t[2] get 20% slower."""
    tests = ["t0", "t1", "t[2]", *(f"u{i}" for i in range(9))]
    path = lnt.write_rows("h.csv", history(tests, 20, steps={("t1", 12): 1.2, ("t[2]", 15): 1.2}))

    def replay(config):
        rows = lnt.rows("replay", path, "--config", lnt.write("c.ini", config))
        return {row["test"]: row["verdict"] for row in rows
                if row["test"] in tests and row["verdict"] != "suspect"}
    return replay


@pytest.mark.parametrize("config, expected", [
    ("", {"t1": "regressed", "t[2]": "regressed"}),
    ((RESULTS / "config/lnt-analyze.ini").read_text(), {"t[2]": "regressed"}),
    ("min_change\u00a0=\u00a030%", {}),
    ("\ufeff; ours\r\n[General]\r\n  Min-Change = \"0,3\"  # a lot\r\n", {}),
    ("[test t?2?]\nmin_change = 5 %\n[general]\nmin_change = 30%\n", {"t[2]": "regressed"}),
    ("[metric exec*]\nbetter = Higher\n[test t1]\nbetter = lower\n",
     {"t1": "regressed", "t[2]": "improved"}),
    ("[test t* metric code_size]\nmin_change = 30%\n", {"t1": "regressed", "t[2]": "regressed"}),
], ids=["empty", "full", "no-section", "typed", "general-last", "later-wins", "other-metric"])
def test_settings_apply_to_what_they_match(findings, config, expected):
    assert findings(config) == expected


@pytest.mark.parametrize("config, message", [
    ("[tests a]\nbetter = lower\n", "unknown section [tests a]"),
    ("[general]\nmin_chnage = 1%\n", "[general]: unknown key 'min_chnage'"),
    ("[test a]\nrepository = x\n", "[test a]: unknown key 'repository'"),
    ("[mail]\ncc = x\n", "[mail]: unknown key 'cc'"),
    ("min_change = 5\n", "write 5% or 0.05"),
    ("confidence = 100%\n", "confidence is '100%'"),
    ("better = faster\n", "not lower or higher"),
    ("follows_hash =\n", "not yes or no"),
    ("\n[general]\nmin_change: 1%\n", "line 3"),
    ("[test a[1]]\n", "'?' for a bracket"),
])
def test_a_mistake_is_named(lnt, config, message):
    error = lnt.error("replay", RESULTS / "csv/history.csv", "--config", lnt.write("c.ini", config))
    assert "c.ini" in error and message in error


def test_a_repository_is_relative_to_the_file(lnt):
    path = lnt.write("h.csv", "revision,test,value\nabcd,a,1\nbcde,a,1\n")
    config = lnt.write("etc/c.ini", "repository = source\n")
    assert "etc/source" in lnt.error("replay", path, "--config", config)
