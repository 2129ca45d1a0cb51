/* A section's totals: tonight's, each metric's line over the window, and the tests behind them. */
#include <math.h>

#include "analysis/totals.h"
#include "engine/view/parts.h"

enum { MOST_OTHER_MOVES = 5 };

void lnt_total_view_free(LntTotalView *total)
{
    lnt_series_view_free(total->geomean);
    lnt_series_view_free(total->sum);
    g_free(total->moves);
    g_free(total);
}

/* The sums or the geometric means of `moves` as one line. NULL if no run has that figure. */
static LntSeriesView *chain(const LntSection *section, const LntTotal **moves, LntId series,
                            bool sums)
{
    g_autofree double *values = g_new(double, section->window->len);
    double value = NAN;
    for (guint i = section->window->len; i-- > 0;) {
        const LntTotal *move = moves[i];
        values[i] = NAN;
        if (!move)
            continue;
        double after = sums ? move->sum_after : move->geomean_after;
        values[i] = isnan(value) ? after : value;
        value = lnt_undo_move(values[i], sums ? move->sum_before : move->geomean_before, after);
    }
    return isnan(value) ? NULL : lnt_series_view_of_total(section, series, values);
}

static const char *metric_of(const LntSection *section, const LntTotal *total)
{
    return lnt_catalog_series(section->history->catalog, total->series)->metric;
}

/* The total of a metric over the span that is kept under `key`; or NULL. */
static const LntTotal *span_total(const LntSection *section, const LntEntry *key,
                                  const char *metric)
{
    const GArray *totals = g_hash_table_lookup(section->span_totals, key);
    for (guint i = 0; totals && i < totals->len; i++) {
        if (metric_of(section, &g_array_index(totals, LntTotal, i)) == metric)
            return &g_array_index(totals, LntTotal, i);
    }
    return NULL;
}

/* Takes over `moves`, of which at least one is not NULL. */
static void add_computed_total(gpointer metric, gpointer moves, gpointer data)
{
    LntSection *section = data;
    guint newest = section->window->len - 1, latest = newest;
    LntTotalView *total = g_new(LntTotalView, 1);
    *total = (LntTotalView){.moves = moves, .since_baseline = span_total(section, NULL, metric)};
    LNT_FOR_EACH (const LntRunTotal, tonight, section->totals) {
        if (tonight->metric == metric)
            total->tonight = tonight;
    }
    while (!total->moves[latest])
        latest--;
    total->geomean = chain(section, total->moves, total->moves[latest]->series, false);
    total->sum = chain(section, total->moves, total->moves[latest]->series, true);
    /* Where no test is above zero any more, a mean of those that once were would hide the sum. */
    if (total->geomean && total->sum &&
        total->sum->points[newest].count > total->geomean->points[newest].count)
        g_clear_pointer(&total->geomean, lnt_series_view_free);
    total->main = total->geomean ? total->geomean : total->sum;
    if (total->main)
        g_ptr_array_add(section->total_views, total);
    else
        lnt_total_view_free(total);
}

static void add_computed_totals(LntSection *section)
{
    g_autoptr(GHashTable) by_metric = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH (const LntTotal, total, section->past_totals) {
        gpointer metric = (gpointer)metric_of(section, total);
        if (!lnt_section_results(section, total->run))
            continue;
        if (!g_hash_table_contains(by_metric, metric))
            g_hash_table_insert(by_metric, metric, g_new0(const LntTotal *, section->window->len));
        const LntTotal **moves = g_hash_table_lookup(by_metric, metric);
        moves[total->run - section->window_first] = total;
    }
    g_hash_table_foreach(by_metric, add_computed_total, section);
}

static void add_supplied_totals(LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    LntId test = lnt_catalog_find_test(catalog, LNT_TOTAL_TEST);
    LntId id = test == LNT_NO_ID ? LNT_NO_ID : lnt_catalog_series_of(catalog, test);
    for (; id != LNT_NO_ID; id = lnt_catalog_series(catalog, id)->sibling) {
        g_autoptr(LntSeriesView) view = lnt_series_view_new(section, id, G_MAXUINT);
        if (isnan(lnt_series_view_value(view, LNT_NO_POSITION)))
            continue;
        LntTotalView total = {
            .supplied = true, .main = view, .moves = g_new0(const LntTotal *, view->n_points)};
        total.sum = g_steal_pointer(&view);
        g_ptr_array_add(section->total_views, g_memdup2(&total, sizeof total));
    }
}

static int compare_total_views(gconstpointer a, gconstpointer b)
{
    const LntTotalView *left = *(LntTotalView *const *)a, *right = *(LntTotalView *const *)b;
    int order = left->supplied - right->supplied;
    return order ? order : lnt_metric_compare(left->main->metric, right->main->metric);
}

static const LntTotal *prefer_paired(const LntSection *section, const LntTotal *total)
{
    LNT_FOR_EACH (const LntTotal, paired, section->paired_totals) {
        if (paired->series == total->series)
            return paired;
    }
    return total;
}

static bool is_shown_unchanged(const LntSection *section, LntId series)
{
    LNT_FOR_EACH (const LntEntry, entry, section->entries) {
        if (entry->finding.series == series)
            return entry->finding.verdict == LNT_VERDICT_UNCHANGED;
    }
    return false;
}

/* A test that the experiments of `try` found unchanged has moved only by chance. */
static void drop_unchanged_movers(const LntSection *section, LntTotal *total)
{
    guint32 kept = 0;
    for (guint32 i = 0; i < total->n_movers; i++) {
        if (!is_shown_unchanged(section, total->movers[i].series))
            total->movers[kept++] = total->movers[i];
    }
    total->n_movers = kept;
}

static void add_run_totals(LntSection *section)
{
    /* After a failed build, a total would only show that the tests have kept their old values. */
    if (section->attendance.is_unbuilt &&
        section->attendance.missing == section->attendance.expected)
        return;
    LNT_FOR_EACH (const LntTotal, of_runs, section->past_totals) {
        /* A first run is set against LNT_NO_POSITION, which is what 0 - 1 gives. */
        if (of_runs->run != section->last || of_runs->against != section->last - 1)
            continue;
        const LntTotal *figures = prefer_paired(section, of_runs);
        LntRunTotal total = {
            .figures = *figures,
            .metric = metric_of(section, figures),
            .traits = lnt_series_traits(section->history->catalog, figures->series,
                                        section->report->settings),
            .change = figures->geomean_after / figures->geomean_before - 1,
        };
        total.size = figures->is_paired && figures->n_movers == 0
                         ? LNT_MOVE_NOISE
                         : lnt_move_size(total.change, figures->noise, total.traits.min_change);
        if (section->is_paired)
            drop_unchanged_movers(section, &total.figures);
        g_array_append_val(section->totals, total);
    }
}

void lnt_section_add_totals(LntSection *section)
{
    add_run_totals(section);
    add_computed_totals(section);
    add_supplied_totals(section);
    g_ptr_array_sort(section->total_views, compare_total_views);
}

static const LntTotalView *find_total_view(const LntSection *section, const char *metric,
                                           bool supplied)
{
    LNT_FOR_EACH_POINTER (const LntTotalView, total, section->total_views) {
        if (total->main->metric == metric && total->supplied == supplied)
            return total;
    }
    return NULL;
}

const LntTotalView *lnt_section_total_of(const LntSection *section, const LntEntry *entry)
{
    return g_str_equal(entry->test, LNT_TOTAL_TEST)
               ? find_total_view(section, entry->metric, entry->finding.test != LNT_NO_ID)
               : NULL;
}

const LntTotal *lnt_section_cause(const LntSection *section, const LntEntry *entry)
{
    if (!g_str_equal(entry->test, LNT_TOTAL_TEST))
        return NULL;
    if (entry->finding.flags & LNT_FLAG_DRIFT)
        return span_total(section, entry, entry->metric);
    const LntTotalView *total = find_total_view(section, entry->metric, false);
    bool drawn = total && lnt_section_results(section, entry->finding.since);
    return drawn ? total->moves[entry->finding.since - section->window_first] : NULL;
}

double lnt_total_view_move(const LntTotalView *total, guint point)
{
    const LntTotal *move = total->moves[point];
    if (!move)
        return NAN;
    return total->geomean ? move->geomean_after / move->geomean_before - 1
                          : lnt_rise(move->sum_before, move->sum_after);
}

static int compare_moves(gconstpointer a, gconstpointer b, gpointer total)
{
    double left = fabs(lnt_total_view_move(total, *(const guint *)a));
    double right = fabs(lnt_total_view_move(total, *(const guint *)b));
    return LNT_COMPARE(right, left);
}

/* Whether the next run takes back most of the move at a point of a noisy total. */
static bool is_one_odd_run(const LntTotalView *total, guint point)
{
    guint next = point + 1;
    while (next < total->main->n_points && !total->moves[next])
        next++;
    if (!(total->main->band > 0) || next == total->main->n_points)
        return false;
    double away = log1p(lnt_total_view_move(total, point));
    double back = log1p(lnt_total_view_move(total, next));
    return fabs(away + back) < fmin(fabs(away), fabs(back)) / 2;
}

GArray *lnt_total_view_other_moves(const LntTotalView *total)
{
    const LntSeriesView *view = total->main;
    GArray *points = lnt_array_new(guint);
    bool is_return = false;
    for (guint i = 1; i < view->n_points; i++) {
        if (!total->moves[i])
            continue;
        double move = lnt_total_view_move(total, i);
        bool is_large = fabs(move) >= view->traits.min_change && lnt_move_stands_out(move, view);
        bool is_odd = !is_return && is_one_odd_run(total, i);
        if (is_large && !is_odd && !is_return && !lnt_series_view_finding_at(view, view->first + i))
            g_array_append_val(points, i);
        is_return = is_odd && is_large;
    }
    g_array_sort_with_data(points, compare_moves, (gpointer)total);
    return g_array_set_size(points, MIN(points->len, MOST_OTHER_MOVES));
}

const char *lnt_mover_test(const LntMover *mover, const LntCatalog *catalog)
{
    return lnt_catalog_test(catalog, lnt_catalog_series(catalog, mover->series)->test);
}
