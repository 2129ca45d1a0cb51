/* The samples of a profile by their call stacks, in the terms of the source. */
#pragma once

#include "profile/profile.h"

/* One level of a stack. A function that was inlined has a frame of its own. Equal frames of one
 * profile are one object, which the profile owns. */
typedef struct {
    /* The function as the source has it, qualified and without parameters or a clone's suffix, such
     * as "ns::Table<int>::find". It is spelt the same whether or not it was inlined, and is
     * LNT_UNKNOWN_SYMBOL where nothing names it. It is interned by lnt_name_intern. */
    const char *name;
    /* Where it is executing or, in an outer frame, calling. These are NULL and 0 without debug
     * information, and for code that belongs to no one line. The path is interned, and absolute
     * where the debug information allows. */
    const char *file;
    guint line;
    /* Where its definition begins; NULL and 0 if unknown. The path is spelt and interned as `file`
     * is. It differs from that where the function includes a file or, in a profile that has no
     * frames for them, has inlined calls. */
    const char *home;
    guint first_line;

    LntFunction *function; /* the symbol whose machine code this is; never NULL */
    guint64 offset;        /* within that; in an outer frame, of a byte of the call instruction */
    bool is_inlined;       /* into the next frame, which has the same `function` */
} LntFrame;

/* The samples of one event, in one recording, that have the same stack. */
typedef struct {
    const LntFrame **frames; /* innermost first; without call chains, only those of one symbol */
    guint depth;             /* at least 1 */
    guint32 event, recording;
    LntTally tally;
} LntStack;

typedef struct {
    GArray *all; /* LntStack, in no order; their tallies add up to the profile's totals */
    guint n_recordings;
    bool has_call_chains, has_lines;
} LntStacks;

/* Works them out on the first call, which reads the debug information of the binaries, but only
 * that of the places which have samples. They belong to the profile. */
const LntStacks *lnt_profile_stacks(LntProfile *profile);

/* Whether a source file or a binary is of the kernel, of the system or of a language's standard
 * library. False for NULL. */
bool lnt_path_is_system(const char *path);
