#include "model/trend.h"

LntTrend *lnt_trend_new(const LntSection *section, LntPosition baseline)
{
    LntTrend *trend = g_new(LntTrend, 1);
    *trend = (LntTrend){
        .section = section,
        .steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .causes = lnt_totals_new(),
        .baseline = baseline,
        .since_baseline = lnt_totals_new(),
    };
    return trend;
}

void lnt_trend_free(LntTrend *trend)
{
    if (!trend)
        return;
    g_ptr_array_unref(trend->steps);
    g_array_unref(trend->causes);
    g_array_unref(trend->since_baseline);
    g_free(trend);
}

LntPosition lnt_trend_baseline(const LntTrend *trend)
{
    return trend->baseline == LNT_NO_POSITION ? 0 : trend->baseline;
}

const LntTotal *lnt_trend_cause(const LntTrend *trend, const LntEntry *entry)
{
    return &g_array_index(trend->causes, LntTotal,
                          entry - (const LntEntry *)trend->section->past->data);
}

GArray *lnt_totals_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(LntTotal));
}

const LntTotal *lnt_totals_find(const GArray *totals, const LntCatalog *catalog, const char *metric)
{
    for (guint i = 0; i < totals->len; i++) {
        const LntTotal *total = &g_array_index(totals, LntTotal, i);
        if (lnt_catalog_series(catalog, total->series)->metric == metric)
            return total;
    }
    return NULL;
}

const char *lnt_mover_test(const LntMover *mover, const LntCatalog *catalog)
{
    return lnt_catalog_test(catalog, lnt_catalog_series(catalog, mover->series)->test);
}
