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
} LntRecord;

typedef struct {
    const char *machine, *suite, *revision; /* each may be NULL */
    const LntSchema *schema;                /* may be NULL */
    const json_object *units;               /* by metric, in our own exports; may be NULL */
    gint64 time;
    double wall_seconds; /* NAN if unknown */
    GArray *records;     /* LntRecord; a test may have several */
    GHashTable *places;  /* test -> index + 1, for the records that lnt_suite_run_record made */
} LntSuiteRun;

/* One with no names, time or records. */
LntSuiteRun lnt_suite_run_new(void);
void lnt_suite_run_clear(LntSuiteRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntSuiteRun, lnt_suite_run_clear)

/* The test's record, which is added if it is new. The pointer lasts until the next is added. */
LntRecord *lnt_suite_run_record(LntSuiteRun *run, const char *test);

/* Puts `value`, which it takes over, at the end of the list of a record's metric. */
void lnt_record_append(LntRecord *record, const char *metric, json_object *value);

/* Sets the time and the duration. Either may be LNT_NO_TIME. */
void lnt_suite_run_set_times(LntSuiteRun *run, gint64 start, gint64 end);

/* Adds a part to a revision that may be made of several order fields. */
void lnt_order_append(GString *revision, const char *part);

/* Splits "TEST.SUFFIX" of version 1 in place, and returns the metric; NULL if there is no dot. */
const char *lnt_cut_suffix(char *name, const char *suite);

void lnt_suite_run_submit(LntReading *reading, const LntSuiteRun *run);
