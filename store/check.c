/* Verifies a whole store, and copies one that is intact. */
#include <stdlib.h>
#include <sys/stat.h>

#include "store/draft.h"
#include "store/machine.h"

/* The tables that reading every history does not verify. */
static const char *const OTHER_TABLES[] = {"profiles", "triage", "counters", "mail_marks",
                                           "mailed"};

/* Adds the error, if there is one, to the problems without its hint, and clears it. */
static void record(LntCheck *check, GError **error)
{
    if (!*error)
        return;
    const char *message = (*error)->message, *hint = g_strrstr(message, LNT_HINT);
    g_autofree char *line = g_strndup(message, hint ? (gsize)(hint - message) : strlen(message));
    GPtrArray *problems = check->problems;
    if (problems->len == 0 || strcmp(problems->pdata[problems->len - 1], line) != 0)
        g_ptr_array_add(problems, g_steal_pointer(&line));
    g_clear_error(error);
}

static bool verify_table(LntStore *store, const char *table, GError **error)
{
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, table, "", LNT_NO_VALUES);
    while (lnt_query_next(&rows))
        continue;
    return lnt_store_end(store, error);
}

/* The fingerprint of the unpacked batch must be the one that was taken at its import. */
static bool verify_fingerprint(LntStore *store, const LntHistory *history, const LntRun *run,
                               gint64 id, gint64 fingerprint, GError **error)
{
    lnt_store_begin_read(store);
    if (fingerprint != lnt_sql_number(store,
                                      "SELECT digest FROM batches WHERE id = ? AND"
                                      " machine = (SELECT id FROM machines WHERE name = ?)",
                                      LNT_VALUES(lnt_sql_int(id), lnt_sql_text(history->machine))))
        lnt_store_damaged(store, "revision '%s' of machine '%s' is not what was imported",
                          run->revision, history->machine);
    return lnt_store_end(store, error);
}

static void verify_runs(LntStore *store, const LntHistory *history, LntCheck *check)
{
    g_autoptr(LntFingerprinter) fingerprinter = lnt_fingerprinter_new(history->catalog);
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        LNT_FOR_EACH (const LntBatch, batch, run->batches) {
            GError *error = NULL;
            g_autoptr(LntResults) results = lnt_history_load_batch(history, batch, &error);
            if (results && verify_fingerprint(store, history, run, batch->stored_id,
                                              lnt_fingerprint(fingerprinter, results), &error))
                check->samples += results->n_samples;
            record(check, &error);
        }
        check->runs++;
    }
}

LntCheck lnt_store_check(LntStore *store)
{
    LntCheck check = {.problems = g_ptr_array_new_with_free_func(g_free)};
    GError *error = NULL;
    lnt_store_begin_read(store);
    lnt_sql_verify_pages(store, NULL);
    lnt_store_end(store, &error);
    record(&check, &error);
    g_auto(GStrv) machines = lnt_store_all_machines(store, &error);
    record(&check, &error);
    for (; machines && machines[check.machines]; check.machines++) {
        g_autoptr(LntHistory) history = lnt_store_history(store, machines[check.machines], &error);
        record(&check, &error);
        if (history)
            verify_runs(store, history, &check);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(OTHER_TABLES); i++) {
        verify_table(store, OTHER_TABLES[i], &error);
        record(&check, &error);
    }

    /* A damaged cache is cleared, but a store with other damage is not written to. */
    check.cache_damaged = check.problems->len == 0 && !verify_table(store, "checkpoints", NULL);
    if (check.cache_damaged) {
        lnt_store_begin_optional_write(store);
        lnt_sql_run(store, "DELETE FROM checkpoints", LNT_NO_VALUES);
        lnt_store_end(store, NULL);
    }
    return check;
}

void lnt_check_clear(LntCheck *check)
{
    g_clear_pointer(&check->problems, g_ptr_array_unref);
}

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
                              (LntValues){rows.row.column, 3});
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
        /* All pages are copied in one step, since a write between two steps restarts the copy. */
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

    g_autofree char *linked = realpath(path, NULL); /* writes through a symbolic link */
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
