/* Takes one sample by running the user's command, and reading or timing it. */
#pragma once

#include "measure/command.h"
#include "model/catalog.h"

/* The options --exec, --time, --timeout and --budget as they were typed; NULL where absent. */
typedef struct {
    char *exec, *timeout, *budget;
    gboolean time;
} LntSamplerOptions;

typedef struct {
    GStrv words;
    bool timed;        /* the sample is the command's wall time */
    bool is_told_test; /* the command has {test} or {hash}, so it can run one test alone */
    double timeout_seconds;
    double deadline; /* in seconds of the monotonic clock */
    guint executions;

    /* The caller lends these before the first sample. A result that bears the name of no known test
     * is taken for the wanted test's if the command is told the test, or if that is the only one
     * to be measured. `only_test` is NULL if there are several. */
    const LntCatalog *known_tests;
    const char *only_test;
} LntSampler;

/* The budget runs from this call on. */
LntSampler *lnt_sampler_new(const LntSamplerOptions *options, GError **error);
void lnt_sampler_free(LntSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntSampler, lnt_sampler_free)

typedef struct {
    const char *name, *unit; /* the unit may be NULL */
    bool is_main;            /* a bare number, or the wall time, stands for this metric */
} LntSampledMetric;

/* The values that one execution prints are not independent, so their median counts as one sample.
 * Errors are of LNT_MEASURE_ERROR. */
bool lnt_sampler_take(LntSampler *sampler, const LntSubject *subject,
                      const LntSampledMetric *metric, double *value, GError **error);
