/* What is worth measuring again. */
#pragma once

#include "measure/standing.h"

typedef struct {
    LntEntry entry;
    bool is_main;                    /* a bare number stands for its metric */
    const char *old_hash, *new_hash; /* at last_good and in the newest run; or NULL */
    double noise;                    /* relative, between runs; NAN if unknown */
} LntDoubt;

/* The LntDoubt, most pressing first: the newest run's regressions, then the suspects.
 * `metric` may be NULL for all. Their strings belong to `standing`. */
GArray *lnt_doubts_find(LntStanding *standing, const char *metric, GError **error);
