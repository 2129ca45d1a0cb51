/* Reads result files of every supported format into histories. */
#pragma once

#include "model/history.h"

typedef struct {
    const char *from;    /* the name of a format; NULL to recognise it from the content */
    const char *columns; /* of tables, as csv/choice.h describes it; or NULL */
    /* If not NULL, these replace the machine and the revision that the files name. */
    const char *machine, *revision;
    /* The machine of a file that names none. If NULL, such a file is an error. */
    const char *fallback_machine;
    const char *machine_choices; /* for that error: the stored machines, quoted; or NULL */
    /* The time that names a run with neither revision nor time. If it is LNT_NO_TIME, such a run is
     * named after its file. */
    gint64 now;
    /* If not NULL, an empty file is no error, and is counted here. If there are no others, the
     * result is a run without tests. */
    guint *n_empty_files;
    /* Gives a machine's stored history, or NULL. The names of new tests must agree with it. May be
     * NULL. */
    LntHistory *(*stored)(gconstpointer data, const char *machine);
    gconstpointer stored_data;
    bool joins_stored_runs; /* results will be added to the stored run of their revision */
    /* Is called for each file in a folder that is passed over. May be NULL. */
    void (*passed_over)(const char *path, const char *reason);
    /* Is called when a part of a file is left out while the rest is read. May be NULL. */
    void (*note)(const char *path, const char *message);
} LntIngestOptions;

/* Reads files, folders and "-" into an LntHistory for each machine, by name, with the runs in the
 * order of arrival. `paths` ends with NULL. Finding no results at all is an error. */
GPtrArray *lnt_ingest(const char *const *paths, const LntIngestOptions *options, GError **error);

/* The same for bytes in memory, such as a command's output. `name` is for messages. */
GPtrArray *lnt_ingest_bytes(GBytes *bytes, const char *name, const LntIngestOptions *options,
                            GError **error);

/* Receives the wanted cells of one row, with "" where a cell or an optional column is absent. */
typedef bool (*LntRowFunc)(const char *const *cells, gpointer data, GError **error);

/* Reads a CSV file that holds no results, such as a list of known changes, as tolerantly as a
 * history. `columns` ends with NULL, and its first `n_required` must be there. Errors are prefixed
 * with the file and the line. */
bool lnt_ingest_table(const char *path, const char *const *columns, guint n_required,
                      LntRowFunc row, gpointer data, GError **error);
