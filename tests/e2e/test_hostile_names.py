"""Names that mean something to a browser, to Markdown, to a terminal or to a spreadsheet."""
import csv
import io

import pytest

from browser import Browser
from documents import Document, page_data, render_markdown

NAMES = ["</script><b>", "=1+1", "a|b", "größe", "two\nlines", "\033[31mred", "<!--<script>",
         "[x](https://example.org)", "`*_a_*`", "__proto__"]
SHOWN = [name.replace("\n", "\\n").replace("\033", "\\x1b") for name in NAMES]
MACHINE, METRIC = "<i>m|</i>\033[2J", "=<u>t|me"
COMMANDS = ["report", "replay", "compare 11 12", "history *", "trend"]


@pytest.fixture
def stored(lnt):
    lnt("import", lnt.write_rows("h.csv", [
        dict(machine=MACHINE, revision=revision, test=name, metric=METRIC, unit="B",
             hash=f"<s>\033{revision}", value=1000 + (revision == 12) * 100 * (i + 1))
        for revision in range(1, 13) for i, name in enumerate(NAMES)]))
    return lnt


def expected(command):
    """A trend names only the tests that moved most, which are the last ones."""
    return SHOWN[-5:] if command == "trend" else SHOWN


def output(lnt, command, form):
    return lnt(*command.split(), "--all", "--format", form)


@pytest.mark.parametrize("command", COMMANDS)
def test_in_the_terminal(stored, command):
    text = output(stored, command, "text")
    assert "\033" not in text
    assert all(name in text for name in expected(command))


@pytest.mark.parametrize("command", COMMANDS)
def test_in_a_spreadsheet(stored, command):
    cells = [cell for row in csv.reader(io.StringIO(output(stored, command, "csv"), newline=""))
             for cell in row]
    assert "'" + METRIC in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize("command", COMMANDS)
def test_in_the_source_of_a_page(stored, command):
    text = output(stored, command, "html")
    document = Document(text)
    assert document.tags() == {"html", "head", "meta", "link", "title", "style", "body", "main",
                               "pre", "script"}
    assert len(document.texts("script")) == 2
    if command != "trend":
        assert {test["test"] for test in page_data(text)["machines"][0]["tests"]} == set(SHOWN)


def test_export_and_import_give_them_back(stored):
    stored("--db", "copy.db", "import", stored.write("export.csv", stored("export")))
    runs = stored.json("--db", "copy.db", "history", "*")["runs"]
    assert {(run["machine"], run["test"], run["metric"]) for run in runs} == {
        (MACHINE, name, METRIC) for name in NAMES}


@pytest.mark.full
@pytest.mark.parametrize("command", COMMANDS)
def test_in_markdown(stored, command):
    document = render_markdown(output(stored, command, "markdown"))
    assert not document.tags() & {"script", "a", "b", "i", "u", "s"}
    texts = [text.replace("\u200b", "") for text in document.texts("td") + document.texts("h3")]
    assert all(any(name in text for text in texts) for name in expected(command))


@pytest.mark.full
def test_in_a_browser(stored):
    with Browser() as browser:
        for command in COMMANDS:
            browser.open(stored.write("page.html", output(stored, command, "html")))
            browser.run("document.querySelectorAll('.more').forEach((more) => more.click());"
                        "document.querySelectorAll('details').forEach((row) => row.open = true)")
            browser.settle()
            browser.point(".plot svg", 0.95)
            assert set(expected(command)) <= set(browser.texts(".name"))
            assert browser.run("return document.querySelector('i, u, s, main script')") is None
            assert browser.complaints() == []
