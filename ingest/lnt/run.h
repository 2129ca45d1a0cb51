/* One LNT run. Reports of every version, text, lit's results and instances all take this shape,
 * which is that of a version 2 report. */
#pragma once

#include "ingest/lnt/schema.h"

typedef struct {
    const char *name;
    /* An object with a value or a list for each metric. Item i of every list is row i, but a status
     * or a lone hash speaks for all rows. */
    json_object *metrics; /* owned */
    bool skipped;
} LntSuiteTest;

typedef struct {
    LntInput *input;
    const char *machine, *suite; /* each may be NULL */
    GString *revision;           /* empty if there is none */
    const LntSchema *schema;     /* may be NULL */
    const json_object *units;    /* by metric, in our own exports; may be NULL */
    gint64 time;
    double wall_seconds; /* NAN if unknown */
    GArray *tests;       /* LntSuiteTest; a test may have several */
    GHashTable *by_name; /* test -> index + 1, for the tests that lnt_suite_run_test made */
} LntSuiteRun;

/* One with no names, time or tests. */
LntSuiteRun lnt_suite_run_new(LntInput *input);
void lnt_suite_run_clear(LntSuiteRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntSuiteRun, lnt_suite_run_clear)

/* The test's record, which is added if it is new. The pointer lasts until the next is added. */
LntSuiteTest *lnt_suite_run_test(LntSuiteRun *run, const char *name);

/* Puts `value`, which it takes over, at the end of the list of a record's metric. */
void lnt_suite_test_append(LntSuiteTest *test, const char *metric, json_object *value);

/* Sets the time and the duration. Either may be LNT_NO_TIME. */
void lnt_suite_run_set_times(LntSuiteRun *run, gint64 start, gint64 end);

/* Appends the order field `key` of `fields` to the revision, with a dot between two of them. */
void lnt_suite_run_add_order(LntSuiteRun *run, const json_object *fields, const char *key);

/* Appends all the order fields that the run's schema names. */
void lnt_suite_run_add_schema_order(LntSuiteRun *run, const json_object *fields);

/* Splits "TEST.SUFFIX" of version 1 in number, and returns the metric; NULL if there is no dot. */
const char *lnt_suite_split_name(char *name, const char *suite);

void lnt_suite_run_submit(const LntSuiteRun *run);
