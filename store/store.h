/* The SQLite file that holds all runs. Each call that writes is one transaction, and waits for
 * other processes. Threads may share a store. */
#pragma once

#include "model/history.h"

/* The version of the file's layout, kept in its user_version. */
enum { LNT_STORE_FORMAT = 1 };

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

/* Whether `path` is a regular file that starts as our stores do. */
bool lnt_store_is_ours(const char *path);

/* The names of the machines that have runs, sorted. */
GStrv lnt_store_machines(LntStore *store, GError **error);
/* With those that have only experiments. */
GStrv lnt_store_all_machines(LntStore *store, GError **error);

/* One machine's catalog, runs and experiments as they were at one moment: unsorted, and with no
 * triage applied. Its batches are read on demand, so it must not outlive the store. Ids in the
 * catalog, and of batches, count within the machine and never change. */
LntHistory *lnt_store_history(LntStore *store, const char *machine, GError **error);

/* What an import did to one machine. */
typedef struct {
    const char *machine; /* borrowed from its history */
    bool new_machine;
    size_t new_runs, further_batches, repeats, samples;
} LntImported;

/* Stores all of the LntHistory or none, with their experiments and profiles, and appends an
 * LntImported for each. A batch that its run already holds is a repeat and adds nothing, however
 * its tests are ordered. A run that is not named by its input is new unless it repeats such a run,
 * and gets a suffix if its name is taken. `others` (LntStore; may be NULL) are stores that some of
 * the histories come from, whose triage, profiles and counter checks are merged too. */
bool lnt_store_import(LntStore *store, const GPtrArray *histories, const GPtrArray *others,
                      GArray *imported, GError **error);

/* Stores an experiment, or replaces it if it has a stored_id, which is set otherwise. The machine
 * need not have runs. */
bool lnt_store_save_experiment(LntStore *store, const char *machine, LntExperiment *experiment,
                               GError **error);
