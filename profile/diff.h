/* Two profiles compared: the one structure that every format of `profile diff` is drawn from. */
#pragma once

#include "profile/listing.h"

typedef struct {
    const LntFunctionPair *pair;
    LntParts parts;
} LntDiffRow;

/* One event that both profiles have. */
typedef struct {
    char *name;
    const char *unit;       /* "s" for a clock, whose counts are nanoseconds; else NULL */
    guint index[LNT_SIDES]; /* among each profile's events */
    LntParts total;
    /* LntDiffRow of the functions that have samples or were chosen, largest change first. */
    GArray *rows[LNT_SCALES];
    GPtrArray *heats; /* LntHeat of the functions whose code is shown */
} LntDiffEvent;

typedef struct {
    LntProfile *profiles[LNT_SIDES];
    GPtrArray *pairs;     /* LntFunctionPair */
    GPtrArray *events;    /* LntDiffEvent */
    GHashTable *listings; /* LntFunctionPair -> LntListing */
    GPtrArray *notes;     /* text that the user should see */
} LntDiff;

/* Borrows the profiles, and may add functions to them. `choices` are as for lnt_pairs_find.
 * `event`, unless NULL, is the only one to compare. Fails if they have none in common. */
LntDiff *lnt_diff_new(LntProfile *old, LntProfile *new, const char *const *choices,
                      const char *event, GError **error);
void lnt_diff_free(LntDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDiff, lnt_diff_free)

/* Fills each event's `heats`: with the chosen functions or, where there are none, with up to
 * `count` that lead on this scale. */
bool lnt_diff_add_code(LntDiff *diff, LntScale scale, guint count, GError **error);

/* The LntDiffRow to list, in order: all of them, or else the chosen ones and the first few that
 * are large or have changed. */
GPtrArray *lnt_diff_listed(const LntDiffEvent *event, LntScale scale, bool all);

/* NULL unless the pair's code is shown for this event. */
const LntHeat *lnt_diff_heat(const LntDiffEvent *event, const LntFunctionPair *pair);
