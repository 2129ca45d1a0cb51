/* Joins the store, the triage and the settings, and hands out histories that are ready to walk. */
#pragma once

#include "model/report.h"
#include "store/store.h"

#define LNT_NO_RUNS                                                                                \
    "there are no runs" LNT_HINT                                                                   \
    "'lnt-analyze import' adds some, and 'triage restore' brings back dropped ones"

typedef struct {
    LntStore *store; /* NULL where only files are analysed */
    LntSettings *settings;
    GPtrArray *triage;  /* LntTriage, oldest first */
    GPtrArray *renames; /* those of them that rename a test */
    gint64 now;         /* against which mutes expire */
    bool writes_cache;  /* whether walks leave checkpoints in the store */
    void (*progress)(const char *format, ...) G_GNUC_PRINTF(1, 2); /* or NULL */
} LntEngine;

/* Takes over `store`, which may be NULL, and `settings`, also when it fails. Histories and reports
 * must not outlive the engine. */
LntEngine *lnt_engine_new(LntStore *store, LntSettings *settings, GError **error);
void lnt_engine_free(LntEngine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntEngine, lnt_engine_free)

/* The names of the stored machines that have runs, sorted. Without a store there are none. */
GStrv lnt_engine_machines(const LntEngine *engine, GError **error);

/* Sorts a history, with git's help where a repository is configured, and gives it base units. */
bool lnt_engine_sort(const LntEngine *engine, LntHistory *history, GError **error);

/* Gives the tests of a history, which has not been renamed yet, their current names. */
bool lnt_engine_rename(const LntEngine *engine, LntHistory *history, GError **error);

/* A stored machine's LntHistory: sorted, in base units, without dropped runs, tests renamed. */
LntHistory *lnt_engine_history(const LntEngine *engine, const char *machine, GError **error);

/* The same for all machines that have runs, by name, or for the one named, which must exist. */
GPtrArray *lnt_engine_histories(const LntEngine *engine, const char *machine, GError **error);

/* The stored history of the machine of `trial`, up to the revision `base` (NULL for the newest),
 * followed by the runs of `trial`. Sets `first` to the position of the first of those. */
LntHistory *lnt_engine_trial(const LntEngine *engine, const LntHistory *trial, const char *base,
                             LntPosition *first, GError **error);

/* What a test that had this name on this machine is called now. */
const char *lnt_engine_current_name(const LntEngine *engine, const char *machine, const char *test);
