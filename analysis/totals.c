#include "analysis/totals.h"

#include <math.h>

#include "analysis/stats/statistics.h"

static bool is_positive(const LntMover *value)
{
    return value->after > 0 && !(value->before <= 0);
}

static const char *declared_unit(const LntCatalog *catalog, LntId series)
{
    return lnt_catalog_series(catalog, series)->declared.unit;
}

/* Rates and scores do not add up, nor do values in different or unknown units. */
static bool can_be_added(const LntCatalog *catalog, const LntSettings *settings,
                         const GArray *values)
{
    LntId first = g_array_index(values, LntMover, 0).series;
    LntTraits traits = lnt_series_traits(catalog, first, settings);
    const char *common = traits.unit;
    for (guint i = 0; i < values->len; i++) {
        const char *unit = declared_unit(catalog, g_array_index(values, LntMover, i).series);
        if (unit && common && unit != common)
            return false;
        common = unit ? unit : common;
    }
    return !traits.higher_is_better && g_strcmp0(common, LNT_UNIT_UNSTATED) != 0;
}

/* A test's pull is the larger of its effects on the sum and on the geometric mean. */
static void find_movers(LntTotal *total, const GArray *values)
{
    double pulls[LNT_MOVERS];
    for (guint i = 0; i < values->len; i++) {
        const LntMover *value = &g_array_index(values, LntMover, i);
        double pull = fabs((value->after - value->before) / total->sum_before);
        if (is_positive(value))
            pull = fmax(pull, fabs(log(value->after / value->before)) / values->len);
        if (!(pull > 0))
            continue;
        guint32 place = total->n_movers;
        for (; place > 0 && pulls[place - 1] < pull; place--) {
            if (place < LNT_MOVERS) {
                pulls[place] = pulls[place - 1];
                total->movers[place] = total->movers[place - 1];
            }
        }
        if (place < LNT_MOVERS) {
            pulls[place] = pull;
            total->movers[place] = *value;
            total->n_movers = MIN(total->n_movers + 1, LNT_MOVERS);
        }
    }
}

LntTotal lnt_total_of(const LntCatalog *catalog, const LntSettings *settings, const GArray *values)
{
    LntTotal total = {
        .series = g_array_index(values, LntMover, 0).series, .n_tests = values->len, .noise = NAN};
    double log_before = 0, log_after = 0, n_positive = 0;
    for (guint i = 0; i < values->len; i++) {
        const LntMover *value = &g_array_index(values, LntMover, i);
        total.sum_before += value->before;
        total.sum_after += value->after;
        if (is_positive(value)) {
            log_before += log(value->before);
            log_after += log(value->after);
            n_positive++;
        }
    }
    total.geomean_before = n_positive > 0 ? exp(log_before / n_positive) : NAN;
    total.geomean_after = n_positive > 0 ? exp(log_after / n_positive) : NAN;
    if (!can_be_added(catalog, settings, values))
        total.sum_before = total.sum_after = NAN;
    find_movers(&total, values);
    return total;
}

static double median_of(const LntResults *results, LntId series)
{
    const LntCell *cell = lnt_results_measured(results, series);
    return lnt_median(results->samples + cell->first, cell->count);
}

void lnt_totals_between(const LntCatalog *catalog, const LntSettings *settings,
                        const LntResults *before, const LntResults *after, GArray *totals)
{
    g_autoptr(GArray) shared = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (size_t i = 0; i < after->n_cells; i++) {
        LntId series = after->cells[i].series;
        if (lnt_results_measured(before, series) && lnt_results_measured(after, series) &&
            !lnt_test_is_total(catalog, lnt_catalog_series(catalog, series)->test))
            g_array_append_val(shared, series);
    }
    lnt_series_sort(catalog, shared);

    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(LntMover));
    for (guint i = 0; i < shared->len; i++) {
        const LntId *series = &g_array_index(shared, LntId, i);
        LntMover value = {*series, median_of(before, *series), median_of(after, *series)};
        g_array_append_val(values, value);
        if (i + 1 < shared->len && lnt_catalog_series(catalog, series[0])->metric ==
                                       lnt_catalog_series(catalog, series[1])->metric)
            continue;
        LntTotal total = lnt_total_of(catalog, settings, values);
        g_array_append_val(totals, total);
        g_array_set_size(values, 0);
    }
}
