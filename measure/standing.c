#include "measure/standing.h"

static void add_open(LntStanding *standing)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    lnt_detector_open(lnt_walk_detector(standing->walk), findings);
    for (guint i = 0; i < findings->len; i++) {
        LntEntry entry =
            lnt_review_entry(standing->review, &g_array_index(findings, LntFinding, i));
        if (!entry.triage && entry.finding.test != LNT_NO_ID)
            g_array_append_val(standing->open, entry);
    }
    if (standing->open->len > 0)
        lnt_entries_rank((LntEntry *)standing->open->data, standing->open->len);
}

LntStanding *lnt_standing_new(const LntEngine *engine, LntHistory *history, GError **error)
{
    g_autoptr(LntStanding) standing = g_new(LntStanding, 1);
    *standing = (LntStanding){
        .engine = engine,
        .history = history,
        .newest = history->runs->len - 1,
        .open = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .report = lnt_report_new(LNT_REPORT_RUN, engine->settings),
        .evidence = g_ptr_array_new_with_free_func(g_free),
        .runs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lnt_results_unref)};
    g_ptr_array_set_size(standing->evidence, (gint)lnt_catalog_n_series(history->catalog));
    LntSection *section = lnt_report_add_section(standing->report, history);
    section->first = section->last = standing->newest;
    standing->review = lnt_review_new(engine, section, error);
    if (standing->review)
        standing->walk = lnt_walk_new(engine, history, standing->newest, standing->newest, error);
    if (!standing->walk || !lnt_walk_step(standing->walk, error))
        return NULL;
    add_open(standing);
    return g_steal_pointer(&standing);
}

void lnt_standing_free(LntStanding *standing)
{
    if (!standing)
        return;
    g_array_unref(standing->open);
    g_hash_table_unref(standing->runs);
    g_ptr_array_unref(standing->evidence);
    lnt_walk_free(standing->walk);
    lnt_review_free(standing->review);
    lnt_report_free(standing->report);
    g_free(standing);
}

const LntResults *lnt_standing_run(LntStanding *standing, LntPosition position, GError **error)
{
    LntResults *results = g_hash_table_lookup(standing->runs, GUINT_TO_POINTER(position));
    if (!results && (results = lnt_history_load(standing->history, position, error)))
        g_hash_table_insert(standing->runs, GUINT_TO_POINTER(position), results);
    return results;
}

const LntEvidence *lnt_standing_evidence(LntStanding *standing, LntId series)
{
    gpointer *known = &standing->evidence->pdata[series];
    LntEvidence evidence;
    if (!*known && lnt_detector_explain(lnt_walk_detector(standing->walk), series, &evidence))
        *known = g_memdup2(&evidence, sizeof evidence);
    return *known;
}

const LntEntry *lnt_standing_worsening(const LntStanding *standing, const char *test,
                                       const char *metric)
{
    g_autofree LntId *main_series = lnt_main_series(standing->history->catalog);
    for (guint i = 0; i < standing->open->len; i++) {
        const LntEntry *entry = &g_array_index(standing->open, LntEntry, i);
        const LntFinding *finding = &entry->finding;
        if ((finding->verdict == LNT_VERDICT_REGRESSED ||
             finding->verdict == LNT_VERDICT_SUSPECT) &&
            g_str_equal(entry->test, test) && entry->last_good && lnt_entry_is_worse(entry) &&
            (metric ? g_str_equal(entry->metric, metric)
                    : finding->series == main_series[finding->test]))
            return entry;
    }
    return NULL;
}

LntId lnt_standing_settled(const LntStanding *standing, const LntExperiment *experiment)
{
    const LntHistory *history = standing->history;
    if (experiment->kind != LNT_EXPERIMENT_RERUN || experiment->conclusion == LNT_CONCLUSION_OPEN ||
        !experiment->revision)
        return LNT_NO_ID;
    const char *test =
        lnt_engine_current_name(standing->engine, history->machine, experiment->test);
    return lnt_catalog_find_series(history->catalog, lnt_catalog_find_test(history->catalog, test),
                                   experiment->metric);
}

LntId *lnt_main_series(const LntCatalog *catalog)
{
    LntId *series = g_new(LntId, lnt_catalog_n_tests(catalog) + 1);
    for (LntId test = 0; test <= lnt_catalog_n_tests(catalog); test++)
        series[test] = LNT_NO_ID;
    for (LntId id = 0; id < lnt_catalog_n_series(catalog); id++) {
        LntId test = lnt_catalog_series(catalog, id)->test;
        series[test] = lnt_series_main(catalog, series[test], id);
    }
    return series;
}
