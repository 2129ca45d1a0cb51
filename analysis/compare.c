/* Compares two runs series by series. A difference is real if the rank-sum test says so after the
 * correction for the number of series, or if it is far beyond the known noise between runs. */
#include "analysis/compare.h"

#include <gsl/gsl_statistics.h>
#include <math.h>

#include "analysis/stats/statistics.h"

static const double SIGNIFICANCE = 0.05, COVERAGE = 0.95;
/* A difference whose q-value is below this is worth measuring again. */
static const double WORTH_A_RERUN = 0.25;
/* Moves in deviations of the difference between two runs: below the first a move is usual, and
 * above the second it is real whatever the rank test says. */
static const double USUAL_MOVE = 2, CLEAR_MOVE = 6;
/* A change below this multiple of min_change counts only if its whole interval exceeds
 * min_change. */
static const double MARGINAL = 2;

typedef struct {
    const LntCatalog *catalog;
    const LntSettings *settings;
    const LntResults *before, *after;
    const LntDetector *known;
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

static bool is_present(const LntOutcome *outcome, LntStatus status)
{
    return outcome && outcome->status == status;
}

/* The verdict of a series that at most one of the runs measured. */
static LntVerdict status_verdict(const LntOutcome *old, const LntOutcome *new, bool was_measured)
{
    if (is_present(new, LNT_STATUS_FAIL))
        return is_present(old, LNT_STATUS_FAIL) ? LNT_VERDICT_UNCHANGED : LNT_VERDICT_FAILED;
    if (is_present(new, LNT_STATUS_SKIPPED) || (new &&is_present(old, LNT_STATUS_SKIPPED)))
        return LNT_VERDICT_UNCHANGED;
    if (new &&is_present(old, LNT_STATUS_FAIL))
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
    bool skipped = is_present(old, LNT_STATUS_SKIPPED) || is_present(new, LNT_STATUS_SKIPPED);
    if (skipped && (!a || !b) && row.verdict == LNT_VERDICT_UNCHANGED &&
        row.binary != LNT_BINARY_SAME && !is_present(new, LNT_STATUS_FAIL)) {
        row.verdict = LNT_VERDICT_SUSPECT;
        row.n_needed = samples_needed(&row, 1);
    }
    return row;
}

/* How a difference stands against the noise. */
typedef enum { NO_CHANGE, UNDECIDED, REAL, EXACT } Strength;

/* Whether a change is so near min_change that two runs of one binary often differ by as much,
 * however well the samples of each agree. */
static bool is_marginal(const LntFigures *figures, double min_change)
{
    return fabs(figures->change) < MARGINAL * min_change &&
           fmin(fabs(figures->change_low), fabs(figures->change_high)) < min_change;
}

/* Also sets the row's confidence, if the move is far beyond the noise between runs. */
static Strength strength_of(const Comparison *comparison, LntFinding *row, bool is_time,
                            double min_change)
{
    Range a = range_of(comparison->before, row->series);
    Range b = range_of(comparison->after, row->series);
    double noise = comparison->known ? lnt_detector_noise(comparison->known, row->series) : NAN;
    bool repeats = !is_time && row->n_before > 1 && row->n_after > 1;
    bool is_size = lnt_metric_is_size(lnt_catalog_series(comparison->catalog, row->series)->metric);
    if (a.low == a.high && b.low == b.high && (isnan(noise) ? is_size || repeats : noise == 0))
        return EXACT;

    /* All samples of a run share its run effect, which the rank test cannot see. So where the noise
     * between runs is known, it overrules that test. */
    double move = noise > 0 ? fabs(log1p(row->figures.change)) / (G_SQRT2 * noise) : NAN;
    row->figures.confidence = move > CLEAR_MOVE ? erf(move / 2) : NAN;
    bool apart = a.high < b.low || b.high < a.low;
    if (row->q_value < SIGNIFICANCE)
        return move < USUAL_MOVE || (isnan(move) && is_marginal(&row->figures, min_change))
                   ? UNDECIDED
                   : REAL;
    if (move < USUAL_MOVE)
        return NO_CHANGE;
    if (move > CLEAR_MOVE && apart && row->n_after > 1)
        return REAL;
    bool too_few = lnt_ranks_least_p(row->n_before, row->n_after) >= SIGNIFICANCE;
    bool nearly = row->figures.p_value < SIGNIFICANCE && row->q_value < WORTH_A_RERUN;
    return too_few || apart || nearly ? UNDECIDED : NO_CHANGE;
}

static void judge(const Comparison *comparison, LntFinding *row, size_t n_tests)
{
    LntTraits traits = lnt_series_traits(comparison->catalog, row->series, comparison->settings);
    LntFigures *figures = &row->figures;
    if (figures->before == figures->after || fabs(figures->change) < traits.min_change * (1 - 1e-9))
        return;
    Strength strength =
        strength_of(comparison, row, lnt_unit_is_time(traits.unit), traits.min_change);
    bool same_binary = traits.follows_hash && row->binary == LNT_BINARY_SAME;
    if (strength == EXACT) {
        figures->change_low = figures->change_high = figures->change;
        figures->confidence = 1;
    }
    if (strength >= REAL) {
        bool worse = (figures->after > figures->before) != traits.higher_is_better;
        row->verdict = same_binary ? LNT_VERDICT_ENVIRONMENT
                       : worse     ? LNT_VERDICT_REGRESSED
                                   : LNT_VERDICT_IMPROVED;
    } else if (strength == UNDECIDED && !same_binary) {
        row->verdict = LNT_VERDICT_SUSPECT;
        row->n_needed = samples_needed(row, n_tests);
    }
}

static void judge_all(const Comparison *comparison, LntFinding *rows, size_t count)
{
    g_autofree double *q_values = g_new(double, count);
    size_t n_tests = 0;
    for (size_t i = 0; i < count; i++) {
        q_values[i] = rows[i].figures.p_value;
        n_tests += isnan(q_values[i]) ? 0 : 1;
    }
    lnt_benjamini_hochberg(q_values, count);
    for (size_t i = 0; i < count; i++) {
        rows[i].q_value = q_values[i];
        if (!isnan(q_values[i]))
            judge(comparison, &rows[i], n_tests);
    }
}

/* Whether a test was added, was removed, began to fail or stopped failing. One row then stands for
 * all of its series. */
static bool status_changed(const Comparison *comparison, LntId test)
{
    const LntOutcome *old = lnt_results_outcome(comparison->before, test);
    const LntOutcome *new = lnt_results_outcome(comparison->after, test);
    return !old != !new || is_present(old, LNT_STATUS_FAIL) != is_present(new, LNT_STATUS_FAIL);
}

void lnt_compare(const LntCatalog *catalog, const LntSettings *settings, const LntResults *before,
                 const LntResults *after, const LntDetector *known, GArray *findings)
{
    Comparison comparison = {catalog, settings, before, after, known};
    LntId n_tests = lnt_catalog_n_tests(catalog);
    g_autofree LntId *main_series = g_new(LntId, n_tests);
    for (LntId test = 0; test < n_tests; test++)
        main_series[test] = LNT_NO_ID;

    guint first = findings->len;
    for (LntId series = 0; series < lnt_catalog_n_series(catalog); series++) {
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
}
