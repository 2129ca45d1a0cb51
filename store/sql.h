/* Statements with bound values, and rows that carry a checksum. All of it runs in a transaction;
 * see store/connection.h for how it fails. Private to this folder. */
#pragma once

#include <math.h>
#include <string.h>

#include "store/connection.h"

/* The fields that do not go with its type are zero. */
typedef struct {
    int type; /* SQLITE_INTEGER and so on */
    gint64 integer;
    double real;
    const char *text; /* of a blob too */
    size_t size;
} LntValue;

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

/* The same in every release and on every processor. */
guint64 lnt_sql_checksum(LntValues values);

void lnt_sql_run(LntStore *store, const char *sql, LntValues values);

/* The first column of the first row; 0 if there is none. */
gint64 lnt_sql_number(LntStore *store, const char *sql, LntValues values);

/* Each adds a row: all of its columns but the checksum. */
void lnt_sql_insert(LntStore *store, const char *table, LntValues row);
void lnt_sql_replace(LntStore *store, const char *table, LntValues row);

enum { LNT_SQL_MAX_COLUMNS = 24 };

/* Step to its end, or clear it, before the transaction ends. Two queries with the same SQL may not
 * be open at once. */
typedef struct {
    LntStore *store;
    sqlite3_stmt *statement;
    const char *table;                    /* NULL unless rows are verified */
    LntValue column[LNT_SQL_MAX_COLUMNS]; /* of the current row, until the next */
} LntQuery;

void lnt_query_clear(LntQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LntQuery, lnt_query_clear)

/* Whole rows, each verified against its checksum. `clauses` is the SQL after the table's name.
 * Text in `values` is borrowed for as long as the query is open. */
LntQuery lnt_sql_rows(LntStore *store, const char *table, const char *clauses, LntValues values);

/* Any query. Nothing verifies what it finds. */
LntQuery lnt_sql_query(LntStore *store, const char *sql, LntValues values);

bool lnt_query_next(LntQuery *query);

/* Has SQLite verify the structure of one table or, for NULL, of the whole file. */
void lnt_sql_verify_pages(LntStore *store, const char *table);
