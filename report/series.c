#include "report/series.h"

#include <math.h>

#include "report/phrase.h"

char *lnt_phrase_latest(const LntSeriesView *view)
{
    const LntRunPoint *newest = &view->points[view->n_points - 1];
    LntStatus status = newest->outcome ? newest->outcome->status : LNT_STATUS_PASS;
    return newest->count                  ? lnt_phrase_value(newest->value, view->traits.unit)
           : status == LNT_STATUS_FAIL    ? g_strdup("failed")
           : status == LNT_STATUS_SKIPPED ? g_strdup("skipped")
                                          : g_strdup("not measured");
}

char *lnt_phrase_last_measured(const LntSeriesView *view)
{
    guint end = view->n_points;
    while (end > 0 && view->points[end - 1].count == 0)
        end--;
    if (end == 0 || end == view->n_points)
        return NULL;
    return LNT_PHRASE_JOIN(" at ", lnt_phrase_value(view->points[end - 1].value, view->traits.unit),
                           lnt_phrase_run(view->history, view->first + end - 1));
}

char *lnt_phrase_level_change(const char *name, const LntSeriesView *view)
{
    if (!view)
        return NULL;
    double before = view->since_baseline.before, after = view->since_baseline.after;
    return LNT_PHRASE_JOIN(" ", g_strdup(name), lnt_phrase_levels(before, after, view->traits.unit),
                           lnt_phrase_wrap("(", lnt_phrase_percent(lnt_rise(before, after)), ")"));
}

char *lnt_phrase_trend_noise(const LntTotalView *total)
{
    if (!lnt_total_view_is_within_noise(total))
        return NULL;
    return LNT_PHRASE_JOIN(" of ±", g_strdup("within noise"),
                           lnt_phrase_size(lnt_total_view_noise(total)));
}

char *lnt_phrase_no_movers(const LntSection *section, const LntTotalView *total)
{
    if (total->supplied || isnan(total->main->since_baseline.before) ||
        (total->since_baseline && total->since_baseline->n_movers > 0))
        return NULL;
    return lnt_phrase_wrap("No test has moved by more than its noise since ",
                           lnt_phrase_run(section->history, lnt_section_baseline(section)), ".");
}
