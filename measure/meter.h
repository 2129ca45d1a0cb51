/* Takes one sample by running the user's command. */
#pragma once

#include "measure/command.h"
#include "model/catalog.h"

/* The options --exec, --time, --timeout and --budget as they were typed; NULL where absent. */
typedef struct {
    char *exec, *timeout, *budget;
    gboolean time;
} LntMeterOptions;

typedef struct {
    GStrv words;
    bool timed; /* the sample is the command's wall time */
    double timeout_seconds;
    double deadline; /* in seconds of the monotonic clock */
    guint executions;
    /* A command with neither {test} nor {hash} does the same for every test. A result of it that
     * has no name then counts only for `only_test`, which is borrowed and may be NULL. */
    bool is_told_test;
    const char *only_test;
} LntMeter;

/* The budget runs from now. */
LntMeter *lnt_meter_new(const LntMeterOptions *options, GError **error);
void lnt_meter_free(LntMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntMeter, lnt_meter_free)

/* What a sample is of. */
typedef struct {
    const char *metric, *unit; /* the unit may be NULL */
    bool is_main;              /* a bare number, or the wall time, stands for this metric */
    const LntCatalog *catalog; /* the tests that are known */
} LntQuantity;

/* Several samples of one execution share its mood, so their median counts as one. Errors are of
 * LNT_MEASURE_ERROR. */
bool lnt_meter_take(LntMeter *meter, const LntSubject *subject, const LntQuantity *quantity,
                    double *value, GError **error);
