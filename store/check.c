#include "store/store.h"

#include "store/digest.h"
#include "store/sql.h"

/* Those that reading the histories does not cover. */
static const char *const OTHER_TABLES[] = {"profiles", "triage", "counters", "mail_marks",
                                           "mailed"};

/* Takes over the error, if there is one. */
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

static bool verify_pages(LntStore *store, GError **error)
{
    lnt_store_begin_read(store);
    lnt_sql_verify_pages(store, NULL);
    return lnt_store_end(store, error);
}

static bool verify_table(LntStore *store, const char *table, GError **error)
{
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(store, table, "", LNT_NO_VALUES);
    while (lnt_query_next(&rows))
        continue;
    return lnt_store_end(store, error);
}

/* Unpacking a batch must give what was imported. */
static bool verify_digest(LntStore *store, const LntHistory *history, const LntRun *run, gint64 id,
                          gint64 digest, GError **error)
{
    lnt_store_begin_read(store);
    if (digest != lnt_sql_number(store,
                                 "SELECT digest FROM batches WHERE id = ? AND"
                                 " machine = (SELECT id FROM machines WHERE name = ?)",
                                 LNT_VALUES(lnt_sql_int(id), lnt_sql_text(history->machine))))
        lnt_store_damaged(store, "revision '%s' of machine '%s' is not what was imported",
                          run->revision, history->machine);
    return lnt_store_end(store, error);
}

static void verify_runs(LntStore *store, const LntHistory *history, LntCheck *check)
{
    g_autoptr(LntDigester) digester = lnt_digester_new(history->catalog);
    for (LntPosition position = 0; position < history->runs->len; position++) {
        const LntRun *run = lnt_history_run(history, position);
        for (guint i = 0; i < run->batches->len; i++) {
            const LntBatch *batch = &g_array_index(run->batches, LntBatch, i);
            GError *error = NULL;
            g_autoptr(LntResults) results = lnt_history_load_batch(history, batch, &error);
            if (results && verify_digest(store, history, run, batch->stored_id,
                                         lnt_digest(digester, results), &error))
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
    verify_pages(store, &error);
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

    /* A store with other damage is left exactly as it is. */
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
