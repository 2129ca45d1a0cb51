/* One event's samples by source function: its own, those of all that it calls, and who called it.
 */
#pragma once

#include "profile/changes.h"
#include "profile/source_pairs.h"

/* The samples of one event on both sides. */
typedef struct {
    const LntSourcePairs *pairs;
    guint event[LNT_SIDES]; /* among each profile's events */
    LntParts total;
} LntSamples;

/* A stack of one side, with its levels. */
typedef struct {
    int side;
    const LntStack *stack;
    const LntStackLevel *levels;
    guint depth;
} LntWalk;

/* Calls `visit` for each stack of the old side and then of the new, the largest first. */
void lnt_samples_walk(const LntSamples *samples, void (*visit)(const LntWalk *, gpointer),
                      gpointer data);

/* Adds the stack to its side of `parts`. */
void lnt_walk_count(const LntWalk *walk, LntParts *parts);

/* Parts of the whole profile that are still empty, and present on both sides. */
LntParts lnt_samples_empty(const LntSamples *samples);

/* The part of a function's inclusive count that has to do with another function. */
typedef struct {
    const LntSourcePair *function;
    LntParts parts;
} LntRelative;

typedef struct LntSourceRow LntSourceRow;

/* What remains of a change when the time that only moved is taken out. */
typedef struct {
    LntParts rest;               /* its own samples, and those of the functions that it absorbed */
    const LntSourceRow *partner; /* the first that time moved to or from; or NULL */
    bool is_all;                 /* nothing but noise remains */
} LntMove;

struct LntSourceRow {
    const LntSourcePair *function;
    LntParts self, inclusive;
    /* LntRelative. A caller is the nearest function further out that is not the system's, if there
     * is one. A host is a function whose machine code holds this one's, which may be itself. */
    GPtrArray *callers, *hosts;
    LntMove moves[LNT_SCALES];
};

/* An LntSourceRow at the index of each LntSourcePair that has samples or was chosen, and NULL at
 * the others. No time has moved yet. */
GPtrArray *lnt_source_rows_new(const LntSamples *samples);

/* The caller whose calls changed most in the direction of the function's inclusive count. NULL if
 * that is noise. */
const LntRelative *lnt_source_row_caller(const LntSourceRow *row, LntScale scale);

/* A new list of the same LntRelative, with the largest change first. */
GPtrArray *lnt_relatives_ranked(GPtrArray *relatives, LntScale scale);

/* The host that changed most, of those that ran on this side. NULL if there is none. */
const LntSourcePair *lnt_source_row_host(const LntSourceRow *row, int side);

/* The same for the new side or, if nothing ran there, for the old. */
const LntSourcePair *lnt_source_row_last_host(const LntSourceRow *row);

/* The function as one side has it: itself or, if it was renamed, the one with that side's name. */
const LntSourcePair *lnt_source_row_on(const LntSourceRow *row, int side);
