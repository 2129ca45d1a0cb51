/* What every command starts from: the store, its triage and the settings, and the one way to get a
 * history that is ready to analyse, from the store, from files or as a trial run. */
#pragma once

#include "model/settings.h"
#include "model/triage.h"

typedef struct LntStore LntStore;

typedef struct {
    LntStore *store; /* NULL where only files are analysed */
    LntSettings *settings;
    GPtrArray *triage; /* LntTriage, oldest first */
    gint64 now;        /* against which mutes expire */
    GPtrArray *lists;  /* owns the `members` and `setup_change` of entries */
    bool writes_cache; /* whether an analysis leaves checkpoints in the store */
    /* Each shows the user a line: one that stays, or one that the next replaces. */
    void (*note)(const char *format, ...) G_GNUC_PRINTF(1, 2);
    void (*progress)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} LntEngine;

/* Takes over `store`, which may be NULL, and `settings`, also when it fails. Histories and reports
 * must not outlive the engine. */
LntEngine *lnt_engine_new(LntStore *store, LntSettings *settings, GError **error);
void lnt_engine_free(LntEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntEngine, lnt_engine_free)

/* Which of a machine's lines a command wants, where it names no revision. */
typedef enum {
    LNT_MAIN_LINE,
    LNT_MAIN_AND_NEW_LINES, /* and each branch that the machine's last import added to */
    LNT_LAST_IMPORTED_LINE, /* the main line, unless that import added only to a branch */
} LntLines;

/* Which histories a command wants. Whatever is not needed is zero. */
typedef struct {
    /* Only the histories with this machine, with a run at this revision, and with this metric. */
    const char *machine, *revision, *metric;
    LntLines lines; /* with a revision, it is the one line that has its run */

    /* Files to read in place of the store. The list ends with NULL. */
    const char *const *paths;
    const char *format;                   /* of the files, if it is not to be recognised */
    const char *columns;                  /* as in LntIngestOptions */
    const char *as_machine, *as_revision; /* what the files are, whatever they say */
    /* A file that names no machine belongs to `machine`, else to the store's only one. Where the
     * store has several, that is an error unless this is set. */
    bool needs_no_machine;

    /* The files of a stored machine are trial runs, which follow its run at `base`, else that of
     * their nearest ancestor, else its newest. They are cut off after `revision`. */
    bool trial;
    const char *base;

    /* For lnt_engine_one_history: the machine need not have runs yet, and `revision` is one that is
     * about to be measured. */
    bool may_be_empty;

    guint *n_empty_files; /* as in LntIngestOptions */

    /* Are told of what the files hold that is left out, as in LntIngestOptions. */
    void (*note)(const char *path, const char *message);
    void (*passed_over)(const char *path, const char *reason);
} LntSource;

/* The LntHistory of each line that the source selects, by machine: sorted, in base units, and with
 * the triage applied. Each has a run, and selecting none is an error. Their experiments stay in the
 * store until lnt_history_read_experiments, which an analysis calls for those that it needs. */
GPtrArray *lnt_engine_histories(const LntEngine *engine, const LntSource *source, GError **error);

/* The same for a command that works on one stored machine, with all its experiments. Selecting
 * several is an error. */
LntHistory *lnt_engine_one_history(const LntEngine *engine, const LntSource *source,
                                   GError **error);

/* The run of a selected history that the source names, else its newest. */
LntPosition lnt_source_position(const LntSource *source, const LntHistory *history);

/* The stored runs of one machine that a run of the revision `next` would follow, ready to analyse.
 * It has all its experiments, and is empty if there are no such runs. For NULL it is the main line.
 */
LntHistory *lnt_engine_history(const LntEngine *engine, const char *machine, const char *next,
                               GError **error);

/* The main line of every machine that has runs, or of the one named, which must exist. */
GPtrArray *lnt_engine_stored(const LntEngine *engine, const char *machine, GError **error);

/* The lines of the same machine's branches that have a batch from the id `first_batch` on. */
GPtrArray *lnt_engine_branches(const LntEngine *engine, const LntHistory *line, gint64 first_batch,
                               GError **error);

/* The whole stored histories as they were submitted: sorted and in base units, but with no triage.
 */
GPtrArray *lnt_engine_untriaged(const LntEngine *engine, const char *machine, GError **error);

/* The histories in the source's files exactly as they are read, for `import`. */
GPtrArray *lnt_engine_read(const LntEngine *engine, const LntSource *source, GError **error);
