/* A machine's row, its catalog and its runs, within a transaction. Private to this folder. */
#pragma once

#include "store/sql.h"

typedef struct {
    gint64 id; /* 0 if it is not stored */
    const char *name;
    guint32 n_tests, n_series; /* numbered from 0 */
    guint32 n_runs, n_batches; /* numbered from 1, in the order of arrival */
    guint32 n_experiments;
} LntMachine;

/* The result borrows `name`. */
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

/* Fills a history that has no runs, with batches that are only in the store. */
void lnt_machine_read_runs(LntStore *store, const LntMachine *machine, LntHistory *history);
