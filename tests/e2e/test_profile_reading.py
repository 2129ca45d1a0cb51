"""The stacks that are read from perf's recordings and valgrind's files, against other tools."""
import collections
import json
import os
import re

import pytest

from profiles import Recorder
from program import BINARY

Frame = collections.namedtuple("Frame", "name file line first_line is_inlined home")
Stack = collections.namedtuple("Stack", "event count frames")

C_SOURCE = """#include <string.h>
char from[1 << 16], to[1 << 16];
volatile long sink;
static inline long square(long x)
{ return x * x + sink; }
static inline long total(long n)
{ long sum = 0; while (n--) sum += square(n); return sum; }
__attribute__((noinline)) void copy(long size)
{ memcpy(to, from, size); sink++; }
int main(int argc, char **argv)
{
    for (long i = 0; i < ROUNDS; i++) {
        copy(argc << 16);
        sink = total(argc << 10);
    }
}
"""

CXX_SOURCE = """volatile long sink;
namespace ns {
template <class T> struct Table { T find(T x) const { return x * sink + 1; } };
namespace { struct Local { long twice(long x); }; long Local::twice(long x) { return x * sink; } }
static long helper(long x) { return x ^ sink; }
long (*volatile kept[])(long) = {helper};
long run(long x) { return Table<int>().find(x) + Local().twice(x) + helper(x); }
}
int (ns::Table<int>::*volatile member)(int) const = &ns::Table<int>::find;
int main() { return ns::run(3); }
"""


@pytest.fixture
def tools(lnt):
    lnt.env["HOME"] = str(lnt.folder)
    return Recorder(lnt.folder)


def read_stacks(tools, name):
    stacks = []
    for row in tools.run(BINARY.parent / "tests/profile/print-stacks", name).splitlines():
        first, *rest = row.split("\t")
        if first:
            stacks.append(Stack(first, float(rest[0]), []))
        else:
            stacks[-1].frames.append(Frame(*rest[:2], *map(int, rest[2:5]), rest[5]))
    return stacks


def names(stack):
    return [frame.name for frame in stack.frames]


def sample_every_instruction(tools, binary, wanted):
    """Writes perf's text with a sample at each instruction of the functions that match `wanted`.
    Each has an event of its own, which is named after its address."""
    text = ""
    for block in tools.run("objdump", "-d", "--no-show-raw-insn", binary).split("\n\n"):
        head = re.match(rf"(\w+) <({wanted})>:", block)
        for address in re.findall(r"^ +(\w+):\t(?!.*(?:nop|xchg))", block, re.M) if head else []:
            offset = int(address, 16) - int(head[1], 16)
            text += (f"p 1 1.0: 1 at{address}:  {0x7f0000000000 + int(address, 16):16x} "
                     f"{head[2]}+{offset:#x} ({tools.folder / binary})\n")
    (tools.folder / "every.txt").write_text(text)
    return text


def check_against_llvm(tools, stacks, binary):
    addresses = ["0x" + stack.event[2:] for stack in stacks]
    answers = json.loads(tools.run("llvm-symbolizer-14", "--output-style=JSON", "-e", binary,
                                   *addresses))
    assert len(answers) == len(stacks) > 10
    for stack, answer in zip(stacks, answers):
        assert [frame[:4] for frame in stack.frames] == [
            (frame["FunctionName"], os.path.normpath(frame["FileName"]) * bool(frame["Line"]),
             frame["Line"], frame["StartLine"]) for frame in answer["Symbol"]]
        assert {frame.home for frame in stack.frames} == {str(tools.folder / "program.src")}
        assert [frame.is_inlined for frame in stack.frames][::-1] == [0] + [1] * (
            len(stack.frames) - 1)
    assert ["square", "total", "main"] in map(names, stacks)


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-gdwarf-4 -no-pie", "-gdwarf-5 -pie", "-g -shared -fPIC",
                                   "-g -gz -ffunction-sections -Wl,--gc-sections"])
def test_every_instruction_has_the_frames_that_llvm_finds(tools, compiler, flags):
    tools.build("program", "-DROUNDS=99", *flags.split(), source=C_SOURCE, compiler=compiler)
    sample_every_instruction(tools, "program", "main|copy")
    check_against_llvm(tools, read_stacks(tools, "every.txt"), "program")


@pytest.mark.full
def test_a_separate_debug_file_is_used_only_for_its_own_build(tools):
    tools.build("program", "-g", "-DROUNDS=99", source=C_SOURCE)
    tools.build("other", "-g", "-DROUNDS=98", source=C_SOURCE)
    text = sample_every_instruction(tools, "program", "main")
    tools.run("cp", "program", "whole")
    tools.run("objcopy", "--only-keep-debug", "program", "program.debug")
    tools.run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program")
    (tools.folder / "every.txt").write_text(text)
    check_against_llvm(tools, read_stacks(tools, "every.txt"), "whole")

    tools.run("objcopy", "--only-keep-debug", "other", "program.debug")
    assert {tuple(stack.frames) for stack in read_stacks(tools, "every.txt")} == {
        (Frame("main", "", 0, 0, 0, ""),)}


@pytest.mark.full
def test_split_debug_information_is_found_from_a_relative_build_folder(tools):
    tools.build("program", "-g", "-gsplit-dwarf", f"-fdebug-prefix-map={tools.folder}=.",
                "-DROUNDS=99", source=C_SOURCE)
    sample_every_instruction(tools, "program", "main")
    assert ["square", "total", "main"] in map(names, read_stacks(tools, "every.txt"))


@pytest.mark.full
@pytest.mark.parametrize("compiler, flags", [("g++", "-g"), ("clang++", "-g"), ("g++", "-g -flto"),
                                             ("g++", "-g -gsplit-dwarf")])
def test_a_cxx_function_has_one_name_whether_or_not_it_is_inlined(tools, compiler, flags):
    tools.build("program", *flags.split(), source=CXX_SOURCE, compiler=compiler, language="c++")
    sample_every_instruction(tools, "program", r"main|_ZN\w+")
    frames = [frame for stack in read_stacks(tools, "every.txt") for frame in stack.frames]
    assert {frame.home for frame in frames} == {str(tools.folder / "program.src")}
    found = {(frame.name, frame.is_inlined) for frame in frames}
    assert found >= {("ns::Table<int>::find", 0), ("ns::Table<int>::find", 1), ("ns::helper", 0),
                     ("ns::helper", 1), ("ns::(anonymous namespace)::Local::twice", 1)}


@pytest.mark.full
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_function_is_in_the_file_that_defines_it_also_when_stored(lnt, tools, compiler):
    lnt.write("body.inc", "x += 3;\n" * 20)
    for name in "ab":
        lnt.write(f"{name}.c", "static volatile long x;\n"
                               "static __attribute__((noinline)) void step(void)\n"
                               f'{{\n#include "body.inc"\n}}\nvoid {name}(void) {{ step(); }}\n')
    tools.build("program", "-g", "a.c", "b.c", source="int main() { a(); b(); }", compiler=compiler)
    text = sample_every_instruction(tools, "program", "step")
    lnt.write("every.txt", re.sub(r"at\w+:", "cycles:", text))
    lnt.write("runs.csv", "revision,test,value\n1,t,1\n")
    lnt("import", "runs.csv")
    lnt("profile", "add", "every.txt", "--test", "t")
    for sides in [["every.txt", "every.txt"], ["1", "1", "--test", "t"]]:
        [event] = lnt.json("profile", "diff", *sides)["events"]
        assert sorted((os.path.basename(row["file"]), row["line"])
                      for row in event["source_functions"]) == [("a.c", 2), ("b.c", 2)]


@pytest.mark.parametrize("text, expected", [
    ("ob=/p\nfl=/s/a.c\nfn=f\n1 1\nfi=/s/b.h\n2 90\n", [("f", "a.c", 91)]),
    ("ob=/p\nfl=/usr/include/v.h\nfn=std::string f<int>()\n1 90\nfi=/s/a.c\n2 1\n",
     [("std::string f<int>", "a.c", 91)]),
    ("ob=/p\nfl=/usr/include/v.h\nfn=void std::f<int>(int)\n1 1\nfi=/s/a.c\n2 90\n",
     [("void std::f<int>", "v.h", 91)]),
    ("ob=/p\nfl=/s/a.c\nfn=f\n1 1\nfl=/s/b.c\nfn=f\n1 2\n", [("f", "a.c", 1), ("f", "b.c", 2)]),
    ("fl=/s/a.c\nfn=f\n1 1\nfl=/usr/include/v.h\nfn=f\n1 90\n", [("f", "a.c", 91)]),
], ids=["hot header", "begins in a header", "standard library", "static", "cachegrind"])
def test_the_file_of_a_function_in_valgrinds_profiles(lnt, text, expected):
    lnt.write("out", "events: Ir\n" + text)
    [event] = lnt.json("profile", "diff", "out", "out")["events"]
    assert sorted((row["name"], os.path.basename(row["file"]), row["new"]["count"])
                  for row in event["source_functions"]) == expected


@pytest.mark.full
def test_call_chains_are_the_same_from_a_recording_and_from_its_text(lnt, tools):
    tools.build("program", "-g", "-DROUNDS=30000", source=C_SOURCE)
    tools.record("perf.data", "./program", options=["-e", "cpu-clock:u", "--call-graph", "dwarf"])
    lnt.write("perf.txt", tools.run("perf", "script", "--no-inline", "-F", "+addr"))
    stacks = read_stacks(tools, "perf.data")
    assert sum(stack.count for stack in stacks) == sum(
        period for period, _ in tools.report("perf.data").values())
    chains = [[(frame.name, frame.line) for frame in stack.frames] for stack in stacks]
    assert [("copy", 9), ("main", 13)] in [chain[1:3] for chain in chains]
    # Which instruction of a short loop the timer stops at depends on the processor, so `total` may
    # be the innermost frame or the caller of `square`.
    assert any([("total", 7), ("main", 14)] in (chain[0:2], chain[1:3]) for chain in chains)
    assert sorted(read_stacks(tools, "perf.txt")) == sorted(stacks)


@pytest.mark.full
@pytest.mark.parametrize("chains", [[], ["-g"]], ids=["flat", "call chains"])
def test_further_fields_of_perf_script_change_nothing(lnt, tools, chains):
    tools.build("program", "-g", "-DROUNDS=3000", source=C_SOURCE)
    tools.record("perf.data", "./program", options=[
        "-e", "cpu-clock:u,page-faults:u", "--data", "--weight", "--intr-regs", "--sample-cpu",
        "--code-page-size", *chains])

    def counts(*fields):
        lnt.write("a.txt", tools.run("perf", "script", "--no-inline", *fields))
        document = lnt.json("profile", "diff", "a.txt", "a.txt")
        assert not [note for note in document["notes"] if "left out" in note]
        return {(event["name"], row["name"], row["new"]["binary"]): row["new"]["count"]
                for event in document["events"] for row in event["functions"]}
    expected = counts()
    assert {event for event, _, _ in expected} == {"cpu-clock:u", "page-faults:u"}
    for fields in ["+addr", "+addr,+data_src,+weight,+iregs", "+insn,+insnlen,+code_page_size"]:
        assert counts("-F", fields) == expected
    for fields in ["event,addr,sym", "event,ip", "event,ip,dso"]:
        lnt.write("a.txt", tools.run("perf", "script", "-F", fields))
        assert "sym" in lnt.error("profile", "diff", "a.txt", "a.txt")


def test_inlined_frames_of_text_are_kept_without_the_binary(lnt, tools):
    lnt.write("a.txt", "p 1 1.0: 7 cycles:\n\t12ac inner+0x2c (inlined)\n\t12ac f+0x2c (/b)\n"
                       "\t12c0 f+0x40 (/b)\n\t12c0 f+0x40 (/b)\n"
                       "\t10ae ns::outer(int)+0x1e\n  a.c:3 (inlined)\n\t10ae main+0x1e (/b)\n")
    [stack] = read_stacks(tools, "a.txt")
    assert [(frame.name, frame.is_inlined) for frame in stack.frames] == [
        ("inner", 1), ("f", 0), ("f", 0), ("f", 0), ("ns::outer", 1), ("main", 0)]


def annotated(tools, annotator, name):
    """{function: its own first count} according to valgrind's script."""
    counts = collections.Counter()
    text = tools.run(annotator, "--auto=no", "--show=Ir", "--show-percs=no", name,
                     "--threshold=" + ("100" if annotator == "callgrind_annotate" else "0"))
    for count, function in re.findall(r"^ *([\d,]+) +(?:\S*:)?([\w ]+?)(?: \[.*)?$", text, re.M):
        counts[function] += int(count.replace(",", ""))
    return counts


@pytest.mark.full
@pytest.mark.parametrize("tool, annotator", [("callgrind", "callgrind_annotate"),
                                             ("cachegrind", "cg_annotate")])
def test_valgrinds_counts_are_those_of_its_own_scripts(lnt, tools, tool, annotator):
    for name, rounds in [("old", 100), ("new", 101)]:
        tools.build(name, "-g", f"-DROUNDS={rounds}", source=C_SOURCE)
        tools.run("valgrind", f"--tool={tool}", f"--{tool}-out-file={name}.out", f"./{name}")
    document = lnt.json("profile", "diff", "old.out", "new.out", "--event", "Ir")
    [event], theirs = document["events"], annotated(tools, annotator, "new.out")
    rows = {row["name"]: row for row in event["functions"]}
    assert event["new"]["count"] == theirs["PROGRAM TOTALS"]
    assert not [note for note in document["notes"] if "cut short" in note]
    for name in ["main", "copy"]:
        assert rows[name]["new"]["count"] == theirs[name]
        assert (rows[name]["absolute"]["error"], rows[name]["absolute"]["verdict"]) == (0, "more")
    assert "counted, not sampled" in lnt("profile", "diff", "old.out", "new.out")


@pytest.mark.full
def test_callgrinds_options_do_not_change_its_stacks(tools):
    tools.build("program", "-g", "-DROUNDS=100", source=C_SOURCE)

    def stacks_with(*options):
        tools.run("valgrind", "--tool=callgrind", "--callgrind-out-file=out", *options, "./program")
        return sorted(stack for stack in read_stacks(tools, "out")
                      if stack.event == "Ir" and stack.frames[0].name in ["main", "copy"])
    plain = stacks_with("--compress-strings=no", "--compress-pos=no")
    assert [("copy", 9), ("main", 13)] in [
        [(frame.name, frame.line) for frame in stack.frames[:2]] for stack in plain]
    assert stacks_with("--dump-instr=yes", "--collect-jumps=yes", "--branch-sim=yes",
                       "--separate-callers=2", "--dump-every-bb=50000",
                       "--combine-dumps=yes") == plain
