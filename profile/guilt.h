/* Which functions of the source are to blame for a slowdown.
 *
 * The function in which the time is spent is often not the one that changed: it may be memmove, or
 * a callee that is now called more often. So each sample is charged to the innermost function on
 * its stack that the change has touched, and the functions are ranked by how much their charge
 * grew. */
#pragma once

#include "model/patch.h"
#include "profile/binaries.h"
#include "profile/stacks.h"

/* What is known of two builds. Everything is borrowed, and all but the profiles may be NULL. */
typedef struct {
    LntProfile *profiles[LNT_SIDES];
    /* The folder of each build, which holds its binaries, and its source in "source". */
    const char *folders[LNT_SIDES];
    const GArray *patch; /* LntFilePatch between them */
    /* By how much the new build is known to be slower, as a fraction. Its profile is scaled to
     * that, which takes out the machine's speed while it was recorded. NAN leaves the counts as
     * they are. */
    double slowdown;
} LntSuspects;

typedef struct {
    const char *name; /* interned, as in LntFrame */
    char *file;       /* relative to the source where it lies in it; or NULL */
    guint line; /* in the new source: its changed line that is nearest to where the time grew */
    char *text; /* of that line; or NULL */
    guint first_line, last_line; /* of its definition there; 0 if unknown */

    double before, after; /* its charge, as a fraction of the old total */
    double error;         /* the standard error of the difference */
    const char *callee;   /* interned: the function that it calls and in which most of the growth
                             is spent; NULL if that is its own code */
    bool is_touched;      /* its source, or a constant that it uses, has changed */
    bool is_recompiled;   /* its machine code has */
    GHashTable *words;    /* the set of the names in its definition; or NULL */
} LntGuilt;

typedef struct {
    GArray *functions; /* LntGuilt of those that grew, guiltiest first */

    /* Of the functions that have samples, in the binaries of the builds. */
    guint n_compared;
    GPtrArray
        *recompiled; /* the interned names of those whose machine code changed, hottest first */
    /* Whether the time in their own code, without that in their callees, is large and can be most
     * of the growth. An edited `main` is on every stack, but it is not hot. */
    bool is_hot_code_changed;
    bool has_same_data;
    bool has_call_chains;
    double n_samples; /* of the side that has fewer; NAN if unknown */
} LntBlame;

LntBlame *lnt_guilt_find(const LntSuspects *suspects);
void lnt_guilt_free(LntBlame *blame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntBlame, lnt_guilt_free)

/* How likely the patch of one commit is to have slowed the LntGuilt, from 0 for one that touches no
 * code. Their places must be in the lines of that commit, and are moved to those of its parent. So
 * the commits of a range are scored from the newest back, on a copy from lnt_guilt_places. */
GArray *lnt_guilt_places(const GArray *functions);
double lnt_guilt_score_commit(GArray *places, const GArray *patch);
