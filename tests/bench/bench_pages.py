"""Pages, trend and history, against the same report as text and a replay of the same store."""
import generate
from browser import Browser
from program import BINARY
from timing import measure, show

SHAPES = [(2000, 100), (20000, 100), (2000, 1000)]  # tests and nights; the first is the usual one
MOST_BYTES, MOST_SECONDS, MOST_MEGABYTES = 5e6, 1, 120


def seconds_to_open(browser, page):
    """From the start of the navigation until the page is drawn: the median of five."""
    def once():
        browser.open(page)
        return browser.run("return performance.now()") / 1000
    return sorted(once() for _ in range(5))[2]


def main(folder):
    page = folder / "page.html"
    for tests, nights in SHAPES:
        store = generate.store(folder / f"{tests}-{nights}.db", tests=tests, nights=nights, seed=5)

        def cost(*words):
            return measure([BINARY, "--db", store, *words], repeats=3)
        print(f"{tests} tests, {nights} nights")
        text, replay = cost("report"), cost("replay", "--format", "csv")
        show("report as Markdown", cost("report", "--format", "markdown"), "as text", text)
        writing = cost("report", "--format", "html", "--output", page)
        show("report as a page", writing, "as text", text)
        met = "met" if writing.megabytes <= MOST_MEGABYTES else "MISSED"
        print(f"writing it takes {writing.megabytes:.0f} MB, target {MOST_MEGABYTES}: {met}")
        show("replay as a page", cost("replay", "--format", "html"), "replay", replay)
        show("trend", cost("trend"), "replay", replay)
        show("history of one test", cost("history", "*test1999"), "replay", replay)

        with Browser() as browser:
            size, seconds = page.stat().st_size, seconds_to_open(browser, page)
        met = "met" if size < MOST_BYTES and seconds < MOST_SECONDS else "MISSED"
        target = f", target 5 MB and 1 s: {met}" if (tests, nights) == SHAPES[0] else ""
        print(f"the report's page has {size / 1e6:.1f} MB and opens in {seconds:.2f} s{target}")
