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
} Recent;

/* The series of one metric. Finding its moves takes time only for those that the run has. */
typedef struct {
    const char *name;
    /* LntId by first run, then by name. Adding in this order makes the last digit of a sum
     * independent of how the series are numbered. */
    GArray *series;
    LntPosition run, previous_run; /* the last two in which any had a value, or LNT_NO_POSITION */
    GArray *is_in_run;             /* bool for each of `series`: whether it had a value in `run` */
} Metric;

typedef struct {
    Recent recent;
    Metric *metric; /* NULL for a series that is in no total; all else is then meaningless */
    guint place;    /* in the metric's series */
} Member;

struct LntTotals {
    const LntCatalog *catalog;
    const LntSettings *settings;
    LntPosition n_runs;
    GArray *members;    /* Member, by series */
    GArray *failing;    /* bool, by test: whether it failed when it last ran */
    GPtrArray *metrics; /* Metric, by name */
};

static void free_metric(gpointer data)
{
    Metric *metric = data;
    g_array_unref(metric->series);
    g_array_unref(metric->is_in_run);
    g_free(metric);
}

LntTotals *lnt_totals_new(const LntCatalog *catalog, const LntSettings *settings)
{
    LntTotals *totals = g_new(LntTotals, 1);
    *totals = (LntTotals){catalog,
                          settings,
                          0,
                          g_array_new(FALSE, TRUE, sizeof(Member)),
                          g_array_new(FALSE, TRUE, sizeof(bool)),
                          g_ptr_array_new_with_free_func(free_metric)};
    return totals;
}

void lnt_totals_free(LntTotals *totals)
{
    if (!totals)
        return;
    g_array_unref(totals->members);
    g_array_unref(totals->failing);
    g_ptr_array_unref(totals->metrics);
    g_free(totals);
}

static Member *member_of(const LntTotals *totals, LntId series)
{
    return &g_array_index(totals->members, Member, series);
}

static Recent *recent_of(const LntTotals *totals, LntId series)
{
    return &member_of(totals, series)->recent;
}

static bool *failing_of(const LntTotals *totals, LntId series)
{
    return &g_array_index(totals->failing, bool, lnt_catalog_series(totals->catalog, series)->test);
}

static void fit_catalog(LntTotals *totals)
{
    g_array_set_size(totals->members, lnt_catalog_n_series(totals->catalog));
    g_array_set_size(totals->failing, lnt_catalog_n_tests(totals->catalog));
}

/* The metric of a series, which is added if it is new. */
static Metric *metric_for(LntTotals *totals, LntId series)
{
    const char *name = lnt_catalog_series(totals->catalog, series)->metric;
    guint low = 0;
    for (guint high = totals->metrics->len; low < high;) {
        guint middle = low + (high - low) / 2;
        Metric *metric = totals->metrics->pdata[middle];
        if (metric->name == name)
            return metric;
        if (strcmp(metric->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    Metric *metric = g_new(Metric, 1);
    *metric = (Metric){name, lnt_array_new(LntId), LNT_NO_POSITION, LNT_NO_POSITION,
                       g_array_new(FALSE, TRUE, sizeof(bool))};
    g_ptr_array_insert(totals->metrics, (gint)low, metric);
    return metric;
}

static void add_member(LntTotals *totals, LntId series, Recent recent)
{
    Metric *metric = metric_for(totals, series);
    *member_of(totals, series) = (Member){recent, metric, metric->series->len};
    g_array_append_val(metric->series, series);
    g_array_set_size(metric->is_in_run, metric->series->len);
}

/* The later of two runs, either of which may be LNT_NO_POSITION. That plus 1 is 0. */
static LntPosition later_of(LntPosition one, LntPosition other)
{
    return one + 1 > other + 1 ? one : other;
}

/* Works out all else from the metric's series, after some have been loaded or forgotten. */
static void index_metric(const LntTotals *totals, Metric *metric)
{
    metric->run = metric->previous_run = LNT_NO_POSITION;
    LNT_FOR_EACH (const LntId, series, metric->series)
        metric->run = later_of(metric->run, recent_of(totals, *series)->run);
    g_array_set_size(metric->is_in_run, metric->series->len);
    for (guint place = 0; place < metric->series->len; place++) {
        Member *member = member_of(totals, g_array_index(metric->series, LntId, place));
        bool is_in_run = member->recent.run == metric->run;
        member->place = place;
        g_array_index(metric->is_in_run, bool, place) = is_in_run;
        metric->previous_run = later_of(
            metric->previous_run, is_in_run ? member->recent.previous_run : member->recent.run);
    }
}

static void add_new_series(LntTotals *totals, const LntResults *results)
{
    fit_catalog(totals);
    g_autoptr(GArray) added = lnt_array_new(LntId);
    for (const LntCell *cell = results->cells; cell < results->cells + results->n_cells; cell++) {
        if (!member_of(totals, cell->series)->metric &&
            !lnt_test_is_total(totals->catalog, results->outcomes[cell->outcome].test))
            g_array_append_val(added, cell->series);
    }
    lnt_series_sort(totals->catalog, added);
    LNT_FOR_EACH (const LntId, series, added)
        add_member(totals, *series, (Recent){NAN, NAN, LNT_NO_POSITION, LNT_NO_POSITION});
}

static void advance(Member *member, double value, LntPosition run)
{
    Metric *metric = member->metric;
    if (!metric)
        return;
    if (metric->run != run) {
        metric->previous_run = metric->run;
        metric->run = run;
        memset(metric->is_in_run->data, false, metric->is_in_run->len);
    }
    g_array_index(metric->is_in_run, bool, member->place) = true;
    member->recent = (Recent){value, member->recent.value, run, member->recent.run};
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
static void carry_forward(LntTotals *totals, const LntResults *results, const Metric *metric)
{
    for (guint i = 0; metric->run != totals->n_runs && i < metric->series->len; i++) {
        if (has_status(totals, results, g_array_index(metric->series, LntId, i), LNT_STATUS_PASS))
            return;
    }
    LNT_FOR_EACH (const LntId, series, metric->series) {
        Member *member = member_of(totals, *series);
        if (has_status(totals, results, *series, LNT_STATUS_SKIPPED) &&
            !*failing_of(totals, *series) && !isnan(member->recent.value))
            advance(member, member->recent.value, totals->n_runs);
    }
}

/* Forgets the series that had a value in one run only, long ago. Names that change every night
 * would otherwise pile up. */
static void forget_passing_series(LntTotals *totals, Metric *metric)
{
    guint kept = 0;
    LNT_FOR_EACH (const LntId, series, metric->series) {
        const Recent *recent = recent_of(totals, *series);
        if (recent->previous_run != LNT_NO_POSITION || recent->run == LNT_NO_POSITION ||
            totals->n_runs - recent->run <= LNT_GRACE_RUNS)
            g_array_index(metric->series, LntId, kept++) = *series;
        else
            member_of(totals, *series)->metric = NULL;
    }
    if (kept == metric->series->len)
        return;
    g_array_set_size(metric->series, kept);
    index_metric(totals, metric);
}

void lnt_totals_step(LntTotals *totals, const LntResults *results, const GArray *restarts,
                     const LntDetector *detector)
{
    add_new_series(totals, results);
    for (guint i = 0; restarts && i < restarts->len; i++)
        recent_of(totals, g_array_index(restarts, LntId, i))->value = NAN;
    for (const LntCell *cell = results->cells; cell < results->cells + results->n_cells; cell++) {
        if (results->outcomes[cell->outcome].status == LNT_STATUS_PASS)
            advance(member_of(totals, cell->series),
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
    LNT_FOR_EACH_POINTER (Metric, metric, totals->metrics) {
        if (any_skipped)
            carry_forward(totals, results, metric);
        if (totals->n_runs % LNT_GRACE_RUNS == 0 && metric->run == totals->n_runs)
            forget_passing_series(totals, metric);
    }
    totals->n_runs++;
}

/* Moves `place` on to the next series that is in the metric's last run. False if there is none. */
static bool find_in_run(const Metric *metric, guint *place)
{
    const char *marks = metric->is_in_run->data;
    const char *found = memchr(marks + *place, true, metric->is_in_run->len - *place);
    *place = found ? (guint)(found - marks) : 0;
    return found;
}

/* Sets `moves` to the LntMover of each test that the last run shares with the metric's run before
 * it, and returns that run. If it shares none, they are all its tests, with NAN before. */
static LntPosition find_moves(const LntTotals *totals, const Metric *metric, GArray *moves)
{
    g_array_set_size(moves, 0);
    if (metric->run != totals->n_runs - 1)
        return LNT_NO_POSITION;
    for (guint place = 0; find_in_run(metric, &place); place++) {
        LntId series = g_array_index(metric->series, LntId, place);
        const Recent *recent = recent_of(totals, series);
        LntMover move = {series, .before = recent->previous_value, .after = recent->value};
        if (recent->previous_run == metric->previous_run && !isnan(move.before))
            g_array_append_val(moves, move);
    }
    if (moves->len > 0)
        return metric->previous_run;
    for (guint place = 0; find_in_run(metric, &place); place++) {
        LntId series = g_array_index(metric->series, LntId, place);
        LntMover move = {series, .before = NAN, .after = recent_of(totals, series)->value};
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

/* Appends the total of `values`, the LntMover of one metric, unless there are none. Its movers are
 * chosen from `candidates`. */
static void add_total(const LntTotals *totals, const GArray *values, const GArray *candidates,
                      LntPosition against, GArray *out)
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
    find_movers(&total, candidates);
    g_array_append_val(out, total);
}

void lnt_totals_get(const LntTotals *totals, const char *only, GArray *out)
{
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    LNT_FOR_EACH_POINTER (const Metric, metric, totals->metrics) {
        if (only && only != metric->name)
            continue;
        LntPosition against = find_moves(totals, metric, moves);
        add_total(totals, moves, moves, against, out);
    }
}

void lnt_totals_get_paired(const LntTotals *totals, GHashTable *pairs, GArray *out)
{
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    LNT_FOR_EACH_POINTER (const Metric, metric, totals->metrics) {
        LntPosition against = find_moves(totals, metric, moves);
        g_autoptr(GArray) candidates = lnt_array_new(LntMover);
        bool has_pair = false;
        LNT_FOR_EACH (LntMover, move, moves) {
            const LntPairedMove *pair = g_hash_table_lookup(pairs, GUINT_TO_POINTER(move->series));
            if (pair) {
                move->before = pair->before;
                move->after = pair->after;
                has_pair = true;
            }
            if (!pair || pair->has_changed)
                g_array_append_vals(candidates, move, 1);
        }
        if (!has_pair || against == LNT_NO_POSITION)
            continue;
        add_total(totals, moves, candidates, against, out);
        g_array_index(out, LntTotal, out->len - 1).is_paired = true;
    }
}

typedef struct {
    LntId series;
    bool failing;
    Recent recent;
} Saved;

GBytes *lnt_totals_save(const LntTotals *totals)
{
    gsize count = 0;
    LNT_FOR_EACH_POINTER (const Metric, metric, totals->metrics)
        count += metric->series->len;
    Saved *saved = g_new0(Saved, count), *next = saved;
    LNT_FOR_EACH_POINTER (const Metric, metric, totals->metrics) {
        LNT_FOR_EACH (const LntId, series, metric->series) {
            next->series = *series;
            next->failing = *failing_of(totals, *series);
            next++->recent = *recent_of(totals, *series);
        }
    }
    return g_bytes_new_take(saved, count * sizeof *saved);
}

bool lnt_totals_load(LntTotals *totals, GBytes *saved, LntPosition n_runs)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(saved, &size);
    fit_catalog(totals);
    for (gsize at = 0; at + sizeof(Saved) <= size; at += sizeof(Saved)) {
        Saved one;
        memcpy(&one, bytes + at, sizeof one);
        if (one.series >= totals->members->len)
            return false;
        add_member(totals, one.series, one.recent);
        *failing_of(totals, one.series) = one.failing;
    }
    LNT_FOR_EACH_POINTER (Metric, metric, totals->metrics)
        index_metric(totals, metric);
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

static void finish_metric(LntTotalsSpan *span, const LntTotals *totals, const Metric *metric)
{
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    bool is_noisy = false;
    for (guint i = 0; i < metric->series->len && !is_noisy; i++) {
        const LntLevels *levels = span->levels[g_array_index(metric->series, LntId, i)];
        is_noisy = levels && lnt_levels_compare(levels).error > 0;
    }
    LNT_FOR_EACH (const LntId, series, metric->series) {
        if (!span->levels[*series])
            continue;
        LntLevelChange change = lnt_levels_compare(span->levels[*series]);
        LntMover move = {*series, .before = change.before, .after = change.after};
        if (!isnan(change.before) && has_moved(&change, is_noisy))
            g_array_append_val(moves, move);
    }
    add_total(totals, moves, moves, span->from, span->totals);
}

void lnt_totals_span_step(LntTotalsSpan *span, const LntTotals *totals, GHashTable *changed)
{
    LntPosition run = totals->n_runs - 1;
    if (run + LNT_LEVEL_MOVES <= span->from || run > span->to)
        return;
    g_autoptr(GArray) moves = lnt_array_new(LntMover);
    LNT_FOR_EACH_POINTER (const Metric, metric, totals->metrics) {
        bool shared = find_moves(totals, metric, moves) != LNT_NO_POSITION;
        for (guint i = 0; shared && i < moves->len; i++)
            extend(span, &g_array_index(moves, LntMover, i), run, changed);
        if (run == span->to)
            finish_metric(span, totals, metric);
    }
    if (run == span->to)
        forget_levels(span);
}
