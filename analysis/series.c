#include "analysis/series.h"

#include <string.h>

bool lnt_metric_is_size(const char *metric)
{
    return strcasestr(metric, "size") && !strcasestr(metric, "resident") &&
           !strcasestr(metric, "heap") && !strcasestr(metric, "mem") && !strcasestr(metric, "rss");
}

bool lnt_unit_is_time(const char *unit)
{
    return g_strcmp0(unit, LNT_UNIT_SECONDS) == 0;
}

bool lnt_test_is_total(const LntCatalog *catalog, LntId test)
{
    return strcmp(lnt_catalog_test(catalog, test), LNT_TOTAL_TEST) == 0;
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, *(const LntId *)a);
    const LntSeries *right = lnt_catalog_series(catalog, *(const LntId *)b);
    if (left->metric != right->metric)
        return strcmp(left->metric, right->metric);
    return strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
}

void lnt_series_sort(const LntCatalog *catalog, GArray *series)
{
    g_array_sort_with_data(series, compare_names, (gpointer)catalog);
}

LntId lnt_series_main(const LntCatalog *catalog, LntId a, LntId b)
{
    if (a == LNT_NO_ID || b == LNT_NO_ID)
        return MIN(a, b);
    const char *left = lnt_catalog_series(catalog, a)->metric;
    const char *right = lnt_catalog_series(catalog, b)->metric;
    if (strcmp(right, LNT_DEFAULT_METRIC) == 0)
        return b;
    return strcmp(left, LNT_DEFAULT_METRIC) == 0 || strcmp(left, right) < 0 ? a : b;
}
