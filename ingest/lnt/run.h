/* One run of an LNT suite, in the shape of a version 2 report. The readers of reports, text, lit's
 * results and instances all fill one in, and lnt_suite_run_submit interprets it. */
#pragma once

#include "ingest/lnt/schema.h"

typedef struct {
    const char *name;
    /* An object with a value or a list for each metric. The i-th items of all lists were measured
     * together, and form row i. A failure, or a single hash, applies to all rows. */
    const LntTree *metrics;
    bool skipped;
} LntReportedTest;

typedef struct {
    LntInput *input;
    LntTreePool *pool;             /* owns the names and lists that are made for this run */
    const char *machine, *suite;   /* each may be NULL */
    GString *revision;             /* empty if there is none */
    const LntSchema *schema;       /* may be NULL */
    const LntTree *units;          /* by metric, in our own exports; may be NULL */
    const LntTree *machine_fields; /* what the file says of the machine; may be NULL */
    gint64 time;
    double wall_seconds; /* NAN if unknown */
    GArray *tests;       /* LntReportedTest; a name may occur more than once */
    GHashTable *by_name; /* name -> index + 1, for those that lnt_suite_run_test added */
} LntSuiteRun;

/* A run with no names, time or tests. */
LntSuiteRun lnt_suite_run_new(LntInput *input);
void lnt_suite_run_clear(LntSuiteRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntSuiteRun, lnt_suite_run_clear)

/* The test of that name, which is added if it is new. The pointer lasts until the next is added. */
LntReportedTest *lnt_suite_run_test(LntSuiteRun *run, const char *name);

/* Appends `value` to the list of one of the metrics of a test from lnt_suite_run_test. */
void lnt_suite_test_append(LntSuiteRun *run, LntReportedTest *test, const char *metric,
                           const LntTree *value);

/* Adds the entries of a report's list `tests`, which it borrows. Fails if one has no name. */
bool lnt_suite_run_add_entries(LntSuiteRun *run, const LntTree *entries);

/* Sets the time and the duration. Either may be LNT_NO_TIME. */
void lnt_suite_run_set_times(LntSuiteRun *run, gint64 start, gint64 end);

/* Appends the order field `key` of `fields` to the revision, with a dot between two of them. */
void lnt_suite_run_add_order(LntSuiteRun *run, const LntTree *fields, const char *key);

/* Appends all the order fields that the run's schema names. */
void lnt_suite_run_add_schema_order(LntSuiteRun *run, const LntTree *fields);

/* Cuts the suffix off a version 1 name, "TEST.SUFFIX", and returns the metric that it stands for.
 * Returns NULL if there is no dot. */
const char *lnt_suite_split_name(char *name, const char *suite);

/* Adds the run to its machine's history. It does nothing if the input has an error. */
void lnt_suite_run_submit(const LntSuiteRun *run);
