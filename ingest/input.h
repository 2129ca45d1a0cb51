/* One file while it is being read: its bytes, unpacked if it is gzipped and without a byte-order
 * mark, and the first error that was found in it. */
#pragma once

#include "ingest/ingest.h"
#include "ingest/limits.h"

/* What all the files of one call of lnt_ingest share. */
typedef struct {
    const LntIngestOptions *options;
    GHashTable *histories;      /* machine -> LntHistory */
    GHashTable *stored;         /* the same for the stored histories that have been asked for */
    GHashTable *units;          /* a unit as it is written -> LntUnit */
    GHashTable *metrics;        /* a set of interned names, kept for the limit on their number */
    GHashTable *made_up_names;  /* a name made up for a run -> how often it has been used */
    GPtrArray *schemas;         /* LntSchema */
    GHashTable *unknown_suites; /* the suites whose missing schema the user has been told of */
    GHashTable *gathered;       /* the runs of ingest/gather.h; NULL until there is one */
    size_t n_batches, n_samples;
} LntIngestCall;

typedef struct {
    /* The bytes in memory, followed by a NUL. At first they are the head of the file, which is its
     * first MiB and is what formats are recognised by. */
    GString *bytes;
    struct gzFile_s *file; /* NULL once it has all been read */
    gint64 n_unpacked;
    char *plain_path; /* of a regular file that is not packed, for a library to open; else NULL */

    /* The first error. Later ones are ignored, so a reader needs to check only where going on would
     * do harm or lose the position of the error. It does not name the file. */
    GError *error;

    /* The rest is set only for a file that may hold results. */
    LntIngestCall *call;
    const char *path;           /* for messages */
    const char *format;         /* the name of its reader, once that is chosen */
    const char *label;          /* the name for a run that has no other */
    struct LntTreePool *pool;   /* owns the trees that are made of this file */
    const struct LntTree *tree; /* the content of a JSON or plist file; else NULL */
    gsize line;                 /* the number of the line that lnt_lines_read is at */
    bool line_is_open;          /* the file ends within that line */
    guint n_odd_lines;
    bool is_unfinished;          /* the harness died before it had written all of `tree` */
    bool has_results;            /* a sample, a failure or a skipped test has been found */
    bool may_be_export;          /* see LntBatch */
    const char *why_not_results; /* set if it turns out to be some other kind of file */
    char *explanation;           /* owns `why_not_results` where that was written for this file */
} LntInput;

/* "-" is standard input. If the file cannot be read, the input has an error. */
LntInput *lnt_input_open(const char *path);
LntInput *lnt_input_from_bytes(GBytes *bytes);
/* An input with no bytes, for a run that comes from no single file. `name` is borrowed. */
LntInput *lnt_input_new_empty(LntIngestCall *call, const char *name);
void lnt_input_free(LntInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntInput, lnt_input_free)

/* Replaces the bytes in memory with the next ones, or with none at the end of the file. */
void lnt_input_advance(LntInput *input);

/* Reads the rest of the file into memory. Returns all the bytes, or NULL after an error. */
const GString *lnt_input_whole(LntInput *input, int limit_mib);

/* The same for text, in which a NUL is an error. */
const GString *lnt_input_text(LntInput *input, int limit_mib);

/* Records an error, unless the input has one already, and is false. */
#define lnt_input_fail(input, ...) lnt_fail_first(&(input)->error, __VA_ARGS__)

/* Tells the user of a part of the file that is left out. */
void lnt_input_note(const LntInput *input, const char *format, ...) G_GNUC_PRINTF(2, 3);
