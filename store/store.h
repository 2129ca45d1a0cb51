/* The SQLite file that holds all runs. Each call that writes is one transaction, and waits for
 * other processes. Threads may share a store. */
#pragma once

#include "model/history.h"
#include "model/triage.h"

/* The newest version of the file's layout. A store keeps its own in user_version, and is upgraded
 * only by a write that needs a newer one. */
enum { LNT_STORE_FORMAT = 2 };

typedef struct LntStore LntStore;

typedef enum {
    LNT_STORE_READ,   /* must exist, and may be read-only; only the cache is written */
    LNT_STORE_WRITE,  /* must exist */
    LNT_STORE_CREATE, /* is created by the first write that succeeds */
} LntStoreMode;

/* Refuses, untouched, a file that is not ours or is from a newer release. */
LntStore *lnt_store_open(const char *path, LntStoreMode mode, GError **error);
void lnt_store_close(LntStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntStore, lnt_store_close)

/* Whether `path` is a regular file that starts as our stores do. It is not opened as a database,
 * which could mean waiting for an import. */
bool lnt_store_is_ours(const char *path);
/* The same for a file whose first `size` bytes have been read into `head`. */
bool lnt_store_has_signature(const char *head, size_t size);

/* The names of the machines that have runs, sorted. */
GStrv lnt_store_machines(LntStore *store, GError **error);
/* The same, including the machines that have only experiments. */
GStrv lnt_store_all_machines(LntStore *store, GError **error);

/* One machine's catalog, runs and experiments as they were at one moment: unsorted, with no
 * triage applied, and with the batches that were replaced. Its batches are read on demand, so it
 * must not outlive the store. Ids in the catalog, and of batches, count within the machine and
 * never change. */
LntHistory *lnt_store_history(LntStore *store, const char *machine, GError **error);

/* The same, but its experiments stay in the store until lnt_history_read_experiments. */
LntHistory *lnt_store_runs(LntStore *store, const char *machine, GError **error);

/* The revisions of the machine's runs, in the order of arrival. It need not have any. */
GPtrArray *lnt_store_revisions(LntStore *store, const char *machine, GError **error);

typedef struct {
    /* LntStore that some of the histories come from, whose triage, profiles, counter checks and
     * replacements are merged too; or NULL. */
    const GPtrArray *others;
    bool replaces; /* the batches take the place of those that their runs have */
} LntImportOptions;

/* What an import did to one machine. */
typedef struct {
    const char *machine; /* borrowed from its history */
    bool new_machine;
    size_t new_runs, replaced_runs, further_batches, repeats, samples;
} LntImported;

/* Stores all of the LntHistory or none, with their experiments and profiles, and appends an
 * LntImported for each. A batch that its run already holds is a repeat and adds nothing, however
 * its tests are ordered. A run that is not named by its input is new unless it repeats such a run,
 * and gets a suffix if its name is taken. A run with `spellings` is added to the stored run of the
 * first of them. */
bool lnt_store_import(LntStore *store, const GPtrArray *histories, LntImportOptions options,
                      GArray *imported, GError **error);

/* Stores an experiment, or replaces it if it has a stored_id, which is set otherwise. The machine
 * need not have runs. */
bool lnt_store_save_experiment(LntStore *store, const char *machine, LntExperiment *experiment,
                               GError **error);

/* Stores an explanation in place of any that its finding has. */
bool lnt_store_save_explanation(LntStore *store, const char *machine,
                                const LntExplanation *explanation, GError **error);

/* Triage. */

/* Every LntTriage, oldest first. */
GPtrArray *lnt_store_triage(LntStore *store, GError **error);

/* Stores all of the LntTriage or none, and sets their stored_id. */
bool lnt_store_add_triage(LntStore *store, const GPtrArray *triage, GError **error);

/* Removes all of the LntTriage, by their stored_id, or none. */
bool lnt_store_remove_triage(LntStore *store, const GPtrArray *triage, GError **error);

/* Profiles, which are attached to stored runs as opaque bytes. */

/* Replaces the profile that the test has in that run, which must exist. */
bool lnt_store_add_profile(LntStore *store, const char *machine, const char *revision,
                           const char *test, GBytes *bytes, GError **error);

/* False only if it is certain that there are none, which spares asking for each. */
bool lnt_store_has_profiles(LntStore *store);

/* Sets `bytes` to NULL if there is none. */
bool lnt_store_profile(LntStore *store, const char *machine, const char *revision, const char *test,
                       GBytes **bytes, GError **error);

/* What `counters check` last found on each machine. */

typedef struct {
    const char *event;
    const char *verdict; /* "ok", "wrong" or "unavailable" */
    const char *reason;  /* or NULL */
} LntStoredCounter;

/* Replaces the results for these events. The machine need not have runs yet. */
bool lnt_store_set_counters(LntStore *store, const char *machine, const LntStoredCounter *counters,
                            size_t count, GError **error);

/* The events that are wrong on the machine. */
GStrv lnt_store_wrong_counters(LntStore *store, const char *machine, GError **error);

/* What digests have delivered. */

/* A finding, or a warning of a stale machine, that has been mailed. Strings that do not apply are
 * "". */
typedef struct {
    const char *machine, *test, *metric, *verdict, *last_good, *since, *revision;
} LntMailed;

/* The state of a machine when its last digest was sent. */
typedef struct {
    const char *machine, *revision; /* its newest run then */
    gint64 newest_batch;            /* the largest stored_id of its batches then */
} LntMailMark;

typedef struct {
    GArray *marks;      /* LntMailMark, one for each machine */
    GArray *mailed;     /* LntMailed */
    GStringChunk *text; /* owns the strings */
} LntDeliveries;

LntDeliveries *lnt_deliveries_new(void);
void lnt_deliveries_free(LntDeliveries *deliveries);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntDeliveries, lnt_deliveries_free)

LntDeliveries *lnt_store_deliveries(LntStore *store, GError **error);

/* Replaces the marks of the machines in `delivered`, and adds what was mailed. */
bool lnt_store_record_delivery(LntStore *store, const LntDeliveries *delivered, GError **error);

/* The `most` newest times (gint64) at which batches of the machine were imported: each once, and
 * oldest first. */
GArray *lnt_store_import_times(LntStore *store, const char *machine, guint most, GError **error);

/* Checkpoints of the analysis. They are opaque here and no answer needs them, so these functions
 * never fail: a damaged checkpoint is absent, and one that cannot be written at once is skipped. */

typedef struct {
    guint slot; /* a machine has one checkpoint in each slot */
    LntPosition position;
    guint64 key; /* a hash of all that it depends on */
} LntCheckpoint;

/* The machine's LntCheckpoint. */
GArray *lnt_store_checkpoints(LntStore *store, const char *machine);

/* NULL if it is gone, replaced or damaged. */
GBytes *lnt_store_read_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint);

/* The checkpoint's bytes are those of all the pieces, in their order. */
void lnt_store_write_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint,
                                GBytes *const *pieces, size_t n_pieces);

/* Checking and copying. */

typedef struct {
    GPtrArray *problems; /* one line of text each; empty if all results and decisions are intact */
    bool cache_damaged;  /* no answer depends on it; it has been cleared, if that was possible */
    size_t machines, runs, samples;
} LntCheck;

/* Reads and verifies every page, row and batch, while other processes may go on writing. */
LntCheck lnt_store_check(LntStore *store);
void lnt_check_clear(LntCheck *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntCheck, lnt_check_clear)

/* Copies the store as it is at one moment; the copy appears whole or not at all. It refuses to copy
 * a damaged store, and to replace a file other than an earlier copy. */
bool lnt_store_backup(LntStore *store, const char *path, GError **error);
