/* The open file and its transactions. Private to this folder.
 *
 * The first failure in a transaction is kept in the store. Later statements do nothing, later
 * queries find no rows, and the end of the transaction reports it. So code in between need not
 * check each step, as long as it copes with rows that are absent. */
#pragma once

#include <sqlite3.h>

#include "store/store.h"

struct LntStore {
    char *path;
    LntStoreMode mode;
    sqlite3 *db;            /* NULL while there is no file */
    int format;             /* 0 while there are no tables */
    int draft;              /* see store/draft.h; -1 except in the first write */
    GHashTable *statements; /* SQL -> sqlite3_stmt */
    GError *failure;
    GMutex mutex; /* held during a transaction, so that threads may share a store */
};

void lnt_store_begin_read(LntStore *store);
void lnt_store_begin_write(LntStore *store);
/* A write that fails instead of waiting for other processes. */
void lnt_store_begin_optional_write(LntStore *store);

/* Commits or, after a failure, rolls back and reports it. */
bool lnt_store_end(LntStore *store, GError **error);

/* Each makes the transaction fail, unless it has already. The first takes over `error`. */
void lnt_store_fail_with(LntStore *store, GError *error);
void lnt_store_fail(LntStore *store, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lnt_store_damaged(LntStore *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the transaction fail if `code`, from SQLite, is an error. True if it has not failed. */
bool lnt_store_accept(LntStore *store, int code);
