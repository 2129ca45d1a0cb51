/* Reads and appends one machine's packed batches, within transactions. Private to this folder. */
#pragma once

#include "store/machine.h"
#include "store/pack.h"

typedef struct {
    LntStore *store;
    LntMachine machine; /* with its own copy of the name */
    LntKnownHashes *known;
    gint64 known_at; /* the batch that `known` has seen last, or 0 */
} LntBatches;

/* For the machine's catalog as it is now. */
LntBatches *lnt_batches_new(LntStore *store, const LntMachine *machine);
void lnt_batches_free(LntBatches *batches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntBatches, lnt_batches_free)

/* NULL if the transaction has failed. Fastest where ids are read one after another. */
LntResults *lnt_batches_read(LntBatches *batches, gint64 id);

/* `id` follows that of the machine's last batch. */
void lnt_batches_append(LntBatches *batches, gint64 id, const LntResults *results);

/* What a history from lnt_store_history reads its batches from; NULL for any other history. */
const LntBatches *lnt_history_batches(const LntHistory *history);
