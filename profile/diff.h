/* Two profiles compared: the one structure that every format of `profile diff` is drawn from. */
#pragma once

#include "profile/listing.h"
#include "profile/source_loops.h"

/* A symbol, with all that was inlined into it. */
typedef struct {
    const LntFunctionPair *pair;
    LntParts parts;
} LntDiffRow;

/* A function that is shown more closely. */
typedef struct {
    const LntSourceRow *row;
    LntSourceLines *lines; /* NULL without debug information */
    const LntHeat *heat;   /* of the machine code that holds it; may be NULL */
    bool is_caller;        /* it is shown because it calls the one before it */
} LntDiffDetail;

/* One event that both profiles have. */
typedef struct {
    char *name;
    const char *unit;       /* "s" for a clock, whose counts are nanoseconds; else NULL */
    guint index[LNT_SIDES]; /* among each profile's events */
    LntParts total;
    /* LntDiffRow of the functions that have samples or were chosen, largest change first. */
    GArray *rows[LNT_SCALES];

    /* lnt_diff_new_with_code fills in the rest. */
    LntSamples samples;
    GPtrArray *source_rows; /* as lnt_source_rows_new gives them */
    /* Those that have samples or were chosen, largest change first. Time that moved is no change.
     */
    GPtrArray *ranked[LNT_SCALES];
    GArray *details;  /* LntDiffDetail */
    GPtrArray *heats; /* LntHeat of the symbols whose code is shown */
} LntDiffEvent;

typedef struct {
    LntProfile *profiles[LNT_SIDES];
    GPtrArray *pairs;     /* LntFunctionPair */
    GPtrArray *events;    /* LntDiffEvent */
    GHashTable *listings; /* LntFunctionPair -> LntListing */
    GPtrArray *notes;     /* text that the user should see */
    GStrv inlined_choices;
    LntSourcePairs *source; /* NULL in a diff without code */
} LntDiff;

/* Borrows the profiles, and may add functions to them. `choices` are as for lnt_pairs_find, or
 * names of inlined functions. Without choices, this compares symbols alone and is quick.
 * `event`, unless NULL, is the only one to compare. Fails if they have none in common. */
LntDiff *lnt_diff_new(LntProfile *old, LntProfile *new, const char *const *choices,
                      const char *event, GError **error);
void lnt_diff_free(LntDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDiff, lnt_diff_free)

/* The symbol's samples, as a part of the profile's. */
LntParts lnt_diff_parts(const LntDiffEvent *event, const LntFunctionPair *pair);

typedef struct {
    const char *const *choices; /* these two are as for lnt_diff_new */
    const char *event;
    /* Without choices, the details are of `culprit`, a name that may be NULL, and then of
     * the functions that lead on this scale, up to `n_details` in all. */
    const char *culprit;
    LntScale scale;
    guint n_details;
} LntDiffRequest;

/* The diff that every format draws. It allows for the noise between executions, and has all that
 * needs the binaries: the source functions, their callers, and notes on what is missing for those.
 */
LntDiff *lnt_diff_new_with_code(LntProfile *old, LntProfile *new, LntDiffRequest request,
                                GError **error);

static inline const LntSourceRow *lnt_diff_row(const LntDiffEvent *event,
                                               const LntSourcePair *function)
{
    return event->source_rows->pdata[function->index];
}

/* The LntSourceRow to list, in order: all of them, or else the chosen ones and the first few that
 * are large or have changed. */
GPtrArray *lnt_diff_listed(const LntDiffEvent *event, LntScale scale, bool all);

/* The LntRelative to list among the callers, in order: all, or else the first few that matter. */
GPtrArray *lnt_diff_callers(const LntSourceRow *row, LntScale scale, bool all);

/* NULL unless the function is shown more closely for this event. */
const LntDiffDetail *lnt_diff_detail(const LntDiffEvent *event, const LntSourcePair *function);

/* NULL unless the pair's code is shown for this event. */
const LntHeat *lnt_diff_heat(const LntDiffEvent *event, const LntFunctionPair *pair);
