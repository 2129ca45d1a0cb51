#include "engine/trend.h"

#include "analysis/totals.h"
#include "engine/excerpt.h"
#include "engine/review.h"
#include "engine/script.h"
#include "engine/walk.h"

typedef struct {
    const LntEngine *engine;
    LntHistory *history;
    const char *metric; /* interned; or NULL for all */
    LntScript *script;
    GHashTable *latest; /* metric -> 1 + the position of the last run that had it */
} Gatherer;

static bool is_wanted(const Gatherer *gatherer, LntId series)
{
    return !gatherer->metric ||
           gatherer->metric == lnt_catalog_series(gatherer->history->catalog, series)->metric;
}

/* The LntId of the series whose baseline was not restarted after `from` and up to `to`. */
static GArray *unedited_series(const Gatherer *gatherer, LntPosition from, LntPosition to)
{
    LntId count = lnt_catalog_n_series(gatherer->history->catalog);
    g_autofree bool *edited = g_new0(bool, count);
    for (LntPosition position = from + 1; position <= to; position++) {
        LntStep step = lnt_script_step(gatherer->script, position);
        for (size_t i = 0; i < step.n_restarts; i++)
            edited[step.restarts[i]] = true;
    }
    GArray *series = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (LntId id = 0; id < count; id++) {
        if (!edited[id])
            g_array_append_val(series, id);
    }
    return series;
}

/* Appends the LntTotal of `metric`, or of each one for NULL, between two runs. */
static bool add_span(const Gatherer *gatherer, const char *metric, LntPosition from, LntPosition to,
                     GArray *totals, GError **error)
{
    const LntCatalog *catalog = gatherer->history->catalog;
    g_autoptr(LntResults) before = lnt_history_load(gatherer->history, from, error);
    g_autoptr(LntResults) after = before ? lnt_history_load(gatherer->history, to, error) : NULL;
    if (!after)
        return false;
    g_autoptr(GArray) series = unedited_series(gatherer, from, to);
    g_autoptr(LntResults) comparable = lnt_excerpt_results(before, catalog, series);
    g_autoptr(GArray) all = lnt_totals_new();
    lnt_totals_between(catalog, gatherer->engine->settings, comparable, after, all);
    for (guint i = 0; i < all->len; i++) {
        const LntTotal *total = &g_array_index(all, LntTotal, i);
        if (!metric || lnt_catalog_series(catalog, total->series)->metric == metric)
            g_array_append_vals(totals, total, 1);
    }
    return true;
}

/* A metric that the run before lacked is chained to the last run that had it, so that one which is
 * measured only now and then still has a trend. With no test in common there, it stays level. */
static bool bridge_gap(const Gatherer *gatherer, const char *metric, LntPosition position,
                       GArray *totals, GError **error)
{
    guint latest = GPOINTER_TO_UINT(g_hash_table_lookup(gatherer->latest, metric));
    g_hash_table_insert(gatherer->latest, (gpointer)metric, GUINT_TO_POINTER(position + 1));
    const LntPosition starts[] = {latest ? latest - 1 : position, position};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (!lnt_totals_find(totals, gatherer->history->catalog, metric) &&
            !add_span(gatherer, metric, starts[i], position, totals, error))
            return false;
    }
    return true;
}

static bool add_step(const Gatherer *gatherer, LntTrend *trend, const LntDetector *detector,
                     const LntResults *results, GError **error)
{
    const LntCatalog *catalog = gatherer->history->catalog;
    LntPosition position = trend->steps->len;
    GArray *totals = lnt_totals_new();
    g_ptr_array_add(trend->steps, totals);
    lnt_detector_totals(detector, totals);
    for (guint i = totals->len; i-- > 0;) {
        if (!is_wanted(gatherer, g_array_index(totals, LntTotal, i).series))
            g_array_remove_index(totals, i);
    }
    LntId supplied = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    const char *previous = NULL;
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntSeries *series = lnt_catalog_series(catalog, results->cells[i].series);
        if (series->metric == previous || series->test == supplied ||
            !is_wanted(gatherer, series->id) ||
            results->outcomes[results->cells[i].outcome].status != LNT_STATUS_PASS)
            continue;
        previous = series->metric;
        if (!bridge_gap(gatherer, series->metric, position, totals, error))
            return false;
    }
    return true;
}

/* A step is explained by the tests that moved on its first run, and a drift by its whole span. */
static bool add_cause(const Gatherer *gatherer, LntTrend *trend, const LntEntry *entry,
                      GError **error)
{
    const LntFinding *finding = &entry->finding;
    g_autoptr(GArray) span = lnt_totals_new();
    bool drift = finding->flags & LNT_FLAG_DRIFT && finding->last_good != LNT_NO_POSITION;
    if (drift && !add_span(gatherer, NULL, finding->last_good, finding->raised, span, error))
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

    g_autoptr(LntScript) script = lnt_script_new(engine, history);
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    Gatherer gatherer = {engine, history, g_intern_string(metric), script, latest};
    g_autoptr(GArray) supplied = supplied_series(history->catalog, metric);
    for (LntPosition position = 0; position <= section->last; position++) {
        LntResults *results = lnt_walk_step(walk, error);
        if (!results || !add_step(&gatherer, trend, lnt_walk_detector(walk), results, error))
            return NULL;
        g_ptr_array_add(section->window, lnt_excerpt_results(results, history->catalog, supplied));
    }
    bool done = add_findings(&gatherer, trend, section, lnt_walk_findings(walk), error) &&
                add_span(&gatherer, NULL, lnt_trend_baseline(trend), section->last,
                         trend->since_baseline, error);
    return done ? g_steal_pointer(&trend) : NULL;
}
