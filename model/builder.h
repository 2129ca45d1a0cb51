/* Collects tests and samples in any order, and sorts them into LntResults. */
#pragma once

#include "model/results.h"

typedef struct LntBuilder LntBuilder;

LntBuilder *lnt_builder_new(void);
void lnt_builder_free(LntBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntBuilder, lnt_builder_free)

/* Begins an entry, which the samples that follow belong to. Each hash is copied, and may be NULL
 * or "". A test may have many entries: it has failed if one of them has, and is skipped only if
 * all are. An entry with no hash takes that of the test's other entries. */
void lnt_builder_test(LntBuilder *builder, LntId test, LntStatus status, const char *given_hash,
                      const char *own_hash);

/* Adds finite samples of one of the current entry's series. */
void lnt_builder_samples(LntBuilder *builder, LntId series, const double *samples, size_t count,
                         bool multiplexed);

/* Gives the samples that were added last the `margin` of LntCell. The widest of a cell counts. */
void lnt_builder_margin(LntBuilder *builder, float margin);

/* Adds all that a cell of other results holds. It does nothing for NULL. */
void lnt_builder_cell(LntBuilder *builder, const LntResults *results, const LntCell *cell);

/* Returns one LntResults or, since samples of different binaries are never pooled, several: the
 * n-th holds each test's n-th hash. The builder may only be freed afterwards. */
GPtrArray *lnt_builder_finish(LntBuilder *builder);

/* Merges the batches of a run (LntResults, oldest first). Each test takes its status and hash from
 * its newest batch, and its samples from all batches with that binary and status. Being skipped
 * does not undo a result of the same binary. `map`, which may be NULL, renumbers and converts. If
 * it renames a test to another that the run also has, only the other's results are kept. */
LntResults *lnt_results_merge(const GPtrArray *batches, const LntIdMap *map);

/* The same results in the ids and units of another catalog. */
LntResults *lnt_results_renumber(LntResults *results, const LntIdMap *map);
