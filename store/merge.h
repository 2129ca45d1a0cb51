/* What an import takes from another store besides runs and experiments. Each is called in a write
 * to `store`, and adds nothing the second time. Private to this folder. */
#pragma once

#include "store/batches.h"

/* Where a history's runs went. */
typedef struct {
    const LntMachine *machine;
    GHashTable *revisions; /* the history's revision -> the stored one, only where they differ */
} LntDestination;

static inline char *lnt_destination_revision(const LntDestination *to, char *revision)
{
    char *stored = revision ? g_hash_table_lookup(to->revisions, revision) : NULL;
    return stored ? stored : revision;
}

/* What applied to all machines of the other store is kept to the machine that came from it. */
void lnt_triage_merge(LntStore *store, const LntBatches *from, const LntDestination *to);

/* Those of one run, for the tests that have none here. */
void lnt_profiles_merge(LntStore *store, const LntBatches *from, const char *revision,
                        const LntMachine *machine, gint64 run);
void lnt_profiles_put(LntStore *store, const LntMachine *machine, gint64 run, const char *test,
                      LntValue bytes);

/* The later check of each event stands. */
void lnt_counters_merge(LntStore *store, LntStore *other);

/* Ends a read of `other`, whose failure is one of `store` too. */
static inline void lnt_merge_end_read(LntStore *store, LntStore *other)
{
    GError *error = NULL;
    if (!lnt_store_end(other, &error))
        lnt_store_fail_with(store, error);
}
