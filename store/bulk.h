/* Inserts many rows into one table. SQLite spends as long on starting and ending a statement as on
 * inserting a row, so one statement is given many rows. */
#pragma once

#include "store/sql.h"

enum { LNT_BULK_ROWS = 32 }; /* with any row, this is within SQLite's limit on parameters */

/* Begins as {.store = store, .table = "name"}. */
typedef struct {
    LntStore *store;
    const char *table;
    size_t n_rows, n_values;
    LntValue values[LNT_BULK_ROWS * LNT_SQL_MAX_COLUMNS];
} LntBulk;

/* As lnt_sql_insert, but the row may wait until lnt_bulk_flush. Its text is borrowed until then. */
void lnt_bulk_insert(LntBulk *bulk, LntValues row);
void lnt_bulk_flush(LntBulk *bulk);
