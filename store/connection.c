/* Opens, recognises and upgrades the file of a store, and begins and ends its transactions. */
#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "store/draft.h"
#include "store/sql.h"

enum {
    BUSY_TIMEOUT_MS = 10 * 60 * 1000, /* far longer than the largest import locks the file */
    OPTIONAL_BUSY_TIMEOUT_MS = 20,    /* long enough for a reader to finish one batch */
};

/* "LNTA", which SQLite keeps at a fixed place in the file's header. */
enum { APPLICATION_ID = 0x4c4e5441, APPLICATION_ID_OFFSET = 68 };
enum { SIGNATURE_SIZE = APPLICATION_ID_OFFSET + sizeof(guint32) };

/* Script N turns format N into format N + 1. */
extern const char lnt_asset_format1_sql[], lnt_asset_format2_sql[];
static const char *const UPGRADES[LNT_STORE_FORMAT] = {lnt_asset_format1_sql,
                                                       lnt_asset_format2_sql};

static void execute(LntStore *store, const char *script)
{
    if (!store->failure)
        lnt_store_accept(store, sqlite3_exec(store->db, script, NULL, NULL, NULL));
}

static void connect_to(LntStore *store, const char *path, const char *vfs)
{
    /* SQLite gives other meanings to names such as ":memory:" and "file:x". */
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                (store->mode == LNT_STORE_CREATE ? SQLITE_OPEN_CREATE : 0);
    if (!lnt_store_accept(store, sqlite3_open_v2(plain, &store->db, flags, vfs)))
        return;
    sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);
    /* With EXTRA, a commit survives a power cut. A small cache will do, since few pages are read
     * twice. */
    execute(store, "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = OFF;"
                   "PRAGMA cell_size_check = ON; PRAGMA trusted_schema = OFF;"
                   "PRAGMA cache_size = 100");
}

static void disconnect(LntStore *store)
{
    g_hash_table_remove_all(store->statements);
    sqlite3_close(g_steal_pointer(&store->db));
    store->format = 0;
}

/* Sets store->format, and fails unless the file is empty or is a whole store that we can read. */
static void identify(LntStore *store)
{
    gint64 application = lnt_sql_number(store, "PRAGMA application_id", LNT_NO_VALUES);
    gint64 format = lnt_sql_number(store, "PRAGMA user_version", LNT_NO_VALUES);
    gint64 page_size = lnt_sql_number(store, "PRAGMA page_size", LNT_NO_VALUES);
    struct stat file = {0};
    if (store->failure || stat(sqlite3_db_filename(store->db, "main"), &file) != 0 ||
        file.st_size == 0)
        return;
    if (application != APPLICATION_ID)
        lnt_store_fail(store,
                       "'%s' is not a store of lnt-analyze" LNT_HINT
                       "name the store with --db; to read a database of LNT, import it",
                       store->path);
    else if (format > LNT_STORE_FORMAT)
        lnt_store_fail(store,
                       "the store '%s' is from a newer release: it has format %d, and this "
                       "release reads up to %d" LNT_HINT "upgrade lnt-analyze",
                       store->path, (int)format, LNT_STORE_FORMAT);
    else if (format < 1)
        lnt_store_damaged(store, "it has no format number");
    else if (file.st_size % page_size != 0)
        lnt_store_damaged(store, "it is cut off");
    else
        store->format = (int)format;
}

/* Runs the script of this format, and those before it that the store lacks. */
static void upgrade(LntStore *store, int format)
{
    for (int next = MIN(store->format + 1, format); next <= format && !store->failure; next++) {
        g_autofree char *stamp = g_strdup_printf(
            "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, next);
        execute(store, UPGRADES[next - 1]);
        execute(store, stamp);
        store->format = next;
    }
}

bool lnt_store_has_table(LntStore *store, const char *table)
{
    /* Another process may have upgraded the store since this one opened it. */
    return store->format &&
           lnt_sql_number(store, "SELECT 1 FROM sqlite_schema WHERE type = 'table' AND name = ?",
                          LNT_VALUES(lnt_sql_text(table)));
}

void lnt_store_need_table(LntStore *store, const char *table)
{
    if (!lnt_store_has_table(store, table))
        upgrade(store, LNT_STORE_FORMAT);
}

static bool is_absent(const char *path)
{
    struct stat file;
    return lstat(path, &file) != 0 && errno == ENOENT;
}

/* Connects to the store's file or, if there is none, to a draft of it. */
static void connect_to_write(LntStore *store)
{
    if (store->mode == LNT_STORE_CREATE && is_absent(store->path))
        store->draft = lnt_draft_begin(store->path, &store->failure);
    if (store->draft >= 0 && is_absent(store->path)) {
        g_autofree char *name = lnt_draft_path(store->path);
        connect_to(store, name, LNT_DRAFT_VFS);
        execute(store, LNT_DRAFT_PRAGMAS);
        return;
    }
    if (store->draft >= 0) /* another process has made the store while we waited */
        lnt_draft_discard(store->draft, store->path);
    store->draft = -1;
    if (!store->failure)
        connect_to(store, store->path, NULL);
}

void lnt_store_begin_read(LntStore *store)
{
    g_mutex_lock(&store->mutex);
    if (!store->db && !is_absent(store->path))
        connect_to(store, store->path, NULL);
    if (!store->db)
        return;
    lnt_sql_run(store, "BEGIN", LNT_NO_VALUES);
    if (store->format == 0)
        identify(store);
}

/* Refuses to write a file that is larger than `ulimit -f` allows. Not even the rollback could be
 * written, and the journal that stayed behind would make later reads fail. */
static void respect_size_limit(LntStore *store)
{
    struct rlimit limit;
    struct stat file;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && stat(store->path, &file) == 0 &&
        (rlim_t)file.st_size > limit.rlim_cur)
        lnt_store_fail(store,
                       "cannot write the store '%s': %s" LNT_HINT
                       "nothing was changed; raise the limit with 'ulimit -f'",
                       store->path, g_strerror(EFBIG));
}

static void begin_write(LntStore *store, int timeout_ms)
{
    g_mutex_lock(&store->mutex);
    if (!store->db)
        connect_to_write(store);
    respect_size_limit(store);
    if (store->failure)
        return;
    sqlite3_busy_timeout(store->db, timeout_ms);
    lnt_sql_run(store, "BEGIN IMMEDIATE", LNT_NO_VALUES);
    identify(store);
    if (store->format == 0)
        upgrade(store, 1);
}

void lnt_store_begin_write(LntStore *store)
{
    begin_write(store, BUSY_TIMEOUT_MS);
}

void lnt_store_begin_optional_write(LntStore *store)
{
    begin_write(store, OPTIONAL_BUSY_TIMEOUT_MS);
}

bool lnt_store_end(LntStore *store, GError **error)
{
    if (store->db)
        lnt_sql_run(store, "COMMIT", LNT_NO_VALUES);
    if (store->failure || store->draft >= 0)
        disconnect(store); /* which rolls back; the next transaction connects again */
    else if (store->db)
        sqlite3_busy_timeout(store->db, BUSY_TIMEOUT_MS);

    if (store->draft >= 0 && store->failure)
        lnt_draft_discard(store->draft, store->path);
    else if (store->draft >= 0)
        lnt_draft_publish(store->draft, store->path, &store->failure);
    store->draft = -1;

    GError *failure = g_steal_pointer(&store->failure);
    g_mutex_unlock(&store->mutex);
    if (!failure)
        return true;
    g_propagate_error(error, failure);
    return false;
}

void lnt_store_end_other(LntStore *store, LntStore *other)
{
    lnt_store_end(other, store->failure ? NULL : &store->failure);
}

bool lnt_store_has_signature(const char *head, size_t size)
{
    static const char magic[] = "SQLite format 3";
    const guint32 id = GUINT32_TO_BE(APPLICATION_ID);
    return size >= SIGNATURE_SIZE && memcmp(head, magic, sizeof magic) == 0 &&
           memcmp(head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}

bool lnt_store_is_ours(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char head[SIGNATURE_SIZE];
    size_t size = fread(head, 1, sizeof head, file);
    fclose(file);
    return lnt_store_has_signature(head, size);
}

static void finalize_statement(gpointer statement)
{
    sqlite3_finalize(statement);
}

LntStore *lnt_store_open(const char *path, LntStoreMode mode, GError **error)
{
    if (!*path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
        return lnt_fail_null(error, "the store '%s' is not a file" LNT_HINT "name one with --db",
                             path);
    g_autoptr(LntStore) store = g_new(LntStore, 1);
    *store = (LntStore){
        .path = g_strdup(path),
        .mode = mode,
        .draft = -1,
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize_statement),
    };
    g_mutex_init(&store->mutex);

    lnt_store_begin_read(store);
    if (store->format == 0 && mode != LNT_STORE_CREATE)
        lnt_store_fail(
            store,
            "there is no store at '%s'%s" LNT_HINT
            "'lnt-analyze run' or 'lnt-analyze import PATH' makes one, and --db names another",
            path, store->db ? ": the file is empty" : "");
    return lnt_store_end(store, error) ? g_steal_pointer(&store) : NULL;
}

void lnt_store_close(LntStore *store)
{
    if (!store)
        return;
    disconnect(store);
    g_hash_table_unref(store->statements);
    g_mutex_clear(&store->mutex);
    g_free(store->path);
    g_free(store);
}
