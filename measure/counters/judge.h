/* Decides from a counter's readings whether it is right. */
#pragma once

#include "measure/counters/probes.h"

enum { LNT_COUNTER_REPEATS = 7 };

typedef struct {
    /* Of the smaller and the larger run, scaled up if the counter ran for only part of one. */
    double small[LNT_COUNTER_REPEATS], large[LNT_COUNTER_REPEATS];
    double running; /* the least part of a run, from 0 to 1, for which it was counting */
} LntCounterReadings;

typedef enum { LNT_COUNTER_OK, LNT_COUNTER_WRONG, LNT_COUNTER_UNAVAILABLE } LntCounterVerdict;

/* Counts are of what the larger run does beyond the smaller. Unknown figures are NAN. */
typedef struct {
    LntCounterVerdict verdict;
    char *reason; /* NULL if it is ok; the caller frees it */
    double expected, low, high, measured;
    double spread; /* the range of the larger run's readings, as a fraction of the least */
    double running;
} LntCounterResult;

LntCounterResult lnt_counter_judge(const LntProbe *probe, const LntCounterReadings *readings);

LntCounterResult lnt_counter_unavailable(const LntProbe *probe, const char *reason);

/* "ok", "wrong" or "unavailable". */
const char *lnt_counter_verdict_name(LntCounterVerdict verdict);
