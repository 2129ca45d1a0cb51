/* A trend: its totals at every run, and their levels now against those at its baseline. */
#include <math.h>

#include "analysis/totals.h"
#include "engine/view/parts.h"

/* A total's change since the baseline is more than noise beyond this many standard errors. With
 * enough runs at both ends, that is about the half-width of its band. */
#define NOISE_IN_ERRORS 3

static void free_set(gpointer set)
{
    if (set)
        g_hash_table_unref(set);
}

/* For each run, the set of the series in which a step begins there; or NULL. */
static GPtrArray *list_steps(const LntSection *section, const GArray *raised)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func(free_set);
    g_ptr_array_set_size(steps, (gint)section->last + 1);
    LNT_FOR_EACH (const LntEntry, entry, raised) {
        const LntFinding *finding = &entry->finding;
        if (finding->test == LNT_NO_ID || !lnt_verdict_is_change(finding->verdict) ||
            finding->flags & LNT_FLAG_DRIFT)
            continue;
        gpointer *set = &steps->pdata[finding->since];
        *set = *set ? *set : g_hash_table_new(NULL, NULL);
        g_hash_table_add(*set, GUINT_TO_POINTER(finding->series));
    }
    return steps;
}

/* The LntTotalsSpan since the baseline, and that of each drift. The section gets their totals. */
static GPtrArray *list_spans(LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    GPtrArray *spans = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_totals_span_free);
    LntTotalsSpan *span =
        lnt_totals_span_new(catalog, lnt_section_baseline(section), section->last);
    g_ptr_array_add(spans, span);
    g_hash_table_insert(section->span_totals, NULL, g_array_ref(span->totals));
    LNT_FOR_EACH (LntEntry, entry, section->past) {
        if (!(entry->finding.flags & LNT_FLAG_DRIFT))
            continue;
        span = lnt_totals_span_new(catalog, entry->finding.last_good, entry->finding.raised);
        g_ptr_array_add(spans, span);
        g_hash_table_insert(section->span_totals, entry, g_array_ref(span->totals));
    }
    return spans;
}

/* The span of a drift is known only once the analysis has raised it, so a trend takes the runs
 * through the totals a second time. `metric` is interned, or NULL for all. */
static bool follow_totals(LntSection *section, const GPtrArray *steps, const char *metric,
                          GError **error)
{
    const LntHistory *history = section->history;
    g_autoptr(GArray) tests = lnt_array_new(LntId);
    LntId supplied_test = lnt_catalog_find_test(history->catalog, LNT_TOTAL_TEST);
    g_array_append_vals(tests, &supplied_test, supplied_test != LNT_NO_ID);
    g_autoptr(GArray) supplied = lnt_history_series(history, tests, metric);
    g_autoptr(GPtrArray) spans = list_spans(section);
    g_autoptr(LntTotals) totals = lnt_totals_new(history->catalog, section->report->settings);
    for (LntPosition position = 0; position <= section->last; position++) {
        g_autoptr(LntResults) results = lnt_history_load(history, position, error);
        if (!results)
            return false;
        g_ptr_array_add(section->window, lnt_results_subset(results, history->catalog, supplied));
        lnt_totals_step(totals, results, lnt_triage_restarts(history, position), NULL);
        lnt_totals_get(totals, metric, section->past_totals);
        for (guint i = 0; i < spans->len; i++)
            lnt_totals_span_step(spans->pdata[i], totals, steps->pdata[position]);
    }
    return true;
}

/* Whether a total's move at a run stands out, and is led by a test in which a step begins. Its
 * chart waits for another run before it draws a new level, but the detector has not waited. */
static bool follows_a_step(const LntTotalView *total, guint run, GHashTable *stepped)
{
    const LntTotal *move = total->moves[run];
    return stepped && move && move->n_movers > 0 &&
           g_hash_table_contains(stepped, GUINT_TO_POINTER(move->movers[0].series)) &&
           lnt_move_stands_out(lnt_total_view_move(total, run), total->main);
}

static void compare_levels(const LntTotalView *total, LntSeriesView *view, LntPosition baseline,
                           const GPtrArray *steps)
{
    LntLevels levels = {0};
    double level = NAN;
    for (guint run = 0; run < view->n_points; run++) {
        const LntRunPoint *point = &view->points[run];
        if (!point->count)
            continue;
        lnt_levels_add(&levels, point->value, run > baseline,
                       point->level != level || follows_a_step(total, run, steps->pdata[run]));
        level = point->level;
    }
    view->since_baseline = lnt_levels_compare(&levels);
}

bool lnt_trend_finish(LntSection *section, const GArray *raised, const char *metric, GError **error)
{
    g_autoptr(GPtrArray) steps = list_steps(section, raised);
    if (!follow_totals(section, steps, metric, error))
        return false;
    lnt_section_finish(section);
    LNT_FOR_EACH_POINTER (const LntTotalView, total, section->total_views) {
        if (total->geomean)
            compare_levels(total, total->geomean, lnt_section_baseline(section), steps);
        if (total->sum)
            compare_levels(total, total->sum, lnt_section_baseline(section), steps);
    }
    return true;
}

double lnt_total_view_noise(const LntTotalView *total)
{
    return expm1(NOISE_IN_ERRORS * total->main->since_baseline.error);
}

bool lnt_total_view_is_within_noise(const LntTotalView *total)
{
    return lnt_level_change_is_within(&total->main->since_baseline, NOISE_IN_ERRORS);
}
