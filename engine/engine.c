#include "engine/engine.h"

#include <string.h>

#include "model/builder.h"
#include "model/order.h"
#include "os/git.h"
#include "store/store.h"

LntEngine *lnt_engine_new(LntStore *store, LntSettings *settings, GError **error)
{
    g_autoptr(LntEngine) engine = g_new(LntEngine, 1);
    *engine = (LntEngine){.store = store, .settings = settings, .now = g_get_real_time()};
    engine->triage = store ? lnt_store_triage(store, error) : g_ptr_array_new();
    engine->renames = g_ptr_array_new();
    for (guint i = 0; engine->triage && i < engine->triage->len; i++) {
        if (((const LntTriage *)engine->triage->pdata[i])->kind == LNT_TRIAGE_RENAME)
            g_ptr_array_add(engine->renames, engine->triage->pdata[i]);
    }
    return engine->triage ? g_steal_pointer(&engine) : NULL;
}

void lnt_engine_free(LntEngine *engine)
{
    if (!engine)
        return;
    g_ptr_array_unref(engine->renames);
    g_clear_pointer(&engine->triage, g_ptr_array_unref);
    lnt_settings_free(engine->settings);
    g_clear_pointer(&engine->store, lnt_store_close);
    g_free(engine);
}

GStrv lnt_engine_machines(const LntEngine *engine, GError **error)
{
    return engine->store ? lnt_store_machines(engine->store, error) : g_new0(char *, 1);
}

static bool sort_runs(const LntEngine *engine, LntHistory *history, GError **error)
{
    g_autoptr(GHashTable) ranks = NULL;
    if (engine->settings->repository && !lnt_history_is_numbered(history)) {
        ranks = lnt_ancestry_ranks(engine->settings->repository, history, error);
        if (!ranks)
            return false;
    }
    lnt_history_sort(history, ranks);
    return true;
}

static bool use_base_units(LntHistory *history, GError **error)
{
    return history->submitted || !lnt_catalog_has_scales(history->catalog) ||
           lnt_history_rename(history, NULL, error);
}

bool lnt_engine_sort(const LntEngine *engine, LntHistory *history, GError **error)
{
    return sort_runs(engine, history, error) && use_base_units(history, error);
}

const char *lnt_engine_current_name(const LntEngine *engine, const char *machine, const char *test)
{
    for (guint i = 0; i < engine->renames->len; i++) {
        const LntTriage *triage = engine->renames->pdata[i];
        if (g_str_equal(triage->test, test) && lnt_triage_applies(triage, machine))
            test = triage->new_name;
    }
    return test;
}

bool lnt_engine_rename(const LntEngine *engine, LntHistory *history, GError **error)
{
    g_autoptr(GHashTable) renames = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < engine->renames->len; i++) {
        const LntTriage *triage = engine->renames->pdata[i];
        if (lnt_triage_applies(triage, history->machine))
            g_hash_table_insert(
                renames, triage->test,
                (char *)lnt_engine_current_name(engine, history->machine, triage->test));
    }
    if (g_hash_table_size(renames) == 0)
        return use_base_units(history, error);
    g_autoptr(GError) clash = NULL;
    if (lnt_history_rename(history, renames, &clash))
        return true;
    return lnt_fail(error,
                    "a rename joins tests that cannot be one on machine '%s': %.*s" LNT_HINT
                    "'lnt-analyze triage' lists the stored renames, and 'triage undo' removes one",
                    history->machine, (int)strcspn(clash->message, "\n"), clash->message);
}

/* Sorted and without dropped runs, but with names and units as they were submitted. */
static LntHistory *stored_runs(const LntEngine *engine, const char *machine, GError **error)
{
    g_autoptr(LntHistory) history = lnt_store_history(engine->store, machine, error);
    if (!history)
        return NULL;
    g_autoptr(GHashTable) dropped = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < engine->triage->len; i++) {
        const LntTriage *triage = engine->triage->pdata[i];
        if (triage->kind == LNT_TRIAGE_DROP && lnt_triage_applies(triage, machine))
            g_hash_table_add(dropped, triage->revision);
    }
    if (g_hash_table_size(dropped) > 0) {
        /* It is sorted again below, since a dropped run's odd name may have changed the order. */
        if (!sort_runs(engine, history, error))
            return NULL;
        lnt_history_drop(history, dropped);
    }
    return sort_runs(engine, history, error) ? g_steal_pointer(&history) : NULL;
}

LntHistory *lnt_engine_history(const LntEngine *engine, const char *machine, GError **error)
{
    g_autoptr(LntHistory) history = stored_runs(engine, machine, error);
    return history && lnt_engine_rename(engine, history, error) ? g_steal_pointer(&history) : NULL;
}

GPtrArray *lnt_engine_histories(const LntEngine *engine, const char *machine, GError **error)
{
    g_auto(GStrv) machines = lnt_store_machines(engine->store, error);
    if (!machines)
        return NULL;
    if (machine && !g_strv_contains((const char *const *)machines, machine)) {
        g_autofree char *known = g_strjoinv("', '", machines);
        return lnt_fail_null(error, "the store has no machine '%s'" LNT_HINT "it has '%s'", machine,
                             known);
    }
    g_autoptr(GPtrArray) histories = lnt_history_array_new();
    for (char **name = machines; *name; name++) {
        if (machine && !g_str_equal(*name, machine))
            continue;
        g_autoptr(LntHistory) history = lnt_engine_history(engine, *name, error);
        if (!history)
            return NULL;
        if (history->runs->len > 0)
            g_ptr_array_add(histories, g_steal_pointer(&history));
    }
    return g_steal_pointer(&histories);
}

/* The positions between a trial's base and its first run. */
typedef struct {
    LntPosition start, end;
} Gap;

static bool is_outside(G_GNUC_UNUSED const LntRun *run, LntPosition position, gpointer data)
{
    const Gap *gap = data;
    return position < gap->start || position >= gap->end;
}

static bool append_runs(LntHistory *history, const LntHistory *trial, GError **error)
{
    g_autoptr(LntIdMap) map = lnt_catalog_merge(history->catalog, trial->catalog, NULL, error);
    for (LntPosition position = 0; map && position < trial->runs->len; position++) {
        const LntRun *run = lnt_history_run(trial, position);
        g_autoptr(LntResults) results = lnt_history_load(trial, position, error);
        if (!results)
            return false;
        lnt_history_append(
            history, run->revision,
            (LntBatch){.time = lnt_run_time(run), .results = lnt_results_renumber(results, map)});
    }
    return map;
}

LntHistory *lnt_engine_trial(const LntEngine *engine, const LntHistory *trial, const char *base,
                             LntPosition *first, GError **error)
{
    g_autoptr(LntHistory) history = stored_runs(engine, trial->machine, error);
    if (!history)
        return NULL;
    Gap gap = {history->runs->len, history->runs->len};
    if (base) {
        LntPosition last = lnt_history_resolve(history, base, error);
        if (last == LNT_NO_POSITION)
            return NULL;
        gap.start = last + 1;
    }
    /* Named while all stored runs are there. A trial run that took the name of a later one would
     * get its triage, reruns and profiles. */
    if (!append_runs(history, trial, error))
        return NULL;
    lnt_history_filter(history, is_outside, &gap);
    *first = gap.start;
    return lnt_engine_rename(engine, history, error) ? g_steal_pointer(&history) : NULL;
}
