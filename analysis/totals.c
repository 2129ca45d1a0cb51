#include "analysis/totals.h"

#include <math.h>
#include <string.h>

#include "analysis/stats/statistics.h"

/* A test is named as the cause of a span's move if its levels differ by this many standard errors.
 * The bar is high because every test is asked, but low where a change is known anyway. */
#define ERRORS_OF_A_MOVER 5
#define ERRORS_OF_A_KNOWN_MOVER 2

/* A series' value in the last two runs that had it, measured or skipped. */
typedef struct {
    double value, previous_value;
    LntPosition run, previous_run; /* or LNT_NO_POSITION */
    bool seen;                     /* it is in `order`; all else is meaningless until then */
} Recent;

struct LntTotals {
    const LntCatalog *catalog;
    const LntSettings *settings;
    LntPosition n_runs;
    GArray *recent;  /* Recent, by series */
    GArray *failing; /* bool, by test: whether it failed when it last ran */
    /* The LntId of the series by metric, then by first run, then by name. Adding in this order
     * makes the last digit of a sum independent of how the series are numbered. */
    GArray *order;
};

LntTotals *lnt_totals_new(const LntCatalog *catalog, const LntSettings *settings)
{
    LntTotals *totals = g_new(LntTotals, 1);
    *totals = (LntTotals){catalog,
                          settings,
                          0,
                          g_array_new(FALSE, TRUE, sizeof(Recent)),
                          g_array_new(FALSE, TRUE, sizeof(bool)),
                          lnt_array_new(LntId)};
    return totals;
}

void lnt_totals_free(LntTotals *totals)
{
    if (!totals)
        return;
    g_array_unref(totals->recent);
    g_array_unref(totals->failing);
    g_array_unref(totals->order);
    g_free(totals);
}

static Recent *recent_of(const LntTotals *totals, LntId series)
{
    return &g_array_index(totals->recent, Recent, series);
}

static const char *metric_of(const LntCatalog *catalog, LntId series)
{
    return lnt_catalog_series(catalog, series)->metric;
}

static int compare_metrics(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(metric_of(catalog, *(const LntId *)a), metric_of(catalog, *(const LntId *)b));
}

static bool *failing_of(const LntTotals *totals, LntId series)
{
    return &g_array_index(totals->failing, bool, lnt_catalog_series(totals->catalog, series)->test);
}

static void fit_catalog(LntTotals *totals)
{
    g_array_set_size(totals->recent, lnt_catalog_n_series(totals->catalog));
    g_array_set_size(totals->failing, lnt_catalog_n_tests(totals->catalog));
}

static void add_new_series(LntTotals *totals, const LntResults *results)
{
    fit_catalog(totals);
    g_autoptr(GArray) added = lnt_array_new(LntId);
    for (const LntCell *cell = results->cells; cell < results->cells + results->n_cells; cell++) {
        Recent *recent = recent_of(totals, cell->series);
        if (recent->seen)
            continue;
        *recent = (Recent){NAN, NAN, LNT_NO_POSITION, LNT_NO_POSITION, .seen = true};
        if (!lnt_test_is_total(totals->catalog, results->outcomes[cell->outcome].test))
            g_array_append_val(added, cell->series);
    }
    if (added->len == 0)
        return;
    lnt_series_sort(totals->catalog, added);
    g_array_append_vals(totals->order, added->data, added->len);
    g_array_sort_with_data(totals->order, compare_metrics, (gpointer)totals->catalog); /* stable */
}

static void advance(Recent *recent, double value, LntPosition run)
{
    *recent = (Recent){value, recent->value, run, recent->run, .seen = true};
}

/* The series of one metric: a part of `order`. */
typedef struct {
    const LntId *series;
    guint count;
} Metric;

/* Moves on to the next metric, from one that starts as zero. False after the last. */
static bool next_metric(const LntTotals *totals, Metric *metric)
{
    const LntId *first = (const LntId *)totals->order->data;
    guint start = metric->series ? (guint)(metric->series - first) + metric->count : 0, end = start;
    while (end < totals->order->len &&
           metric_of(totals->catalog, first[end]) == metric_of(totals->catalog, first[start]))
        end++;
    *metric = (Metric){end > start ? first + start : NULL, end - start};
    return metric->count > 0;
}

static bool has_status(const LntTotals *totals, const LntResults *results, LntId series,
                       LntStatus status)
{
    const LntOutcome *outcome =
        lnt_results_outcome(results, lnt_catalog_series(totals->catalog, series)->test);
    return outcome && outcome->status == status;
}

/* A skipped test keeps its value, unless it failed when it last ran. Where the tests that passed
 * all went without the metric, the run did not measure it, and nothing is carried into the run. */
static void carry_forward(LntTotals *totals, const LntResults *results, Metric metric)
{
    bool measured = false, any_passed = false;
    for (guint i = 0; i < metric.count && !measured; i++) {
        measured = recent_of(totals, metric.series[i])->run == totals->n_runs;
        any_passed |= has_status(totals, results, metric.series[i], LNT_STATUS_PASS);
    }
    for (guint i = 0; i < metric.count && (measured || !any_passed); i++) {
        Recent *recent = recent_of(totals, metric.series[i]);
        if (has_status(totals, results, metric.series[i], LNT_STATUS_SKIPPED) &&
            !*failing_of(totals, metric.series[i]) && !isnan(recent->value))
            advance(recent, recent->value, totals->n_runs);
    }
}

/* Forgets the series that had a value in one run only, long ago, if their metric is still measured.
 * Names that change every night would otherwise pile up. */
static void forget_passing_series(LntTotals *totals)
{
    guint kept = 0;
    for (Metric metric = {0}; next_metric(totals, &metric);) {
        bool measured = false;
        for (guint i = 0; i < metric.count && !measured; i++)
            measured = recent_of(totals, metric.series[i])->run == totals->n_runs;
        for (guint i = 0; measured && i < metric.count; i++) {
            Recent *recent = recent_of(totals, metric.series[i]);
            recent->seen = recent->previous_run != LNT_NO_POSITION ||
                           recent->run == LNT_NO_POSITION ||
                           totals->n_runs - recent->run <= LNT_GRACE_RUNS;
        }
    }
    LNT_FOR_EACH (const LntId, series, totals->order) {
        if (recent_of(totals, *series)->seen)
            g_array_index(totals->order, LntId, kept++) = *series;
    }
    g_array_set_size(totals->order, kept);
}

void lnt_totals_step(LntTotals *totals, const LntResults *results, const GArray *restarts,
                     const LntDetector *detector)
{
    add_new_series(totals, results);
    for (guint i = 0; restarts && i < restarts->len; i++)
        recent_of(totals, g_array_index(restarts, LntId, i))->value = NAN;
    for (const LntCell *cell = results->cells; cell < results->cells + results->n_cells; cell++) {
        if (results->outcomes[cell->outcome].status == LNT_STATUS_PASS)
            advance(recent_of(totals, cell->series),
                    detector ? lnt_detector_median(detector, cell->series)
                             : lnt_median(results->samples + cell->first, cell->count),
                    totals->n_runs);
    }
    bool any_skipped = false;
    for (size_t i = 0; i < results->n_outcomes; i++) {
        const LntOutcome *outcome = &results->outcomes[i];
        if (outcome->status == LNT_STATUS_SKIPPED)
            any_skipped = true;
        else
            g_array_index(totals->failing, bool, outcome->test) =
                outcome->status == LNT_STATUS_FAIL;
    }
    for (Metric metric = {0}; any_skipped && next_metric(totals, &metric);)
        carry_forward(totals, results, metric);
    if (totals->n_runs % LNT_GRACE_RUNS == 0)
        forget_passing_series(totals);
    totals->n_runs++;
}

/* Sets `moves` to the LntMover of each test that the last run shares with the metric's run before
 * it, and returns that run. If it shares none, they are all its tests, with NAN before. */
static LntPosition find_moves(const LntTotals *totals, Metric metric, GArray *moves)
{
    LntPosition run = totals->n_runs - 1, after_previous = 0;
    for (guint i = 0; i < metric.count; i++) {
        const Recent *recent = recent_of(totals, metric.series[i]);
        LntPosition previous = recent->run == run ? recent->previous_run : recent->run;
        after_previous = MAX(after_previous, previous + 1); /* LNT_NO_POSITION + 1 is 0 */
    }
    g_array_set_size(moves, 0);
    for (guint i = 0; i < metric.count; i++) {
        const Recent *recent = recent_of(totals, metric.series[i]);
        LntMover move = {metric.series[i], recent->previous_value, recent->value};
        if (recent->run == run && recent->previous_run + 1 == after_previous && !isnan(move.before))
            g_array_append_val(moves, move);
    }
    if (moves->len > 0)
        return after_previous - 1;
    for (guint i = 0; i < metric.count; i++) {
        const Recent *recent = recent_of(totals, metric.series[i]);
        LntMover move = {metric.series[i], NAN, recent->value};
        if (recent->run == run)
            g_array_append_val(moves, move);
    }
    return LNT_NO_POSITION;
}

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
    LNT_FOR_EACH (const LntMover, mover, values) {
        const char *unit = declared_unit(catalog, mover->series);
        if (unit && common && unit != common)
            return false;
        common = unit ? unit : common;
    }
    return !traits.higher_is_better && g_strcmp0(common, LNT_UNIT_UNSTATED) != 0;
}

/* Whether one test pulls a total further than another. The geometric mean is what a total shows
 * first, so ratios decide. Tests that have none move only the sum, and come after the others. */
static bool pulls_further(const LntMover *one, const LntMover *other)
{
    if (is_positive(one) != is_positive(other))
        return is_positive(one);
    return is_positive(one)
               ? fabs(log(one->after / one->before)) > fabs(log(other->after / other->before))
               : fabs(one->after - one->before) > fabs(other->after - other->before);
}

static void find_movers(LntTotal *total, const GArray *values)
{
    LNT_FOR_EACH (const LntMover, value, values) {
        if (!(fabs(value->after - value->before) > 0))
            continue;
        guint32 place = total->n_movers;
        for (; place > 0 && pulls_further(value, &total->movers[place - 1]); place--) {
            if (place < LNT_MOVERS)
                total->movers[place] = total->movers[place - 1];
        }
        if (place < LNT_MOVERS) {
            total->movers[place] = *value;
            total->n_movers = MIN(total->n_movers + 1, LNT_MOVERS);
        }
    }
}

/* Appends the total of `values`, the LntMover of one metric, unless there are none. */
static void add_total(const LntTotals *totals, const GArray *values, LntPosition against,
                      GArray *out)
{
    if (values->len == 0)
        return;
    LntTotal total = {.series = g_array_index(values, LntMover, 0).series,
                      .run = totals->n_runs - 1,
                      .against = against,
                      .n_tests = values->len,
                      .noise = NAN};
    double log_before = 0, log_after = 0, n_positive = 0;
    LNT_FOR_EACH (const LntMover, value, values) {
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
    if (!can_be_added(totals->catalog, totals->settings, values))
        total.sum_before = total.sum_after = NAN;
    find_movers(&total, values);
    g_array_append_val(out, total);
}

void lnt_totals_get(const LntTotals *totals, const char *only, GArray *out)
{
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    for (Metric metric = {0}; next_metric(totals, &metric);) {
        if (only && only != metric_of(totals->catalog, *metric.series))
            continue;
        LntPosition against = find_moves(totals, metric, moves);
        add_total(totals, moves, against, out);
    }
}

typedef struct {
    LntId series;
    bool failing;
    Recent recent;
} Saved;

GBytes *lnt_totals_save(const LntTotals *totals)
{
    Saved *saved = g_new0(Saved, totals->order->len);
    for (guint i = 0; i < totals->order->len; i++) {
        saved[i].series = g_array_index(totals->order, LntId, i);
        saved[i].failing = *failing_of(totals, saved[i].series);
        saved[i].recent = *recent_of(totals, saved[i].series);
    }
    return g_bytes_new_take(saved, totals->order->len * sizeof *saved);
}

bool lnt_totals_load(LntTotals *totals, GBytes *saved, LntPosition n_runs)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(saved, &size);
    fit_catalog(totals);
    for (gsize at = 0; at + sizeof(Saved) <= size; at += sizeof(Saved)) {
        Saved one;
        memcpy(&one, bytes + at, sizeof one);
        if (one.series >= totals->recent->len)
            return false;
        g_array_append_val(totals->order, one.series);
        *failing_of(totals, one.series) = one.failing;
        *recent_of(totals, one.series) = one.recent;
    }
    totals->n_runs = n_runs;
    return size % sizeof(Saved) == 0;
}

LntTotalsSpan *lnt_totals_span_new(const LntCatalog *catalog, LntPosition from, LntPosition to)
{
    guint n_series = lnt_catalog_n_series(catalog);
    LntTotalsSpan *span = g_new(LntTotalsSpan, 1);
    *span =
        (LntTotalsSpan){from, to, lnt_array_new(LntTotal), g_new0(LntLevels *, n_series), n_series};
    return span;
}

static void forget_levels(LntTotalsSpan *span)
{
    for (LntId series = 0; series < span->n_series; series++)
        g_clear_pointer(&span->levels[series], g_free);
}

void lnt_totals_span_free(LntTotalsSpan *span)
{
    forget_levels(span);
    g_array_unref(span->totals);
    g_free(span->levels);
    g_free(span);
}

static void extend(LntTotalsSpan *span, const LntMover *move, LntPosition run, GHashTable *changed)
{
    LntLevels **levels = &span->levels[move->series];
    *levels = *levels ? *levels : g_new0(LntLevels, 1);
    lnt_levels_resume(*levels, move->before);
    lnt_levels_add(*levels, move->after, run > span->from,
                   changed && g_hash_table_contains(changed, GUINT_TO_POINTER(move->series)));
}

/* A test that has too few runs to show its noise is believed only where no other test has any. */
static bool has_moved(const LntLevelChange *change, bool is_noisy)
{
    if (change->has_changed)
        return !lnt_level_change_is_within(change, ERRORS_OF_A_KNOWN_MOVER);
    return isnan(change->error) ? !is_noisy
                                : !lnt_level_change_is_within(change, ERRORS_OF_A_MOVER);
}

static void finish_metric(LntTotalsSpan *span, const LntTotals *totals, Metric metric)
{
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    bool is_noisy = false;
    for (guint i = 0; i < metric.count && !is_noisy; i++) {
        const LntLevels *levels = span->levels[metric.series[i]];
        is_noisy = levels && lnt_levels_compare(levels).error > 0;
    }
    for (guint i = 0; i < metric.count; i++) {
        if (!span->levels[metric.series[i]])
            continue;
        LntLevelChange change = lnt_levels_compare(span->levels[metric.series[i]]);
        LntMover move = {metric.series[i], change.before, change.after};
        if (!isnan(change.before) && has_moved(&change, is_noisy))
            g_array_append_val(moves, move);
    }
    add_total(totals, moves, span->from, span->totals);
}

void lnt_totals_span_step(LntTotalsSpan *span, const LntTotals *totals, GHashTable *changed)
{
    LntPosition run = totals->n_runs - 1;
    if (run + LNT_LEVEL_MOVES <= span->from || run > span->to)
        return;
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    for (Metric metric = {0}; next_metric(totals, &metric);) {
        bool shared = find_moves(totals, metric, moves) != LNT_NO_POSITION;
        for (guint i = 0; shared && i < moves->len; i++)
            extend(span, &g_array_index(moves, LntMover, i), run, changed);
        if (run == span->to)
            finish_metric(span, totals, metric);
    }
    if (run == span->to)
        forget_levels(span);
}
