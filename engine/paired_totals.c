#include "engine/paired_totals.h"

#include <math.h>

#include "analysis/detector.h"

static void add_pair(GHashTable *pairs, LntId series, LntPairedMove pair)
{
    g_hash_table_insert(pairs, GUINT_TO_POINTER(series), g_memdup2(&pair, sizeof pair));
}

static void add_comparisons(const LntAnalysis *analysis, GHashTable *pairs)
{
    const LntHistory *history = analysis->history;
    LNT_FOR_EACH_POINTER (const LntExperiment, one, history->experiments) {
        double before = one->figures.before, after = before * (1 + one->figures.change);
        if (one->kind != LNT_EXPERIMENT_COMPARE || !isfinite(after) ||
            lnt_history_find(history, one->since) != analysis->last)
            continue;
        LntId series = lnt_triage_find_series(history, one->test, one->metric);
        if (series != LNT_NO_ID)
            add_pair(pairs, series,
                     (LntPairedMove){before, after, one->conclusion == LNT_CONCLUSION_CHANGED});
    }
}

static void add_controls(const LntAnalysis *analysis, const LntResults *results, GHashTable *pairs)
{
    for (const LntCell *cell = results->cells; cell < results->cells + results->n_cells; cell++) {
        if (g_hash_table_contains(pairs, GUINT_TO_POINTER(cell->series)) ||
            !lnt_detector_is_control(analysis->detector, cell->series))
            continue;
        double value = lnt_detector_median(analysis->detector, cell->series);
        add_pair(pairs, cell->series, (LntPairedMove){value, value, false});
    }
}

bool lnt_paired_totals_add(LntAnalysis *analysis, const LntTotals *totals, GError **error)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    add_comparisons(analysis, pairs);
    /* On a night when no test has changed, only the settings show that `run` does the measuring. */
    if (g_hash_table_size(pairs) == 0 && analysis->engine->settings->recipe.benchmarks->len == 0)
        return true;
    const LntResults *results = lnt_analysis_run(analysis, analysis->last, error);
    if (!results)
        return false;
    add_controls(analysis, results, pairs);
    lnt_totals_get_paired(totals, pairs, analysis->paired_totals);
    return true;
}
