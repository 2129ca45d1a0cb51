/* What is stored of one machine: its row, catalog, runs, batches, experiments and profiles. Every
 * function that takes a store runs within a transaction of it. Private to this folder. */
#pragma once

#include "store/pack.h"
#include "store/sql.h"

typedef struct {
    gint64 id; /* 0 if it is not stored */
    const char *name;
    guint32 n_tests, n_series; /* numbered from 0 */
    guint32 n_runs, n_batches; /* numbered from 1, in the order of arrival */
    guint32 n_experiments;
} LntMachine;

/* The result borrows `name`, and has the id 0 if there is no such machine. */
LntMachine lnt_machine_find(LntStore *store, const char *name);
/* The same, but the transaction fails if it is not stored. */
LntMachine lnt_machine_require(LntStore *store, const char *name);
LntMachine lnt_machine_find_or_add(LntStore *store, const char *name);

void lnt_machine_save(LntStore *store, const LntMachine *machine);

/* Fills an empty catalog. */
void lnt_machine_read_catalog(LntStore *store, const LntMachine *machine, LntCatalog *catalog);

/* Adds `from` to the stored catalog, and fills the empty `catalog` with the result. NULL if the
 * transaction has failed. */
LntIdMap *lnt_machine_extend_catalog(LntStore *store, LntMachine *machine, const LntCatalog *from,
                                     LntCatalog *catalog);

/* Each returns the run's id; `find` returns 0 where there is none. */
gint64 lnt_machine_find_run(LntStore *store, const LntMachine *machine, const char *revision);
gint64 lnt_machine_add_run(LntStore *store, LntMachine *machine, const char *revision,
                           LntNaming naming);

/* Adds the runs to a history that has none. Their batches are listed, but not read. */
void lnt_machine_read_runs(LntStore *store, const LntMachine *machine, LntHistory *history);

/* The time at which each batch, by its id, was replaced; 0 for those that were not. */
gint64 *lnt_replaced_read(LntStore *store, const LntMachine *machine);
/* The same for one batch. */
gint64 lnt_replaced_time(LntStore *store, const LntMachine *machine, gint64 batch);
void lnt_replaced_add(LntStore *store, const LntMachine *machine, gint64 batch, gint64 time);
/* Removes the machine's drops of runs whose results have been replaced since. */
void lnt_replaced_lift_drops(LntStore *store, const LntMachine *machine);

/* Gives the batches of a history their facts. */
void lnt_facts_read(LntStore *store, const LntMachine *machine, LntHistory *history);
/* Gives the cells of a batch's results their margins. */
void lnt_intervals_read(LntStore *store, const LntMachine *machine, gint64 batch,
                        LntResults *results);
/* Stores a batch's facts and the margins of its results, unless it has them. */
void lnt_facts_merge(LntStore *store, const LntMachine *machine, gint64 batch, LntFacts facts,
                     const LntResults *results);

/* The series that are declared exact. */
void lnt_exact_read(LntStore *store, const LntMachine *machine, LntCatalog *catalog);
void lnt_exact_add(LntStore *store, const LntMachine *machine, LntId series);

/* The LntOwner of the machine's tests. `map` leads from the ids of `owners` to the stored ones. */
void lnt_owners_read(LntStore *store, const LntMachine *machine, GArray *owners);
void lnt_owners_merge(LntStore *store, const LntMachine *machine, const GArray *owners,
                      const LntIdMap *map);

/* Reads and appends the packed batches of one machine. */
typedef struct {
    LntStore *store;
    LntMachine machine; /* with its own copy of the name */
    LntKnownHashes *known;
    gint64 known_at; /* the batch that `known` has seen last, or 0 */
} LntBatches;

/* For batches whose ids are in the machine's catalog at the time of the call. */
LntBatches *lnt_batches_new(LntStore *store, const LntMachine *machine);
void lnt_batches_free(LntBatches *batches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntBatches, lnt_batches_free)

/* NULL if the transaction has failed. Fastest where ids are read one after another. */
LntResults *lnt_batches_read(LntBatches *batches, gint64 id);

/* `id` must follow that of the machine's last batch. */
void lnt_batches_append(LntBatches *batches, gint64 id, const LntResults *results);

/* What a history from lnt_store_history reads its batches from; NULL for any other history. */
const LntBatches *lnt_history_batches(const LntHistory *history);

/* Computes fingerprints, which tell a repeated submission from a new one. */
typedef struct LntFingerprinter LntFingerprinter;

/* For results whose ids are in `catalog` at the time of the call. */
LntFingerprinter *lnt_fingerprinter_new(const LntCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntFingerprinter, g_free)

/* Covers the names, statuses, hashes and samples, whatever their order and their ids. It is the
 * same in every release, and after an export and an import. */
gint64 lnt_fingerprint(const LntFingerprinter *fingerprinter, const LntResults *results);

/* Fills an empty array with the machine's LntExperiment, as an LntExperimentLoader selects them. */
void lnt_experiments_read(LntStore *store, const LntMachine *machine, gint64 from, gint64 until,
                          gint64 least, GPtrArray *experiments);

/* Records that damage. */
void lnt_experiments_are_missing(LntStore *store, const LntMachine *machine);

/* Fills an empty array with the machine's LntExperimentTally. */
void lnt_tallies_read(LntStore *store, const LntMachine *machine, GArray *tallies);

/* Writes the machine's tallies if it has none yet. False if the store's format has none. */
bool lnt_tallies_prepare(LntStore *store, const LntMachine *machine);

/* Adds the stored experiment with this id to its tally or, if `sign` is -1, takes it out. */
void lnt_tallies_count(LntStore *store, const LntMachine *machine, gint64 experiment, int sign);

/* Fills an empty array with the machine's LntExplanation. */
void lnt_explanations_read(LntStore *store, const LntMachine *machine, GPtrArray *explanations);

/* Replaces the profile that the test has in the run with this id. */
void lnt_profiles_put(LntStore *store, const LntMachine *machine, gint64 run, const char *test,
                      LntValue bytes);

void lnt_profiles_remove(LntStore *store, const LntMachine *machine, gint64 run);

/* The rest serves an import. Merging the same thing a second time adds nothing. */

/* An import may store a run under another revision than it came with. `renamed` maps the revisions
 * for which it did to the stored ones. */
static inline char *lnt_stored_revision(GHashTable *renamed, char *revision)
{
    char *stored = revision ? g_hash_table_lookup(renamed, revision) : NULL;
    return stored ? stored : revision;
}

/* An experiment that is stored already is replaced only if it is open and this one is not. */
void lnt_experiments_merge(LntStore *store, LntMachine *machine, const LntExperiment *experiment);

/* An explanation that is stored already is replaced only by one whose culprit has been looked for.
 */
void lnt_explanations_merge(LntStore *store, const LntMachine *machine, const LntExplanation *one);

/* Copies the triage that applies to the machine of `from`. A decision for all machines of that
 * store applies here only to `machine`. */
void lnt_triage_merge(LntStore *store, const LntBatches *from, const char *machine,
                      GHashTable *renamed);

/* Copies the profiles of one revision to `run`, for the tests that have none there. */
void lnt_profiles_merge(LntStore *store, const LntBatches *from, const char *revision,
                        const LntMachine *machine, gint64 run);

/* Copies the counter checks of `other`. Of two checks of one event, the later is kept. */
void lnt_counters_merge(LntStore *store, LntStore *other);
