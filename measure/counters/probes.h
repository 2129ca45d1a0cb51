/* The events that are checked, each with its workload and what that should count. */
#pragma once

#include "measure/counters/workloads.h"

typedef struct {
    const char *name;  /* perf's */
    const char *alias; /* its other name in perf, or NULL */
    guint64 config;    /* as in perf_event_attr; a tracepoint's is found by its name */
    guint32 type;
    bool in_kernel; /* it happens only there, so counting the program alone gives 0 */

    const LntWorkload *workload;
    guint64 units;    /* of the smaller run; the larger has twice as many */
    double per_unit;  /* the count that each unit should add */
    double low, high; /* the least and the most that is right, as multiples of that */
    double taken;     /* the multiple that counting only taken branches gives; or 0 */
} LntProbe;

extern const LntProbe lnt_probes[];
extern const size_t lnt_n_probes;

/* By either name. NULL if there is none. */
const LntProbe *lnt_probe_find(const char *name);
