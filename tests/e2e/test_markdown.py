"""--format markdown: a comment for a pull request."""
import pytest

from documents import render_markdown
from histories import history

GITHUB_LIMIT = 65536


def sizes(machines, tests, name="test"):
    """Two runs, between which every size grows, and the last test's the most."""
    return [dict(machine=f"m{machine}", revision=revision, test=f"{name}{test}", metric="code_size",
                 value=10000 + (revision - 1) * (500 + test))
            for machine in range(machines) for revision in (1, 2) for test in range(tests)]


@pytest.fixture
def stored(lnt):
    lnt.write("lnt-analyze.ini", "commit_url = https://example.org/a_(b)/{last_good}...{since}\n")
    lnt("import", lnt.write_rows("h.csv", history(steps={("t3", 30): 1.25, ("t5", 20): 1.1})))
    return lnt


def test_a_comment_has_the_verdict_the_findings_and_the_totals(stored):
    lines = stored("report", "--format", "markdown").splitlines()
    assert lines[0].startswith("## 1 regression")
    [row] = [line for line in lines if line.startswith("| t3 ")]
    assert "**+2" in row and "[29..30](https://example.org/a_%28b%29/29...30)" in row
    assert "<details><summary>Still open (1)</summary>" in lines
    assert any(line.startswith("| execution\\_time ") for line in lines)


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_thousands_of_regressions_fit_with_true_counts_and_the_worst_first(lnt, options):
    lnt("import", lnt.write_rows("h.csv", sizes(20, 250, name="a/long/name/" * 8)))
    text = lnt("report", "--format", "markdown", *options)
    assert len(text.encode()) < GITHUB_LIMIT
    count = sum(row["verdict"] == "regressed" for row in lnt.rows("report"))
    assert count == 5000 and f"**Regressions ({count})**" in text
    rows = [line for line in text.splitlines() if "| **+" in line]
    assert len(rows) >= 30 and "name/249 " in rows[0]
    # Each row stands for its test on all 20 machines, which the table below it names.
    assert text.count("| m0, m1, m10") == len(rows)
    assert f"… and {count - 20 * len(rows):,} more." in text


def test_a_long_history_is_cut_and_says_so(lnt):
    path = lnt.write_rows("h.csv", history(tests=40))
    text = lnt("history", "*", path, "--all", "--format", "markdown")
    assert len(text.encode()) < GITHUB_LIMIT
    assert text.endswith("`--format html` has it.*\n")


@pytest.mark.full
@pytest.mark.parametrize("command, cell", [
    ("report", "t3"), ("replay", "t5"), ("compare 29 30", "t0"), ("trend", "t3"),
    ("history t3", "regressed")])
def test_github_reads_the_tables(stored, command, cell):
    document = render_markdown(stored(*command.split(), "--format", "markdown"))
    assert cell in document.texts("td")
    assert not any("|" in text for text in document.texts("p"))
    assert bool(document.texts("pre")) == command.startswith(("trend", "history"))
