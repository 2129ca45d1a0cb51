#include <stdlib.h>
#include <sys/stat.h>

#include "store/draft.h"
#include "store/sql.h"
#include "store/store.h"

/* Whether `store` holds every batch of the store at `path`, imported at the same moment. */
static bool is_earlier_copy(const char *path, LntStore *store)
{
    g_autoptr(LntStore) copy = lnt_store_open(path, LNT_STORE_READ, NULL);
    if (!copy)
        return false;
    lnt_store_begin_read(store);
    lnt_store_begin_read(copy);
    LntQuery rows = lnt_sql_query(copy, "SELECT machine, id, checksum FROM batches", LNT_NO_VALUES);
    bool held = true;
    while (lnt_query_next(&rows))
        held = held &&
               lnt_sql_number(store,
                              "SELECT 1 FROM batches WHERE machine = ? AND id = ? AND checksum = ?",
                              (LntValues){rows.column, 3});
    held &= lnt_store_end(copy, NULL);
    return lnt_store_end(store, NULL) && held;
}

static bool may_write(const char *path, LntStore *store, const struct stat *source, GError **error)
{
    struct stat target;
    if (stat(path, &target) != 0)
        return true;
    if (target.st_dev == source->st_dev && target.st_ino == source->st_ino)
        return lnt_fail(error, "'%s' is the store itself" LNT_HINT "name another file", path);
    if (S_ISREG(target.st_mode) && (target.st_size == 0 || is_earlier_copy(path, store)))
        return true;
    return lnt_fail(error,
                    "'%s' exists, and is not an earlier backup of this store" LNT_HINT
                    "name another file, or remove that one",
                    path);
}

static bool copy_pages(LntStore *store, const char *path, GError **error)
{
    g_autofree char *draft = lnt_draft_path(path);
    sqlite3 *copy = NULL;
    int code = sqlite3_open_v2(draft, &copy, SQLITE_OPEN_READWRITE, LNT_DRAFT_VFS);
    if (code == SQLITE_OK)
        code = sqlite3_exec(copy, LNT_DRAFT_PRAGMAS, NULL, NULL, NULL);
    lnt_store_begin_read(store);
    if (code == SQLITE_OK && !store->failure) {
        /* In one step, since a write between two steps would start it again. */
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", store->db, "main");
        code = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
        sqlite3_backup_finish(backup);
    }
    sqlite3_close(copy);
    if (code != SQLITE_DONE)
        lnt_store_fail(store, "cannot write '%s': %s" LNT_HINT "check that its disk has room", path,
                       sqlite3_errstr(code));
    return lnt_store_end(store, error);
}

bool lnt_store_backup(LntStore *store, const char *path, GError **error)
{
    struct stat source = {0};
    stat(store->path, &source);
    if (!may_write(path, store, &source, error))
        return false;
    g_auto(LntCheck) check = lnt_store_check(store);
    if (check.problems->len > 0)
        return lnt_fail(error, "%s" LNT_HINT "no backup was written, so that a good one is kept",
                        (const char *)check.problems->pdata[0]);

    g_autofree char *linked = realpath(path, NULL); /* a symbolic link stays one */
    path = linked ? linked : path;
    int draft = lnt_draft_begin(path, error);
    if (draft < 0)
        return false;
    fchmod(draft, (source.st_mode & 0666) | S_IRUSR | S_IWUSR);
    if (copy_pages(store, path, error))
        return lnt_draft_publish(draft, path, error);
    lnt_draft_discard(draft, path);
    return false;
}
