#include "engine/view.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"
#include "analysis/totals.h"
#include "engine/levels.h"

enum { MOST_OTHER_MOVES = 5 };

static void free_total_view(gpointer data)
{
    LntTotalView *total = data;
    lnt_series_view_free(total->geomean);
    lnt_series_view_free(total->sum);
    g_free(total->moves);
    g_free(total);
}

static void free_section(gpointer data)
{
    LntSection *section = data;
    g_array_unref(section->entries);
    g_array_unref(section->open);
    g_array_unref(section->triaged);
    g_array_unref(section->totals);
    g_array_unref(section->evidence);
    g_ptr_array_unref(section->window);
    g_array_unref(section->past);
    g_array_unref(section->past_totals);
    g_ptr_array_unref(section->total_views);
    g_hash_table_unref(section->past_by_series);
    g_hash_table_unref(section->span_totals);
    g_string_chunk_free(section->text);
    lnt_history_unref(section->history);
    g_free(section);
}

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings)
{
    LntReport *report = g_new(LntReport, 1);
    *report = (LntReport){.kind = kind,
                          .settings = settings,
                          .sections = g_ptr_array_new_with_free_func(free_section)};
    return report;
}

void lnt_report_free(LntReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->sections);
    g_free(report);
}

LntSection *lnt_report_add_section(LntReport *report, LntHistory *history)
{
    LntSection *section = g_new(LntSection, 1);
    *section = (LntSection){
        .report = report,
        .history = lnt_history_ref(history),
        .entries = lnt_entries_new(),
        .open = lnt_entries_new(),
        .triaged = lnt_entries_new(),
        .totals = g_array_new(FALSE, FALSE, sizeof(LntRunTotal)),
        .evidence = g_array_new(FALSE, FALSE, sizeof(LntEvidence)),
        .window = lnt_results_array_new(),
        .past = lnt_entries_new(),
        .past_totals = g_array_new(FALSE, FALSE, sizeof(LntTotal)),
        .total_views = g_ptr_array_new_with_free_func(free_total_view),
        .baseline = LNT_NO_POSITION,
        .past_by_series =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .span_totals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .text = g_string_chunk_new(256),
    };
    g_ptr_array_add(report->sections, section);
    return section;
}

const LntResults *lnt_section_results(const LntSection *section, LntPosition position)
{
    bool inside = position >= section->window_first &&
                  position - section->window_first < section->window->len;
    return inside ? section->window->pdata[position - section->window_first] : NULL;
}

bool lnt_report_ranks_findings(const LntReport *report)
{
    return report->kind != LNT_REPORT_HISTORY && report->kind != LNT_REPORT_TREND;
}

static LntVerdict gravest_verdict(const LntSection *section)
{
    LntVerdict gravest = LNT_VERDICT_UNCHANGED;
    for (guint i = 0; i < section->entries->len; i++)
        gravest = MIN(gravest, g_array_index(section->entries, LntEntry, i).finding.verdict);
    return gravest;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    return (int)gravest_verdict(*(LntSection *const *)a) -
           (int)gravest_verdict(*(LntSection *const *)b);
}

GPtrArray *lnt_report_by_gravity(const LntReport *report)
{
    GPtrArray *sections = g_ptr_array_new();
    g_ptr_array_extend(sections, report->sections, NULL, NULL);
    g_ptr_array_sort(sections, compare_sections);
    return sections;
}

bool lnt_section_is_trial(const LntSection *section)
{
    return section->last >= section->history->first_trial;
}

bool lnt_section_is_current(const LntSection *section)
{
    const LntHistory *history = section->history;
    return history->load && !lnt_section_is_trial(section) &&
           section->last + 1 == history->runs->len;
}

LntPosition lnt_section_baseline(const LntSection *section)
{
    if (section->report->kind != LNT_REPORT_TREND)
        return MAX(section->last, 1) - 1;
    return section->baseline == LNT_NO_POSITION ? 0 : section->baseline;
}

/* As strcmp, but with the default metric first. */
static int compare_metrics(const char *left, const char *right)
{
    int order = (strcmp(left, LNT_DEFAULT_METRIC) != 0) - (strcmp(right, LNT_DEFAULT_METRIC) != 0);
    return order ? order : strcmp(left, right);
}

static int compare_series(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, *(const LntId *)a);
    const LntSeries *right = lnt_catalog_series(catalog, *(const LntId *)b);
    int order =
        strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
    return order ? order : compare_metrics(left->metric, right->metric);
}

GArray *lnt_section_series(const LntSection *section)
{
    LntCatalog *catalog = section->history->catalog;
    g_autofree bool *seen = g_new0(bool, lnt_catalog_n_series(catalog));
    GArray *series = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (guint run = 0; run < section->window->len; run++) {
        const LntResults *results = section->window->pdata[run];
        for (size_t i = 0; i < results->n_cells; i++) {
            LntId id = results->cells[i].series;
            if (!seen[id])
                g_array_append_val(series, id);
            seen[id] = true;
        }
    }
    g_array_sort_with_data(series, compare_series, catalog);
    return series;
}

/* The LntEntry of `past` on a series, or on the computed totals for LNT_NO_ID. */
static const GPtrArray *past_of(const LntSection *section, LntId series)
{
    static const GPtrArray none = {0};
    const GPtrArray *entries =
        g_hash_table_lookup(section->past_by_series, GUINT_TO_POINTER(series));
    return entries ? entries : &none;
}

static void index_past(LntSection *section)
{
    for (guint i = 0; i < section->past->len; i++) {
        LntEntry *entry = &g_array_index(section->past, LntEntry, i);
        LntId series = entry->finding.test == LNT_NO_ID ? LNT_NO_ID : entry->finding.series;
        gpointer key = GUINT_TO_POINTER(series);
        if (entry->metric && !g_hash_table_contains(section->past_by_series, key))
            g_hash_table_insert(section->past_by_series, key, g_ptr_array_new());
        if (entry->metric)
            g_ptr_array_add(g_hash_table_lookup(section->past_by_series, key), entry);
    }
}

/* A view with no values yet, which has the metric and the traits of `series`. */
static LntSeriesView *view_new(const LntSection *section, LntId series, guint n_points)
{
    const LntCatalog *catalog = section->history->catalog;
    LntSeriesView *view = g_new(LntSeriesView, 1);
    *view = (LntSeriesView){
        .history = section->history,
        .test = LNT_TOTAL_TEST,
        .metric = lnt_catalog_series(catalog, series)->metric,
        .traits = lnt_series_traits(catalog, series, section->report->settings),
        .band = NAN,
        .first = section->window_first + section->window->len - n_points,
        .points = g_new0(LntRunPoint, n_points),
        .n_points = n_points,
        .findings = g_ptr_array_new(),
    };
    return view;
}

void lnt_series_view_free(LntSeriesView *view)
{
    if (!view)
        return;
    g_free(view->points);
    g_ptr_array_unref(view->findings);
    g_free(view);
}

static void start_level(const LntSeriesView *view, bool *starts, LntPosition position)
{
    if (position >= view->first && position - view->first < view->n_points)
        starts[position - view->first] = true;
}

static void start_levels_at_changes(const LntSeriesView *view, bool *starts,
                                    const GPtrArray *entries)
{
    for (guint i = 0; i < entries->len; i++) {
        const LntEntry *entry = entries->pdata[i];
        if (!lnt_verdict_is_change(entry->finding.verdict) || entry->metric != view->metric)
            continue;
        start_level(view, starts, entry->finding.since);
        if (entry->finding.flags & LNT_FLAG_DRIFT)
            start_level(view, starts, entry->finding.raised);
    }
}

/* A level begins at a change of the series or of the whole suite, at a restart, and at the second
 * side of a comparison. `series` is LNT_NO_ID for a computed total. */
static void set_levels(const LntSection *section, LntSeriesView *view, LntId series)
{
    g_autofree bool *starts = g_new(bool, view->n_points);
    for (guint i = 0; i < view->n_points; i++)
        starts[i] = section->report->kind == LNT_REPORT_COMPARE ||
                    lnt_triage_is_restart(section->history, series, view->first + i);
    start_levels_at_changes(view, starts, past_of(section, series));
    start_levels_at_changes(view, starts, past_of(section, LNT_NO_ID));
    lnt_levels_set(view, starts, g_str_equal(view->test, LNT_TOTAL_TEST));
}

/* Runs with the same binary get the same number, however far apart they are. */
static void number_binaries(LntSeriesView *view)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    const LntRunPoint *previous = NULL;
    guint count = 0;
    for (guint i = 0; i < view->n_points; i++) {
        LntRunPoint *point = &view->points[i];
        if (!point->outcome)
            continue;
        const LntIdentity *identity = &point->outcome->identity;
        const guint64 *key =
            &identity->key[identity->key[LNT_HASH_OWN] ? LNT_HASH_OWN : LNT_HASH_GIVEN];
        if (!*key)
            continue;
        if (previous &&
            lnt_identity_compare(previous->outcome->identity, *identity) == LNT_BINARY_SAME) {
            point->binary = previous->binary;
        } else {
            const LntRunPoint *earlier = g_hash_table_lookup(seen, key);
            point->binary = earlier ? earlier->binary : ++count;
        }
        g_hash_table_insert(seen, (gpointer)key, point);
        previous = point;
    }
}

static int compare_raised(gconstpointer a, gconstpointer b)
{
    LntPosition left = (*(const LntEntry *const *)a)->finding.raised;
    LntPosition right = (*(const LntEntry *const *)b)->finding.raised;
    return (left > right) - (left < right);
}

/* A change of the machine is raised once, on the total, but it explains a step of every test. */
static void add_findings(const LntSection *section, LntSeriesView *view, LntId series)
{
    const GPtrArray *on_totals = past_of(section, LNT_NO_ID);
    if (series != LNT_NO_ID)
        g_ptr_array_extend(view->findings, (GPtrArray *)past_of(section, series), NULL, NULL);
    for (guint i = 0; i < on_totals->len; i++) {
        LntEntry *entry = on_totals->pdata[i];
        if (entry->metric == view->metric &&
            (series == LNT_NO_ID || entry->finding.verdict == LNT_VERDICT_ENVIRONMENT))
            g_ptr_array_add(view->findings, entry);
    }
    g_ptr_array_sort(view->findings, compare_raised);
}

LntSeriesView *lnt_series_view_new(const LntSection *section, LntId series, guint most)
{
    const LntCatalog *catalog = section->history->catalog;
    LntId test = lnt_catalog_series(catalog, series)->test;
    LntSeriesView *view = view_new(section, series, MIN(most, section->window->len));
    view->test = lnt_catalog_test(catalog, test);
    for (guint i = 0; i < view->n_points; i++) {
        const LntResults *results = lnt_section_results(section, view->first + i);
        const LntCell *cell = lnt_results_measured(results, series);
        LntRunPoint *point = &view->points[i];
        point->outcome =
            cell ? &results->outcomes[cell->outcome] : lnt_results_outcome(results, test);
        point->samples = cell ? results->samples + cell->first : NULL;
        point->count = cell ? cell->count : 0;
        point->value = lnt_median(point->samples, point->count);
    }
    number_binaries(view);
    add_findings(section, view, series);
    set_levels(section, view, series);
    return view;
}

double lnt_series_view_value(const LntSeriesView *view, LntPosition position)
{
    double value = NAN;
    for (guint i = 0; view && i < view->n_points && (view->first + i <= position || isnan(value));
         i++)
        value = view->points[i].count ? view->points[i].value : value;
    return value;
}

double lnt_series_view_change(const LntSeriesView *view, LntPosition from)
{
    return lnt_rise(lnt_series_view_value(view, from),
                    lnt_series_view_value(view, LNT_NO_POSITION));
}

double lnt_series_view_median(const LntSeriesView *view, guint first, guint end)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = first; i < end; i++) {
        if (view->points[i].count)
            g_array_append_val(values, view->points[i].value);
    }
    return lnt_median((const double *)values->data, values->len);
}

GPtrArray *lnt_series_view_settled(const LntSeriesView *view)
{
    GPtrArray *settled = g_ptr_array_new();
    for (guint i = 0; i < view->findings->len; i++) {
        LntEntry *entry = view->findings->pdata[i];
        if (entry->finding.verdict != LNT_VERDICT_SUSPECT ||
            lnt_series_view_finding_at(view, entry->finding.since) == entry)
            g_ptr_array_add(settled, entry);
    }
    return settled;
}

const LntEntry *lnt_series_view_finding_at(const LntSeriesView *view, LntPosition position)
{
    for (guint i = view->findings->len; i-- > 0;) {
        const LntEntry *entry = view->findings->pdata[i];
        if (entry->finding.since == position)
            return entry;
    }
    return NULL;
}

/* The sums or the geometric means of `moves` as one line. NULL if no run has that figure. */
static LntSeriesView *chain(const LntSection *section, const LntTotal **moves, LntId series,
                            bool sums)
{
    g_autoptr(LntSeriesView) view = view_new(section, series, section->window->len);
    double value = NAN;
    for (guint i = view->n_points; i-- > 0;) {
        const LntTotal *move = moves[i];
        view->points[i].value = NAN;
        if (!move)
            continue;
        double after = sums ? move->sum_after : move->geomean_after;
        value = isnan(value) ? after : value;
        view->points[i] = (LntRunPoint){.value = value, .count = isfinite(value) ? 1 : 0};
        value = lnt_undo_move(value, sums ? move->sum_before : move->geomean_before, after);
    }
    if (isnan(value))
        return NULL;
    add_findings(section, view, LNT_NO_ID);
    set_levels(section, view, LNT_NO_ID);
    return g_steal_pointer(&view);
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
    for (guint i = 0; i < section->totals->len; i++) {
        if (g_array_index(section->totals, LntRunTotal, i).metric == metric)
            total->tonight = &g_array_index(section->totals, LntRunTotal, i);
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
        free_total_view(total);
}

static void add_computed_totals(LntSection *section)
{
    g_autoptr(GHashTable) by_metric = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < section->past_totals->len; i++) {
        const LntTotal *total = &g_array_index(section->past_totals, LntTotal, i);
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
    return order ? order : compare_metrics(left->main->metric, right->main->metric);
}

static void add_run_totals(LntSection *section)
{
    for (guint i = 0; i < section->past_totals->len; i++) {
        const LntTotal *figures = &g_array_index(section->past_totals, LntTotal, i);
        /* On the first run both sides wrap round to LNT_NO_POSITION. */
        if (figures->run != section->last || figures->against != section->last - 1)
            continue;
        LntRunTotal total = {
            .figures = *figures,
            .metric = metric_of(section, figures),
            .traits = lnt_series_traits(section->history->catalog, figures->series,
                                        section->report->settings),
            .change = figures->geomean_after / figures->geomean_before - 1,
        };
        total.size = lnt_move_size(total.change, figures->noise, total.traits.min_change);
        g_array_append_val(section->totals, total);
    }
}

void lnt_section_finish(LntSection *section)
{
    index_past(section);
    add_run_totals(section);
    add_computed_totals(section);
    add_supplied_totals(section);
    g_ptr_array_sort(section->total_views, compare_total_views);
}

static const LntTotalView *find_total_view(const LntSection *section, const char *metric,
                                           bool supplied)
{
    for (guint i = 0; i < section->total_views->len; i++) {
        const LntTotalView *total = section->total_views->pdata[i];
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
    return (left < right) - (left > right);
}

GArray *lnt_total_view_other_moves(const LntTotalView *total)
{
    const LntSeriesView *view = total->main;
    GArray *points = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 1; i < view->n_points; i++) {
        double move = lnt_total_view_move(total, i);
        if (fabs(move) >= view->traits.min_change && lnt_move_stands_out(move, view) &&
            !lnt_series_view_finding_at(view, view->first + i))
            g_array_append_val(points, i);
    }
    g_array_sort_with_data(points, compare_moves, (gpointer)total);
    return g_array_set_size(points, MIN(points->len, MOST_OTHER_MOVES));
}

const char *lnt_mover_test(const LntMover *mover, const LntCatalog *catalog)
{
    return lnt_catalog_test(catalog, lnt_catalog_series(catalog, mover->series)->test);
}
