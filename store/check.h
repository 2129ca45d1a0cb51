/* Looking after a store: verifying it, and copying it. */
#pragma once

#include "store/store.h"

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
