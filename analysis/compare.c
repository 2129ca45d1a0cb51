/* Compares two runs series by series. A difference is real if the rank-sum test says so after the
 * correction for the number of series, or if it is far beyond the known noise between runs. It is
 * a suspect if it may well be real (stats/shifts.h), or if it is large. */
#include "analysis/compare.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "analysis/stats/shifts.h"
#include "analysis/stats/statistics.h"

static const double SIGNIFICANCE = 0.05, COVERAGE = 0.95;
/* A difference is worth measuring again from this confidence on. */
static const double WORTH_A_RERUN = 0.2;
/* Where a history gives the noise between runs, the rank test needs this confidence beside it. A
 * move of CLEAR_MOVE standard errors is then real whatever the rank test says. */
static const double SURE = 0.9, CLEAR_MOVE = 6;
/* A change below this multiple of min_change counts only if its whole interval exceeds
 * min_change. */
static const double MARGINAL = 2;
/* A harness's interval rests on many samples of one process. It is trusted as much as a variance
 * with these degrees of freedom, until each side has enough estimates for the rank test. */
enum { INTERVAL_DEGREES = 10, ENOUGH_FOR_RANKS = 10 };

typedef struct {
    const LntCatalog *catalog;
    const LntSettings *settings;
    const LntResults *before, *after;
    const LntDetector *known;
    size_t n_tested;    /* series with samples on both sides */
    double *detectable; /* for each series; NAN where it is not known, or its binary is the same */
} Comparison;

/* The lowest and highest sample. */
typedef struct {
    double low, high;
} Range;

static Range range_of(const LntResults *results, LntId series)
{
    const LntCell *cell = lnt_results_measured(results, series);
    Range range;
    gsl_stats_minmax(&range.low, &range.high, results->samples + cell->first, 1, cell->count);
    return range;
}

static float margin_of(const LntResults *results, LntId series)
{
    return lnt_results_measured(results, series)->margin;
}

/* The range of the samples, widened by the harness's own intervals around them. */
static Range reach_of(const LntResults *results, LntId series)
{
    Range range = range_of(results, series);
    double margin = margin_of(results, series);
    return (Range){range.low - margin * fabs(range.low), range.high + margin * fabs(range.high)};
}

/* Whether a side shows its noise: by several samples, or by an interval. */
static bool shows_noise(const LntResults *results, LntId series)
{
    return lnt_results_measured(results, series)->count > 1 || margin_of(results, series) > 0;
}

/* The standard error of a side's estimate by its interval, as a fraction. It is 0 without one. */
static double stated_error(const LntResults *results, LntId series)
{
    return margin_of(results, series) / gsl_cdf_ugaussian_Pinv((1 + COVERAGE) / 2);
}

/* Where both sides are estimates with intervals, too few for ranks, a z-test takes the place of the
 * rank test. The interval of the change then spans all that the two intervals allow. */
static void use_intervals(const Comparison *comparison, LntFinding *row)
{
    LntFigures *figures = &row->figures;
    double old = stated_error(comparison->before, row->series) * figures->before;
    double new = stated_error(comparison->after, row->series) * figures->after;
    Range a = reach_of(comparison->before, row->series);
    Range b = reach_of(comparison->after, row->series);
    if (!(old > 0 && new > 0 && a.low > 0) || MIN(row->n_before, row->n_after) >= ENOUGH_FOR_RANKS)
        return;
    figures->change_low = b.low / a.high - 1;
    figures->change_high = b.high / a.low - 1;
    if (figures->change_low > 0 || figures->change_high < 0)
        figures->p_value =
            2 * gsl_cdf_ugaussian_Q(fabs(figures->after - figures->before) / hypot(old, new));
}

/* The intervals count as a further estimate of the variance of a sample. */
static void add_stated_variance(const Comparison *comparison, LntId series, LntShift *shift)
{
    double before = stated_error(comparison->before, series);
    double after = stated_error(comparison->after, series);
    if (before == 0 || after == 0)
        return;
    shift->variance = fmax(shift->variance, (before * before + after * after) / 2);
    shift->degrees += INTERVAL_DEGREES;
}

static bool is_present(const LntOutcome *outcome, LntStatus status)
{
    return outcome && outcome->status == status;
}

/* The verdict of a series that at most one of the runs measured. */
static LntVerdict status_verdict(const LntOutcome *old, const LntOutcome *new, bool was_measured)
{
    if (is_present(new, LNT_STATUS_FAIL))
        return is_present(old, LNT_STATUS_FAIL) ? LNT_VERDICT_UNCHANGED : LNT_VERDICT_FAILED;
    if (is_present(new, LNT_STATUS_SKIPPED) || (is_present(old, LNT_STATUS_SKIPPED) && new))
        return LNT_VERDICT_UNCHANGED;
    if (is_present(old, LNT_STATUS_FAIL) && new)
        return LNT_VERDICT_FIXED;
    return !new || was_measured ? LNT_VERDICT_MISSING : LNT_VERDICT_NEW;
}

/* The samples on each side that let a clear difference survive the correction for `n_tests`. */
static guint32 samples_needed(const LntFinding *row, size_t n_tests)
{
    guint32 needed = MIN(row->n_before, row->n_after) + 1;
    while (lnt_ranks_least_p(needed, needed) * (double)n_tests >= SIGNIFICANCE)
        needed++;
    return needed;
}

static LntFinding measure(const Comparison *comparison, LntId test, LntId series)
{
    const LntResults *before = comparison->before, *after = comparison->after;
    const LntOutcome *old = lnt_results_outcome(before, test);
    const LntOutcome *new = lnt_results_outcome(after, test);
    const LntCell *a = lnt_results_measured(before, series);
    const LntCell *b = lnt_results_measured(after, series);
    LntFinding row = lnt_finding_new(LNT_VERDICT_UNCHANGED, test, series);
    row.n_before = a ? a->count : 0;
    row.n_after = b ? b->count : 0;
    row.figures = lnt_two_samples(a ? before->samples + a->first : NULL, row.n_before,
                                  b ? after->samples + b->first : NULL, row.n_after, COVERAGE);
    if (old && new)
        row.binary = lnt_identity_compare(old->identity, new->identity);
    if (!a || !b)
        row.verdict = status_verdict(old, new, a != NULL);
    else
        use_intervals(comparison, &row);
    bool skipped = is_present(old, LNT_STATUS_SKIPPED) || is_present(new, LNT_STATUS_SKIPPED);
    if (skipped && (!a || !b) && row.verdict == LNT_VERDICT_UNCHANGED &&
        row.binary != LNT_BINARY_SAME && !is_present(new, LNT_STATUS_FAIL)) {
        row.verdict = LNT_VERDICT_SUSPECT;
        row.n_needed = samples_needed(&row, 1);
    }
    return row;
}

/* How a difference stands against the noise. */
typedef enum { NO_CHANGE, UNDECIDED, REAL } Strength;

/* Whether a change is so near min_change that two runs of one binary often differ by as much,
 * however well the samples of each agree. */
static bool is_marginal(const LntFigures *figures, double min_change)
{
    return fabs(figures->change) < MARGINAL * min_change &&
           fmin(fabs(figures->change_low), fabs(figures->change_high)) < min_change;
}

static bool is_exact(const Comparison *comparison, const LntFinding *row, const LntTraits *traits,
                     double run_noise)
{
    Range a = range_of(comparison->before, row->series);
    Range b = range_of(comparison->after, row->series);
    bool repeats = !lnt_unit_is_time(traits->unit) && row->n_before > 1 && row->n_after > 1;
    bool is_size = lnt_metric_is_size(lnt_catalog_series(comparison->catalog, row->series)->metric);
    return a.low == a.high && b.low == b.high &&
           (traits->is_exact || (isnan(run_noise) ? is_size || repeats : run_noise == 0));
}

static Strength strength_of(const Comparison *comparison, const LntFinding *row,
                            const LntShift *shift, const LntTraits *traits)
{
    const LntFigures *figures = &row->figures;
    Range a = reach_of(comparison->before, row->series);
    Range b = reach_of(comparison->after, row->series);
    /* All samples of a run share its run effect, which the rank test cannot see. So where the noise
     * between runs is known, it overrules that test. */
    bool has_history = shift->run_noise > 0, apart = a.high < b.low || b.high < a.low;
    if (has_history && fabs(shift->shift) > CLEAR_MOVE * shift->error && apart &&
        shows_noise(comparison->after, row->series))
        return REAL;
    bool unlikely = figures->confidence < WORTH_A_RERUN; /* false if it is not known */
    /* An interval knows nothing of the noise between runs, which the suite's scatter shows. So
     * estimates also need the confidence. */
    bool are_estimates = margin_of(comparison->after, row->series) > 0;
    if (row->q_value < SIGNIFICANCE && !(are_estimates && unlikely)) {
        bool sure = (!(has_history || are_estimates) || figures->confidence >= SURE) &&
                    (has_history || !is_marginal(figures, traits->min_change));
        return sure ? REAL : UNDECIDED;
    }
    return unlikely ? NO_CHANGE : UNDECIDED;
}

/* The rank test needs enough samples to reach its level, and a noisy series needs enough for its
 * shift to stand out. */
static guint32 samples_to_settle(const Comparison *comparison, const LntFinding *row,
                                 const LntShift *shift)
{
    const double errors = 4, most = 100;
    double to_stand_out = 2 * shift->variance * pow(errors / shift->shift, 2);
    guint32 for_ranks = samples_needed(row, comparison->n_tested);
    return (guint32)fmax(for_ranks, ceil(fmin(to_stand_out, most)));
}

static bool has_two_modes(const LntResults *results, LntId series, double min_change)
{
    const LntCell *cell = lnt_results_measured(results, series);
    return lnt_has_two_modes(results->samples + cell->first, cell->count, min_change);
}

/* A slowdown shows once it is worth a rerun, or once it is large. */
static double detectable_of(const LntShift *shift, size_t n_shifts, double min_change)
{
    double likely = lnt_shift_needed(shift, n_shifts, WORTH_A_RERUN);
    double threshold = fmax(log1p(min_change), fmin(likely, log1p(LNT_LARGE_SLOWDOWN)));
    return expm1(threshold + lnt_shift_margin(shift));
}

static void judge(const Comparison *comparison, LntFinding *row, const LntShift *shift,
                  size_t n_shifts)
{
    LntTraits traits = lnt_series_traits(comparison->catalog, row->series, comparison->settings);
    LntFigures *figures = &row->figures;
    traits.min_change = lnt_min_change_at(traits.min_change, traits.min_amount, figures->before);
    bool exact = is_exact(comparison, row, &traits, shift->run_noise);
    bool same_binary = traits.follows_hash && row->binary == LNT_BINARY_SAME;
    if (!same_binary)
        comparison->detectable[row->series] =
            exact ? traits.min_change : detectable_of(shift, n_shifts, traits.min_change);
    if (has_two_modes(comparison->before, row->series, traits.min_change) ||
        has_two_modes(comparison->after, row->series, traits.min_change))
        row->flags |= LNT_FLAG_TWO_MODES;
    if (traits.is_neutral || figures->before == figures->after ||
        fabs(figures->change) < traits.min_change * (1 - 1e-9))
        return;

    figures->confidence = exact ? 1 : shift->probability;
    if (exact)
        figures->change_low = figures->change_high = figures->change;
    Strength strength = exact ? REAL : strength_of(comparison, row, shift, &traits);
    if (strength == REAL) {
        bool worse = (figures->after > figures->before) != traits.higher_is_better;
        row->verdict = same_binary ? LNT_VERDICT_ENVIRONMENT
                       : worse     ? LNT_VERDICT_REGRESSED
                                   : LNT_VERDICT_IMPROVED;
    } else if ((strength == UNDECIDED && !same_binary) ||
               lnt_slowdown(figures, &traits) >= LNT_LARGE_SLOWDOWN) {
        row->verdict = LNT_VERDICT_SUSPECT;
        row->n_needed = samples_to_settle(comparison, row, shift);
    }
}

/* `rows` are the LntFinding of one metric that have samples on both sides. */
static void judge_metric(G_GNUC_UNUSED gpointer metric, gpointer rows, gpointer data)
{
    const Comparison *comparison = data;
    const LntResults *before = comparison->before, *after = comparison->after;
    LntFinding **row = (LntFinding **)((GArray *)rows)->data;
    size_t count = ((GArray *)rows)->len;
    g_autofree LntShift *shifts = g_new(LntShift, count);
    for (size_t i = 0; i < count; i++) {
        LntId series = row[i]->series;
        const LntCell *a = lnt_results_measured(before, series);
        const LntCell *b = lnt_results_measured(after, series);
        LntTraits traits = lnt_series_traits(comparison->catalog, series, comparison->settings);
        shifts[i] = lnt_shift_new(before->samples + a->first, a->count, after->samples + b->first,
                                  b->count, traits.higher_is_better);
        add_stated_variance(comparison, series, &shifts[i]);
        if (comparison->known)
            shifts[i].run_noise = lnt_detector_noise(comparison->known, series);
    }
    lnt_shifts_weigh(shifts, count);
    for (size_t i = 0; i < count; i++)
        judge(comparison, row[i], &shifts[i], count);
}

static void judge_all(Comparison *comparison, LntFinding *rows, size_t count)
{
    g_autofree double *q_values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        q_values[i] = rows[i].figures.p_value;
    lnt_benjamini_hochberg(q_values, count);
    g_autoptr(GHashTable) by_metric =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < count; i++) {
        LntFinding *row = &rows[i];
        row->q_value = q_values[i];
        if (isnan(row->q_value))
            continue;
        const char *metric = lnt_catalog_series(comparison->catalog, row->series)->metric;
        g_array_append_val(lnt_array_in(by_metric, metric, LntFinding *), row);
        comparison->n_tested++;
    }
    g_hash_table_foreach(by_metric, judge_metric, comparison);
}

/* Over the tests, each by its main series. */
static double median_detectable(const Comparison *comparison, const LntId *main_series,
                                LntId n_tests)
{
    g_autoptr(GArray) known = lnt_array_new(double);
    for (LntId test = 0; test < n_tests; test++) {
        LntId series = main_series[test];
        if (series != LNT_NO_ID && !isnan(comparison->detectable[series]) &&
            !lnt_test_is_total(comparison->catalog, test))
            g_array_append_val(known, comparison->detectable[series]);
    }
    return lnt_median((const double *)known->data, known->len);
}

/* Whether a test was added, was removed, began to fail or stopped failing. One row then stands for
 * all of its series. */
static bool status_changed(const Comparison *comparison, LntId test)
{
    const LntOutcome *old = lnt_results_outcome(comparison->before, test);
    const LntOutcome *new = lnt_results_outcome(comparison->after, test);
    return !old != !new || is_present(old, LNT_STATUS_FAIL) != is_present(new, LNT_STATUS_FAIL);
}

double lnt_compare(const LntCatalog *catalog, const LntSettings *settings, const LntResults *before,
                   const LntResults *after, const LntDetector *known, GArray *findings)
{
    g_autofree double *detectable = g_new(double, lnt_catalog_n_series(catalog));
    Comparison comparison = {catalog, settings, before, after, known, 0, detectable};
    LntId n_tests = lnt_catalog_n_tests(catalog);
    g_autofree LntId *main_series = g_new(LntId, n_tests);
    for (LntId test = 0; test < n_tests; test++)
        main_series[test] = LNT_NO_ID;

    guint first = findings->len;
    for (LntId series = 0; series < lnt_catalog_n_series(catalog); series++) {
        detectable[series] = NAN;
        if (!lnt_results_cell(before, series) && !lnt_results_cell(after, series))
            continue;
        LntId test = lnt_catalog_series(catalog, series)->test;
        main_series[test] = lnt_series_main(catalog, main_series[test], series);
        if (!status_changed(&comparison, test)) {
            LntFinding row = measure(&comparison, test, series);
            g_array_append_val(findings, row);
        }
    }
    if (findings->len > first)
        judge_all(&comparison, &g_array_index(findings, LntFinding, first), findings->len - first);
    for (LntId test = 0; test < n_tests; test++) {
        if (status_changed(&comparison, test)) {
            LntFinding row = measure(&comparison, test, main_series[test]);
            g_array_append_val(findings, row);
        }
    }
    return median_detectable(&comparison, main_series, n_tests);
}
