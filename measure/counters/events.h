/* The events that are checked, each with a workload that causes a known number of them. */
#pragma once

#include "model/error.h"

typedef struct {
    /* Makes what `run` needs. May be NULL. On failure, `error` says why it can't be run here. */
    bool (*prepare)(GError **error);
    /* Does `units` of the work, such as loads or sleeps, and a fixed amount besides. */
    void (*run)(guint64 units);
    void (*release)(void); /* may be NULL */
} LntWorkload;

typedef struct {
    const char *name;  /* as perf spells it */
    const char *alias; /* its other name in perf, or NULL */
    guint64 config;    /* as in perf_event_attr; a tracepoint's is found by its name */
    guint32 type;
    bool in_kernel; /* it happens in the kernel, so counting user space alone would give 0 */

    LntWorkload workload;
    guint64 units;    /* of the smaller run; the larger has twice as many */
    double per_unit;  /* the count that each unit should add */
    double low, high; /* the least and the most that is right, as multiples of that */
    double taken;     /* the multiple that counting only taken branches gives; or 0 */
} LntCounterEvent;

extern const LntCounterEvent lnt_counter_events[];
extern const size_t lnt_n_counter_events;

/* By either name. NULL if there is none. */
const LntCounterEvent *lnt_counter_event_find(const char *name);
