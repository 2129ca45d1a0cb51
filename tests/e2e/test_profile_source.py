"""profile diff in the terms of the source: inlined functions, lines, loops, callers and moves.

Most samples here are made up, at addresses that a real compiler gave to known lines, so that every
count is known. The last tests record with perf."""
import json
import os
import re
import zlib

import pytest

from browser import Browser
from profiles import Recorder, script

HELPER = """\
static inline unsigned long mix(unsigned long x)
{
    SLOW x += x / (x % 13 | 1) + x / (x % 17 | 3); /* divide */
    return x * x + 9; /* square */
}
"""

PROGRAM = """\
#include <string.h>
#include "lib/mix.h"
volatile unsigned long sink;
char to[1 << 16], from[1 << 16];
SLOW int shifts_all_that_follows;

__attribute__((noinline)) void copy(long n)
{
    for (long i = 0; i < n; i++)
        sink += (long)memmove(to, from, 60000 + sink % 2) % 2;
}

__attribute__((noinline)) void CHECK(long n)
{
    for (long i = 0; i < n; i++)
        sink = sink * 77; /* check */
}

__attribute__((noinline)) void loops(long n)
{
    for (long i = 0; i < n; i++)
        sink = sink * 11; /* first */
    for (long j = 0; j < n / 100; j++) {
        for (long i = 0; i < j % 100; i++) {
            SLOW sink = sink / (sink % 251 | 1); /* <b>planted</b>\x1b[2J */
            sink = sink * 13; /* inner */
        }
    }
    do {
        sink = sink * 19; /* last */
    } while (--n > 0);
}

int main(int argc, char **argv)
{
    unsigned long x = sink;
    for (long i = 0; i < ROUNDS; i++)
        x = mix(x);
    sink = x;
    loops(argc);
    CHECK(argc);
    copy(COPIES);
    return 0;
}
"""

ROWS = """\
#include <vector>
volatile long sink;
namespace app {
template <class T> __attribute__((noinline)) T churn(long n)
{
    T x = sink;
    for (long i = 0; i < n; i++)
        x = x * x + 3;
    return x;
}
struct Row { std::vector<char> bytes = std::vector<char>(60000); };
__attribute__((noinline)) void total(const std::vector<Row> &rows)
{
    for (const auto REFERENCE row : rows)
        sink = (long)row.bytes.data() + row.bytes[sink % 100];
}
}
int main()
{
    std::vector<app::Row> rows(20);
    for (long i = 0; i < 5000; i++)
        app::total(rows);
    sink = app::churn<NUMBER>(20000000 + sink % 2);
}
"""

FOLDERS = dict(old="0123456789abcdef/source", new="fedcba9876543210/source")


def text_of(template, side):
    """The old side lacks the lines marked SLOW, and the new one has renamed a function."""
    if side == "old":
        return re.sub(r"(?m)^ *SLOW .*\n", "", template).replace("CHECK", "checksum")
    return template.replace("SLOW ", "").replace("CHECK", "digest")


def line_of(template, side, words):
    return text_of(template, side).split(words)[0].count("\n") + 1


class Builds:
    """The two sides of PROGRAM, in paths that differ in one folder."""

    def __init__(self, lnt, *flags, compiler="gcc", rounds="argc", copies=("argc", "argc")):
        lnt.env["HOME"] = str(lnt.folder)
        self.lnt, self.perf = lnt, Recorder(lnt.folder)
        for (side, folder), count in zip(FOLDERS.items(), copies):
            lnt.write(f"{folder}/lib/mix.h", text_of(HELPER, side))
            source = lnt.write(f"{folder}/x.c", text_of(PROGRAM, side))
            self.perf.run(compiler, "-O2", "-g", f"-DROUNDS={rounds}", f"-DCOPIES={count}", *flags,
                          source, "-o", self.binary(side))

    def binary(self, side):
        return self.lnt.folder / FOLDERS[side] / "x"

    def sample(self, side, **counts):
        """Writes perf's text, with that many samples on the line that has each word's comment."""
        places = {}
        code = self.perf.run("objdump", "-dl", "--no-show-raw-insn", self.binary(side))
        for line in code.splitlines():
            if match := re.match(r"(\w+) <(.*)>:$", line):
                start, symbol, place = int(match[1], 16), match[2], None
            elif match := re.match(r"/.*/(\S+):(\d+)", line):
                place = match[1], int(match[2])
            elif match := re.match(r" +(\w+):\t(imul|div|lea)", line):
                address = int(match[1], 16)
                places[place] = f"{address:x} {symbol}+{address - start:#x}"
        text = ""
        for word, count in counts.items():
            file, template = ("mix.h", HELPER) if f"/* {word}" in HELPER else ("x.c", PROGRAM)
            place = places[file, line_of(template, side, re.search(f"/\\* .*{word}", template)[0])]
            text += f"x 1 1.0: 1000 cycles: {place} ({self.binary(side)})\n" * count
        self.lnt.write(side, text)

    def record(self, *options):
        for side in FOLDERS:
            self.perf.record(side, self.binary(side), options=["-e", "cpu-clock", *options])


def functions(lnt, *args):
    [event] = lnt.json("profile", "diff", "old", "new", *args)["events"]
    return {function["name"]: function for function in event["source_functions"]}


def counts(row):
    return tuple(row[side] and row[side]["samples"] for side in FOLDERS)


def sampled_lines(function):
    return {(row["old"]["line"], row["new"]["line"]): counts(row)
            for row in function["lines"] if any(counts(row))}


def lines_of(words):
    return tuple(line_of(PROGRAM, side, words) for side in FOLDERS)


@pytest.fixture
def builds(lnt):
    both = Builds(lnt)
    both.sample("old", square=100, check=900, first=200, inner=100, last=300)
    both.sample("new", square=100, divide=600, check=900, first=200, planted=400, inner=100,
                last=300)
    return both


def chains(stacks):
    """The text of perf script for {"outer;inner": number of samples}."""
    def frames(stack):
        return "".join(f"\t{zlib.crc32(name.encode()) << 12:16x} {name}+0x0 (/no/such/program)\n"
                       for name in reversed(stack.split(";")))
    return "".join(f"program 1 1.0: 1000 cycles:\n{frames(stack)}\n" * count
                   for stack, count in stacks.items())


def write_both(lnt, form, old, new):
    lnt.write("old", form(old))
    lnt.write("new", form(new))


@pytest.mark.full
def test_an_inlined_helper_leads_and_a_rename_is_only_moved(lnt, builds):
    rows = functions(lnt)
    assert [(name, counts(row)) for name, row in rows.items()] == [
        ("mix", (100, 700)), ("loops", (600, 1000)), ("main", (0, 0)), ("digest", (None, 900)),
        ("checksum", (900, None))]
    assert rows["mix"]["file"].endswith(f"{FOLDERS['new']}/lib/mix.h") and rows["mix"]["line"] == 1
    assert [host["name"] for host in rows["mix"]["inlined_into"]] == ["main"]
    assert rows["digest"]["moved"] == {"with": "checksum", "all": True, "rest": 0}
    result = lnt.run("profile", "diff", "old", "new")
    assert "mix  lib/mix.h:1, inlined into main" in result.stdout.splitlines()[4]
    assert "largest change: lib/mix.h:3" in result.stdout and "B3" not in result.stdout
    assert re.search(r"moved .* digest  x.c:\d+, moved from checksum", result.stdout)
    assert "no call chains" in result.stderr and "debug information" not in result.stderr

    assert sampled_lines(functions(lnt, "--function", "mix")["mix"]) == {
        (None, 3): (0, 600), (3, 4): (100, 100)}
    assert "assembly of main" in lnt("profile", "diff", "old", "new", "--instructions")
    for chosen in ["digest", "checksum=digest"]:
        [row] = [row for row in functions(lnt, "--function", chosen).values() if row["lines"]]
        assert sampled_lines(row) == {lines_of("/* check"): (900, 900)}


@pytest.mark.full
@pytest.mark.parametrize("lost", [[], ["old"], ["old", "new"]], ids=["both", "new", "neither"])
def test_shifted_lines_are_paired_whichever_source_is_left(lnt, builds, lost):
    for side in lost:
        path = lnt.write(f"{FOLDERS[side]}/x.c", "an impostor\n" * 100)
        os.utime(path, (path.stat().st_mtime + 1,) * 2)
    function = functions(lnt, "--function", "loops")["loops"]
    assert sampled_lines(function) == {
        lines_of("/* first"): (200, 200), (None, line_of(PROGRAM, "new", "planted")): (0, 400),
        lines_of("/* inner"): (100, 100), lines_of("/* last"): (300, 300)}
    # Without any text, two loops that have the same sampled lines can't be told apart.
    nested = [(0, (100, 500))] + [(1, (100, 500))] * ("new" not in lost)
    assert [(loop["depth"], counts(loop)) for loop in function["loops"]] == [
        (0, (200, 200)), *nested, (0, (300, 300))]
    text = lnt("profile", "diff", "old", "new", "--function", "loops")
    assert "impostor" not in text and "\x1b" not in text
    assert ("<b>planted</b>" in text) == ("new" not in lost)
    assert text.count("has changed since the build") == len(lost)


@pytest.mark.full
def test_a_renamed_function_that_also_slowed_is_still_a_finding(lnt, builds):
    builds.sample("new", square=100, check=2000, first=200, inner=100, last=300)
    first = next(iter(functions(lnt).values()))
    assert first["moved"] == {"with": "checksum", "all": False, "rest": 1_100_000}
    assert re.search(r"\+122.2% +100% .* digest .*partly moved from checksum",
                     lnt("profile", "diff", "old", "new"))


@pytest.mark.full
def test_lines_that_only_one_side_has_are_not_compared(lnt, builds):
    builds.perf.run("strip", "--strip-debug", builds.binary("old"))
    os.utime(lnt.folder / "old")
    assert next(iter(functions(lnt))) == "main"
    assert "no debug information in 'x'" in lnt.run("profile", "diff", "old", "new").stderr


@pytest.mark.parametrize("old, new, moved", [
    ({"f": 900}, {"g": 900}, {"f", "g"}),
    ({"helper": 900, "main": 100}, {"main": 1000}, {"helper", "main"}),
    ({"T<int>::f": 900, "T<char>::f": 50}, {"T<int>::f": 50, "T<char>::f": 900},
     {"T<int>::f", "T<char>::f"}),
    ({"f": 900, "g": 100}, {"f": 100, "g": 900}, set()),
    ({"f": 900}, {"[unknown]": 900}, set()),
], ids=["rename", "inlining", "instantiation", "unrelated", "unnamed"])
def test_time_that_moved_never_leads(lnt, old, new, moved):
    write_both(lnt, script, {**old, "slow": 50}, {**new, "slow": 250})
    rows = functions(lnt)
    assert {name for name, row in rows.items() if row["moved"]} == moved
    assert (next(iter(rows)) == "slow") == bool(moved)


def test_a_panel_with_a_changed_line_is_not_called_noise(lnt, builds):
    def heading(**new):
        builds.sample("new", **new)
        page = lnt("profile", "diff", "old", "new", "--function", "loops", "--format", "html")
        return re.search(r"<summary><code[^>]*>loops<.*?</summary>", page)[0]

    builds.sample("old", first=900, inner=100)
    assert "noise" in heading(first=900, inner=100)
    assert "noise" not in heading(first=100, inner=900)


def test_the_caller_whose_calls_grew_is_named(lnt):
    write_both(lnt, chains, {"main;often;copy": 900, "main;walk;walk;copy": 100},
               {"main;often;copy": 900, "main;walk;walk;copy": 700})
    rows = functions(lnt)
    assert [(row["name"], counts(row)) for row in rows["copy"]["callers"]] == [
        ("walk", (100, 700)), ("often", (900, 900))]
    assert counts(rows["walk"]) == (0, 0) and counts(rows["walk"]["inclusive"]) == (100, 700)
    assert "copy  in program, called from walk" in lnt("profile", "diff", "old", "new")
    lnt.write("old", script(dict(copy=1000)))
    assert "no call chains in old" in lnt.run("profile", "diff", "old", "new").stderr
    assert functions(lnt)["copy"]["inclusive"] is None


def test_long_names_are_shortened_for_people_only(lnt):
    name = "ns::Table<" + "ns::Pair<long, unsigned long>, " * 9 + "int>::find"
    write_both(lnt, script, {name: 10}, {name: 90})
    assert list(functions(lnt)) == [name]
    assert "ns::Table<…>::find" in lnt("profile", "diff", "old", "new")


def test_the_flame_graph_of_a_huge_profile_is_bounded(lnt):
    stacks = {f"main;f{i};g{j};a;b;c": 1 for i in range(30) for j in range(30)}
    deep = ";".join(f"d{i}" for i in range(300))
    write_both(lnt, chains, {**stacks, deep: 9}, {**stacks, deep: 90})
    page = lnt("profile", "diff", "old", "new", "--format", "html")
    nodes = json.loads(re.search(r'id="flame-0">(.*?)</script>', page)[1])
    assert len(nodes) == 2000 and max(node[0] for node in nodes) == 128 and len(page) < 400_000


@pytest.mark.full
def test_the_page_leads_from_a_line_to_its_assembly_and_fits_a_phone(lnt, builds):
    lnt("profile", "diff", "old", "new", "--output", "page.html")
    with Browser() as browser:
        browser.open(lnt.folder / "page.html", width=375)
        assert browser.texts(".functions .badge") == ["+600.0%", "+66.7%", "moved", "moved"]
        assert browser.texts(".block") == []
        browser.click(".absolute-more .line a")
        assert any("div" in text for text in browser.texts(".block p"))
        browser.run("document.querySelectorAll('.code').forEach((card) => card.open = true)")
        assert any("<b>planted</b>\\x1b[2J" in text for text in browser.texts(".source ins"))
        assert browser.run("return [document.documentElement, ...document.querySelectorAll("
                           "'.card')].every((e) => e.scrollWidth <= e.clientWidth)")

        write_both(lnt, chains, {"main;same": 500, "main;</script>;up": 100, "main;down": 300},
                   {"main;same": 500, "main;</script>;up": 900, "main;down": 30})
        lnt("profile", "diff", "old", "new", "--output", "page.html")
        browser.open(lnt.folder / "page.html", dark=True)
        assert [browser.texts(f".frames .{tone}") for tone in ["bad", "good", "faint"]] == [
            ["all", "main", "</script>", "up"], ["down"], ["same"]]
        down, right, enter, escape = "\ue015", "\ue014", "\ue007", "\ue00c"
        browser.find(".frames [tabindex='0']").send_keys(down, down, right, enter)
        assert browser.texts(".frames button") == ["main", "all", "</script>", "up"]
        assert "100 k → 900 k" in browser.texts(".status")[0]
        browser.find(".frames [tabindex='0']").send_keys(escape)
        assert len(browser.texts(".frames button")) == 6
        assert browser.complaints() == []


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_recorded_slowdown_of_an_inlined_helper_is_named(lnt, compiler):
    Builds(lnt, compiler=compiler, rounds=20_000_000).record()
    first = next(iter(functions(lnt).values()))
    assert (first["name"], first["inlined_into"][0]["name"]) == ("mix", "main")
    assert "largest change: lib/mix.h:3" in lnt("profile", "diff", "old", "new")


@pytest.mark.full
def test_frame_pointers_skip_the_caller_of_memmove_and_dwarf_finds_it(lnt):
    builds = Builds(lnt, "-fno-omit-frame-pointer", "-fno-builtin", copies=(20_000, 200_000))
    builds.record("-g")
    assert re.search("skip 'copy' .* --call-graph dwarf",
                     lnt.run("profile", "diff", "old", "new").stderr)
    builds.record("--call-graph", "dwarf,2048", "-F", "1000")
    result = lnt.run("profile", "diff", "old", "new")
    assert "called from copy" in result.stdout.splitlines()[4] and "skip" not in result.stderr
    assert f"largest change: x.c:{line_of(PROGRAM, 'new', '(long)memmove')}" in result.stdout


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_copy_in_place_of_a_reference_is_traced_to_its_line(lnt, compiler):
    lnt.env["HOME"] = str(lnt.folder)
    perf = Recorder(lnt.folder)
    for side, flags in dict(old=["-DREFERENCE=&", "-DNUMBER=unsigned long"],
                            new=["-DREFERENCE=", "-DNUMBER=unsigned"]).items():
        perf.build(f"{side}.bin", "-g", *flags, source=ROWS, compiler=compiler, language="c++")
        perf.record(side, f"./{side}.bin",
                    options=["-e", "cpu-clock", "--call-graph", "dwarf,2048", "-F", "2000"])
    assert functions(lnt)["app::churn<unsigned int>"]["moved"]["with"] == (
        "app::churn<unsigned long>")
    text = lnt("profile", "diff", "old", "new")
    assert "app::total" in text.splitlines()[4]
    assert f"largest change: new.bin.src:{line_of(ROWS, 'new', 'REFERENCE')}" in text


def many_lines(extra):
    """Callgrind's text of a function with 6,000 lines."""
    return "events: Ir\nfl=a.c\nfn=f\n" + "".join(
        f"{line} {100 + extra * (line == 1)}\n" for line in range(1, 6001))


def many_callers(extra):
    """The text of perf script for two functions that are inlined into one with 3,000 callers."""
    return "".join(f"p 1 1.0: 1000 cycles:\n\t1000 {name}+0x0 (inlined)\n\t1000 host+0x0 (/b)\n"
                   f"\t{0x2001 + i:x} main+{i + 1:#x} (/b)\n\n"
                   for i in range(3000 + extra) for name in "fg")


@pytest.mark.parametrize("form", [many_lines, many_callers])
def test_storing_many_stacks_keeps_the_error_of_a_functions_own_count(lnt, form):
    write_both(lnt, form, 0, 7)
    lnt.write("runs.csv", "revision,test,value\n1,t,1\n2,t,1\n")
    lnt("import", "runs.csv")
    for revision, side in enumerate(FOLDERS, 1):
        lnt("profile", "add", side, "--test", "t", "--revision", str(revision))
    [event] = lnt.json("profile", "diff", "1", "2", "--test", "t")["events"]
    stored = {row["name"]: row["absolute"] for row in event["source_functions"]}
    for name, row in functions(lnt).items():
        assert stored[name] == pytest.approx(row["absolute"])


@pytest.mark.parametrize("library", [
    "/rustc/5980/library/core", "/rust/deps/hashbrown-0.15.2", "/usr/src/rustc-1.63.0/library/core",
    "/home/a/.rustup/toolchains/stable/lib/rustlib/src/rust/library/core"])
def test_the_caller_is_looked_for_outside_rusts_standard_library(lnt, library):
    def form(count):
        return (f"events: Ir\nfl=/a/main.rs\nfn=main\ncfi={library}/x.rs\ncfn=sort\ncalls=1 1\n"
                f"1 {count}\nfl={library}/x.rs\nfn=sort\ncfn=swap\ncalls=1 1\n2 {count}\n"
                f"fn=swap\n3 {count}\n")
    write_both(lnt, form, 100, 200)
    assert [caller["name"] for caller in functions(lnt)["swap"]["callers"]] == ["main"]


@pytest.mark.parametrize("in_header, is_named", [(101, True), (900, False)])
def test_no_line_is_the_largest_change_if_another_file_changed_more(lnt, in_header, is_named):
    text = "events: Ir\nob=/p\nfl=/a.c\nfn=f\n1 {}\nfi=/b.h\n2 {}\n"
    lnt.write("old", text.format(10, 100))
    lnt.write("new", text.format(20, in_header))
    assert ("largest change" in lnt("profile", "diff", "old", "new")) == is_named
