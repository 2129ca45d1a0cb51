/* Hands out a stored machine as a history that reads its batches on demand. */
#include "store/batches.h"
#include "store/experiments.h"

/* Says which run could not be read, as far as the store can still tell. */
static void name_run(const LntBatches *batches, gint64 id, GError **error)
{
    LntStore *store = batches->store;
    g_autofree char *revision = NULL;
    lnt_store_begin_read(store);
    LntQuery rows = lnt_sql_rows(
        store, "runs",
        "WHERE machine = ?1 AND id = (SELECT run FROM batches WHERE machine = ?1 AND id = ?2)",
        LNT_VALUES(lnt_sql_int(batches->machine.id), lnt_sql_int(id)));
    while (lnt_query_next(&rows) && !revision)
        revision = g_strdup(rows.column[2].text);
    lnt_query_clear(&rows);
    if (lnt_store_end(store, NULL) && revision)
        g_prefix_error(error, "cannot read revision '%s' of machine '%s': ", revision,
                       batches->machine.name);
}

static LntResults *load(gpointer source, gint64 id, GError **error)
{
    LntBatches *batches = source;
    lnt_store_begin_read(batches->store);
    g_autoptr(LntResults) results = lnt_batches_read(batches, id);
    if (lnt_store_end(batches->store, error))
        return g_steal_pointer(&results);
    name_run(batches, id, error);
    return NULL;
}

const LntBatches *lnt_history_batches(const LntHistory *history)
{
    return history->load == load ? history->source : NULL;
}

LntHistory *lnt_store_history(LntStore *store, const char *machine, GError **error)
{
    g_autoptr(LntHistory) history = lnt_history_new(machine);
    lnt_store_begin_read(store);
    LntMachine stored = lnt_machine_require(store, machine);
    lnt_machine_read_catalog(store, &stored, history->catalog);
    lnt_machine_read_runs(store, &stored, history);
    lnt_experiments_read(store, &stored, history->experiments);
    if (!lnt_store_end(store, error))
        return NULL;
    history->load = load;
    history->source = lnt_batches_new(store, &stored);
    history->free_source = (GDestroyNotify)lnt_batches_free;
    return g_steal_pointer(&history);
}
