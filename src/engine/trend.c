#include "engine/trend.h"

#include "analysis/totals.h"
#include "engine/excerpt.h"
#include "engine/review.h"
#include "engine/walk.h"

typedef struct {
    const LntEngine *engine;
    LntHistory *history;
    const char *metric; /* interned; or NULL for all */
    GHashTable *latest; /* metric -> the last LntResults that had it */
} Gatherer;

static bool is_wanted(const Gatherer *gatherer, LntId series)
{
    return !gatherer->metric ||
           gatherer->metric == lnt_catalog_series(gatherer->history->catalog, series)->metric;
}

/* Appends one metric's total between two runs. False if they share no test of it. */
static bool add_between(const Gatherer *gatherer, const char *metric, const LntResults *before,
                        const LntResults *after, GArray *totals)
{
    const LntCatalog *catalog = gatherer->history->catalog;
    g_autoptr(GArray) all = lnt_totals_new();
    lnt_totals_between(catalog, gatherer->engine->settings, before, after, all);
    const LntTotal *total = lnt_totals_find(all, catalog, metric);
    if (total)
        g_array_append_vals(totals, total, 1);
    return total;
}

/* A metric that the run before lacked is chained to the last run that had it, so that one which is
 * measured only now and then still has a trend. */
static void bridge_gaps(const Gatherer *gatherer, LntResults *results, GArray *totals)
{
    const LntCatalog *catalog = gatherer->history->catalog;
    LntId supplied = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    const char *previous = NULL;
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntSeries *series = lnt_catalog_series(catalog, results->cells[i].series);
        if (series->metric == previous || series->test == supplied ||
            results->outcomes[results->cells[i].outcome].status != LNT_STATUS_PASS)
            continue;
        const char *metric = previous = series->metric;
        const LntResults *latest = g_hash_table_lookup(gatherer->latest, metric);
        if (latest == results || !is_wanted(gatherer, series->id))
            continue;
        if (!lnt_totals_find(totals, catalog, metric) &&
            !(latest && add_between(gatherer, metric, latest, results, totals)))
            add_between(gatherer, metric, results, results, totals);
        g_hash_table_insert(gatherer->latest, (gpointer)metric, lnt_results_ref(results));
    }
}

static GArray *totals_of_run(const Gatherer *gatherer, const LntDetector *detector,
                             LntResults *results)
{
    GArray *totals = lnt_totals_new();
    lnt_detector_totals(detector, totals);
    for (guint i = totals->len; i-- > 0;) {
        if (!is_wanted(gatherer, g_array_index(totals, LntTotal, i).series))
            g_array_remove_index(totals, i);
    }
    bridge_gaps(gatherer, results, totals);
    return totals;
}

static bool add_span(const Gatherer *gatherer, LntPosition from, LntPosition to, GArray *totals,
                     GError **error)
{
    g_autoptr(LntResults) before = lnt_history_load(gatherer->history, from, error);
    g_autoptr(LntResults) after = before ? lnt_history_load(gatherer->history, to, error) : NULL;
    if (after)
        lnt_totals_between(gatherer->history->catalog, gatherer->engine->settings, before, after,
                           totals);
    return after;
}

/* A step is explained by the tests that moved on its first run, and a drift by its whole span. */
static bool add_cause(const Gatherer *gatherer, LntTrend *trend, const LntEntry *entry,
                      GError **error)
{
    const LntFinding *finding = &entry->finding;
    g_autoptr(GArray) span = lnt_totals_new();
    bool drift = finding->flags & LNT_FLAG_DRIFT && finding->last_good != LNT_NO_POSITION;
    if (drift && !add_span(gatherer, finding->last_good, finding->raised, span, error))
        return false;
    const LntTotal *cause = lnt_totals_find(drift ? span : trend->steps->pdata[finding->since],
                                            gatherer->history->catalog, entry->metric);
    g_array_append_vals(trend->causes, cause ? cause : &(LntTotal){0}, 1);
    return true;
}

static bool add_findings(const Gatherer *gatherer, LntTrend *trend, LntSection *section,
                         const GArray *findings, GError **error)
{
    LntId supplied = lnt_catalog_find_test(gatherer->history->catalog, LNT_TOTAL_TEST);
    g_autoptr(LntReview) review = lnt_review_new(gatherer->engine, section, error);
    for (guint i = 0; review && i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        bool on_total = finding->test == LNT_NO_ID || finding->test == supplied;
        bool moved = finding->verdict == LNT_VERDICT_REGRESSED ||
                     finding->verdict == LNT_VERDICT_IMPROVED ||
                     finding->verdict == LNT_VERDICT_ENVIRONMENT;
        if (!on_total || !moved || !is_wanted(gatherer, finding->series))
            continue;
        LntEntry entry = lnt_review_entry(review, finding);
        g_array_append_val(section->past, entry);
        g_array_append_val(section->entries, entry);
        if (!add_cause(gatherer, trend, &entry, error))
            return false;
    }
    return review;
}

static GArray *supplied_series(const LntCatalog *catalog, const char *metric)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(LntId));
    LntId supplied = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    if (supplied != LNT_NO_ID)
        g_array_append_val(tests, supplied);
    return lnt_excerpt_series(catalog, tests, metric);
}

LntTrend *lnt_trend_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                          const char *metric, LntPosition baseline, GError **error)
{
    LntSection *section = lnt_report_add_section(report, history);
    section->last = history->runs->len - 1;
    g_autoptr(LntTrend) trend = lnt_trend_new(section, baseline);
    g_autoptr(LntWalk) walk = lnt_walk_new(engine, history, 0, 0, error);
    if (!walk)
        return NULL;

    g_autoptr(GHashTable) latest =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)lnt_results_unref);
    Gatherer gatherer = {engine, history, g_intern_string(metric), latest};
    g_autoptr(GArray) supplied = supplied_series(history->catalog, metric);
    for (LntPosition position = 0; position <= section->last; position++) {
        LntResults *results = lnt_walk_step(walk, error);
        if (!results)
            return NULL;
        g_ptr_array_add(trend->steps, totals_of_run(&gatherer, lnt_walk_detector(walk), results));
        g_ptr_array_add(section->window, lnt_excerpt_results(results, history->catalog, supplied));
    }
    bool done =
        add_findings(&gatherer, trend, section, lnt_walk_findings(walk), error) &&
        add_span(&gatherer, lnt_trend_baseline(trend), section->last, trend->since_baseline, error);
    return done ? g_steal_pointer(&trend) : NULL;
}
