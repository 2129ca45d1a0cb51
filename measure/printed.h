/* What one execution has measured: bare numbers, or a report that names its tests. */
#pragma once

#include "measure/job.h"
#include "model/history.h"

typedef struct {
    GArray *numbers;  /* double, from lines such as "0.25" or "250 ms"; NULL for a report */
    const char *unit; /* their interned base unit, or NULL if they have none */

    LntHistory *history; /* a report's names and format; else NULL */
    LntResults *results; /* its first run */
    bool has_failed;     /* the harness ended with an error that none of its tests accounts for */
} LntPrinted;

/* Reads what an execution printed: numbers, or any format of `import`. The error is of
 * LNT_MEASURE_ERROR. The wall time is the result if it printed nothing for us. A harness
 * may exit with an error and still have a report of the tests that worked. */
LntPrinted *lnt_printed_of(LntExecution *execution, GError **error);

void lnt_printed_free(LntPrinted *printed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPrinted, lnt_printed_free)

/* The metric that bare numbers stand for where nothing else names one. */
const char *lnt_printed_metric(const LntPrinted *printed);
