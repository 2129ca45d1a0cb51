/* The functions of the source, each with its counterpart in the other profile.
 *
 * All the places where a function was inlined count as that function. Code without debug
 * information is known only by its symbol, so there a source function is an LntFunctionPair. What
 * only one profile has, be it lines or call chains, cannot be compared and is left out. */
#pragma once

#include "profile/pairs.h"
#include "profile/stacks.h"

/* A function in one build. */
typedef struct {
    const char *name; /* NULL if no sample has it on its stack */
    const char *file; /* NULL without debug information */
    const char *path; /* `file` without the start that all of the program's files share */
    guint line;       /* where it begins; 0 if unknown */
    const LntDso *dso;
} LntDefinition;

typedef struct {
    LntDefinition sides[LNT_SIDES];
    char *name;                     /* or "old → new" */
    const LntFunctionPair *symbols; /* its own machine code; NULL if it only ran inlined */
    guint index;                    /* in LntSourcePairs.all */
    bool is_system;                 /* it is of the kernel, or of a system library or header */
    bool in_system_binary;          /* and not just of such a header */
    bool chosen;                    /* the user asked for it */
} LntSourcePair;

typedef struct {
    GPtrArray *all;                     /* LntSourcePair */
    GPtrArray *stacks[LNT_SIDES];       /* LntStack, the largest count first */
    bool has_lines, has_call_chains;    /* on both sides */
    GHashTable *described;              /* the set of LntDso that have debug information */
    GHashTable *by_frame, *by_function; /* private */
} LntSourcePairs;

/* `symbols` are the LntFunctionPair of the profiles. `names`, which ends with NULL, chooses
 * functions besides those of the chosen symbols. */
LntSourcePairs *lnt_source_pairs_new(LntProfile *const profiles[LNT_SIDES],
                                     const GPtrArray *symbols, const char *const *names);
void lnt_source_pairs_free(LntSourcePairs *pairs);

/* Whether a function of this name was inlined where the profile has samples. */
bool lnt_profile_has_inlined(LntProfile *profile, const char *name);

/* One level of a stack. */
typedef struct {
    const LntSourcePair *function;
    const LntFrame *frame;
} LntStackLevel;

/* Replaces the LntStackLevel in `levels` with those of the stack, innermost first. There is at
 * least one, and the last is not inlined. */
void lnt_source_pairs_levels(const LntSourcePairs *pairs, const LntStack *stack, GArray *levels);

/* Whether that build is known to have the function, with or without samples. */
bool lnt_source_pair_is_present(const LntSourcePair *pair, int side);

/* The new definition if it has samples, and else the old. */
static inline const LntDefinition *lnt_source_pair_last(const LntSourcePair *pair)
{
    return &pair->sides[pair->sides[LNT_NEW].name ? LNT_NEW : LNT_OLD];
}

/* How many whole parts two paths share at their ends. It is 0 if either is NULL. */
guint lnt_path_shared_end(const char *a, const char *b);
