/* One series over time: its points, its findings and its levels.
 *
 * A level is the median of all samples between two changes. A few tests can move a total for good
 * with no finding on it, so a total also has a noise band, estimated from its own moves, and a new
 * level at each lasting step out of that band. */
#include <math.h>

#include "analysis/levels.h"
#include "analysis/stats/statistics.h"
#include "engine/view/parts.h"

/* With normal noise, a run lies within 1.96 standard deviations of its level 19 times in 20. */
#define BAND_PER_MEDIAN_MOVE (1.96 / LNT_MEDIAN_MOVE)

/* One given move, such as tonight's, is more than noise beyond this many deviations of a move. */
#define NOISE_IN_DEVIATIONS 2
/* A search through all runs finds such moves by chance, so it asks for more: this many half-widths
 * of the band, which are 3.5 deviations of a move. */
#define STEP_IN_BANDS 2.5

LntMoveSize lnt_move_size(double move, double noise, double min_change)
{
    if (noise > 0 && fabs(move) <= NOISE_IN_DEVIATIONS * noise)
        return LNT_MOVE_NOISE;
    return fabs(move) > min_change ? LNT_MOVE_NOTABLE : LNT_MOVE_SMALL;
}

bool lnt_move_stands_out(double move, const LntSeriesView *total)
{
    return fabs(move) > fmax(STEP_IN_BANDS * total->band, 0);
}

/* The runs (guint) that have a value. */
static GArray *measured_runs(const LntSeriesView *view)
{
    GArray *runs = lnt_array_new(guint);
    for (guint run = 0; run < view->n_points; run++) {
        if (view->points[run].count)
            g_array_append_val(runs, run);
    }
    return runs;
}

/* The size of the move between two of `runs`, relative to the first. */
static double move_size(const LntSeriesView *view, const GArray *runs, guint from, guint to)
{
    double before = view->points[g_array_index(runs, guint, from)].value;
    double after = view->points[g_array_index(runs, guint, to)].value;
    return before == after ? 0 : fmin(fabs(after / before - 1), G_MAXDOUBLE);
}

static double estimate_band(const LntSeriesView *view, const GArray *runs)
{
    g_autofree double *moves = g_new(double, runs->len - 1);
    for (guint i = 1; i < runs->len; i++)
        moves[i - 1] = move_size(view, runs, i - 1, i);
    return BAND_PER_MEDIAN_MOVE * lnt_median(moves, runs->len - 1);
}

/* A step lasts if the runs on either side of it agree. With no noise, every move is a step. */
static void find_steps(const LntSeriesView *view, const GArray *runs, bool *starts)
{
    for (guint i = 1; i < runs->len; i++) {
        double size = move_size(view, runs, i - 1, i);
        if (view->band > 0) {
            size = fmin(size, i > 1 ? move_size(view, runs, i - 2, i) : 0);
            size = fmin(size, i + 1 < runs->len ? move_size(view, runs, i - 1, i + 1) : 0);
        }
        starts[g_array_index(runs, guint, i)] |= lnt_move_stands_out(size, view);
    }
}

/* The LntEntry of `past` on a series, or on the computed totals for LNT_NO_ID. A change of the
 * machine that names its tests is also on each of them. */
static const GPtrArray *past_of(const LntSection *section, LntId series)
{
    static const GPtrArray none = {0};
    const GPtrArray *entries =
        g_hash_table_lookup(section->past_by_series, GUINT_TO_POINTER(series));
    return entries ? entries : &none;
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

/* Whether a finding on the computed total is about every series of a view's metric. */
static bool is_of_whole_suite(const LntEntry *entry, const LntSeriesView *view)
{
    return entry->metric == view->metric &&
           (!entry->members || g_str_equal(view->test, LNT_TOTAL_TEST));
}

static void start_levels_at_changes(const LntSection *section, const LntSeriesView *view,
                                    bool *starts, LntId series)
{
    const GPtrArray *past = past_of(section, series);
    LNT_FOR_EACH_POINTER (const LntEntry, entry, past) {
        if (!lnt_verdict_is_change(entry->finding.verdict) ||
            (series == LNT_NO_ID && !is_of_whole_suite(entry, view)))
            continue;
        start_level(view, starts, entry->finding.since);
        if (entry->finding.flags & LNT_FLAG_DRIFT)
            start_level(view, starts, entry->finding.raised);
    }
}

/* A level holds where the series was measured, and where a skip has carried its value forward. */
static void clear_levels_in_gaps(LntSeriesView *view)
{
    bool has_level = false;
    for (LntRunPoint *point = view->points; point < view->points + view->n_points; point++) {
        bool is_skipped = point->outcome && point->outcome->status == LNT_STATUS_SKIPPED;
        has_level = point->count > 0 || (is_skipped && has_level);
        point->level = has_level ? point->level : NAN;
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
    start_levels_at_changes(section, view, starts, series);
    start_levels_at_changes(section, view, starts, LNT_NO_ID);
    g_autoptr(GArray) runs = g_str_equal(view->test, LNT_TOTAL_TEST) ? measured_runs(view) : NULL;
    if (runs && runs->len > LNT_FEWEST_MOVES) {
        view->band = estimate_band(view, runs);
        find_steps(view, runs, starts);
    }
    g_autoptr(GArray) pool = lnt_array_new(double);
    for (guint start = 0, end = 1; end <= view->n_points; end++) {
        const LntRunPoint *point = &view->points[end - 1];
        g_array_append_vals(pool, point->samples ? point->samples : &point->value, point->count);
        if (end < view->n_points && !starts[end])
            continue;
        double level = lnt_median((const double *)pool->data, pool->len);
        for (; start < end; start++)
            view->points[start].level = level;
        g_array_set_size(pool, 0);
    }
    clear_levels_in_gaps(view);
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
    return LNT_COMPARE((*(const LntEntry *const *)a)->finding.raised,
                       (*(const LntEntry *const *)b)->finding.raised);
}

/* A change of the machine is raised once, on the total, but it explains a step of every test
 * that it hit. */
static void add_findings(const LntSection *section, LntSeriesView *view, LntId series)
{
    const GPtrArray *on_totals = past_of(section, LNT_NO_ID);
    if (series != LNT_NO_ID)
        g_ptr_array_extend(view->findings, (GPtrArray *)past_of(section, series), NULL, NULL);
    LNT_FOR_EACH_POINTER (LntEntry, entry, on_totals) {
        if (is_of_whole_suite(entry, view) &&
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

LntSeriesView *lnt_series_view_of_total(const LntSection *section, LntId series,
                                        const double *values)
{
    LntSeriesView *view = view_new(section, series, section->window->len);
    for (guint i = 0; i < view->n_points; i++)
        view->points[i] = (LntRunPoint){.value = values[i], .count = isfinite(values[i]) ? 1 : 0};
    add_findings(section, view, LNT_NO_ID);
    set_levels(section, view, LNT_NO_ID);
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
    g_autoptr(GArray) values = lnt_array_new(double);
    for (guint i = first; i < end; i++) {
        if (view->points[i].count)
            g_array_append_val(values, view->points[i].value);
    }
    return lnt_median((const double *)values->data, values->len);
}

GPtrArray *lnt_series_view_settled(const LntSeriesView *view)
{
    GPtrArray *settled = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (LntEntry, entry, view->findings) {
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
