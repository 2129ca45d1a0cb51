/* Checkpoints of the analysis: opaque, derived, and never needed for an answer. So nothing here
 * fails. One that is damaged is absent, and one that cannot be written at once is not written. */
#pragma once

#include "store/store.h"

typedef struct {
    guint slot; /* a machine has one checkpoint in each slot */
    LntPosition position;
    guint64 key; /* a digest of all that it depends on */
} LntCheckpoint;

/* The machine's LntCheckpoint. */
GArray *lnt_store_checkpoints(LntStore *store, const char *machine);

/* NULL if it is gone, replaced or damaged. */
GBytes *lnt_store_read_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint);

void lnt_store_write_checkpoint(LntStore *store, const char *machine, LntCheckpoint checkpoint,
                                GBytes *bytes);
