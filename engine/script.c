#include "engine/script.h"

/* Each maps a position + 1 to a GArray. */
struct LntScript {
    GHashTable *restarts;      /* LntId */
    GHashTable *rerun_results; /* LntRerunResult */
};

static GHashTable *lists_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static GArray *list_at(GHashTable *lists, LntPosition position)
{
    return g_hash_table_lookup(lists, GUINT_TO_POINTER(position + 1));
}

static void add_at(GHashTable *lists, LntPosition position, const void *item, guint size)
{
    if (!list_at(lists, position))
        g_hash_table_insert(lists, GUINT_TO_POINTER(position + 1), g_array_new(FALSE, FALSE, size));
    g_array_append_vals(list_at(lists, position), item, 1);
}

static LntId current_test(const LntEngine *engine, const LntHistory *history, const char *name)
{
    return lnt_catalog_find_test(history->catalog,
                                 lnt_engine_current_name(engine, history->machine, name));
}

static LntPosition position_of(const LntHistory *history, const char *revision)
{
    return revision ? lnt_history_find(history, revision) : LNT_NO_POSITION;
}

static void add_restart(LntScript *script, const LntEngine *engine, const LntHistory *history,
                        const LntTriage *triage)
{
    LntPosition position = lnt_history_find_kept(history, triage->revision);
    LntId test = current_test(engine, history, triage->test);
    if (position == LNT_NO_POSITION || test == LNT_NO_ID)
        return;
    for (LntId id = lnt_catalog_series_of(history->catalog, test); id != LNT_NO_ID;) {
        const LntSeries *series = lnt_catalog_series(history->catalog, id);
        if (!triage->metric || g_str_equal(triage->metric, series->metric))
            add_at(script->restarts, position, &id, sizeof id);
        id = series->sibling;
    }
}

static void add_rerun_result(LntScript *script, const LntEngine *engine, const LntHistory *history,
                             const LntExperiment *experiment)
{
    LntRerunResult result = {
        .series = lnt_catalog_find_series(
            history->catalog, current_test(engine, history, experiment->test), experiment->metric),
        .since = position_of(history, experiment->since),
        .last_good = position_of(history, experiment->last_good),
        .changed = experiment->conclusion == LNT_CONCLUSION_CHANGED,
        .figures = experiment->figures,
    };
    /* A rerun of a run that has been dropped says nothing. */
    LntPosition position = position_of(history, experiment->revision);
    if (position != LNT_NO_POSITION && result.series != LNT_NO_ID && result.since <= position)
        add_at(script->rerun_results, position, &result, sizeof result);
}

LntScript *lnt_script_new(const LntEngine *engine, const LntHistory *history)
{
    LntScript *script = g_new(LntScript, 1);
    *script = (LntScript){lists_new(), lists_new()};
    for (guint i = 0; i < engine->triage->len; i++) {
        const LntTriage *triage = engine->triage->pdata[i];
        if (triage->kind == LNT_TRIAGE_RESTART && lnt_triage_applies(triage, history->machine))
            add_restart(script, engine, history, triage);
    }
    for (guint i = 0; i < history->experiments->len; i++) {
        const LntExperiment *experiment = history->experiments->pdata[i];
        if (experiment->kind == LNT_EXPERIMENT_RERUN &&
            experiment->conclusion != LNT_CONCLUSION_OPEN)
            add_rerun_result(script, engine, history, experiment);
    }
    return script;
}

void lnt_script_free(LntScript *script)
{
    if (!script)
        return;
    g_hash_table_unref(script->restarts);
    g_hash_table_unref(script->rerun_results);
    g_free(script);
}

LntStep lnt_script_step(const LntScript *script, LntPosition position)
{
    const GArray *restarts = list_at(script->restarts, position);
    const GArray *rerun_results = list_at(script->rerun_results, position);
    return (LntStep){
        .restarts = restarts ? (const LntId *)restarts->data : NULL,
        .n_restarts = restarts ? restarts->len : 0,
        .rerun_results = rerun_results ? (const LntRerunResult *)rerun_results->data : NULL,
        .n_rerun_results = rerun_results ? rerun_results->len : 0,
    };
}
