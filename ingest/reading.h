/* One file while it is being read. */
#pragma once

#include "ingest/ingest.h"
#include "ingest/input.h"

/* What the files of one call share. */
typedef struct {
    const LntIngestOptions *options;
    GHashTable *histories;      /* machine -> LntHistory */
    GHashTable *units;          /* as written -> LntUnit */
    GHashTable *metrics;        /* a set of interned names */
    GHashTable *names;          /* a name made up for a run -> how often it has been used */
    GPtrArray *schemas;         /* LntSchema */
    GHashTable *unknown_suites; /* those whose missing schema has been noted */
    size_t n_batches, n_samples;
} LntCall;

typedef struct {
    LntCall *call;
    const char *path;  /* for messages */
    const char *label; /* names a run that has no other name */
    LntInput *input;
    struct json_object *tree; /* the content of a JSON or plist file; else NULL */
    bool has_results;         /* a sample, a failure or a skipped test */

    const char *foreign; /* set, to the reason, if the file is no result file at all */

    /* The first fault. Later ones are ignored, so a reader needs to look only where going on would
     * do harm or lose the place of the fault. */
    GError *error;
} LntReading;

/* Records a fault, and returns false. */
bool lnt_reading_fail(LntReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Tells the user of something that is left out. */
void lnt_reading_note(const LntReading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The start of the file. Only until a reader goes on from there. */
const char *lnt_reading_head(const LntReading *reading);

/* All of a text file, or NULL after a fault. */
const GString *lnt_reading_text(LntReading *reading, int limit_mib);
