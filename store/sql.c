/* Runs statements, verifies the checksums of the rows that they find, and records failures. */
#include "store/sql.h"

#include <errno.h>
#include <xxhash.h>

#include "store/bytes.h"

void lnt_store_damaged(LntStore *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lnt_store_fail(store,
                   "the store '%s' is damaged: %s" LNT_HINT
                   "restore a backup; 'lnt-analyze store check' lists all the damage",
                   store->path, what);
}

static void cannot(LntStore *store, const char *verb, const char *cause, const char *hint)
{
    lnt_store_fail(store, "cannot %s the store '%s': %s" LNT_HINT "%s", verb, store->path, cause,
                   hint);
}

/* Puts an error of SQLite into the user's terms. */
static void explain(LntStore *store, int code, int system_error)
{
    static const char make_room[] = "nothing was changed; make room and try again";
    switch (code) {
    case SQLITE_NOTADB:
        lnt_store_fail(store,
                       "'%s' is not a store of lnt-analyze, or its start is damaged" LNT_HINT
                       "name the store with --db",
                       store->path);
        break;
    case SQLITE_CORRUPT:
        lnt_store_damaged(store, "it is cut off, or its pages do not fit together");
        break;
    case SQLITE_ERROR: /* none of our statements fails like this on an intact file */
    case SQLITE_CONSTRAINT:
        lnt_store_damaged(store, "%s", sqlite3_errmsg(store->db));
        break;
    case SQLITE_BUSY:
        cannot(store, "use", "another process keeps it locked", "try again when that has ended");
        break;
    case SQLITE_READONLY:
        cannot(store, "write", "the file or its folder is read-only", "both must be writable");
        break;
    case SQLITE_FULL:
        cannot(store, "write", "the disk is full", make_room);
        break;
    case SQLITE_TOOBIG:
        cannot(store, "write", "a batch or a profile is past SQLite's limit of 1 GB",
               "nothing was changed; import a run of that size in several parts");
        break;
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        if (system_error == ENOSPC || system_error == EDQUOT || system_error == EFBIG)
            cannot(store, "write", g_strerror(system_error), make_room);
        else
            cannot(store, "use", system_error ? g_strerror(system_error) : sqlite3_errstr(code),
                   "check the file, its folder and their permissions");
        break;
    default:
        cannot(store, "use", sqlite3_errstr(code), "nothing was changed");
    }
}

bool lnt_store_accept(LntStore *store, int code)
{
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        /* The connection forgets the cause of a failed commit, but the file remembers it. */
        int system_error = sqlite3_system_errno(store->db);
        if (!system_error && code == SQLITE_IOERR)
            sqlite3_file_control(store->db, "main", SQLITE_FCNTL_LAST_ERRNO, &system_error);
        explain(store, code, system_error);
    }
    return !store->failure;
}

guint lnt_value_choice(LntValue value, const char *const *names, size_t count)
{
    for (guint i = 0; i < count; i++) {
        if (g_strcmp0(value.text, names[i]) == 0)
            return i;
    }
    return 0;
}

guint64 lnt_sql_checksum(LntValues values)
{
    guint64 checksum = 0;
    for (size_t i = 0; i < values.count; i++) {
        const LntValue *value = &values.items[i];
        guint64 content = value->text ? XXH3_64bits(value->text, value->size)
                                      : (guint64)value->integer ^ lnt_double_bits(value->real);
        checksum = lnt_mix(lnt_mix(checksum + (guint64)value->type) ^ content);
    }
    return checksum;
}

static int bind(sqlite3_stmt *statement, int index, const LntValue *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, value->text, value->size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value->text, value->size, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

/* NULL once the transaction has failed. */
static sqlite3_stmt *prepare(LntStore *store, const char *sql, LntValues values)
{
    if (store->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);
    if (!statement) {
        if (!lnt_store_accept(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL)))
            return NULL;
        g_hash_table_insert(store->statements, g_strdup(sql), statement);
    }
    for (size_t i = 0; i < values.count; i++)
        lnt_store_accept(store, bind(statement, (int)i + 1, &values.items[i]));
    return store->failure ? NULL : statement;
}

gint64 lnt_sql_number(LntStore *store, const char *sql, LntValues values)
{
    sqlite3_stmt *statement = prepare(store, sql, values);
    if (!statement)
        return 0;
    int code = sqlite3_step(statement);
    lnt_store_accept(store, code);
    gint64 number = code == SQLITE_ROW ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return number;
}

void lnt_sql_run(LntStore *store, const char *sql, LntValues values)
{
    lnt_sql_number(store, sql, values);
}

static void put(LntStore *store, const char *verb, const char *table, LntValues row)
{
    g_assert(row.count < LNT_SQL_MAX_COLUMNS);
    LntValue columns[LNT_SQL_MAX_COLUMNS];
    char marks[2 * LNT_SQL_MAX_COLUMNS] = "";
    for (size_t i = 0; i < row.count; i++) {
        columns[i] = row.items[i];
        marks[2 * i] = '?';
        marks[2 * i + 1] = ',';
    }
    columns[row.count] = lnt_sql_int((gint64)lnt_sql_checksum(row));
    g_autofree char *sql = g_strconcat(verb, " INTO ", table, " VALUES (", marks, "?)", NULL);
    lnt_sql_run(store, sql, (LntValues){columns, row.count + 1});
}

void lnt_sql_insert(LntStore *store, const char *table, LntValues row)
{
    /* Without OR FAIL, SQLite keeps a second journal so that it could undo this row alone. */
    put(store, "INSERT OR FAIL", table, row);
}

void lnt_sql_replace(LntStore *store, const char *table, LntValues row)
{
    put(store, "REPLACE", table, row);
}

LntQuery lnt_sql_query(LntStore *store, const char *sql, LntValues values)
{
    return (LntQuery){.store = store,
                      .statement = store->format ? prepare(store, sql, values) : NULL};
}

LntQuery lnt_sql_rows(LntStore *store, const char *table, const char *clauses, LntValues values)
{
    g_autofree char *sql = g_strconcat("SELECT * FROM ", table, " ", clauses, NULL);
    LntQuery query = lnt_sql_query(store, sql, values);
    query.table = table;
    return query;
}

void lnt_query_clear(LntQuery *query)
{
    sqlite3_reset(g_steal_pointer(&query->statement));
}

static void read_value(sqlite3_value *from, LntValue *value)
{
    *value = (LntValue){.type = sqlite3_value_type(from)};
    if (value->type == SQLITE_INTEGER) {
        value->integer = sqlite3_value_int64(from);
    } else if (value->type == SQLITE_FLOAT) {
        value->real = sqlite3_value_double(from);
    } else if (value->type != SQLITE_NULL) {
        const void *bytes =
            value->type == SQLITE_TEXT ? sqlite3_value_text(from) : sqlite3_value_blob(from);
        value->text = bytes ? bytes : "";
        value->size = bytes ? (size_t)sqlite3_value_bytes(from) : 0;
    }
}

bool lnt_query_next(LntQuery *query)
{
    if (!query->statement || query->store->failure)
        return false;
    int code = sqlite3_step(query->statement);
    if (!lnt_store_accept(query->store, code) || code != SQLITE_ROW) {
        lnt_query_clear(query);
        return false;
    }
    int count = MIN(sqlite3_column_count(query->statement), LNT_SQL_MAX_COLUMNS);
    for (int i = 0; i < count; i++)
        read_value(sqlite3_column_value(query->statement, i), &query->row.column[i]);
    LntValues content = {query->row.column, (size_t)count - 1};
    if (query->table &&
        lnt_sql_checksum(content) != (guint64)query->row.column[content.count].integer)
        lnt_store_damaged(query->store, "a row of the table '%s' does not match its checksum",
                          query->table);
    return !query->store->failure;
}

void lnt_sql_verify_pages(LntStore *store, const char *table)
{
    g_autofree char *sql = g_strdup_printf("PRAGMA integrity_check(%s)", table ? table : "1");
    g_auto(LntQuery) rows = lnt_sql_query(store, sql, LNT_NO_VALUES);
    while (lnt_query_next(&rows)) {
        const char *verdict = rows.row.column[0].text ? rows.row.column[0].text : "";
        const char *last_line = strrchr(verdict, '\n');
        if (strcmp(verdict, "ok") != 0)
            lnt_store_damaged(store, "SQLite finds: %s", last_line ? last_line + 1 : verdict);
    }
}
