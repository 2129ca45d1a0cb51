/* The open file, its transactions, and statements on rows that carry a checksum. Private to this
 * folder.
 *
 * The first failure in a transaction is kept in the store. Later statements do nothing, later
 * queries find no rows, and the end of the transaction reports the failure. So code in between
 * need not check each step, as long as it copes with rows that are absent. */
#pragma once

#include <math.h>
#include <sqlite3.h>
#include <string.h>

#include "store/rows.h"
#include "store/store.h"

struct LntStore {
    char *path;
    LntStoreMode mode;
    sqlite3 *db;            /* NULL while there is no file */
    int format;             /* 0 while there are no tables */
    int draft;              /* the descriptor of the draft during the first write, else -1 */
    GHashTable *statements; /* SQL -> sqlite3_stmt */
    GError *failure;
    GMutex mutex; /* held during a transaction, so that threads may share a store */
};

void lnt_store_begin_read(LntStore *store);
void lnt_store_begin_write(LntStore *store);
/* A write that fails instead of waiting for other processes. */
void lnt_store_begin_optional_write(LntStore *store);

/* Whether the store has a table of format 2, as a part of a transaction. */
bool lnt_store_has_table(LntStore *store, const char *table);

/* Upgrades the store if it lacks such a table, as a part of a write. */
void lnt_store_need_table(LntStore *store, const char *table);

/* Commits or, after a failure, rolls back and reports it. */
bool lnt_store_end(LntStore *store, GError **error);

/* Ends a read of `other` that is part of a write to `store`, which fails if the read has. */
void lnt_store_end_other(LntStore *store, LntStore *other);

/* Each makes the transaction fail, unless it has failed already. */
#define lnt_store_fail(store, ...) lnt_fail_first(&(store)->failure, __VA_ARGS__)
void lnt_store_damaged(LntStore *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the transaction fail if `code`, from SQLite, is an error. True if it has not failed. */
bool lnt_store_accept(LntStore *store, int code);

typedef struct {
    const LntValue *items;
    size_t count;
} LntValues;

#define LNT_VALUES(...)                                                                            \
    ((LntValues){(LntValue[]){__VA_ARGS__}, sizeof((LntValue[]){__VA_ARGS__}) / sizeof(LntValue)})
#define LNT_NO_VALUES ((LntValues){NULL, 0})

static inline LntValue lnt_sql_int(gint64 integer)
{
    return (LntValue){SQLITE_INTEGER, .integer = integer};
}

/* These three give SQL's NULL for NULL, LNT_NO_TIME and NAN. */
static inline LntValue lnt_sql_text(const char *text)
{
    return (LntValue){text ? SQLITE_TEXT : SQLITE_NULL, .text = text,
                      .size = text ? strlen(text) : 0};
}

static inline LntValue lnt_sql_time(gint64 time)
{
    return time == LNT_NO_TIME ? lnt_sql_text(NULL) : lnt_sql_int(time);
}

static inline LntValue lnt_sql_real(double real)
{
    /* SQLite does not keep the sign of a zero, and adding 0 drops it. */
    return isnan(real) ? lnt_sql_text(NULL) : (LntValue){SQLITE_FLOAT, .real = real + 0.0};
}

static inline LntValue lnt_sql_blob(const void *bytes, size_t size)
{
    return (LntValue){SQLITE_BLOB, .text = size ? bytes : "", .size = size};
}

static inline LntValue lnt_sql_bytes(GBytes *bytes)
{
    return lnt_sql_blob(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline gint64 lnt_value_time(LntValue value)
{
    return value.type == SQLITE_NULL ? LNT_NO_TIME : value.integer;
}

static inline double lnt_value_real(LntValue value)
{
    return value.type == SQLITE_NULL ? NAN : value.real;
}

/* The index of the value's text in `names`, where SQL's NULL matches NULL. 0 if it is not there. */
guint lnt_value_choice(LntValue value, const char *const *names, size_t count);

/* Stored with each row, so it must be the same in every release and on every processor. */
guint64 lnt_sql_checksum(LntValues values);

/* Runs a statement that returns no rows. */
void lnt_sql_run(LntStore *store, const char *sql, LntValues values);

/* The first column of the first row; 0 if there is none. */
gint64 lnt_sql_number(LntStore *store, const char *sql, LntValues values);

/* Each writes a row. `row` has all of its columns but the checksum, which is added. */
void lnt_sql_insert(LntStore *store, const char *table, LntValues row);
void lnt_sql_replace(LntStore *store, const char *table, LntValues row);

/* A query must be stepped to its end, or cleared, before the transaction ends. Two queries with the
 * same SQL may not be open at once. */
typedef struct {
    LntStore *store;
    sqlite3_stmt *statement;
    const char *table; /* NULL unless rows are verified */
    LntSqlRow row;     /* the current one; its text lasts until the next step */
} LntQuery;

void lnt_query_clear(LntQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntQuery, lnt_query_clear)

/* Whole rows, each verified against its checksum. `clauses` is the SQL after the table's name.
 * Text in `values` is borrowed for as long as the query is open. */
LntQuery lnt_sql_rows(LntStore *store, const char *table, const char *clauses, LntValues values);

/* Any other query. What it finds is not verified against a checksum. */
LntQuery lnt_sql_query(LntStore *store, const char *sql, LntValues values);

/* Steps to the next row. False after the last, and once the transaction has failed. */
bool lnt_query_next(LntQuery *query);

/* Has SQLite verify the structure of one table or, for NULL, of the whole file. */
void lnt_sql_verify_pages(LntStore *store, const char *table);
