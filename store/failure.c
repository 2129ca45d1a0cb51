/* Puts SQLite's errors into the user's terms. */
#include <errno.h>

#include "store/connection.h"

void lnt_store_fail_with(LntStore *store, GError *error)
{
    if (store->failure)
        g_error_free(error);
    else
        store->failure = error;
}

void lnt_store_fail(LntStore *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lnt_store_fail_with(store, g_error_new_valist(LNT_ERROR, LNT_ERROR_FAILED, format, arguments));
    va_end(arguments);
}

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
    case SQLITE_ERROR: /* our statements fit an intact file */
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
