"""A small program with six parts, and edits that slow one of them, or that only move its code.

The same source is C and C++. Each part has a test of its own.
"""
from projects import Project

BUILD = ("{cc} -O2 -g -fPIC {{source}}/library.c -shared -o {{build}}/libparts.so && "
         "{cc} -O2 -g {{source}}/padding.c {{source}}/parts.c {{source}}/main.c -o {{build}}/parts "
         "-L{{build}} -lparts -Wl,-rpath,{{build}}")

SOURCES = {
    "README.md": "A program with six parts.\n",
    "padding.c": "int spare(int value)\n{\n    return value + 1;\n}\n",
    "parts.h": """\
#include <string.h>
#define APART __attribute__((noinline))
enum { SIZE = 4096 };
typedef struct { unsigned values[SIZE]; } Table;
extern Table table, other;
unsigned hash_all(int rounds), four_passes(int rounds), look_up(int rounds);
unsigned refresh(int rounds), scale_all(int rounds), checksum(const unsigned *values, int count);

static inline unsigned mix(unsigned value)
{
    value ^= value >> 7;
    return value * 2654435761u;
}
""",
    "library.c": """\
#include "parts.h"

/* A checksum of the values. */
unsigned checksum(const unsigned *values, int count)
{
    unsigned sum = 1;
    for (int i = 0; i < count; i++) {
        sum = sum * 31 + values[i];
    }
    return sum;
}
""",
    "parts.c": """\
#include "parts.h"

Table table, other;

/* Hashes the table. */
APART unsigned hash_all(int rounds)
{
    unsigned state = 1;
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < SIZE; i++)
            state = mix(state + table.values[i]);
    return state;
}

/* Takes the table through four passes. */
APART unsigned four_passes(int rounds)
{
    unsigned state = 1;
    for (int round = 0; round < rounds; round++) {
        for (int a = 0; a < SIZE; a++)
            state = state * 3 + table.values[a];
        for (int b = 0; b < SIZE; b++)
            state = (state ^ table.values[b]) * 5;
        for (int c = 0; c < SIZE; c++)
            state = state * 7 - table.values[c % SIZE];
        for (int d = 0; d < SIZE; d++)
            state = (state >> 1) + table.values[d];
    }
    return state;
}

/* Follows a chain through the table. */
APART unsigned follow(const Table *chain, unsigned at)
{
    for (int step = 0; step < 100; step++)
        at = chain->values[at % SIZE];
    return at;
}

APART unsigned look_up(int rounds)
{
    unsigned at = 0;
    for (int round = 0; round < rounds * 20; round++)
        at = follow(&table, at + (unsigned)round);
    return at;
}

/* Brings the copy up to date. */
APART void copy_table(size_t size)
{
    memmove(&other, &table, size);
    table.values[0] += other.values[size / 8];
}

APART unsigned refresh(int rounds)
{
    for (int round = 0; round < rounds * 40; round++) {
        copy_table(sizeof table - (size_t)(round % 2));
    }
    return table.values[0];
}

/* Scales the table. */
APART void scale(unsigned *__restrict to, const unsigned *__restrict from)
{
    for (int i = 0; i < SIZE; i++)
        to[i] = from[i] * 3 + 1;
}

APART unsigned scale_all(int rounds)
{
    for (int round = 0; round < rounds * 8; round++)
        scale(other.values, table.values);
    return other.values[1];
}
""",
    "main.c": """\
#include <stdio.h>
#include <stdlib.h>

#include "parts.h"

static APART unsigned sum_all(int rounds)
{
    unsigned sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += checksum(table.values, SIZE - round % 2);
    return sum;
}

/* Says how to call the program. */
static APART int usage(void)
{
    return puts("usage: parts PART ROUNDS");
}

int main(int count, char **words)
{
    unsigned (*const parts[])(int) = {hash_all, four_passes, look_up, refresh, scale_all, sum_all};
    if (count != 3)
        return usage();
    for (unsigned i = 0; i < SIZE; i++)
        table.values[i] = i * 1103515245u + 12345;
    return parts[atoi(words[1])](atoi(words[2])) == 12345;
}
""",
}

# The number of its part, the rounds for about 30 ms, the guilty functions, and the edits. The first
# edit is on the guilty line.
SLOWDOWNS = {
    "inlined helper": (0, 4000, {"mix"}, [
        ("parts.h", "value ^= value >> 7;", "value ^= (value * 40503u + (value >> 3)) >> 7;")]),
    "one loop of four": (1, 2500, {"four_passes"}, [
        ("parts.c", "c < SIZE; c++", "c < 3 * SIZE; c++")]),
    "copy for a reference": (2, 8000, {"follow", "look_up"}, [
        ("parts.c", "follow(&table,", "follow(table,"),
        ("parts.c", "const Table *chain", "Table chain"), ("parts.c", "chain->", "chain.")]),
    "more calls": (3, 8000, {"refresh"}, [
        ("parts.c", "(size_t)(round % 2));\n",
         "(size_t)(round % 2)); copy_table(sizeof table);\n")]),
    "lost vectorisation": (4, 8000, {"scale"}, [
        ("parts.c", "to[i] = from[i] * 3 + 1;",
         "*(volatile unsigned *)&to[i] = from[i] * 3 + 1;")]),
    "shared library": (5, 10000, {"checksum"}, [
        ("library.c", "sum = sum * 31 + values[i];", "sum = (sum * 31 + values[i]) * (sum | 1);")]),
}

# It changes the machine code of a function that is on every stack, but takes no time itself.
EDIT_OF_MAIN = [("main.c", "if (count != 3)", "if (count < 3)")]

# Edits that slow nothing. Some lie in the hot functions, or shift their lines.
HARMLESS = [
    [("README.md", "six parts", "6 parts")],
    [("parts.c", "Table table, other;", "/* The data\n * of all parts. */\nTable table, other;")],
    [("parts.c", "    unsigned at = 0;", "    unsigned at = 0; /* where to start */")],
    [("main.c", "usage: parts", "Usage: parts")],
    [("parts.c", "copy_table", "copy_values")],
    [("library.c", "/* A checksum of the values. */", "int version(void)\n{\n    return 2;\n}\n")],
    [("parts.c", "round++) {\n        for (int a",
      "round++) {\n        // First.\n        for (int a")],
    EDIT_OF_MAIN,
    [("parts.h", "#include <string.h>", "#include <stddef.h>\n#include <string.h>")],
]


def padding(size):
    """An edit that moves all hot code by so many bytes or more."""
    return [("padding.c", "return value + 1;",
             f'__asm__(".skip {size}, 0x90");\n    return value;')]


class Planted(Project):
    """The program, with the test of one slowdown, which is named `part`."""

    def __init__(self, lnt, compiler, slowdown, flags=""):
        part, rounds, self.guilty, self.edits = SLOWDOWNS[slowdown]
        build = BUILD.format(cc=f"{compiler} {'-x c++' if '++' in compiler else ''}")
        super().__init__(lnt, f"[build]\ncommand = {build.replace('-O2 -g', f'-O2 -g {flags}')}\n"
                              f"[benchmark part]\ntime = {{build}}/parts {part} {rounds}\n",
                         SOURCES)

    def apply(self, edits, subject="Tidy up"):
        files = {name: (self.lnt.folder / name).read_text() for name, _, _ in edits}
        for name, old, new in edits:
            assert old in files[name], old
            files[name] = files[name].replace(old, new)
        return self.commit(files, subject)

    def plant_among_harmless(self, place):
        """Makes ten commits, and returns the one at this place, which has the slowdown."""
        for edits in HARMLESS[:place]:
            self.apply(edits)
        is_renamed = any(old == "copy_table" for edits in HARMLESS[:place] for _, old, _ in edits)
        guilty = self.apply([(name, old, new.replace("copy_table", "copy_values") if is_renamed
                              else new) for name, old, new in self.edits], "Improve it")
        for edits in HARMLESS[place:]:
            self.apply(edits)
        return guilty


def store_regression(project, change):
    """Stores a made-up history in which the test got slower since the first commit."""
    head = project.git("rev-parse", "HEAD")
    rows = [dict(revision=revision, test="part", value=level * (1 + i / 1000), unit="s")
            for revision, level in ((project.first, 1), (head, 1 + change))
            for i in range(10)]
    project.lnt("import", project.lnt.write_rows(".git/history.csv", rows))
    project.lnt.write(".git/level", f'#!/bin/sh\n[ "$1" = {project.first} ] && echo 1 || '
                                    f'echo {1 + change}\n').chmod(0o755)
    project.lnt("rerun", "part", "--exec", ".git/level {revision}")
