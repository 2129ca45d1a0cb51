/* The test is Wilcoxon's on signed ranks, which an odd round cannot mislead. Its p-value cannot
 * fall below 2^-n in n rounds, however large the change. So where all rounds agree, Student's t may
 * give a smaller one.
 *
 * The chance of a false alarm is spent as O'Brien and Fleming (1979) advise: little on the early
 * looks, and most on one main look. tests/analysis/test_paired.c measures the rates. */
#include "analysis/stats/paired.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "model/finding.h"

static const guint LOOKS[] = {5,  6,  7,  8,  10, 12, 14, 16,
                              19, 24, 30, 40, 50, 65, 80, LNT_MOST_PAIRS};
enum { MAIN_LOOK = 19, LAST_USUAL_LOOK = 30 };

/* One-sided p-values that confirm a slowdown: at the main look, and at each other one. An
 * improvement always needs the last. */
static const double P_MAIN = 0.004, P_OTHER = 0.0005, P_FASTER = 0.0003;
/* Up to this many tests share no correction, so a comparison's chance of any false alarm is at most
 * this many times that of one test. */
static const double UNCORRECTED_TESTS = 4;

/* One-sided p-values that rule out a slowdown and an improvement. */
static const double P_NOT_SLOWER = 0.005, P_NOT_FASTER = 0.05;
/* Below this, a change is promising, and measuring goes on to confirm it. */
static const double P_PROMISING = 0.025;

/* Any edit moves code, and that alone often changes a time by up to this much. */
static const double LAYOUT_CHANGE = 0.02;

LntPrecision lnt_precision_for(const LntTraits *traits, double suspected, guint n_tests)
{
    double min_change = traits->min_change;
    double unsuspected = fmax(min_change, fmin(2 * min_change, LAYOUT_CHANGE));
    double least = fmax(min_change, fmin(unsuspected, fabs(suspected) / 2));
    double resolution = fmax(least, fmin(LNT_RESOLUTION, fabs(suspected) / 2));
    return (LntPrecision){
        least, min_change, resolution, traits->min_amount, traits->higher_is_better, n_tests};
}

static LntPrecision at_level(LntPrecision precision, double level)
{
    precision.least = lnt_min_change_at(precision.least, precision.min_amount, level);
    precision.min_change = lnt_min_change_at(precision.min_change, precision.min_amount, level);
    precision.resolution = fmax(precision.resolution, precision.least);
    return precision;
}

guint lnt_paired_next_look(guint rounds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LOOKS); i++) {
        if (LOOKS[i] > rounds)
            return LOOKS[i];
    }
    return 0;
}

typedef struct {
    double values[LNT_MOST_PAIRS];
    size_t count;
    bool are_logs; /* a value that is not positive has no logarithm */
} Differences;

static Differences differences_of(LntSides sides)
{
    Differences differences = {.count = sides.n_after, .are_logs = true};
    for (size_t i = 0; i < differences.count; i++) {
        double before = sides.before[i], after = sides.after[i];
        bool positive = before > 0 && after > 0;
        differences.are_logs &= positive;
        differences.values[i] = positive ? log(after / before)
                                : after == before
                                    ? 0
                                    : (after - before) / fmax(fabs(after), fabs(before));
    }
    return differences;
}

/* The one-sided p-value of "the differences, times `sign`, lie above `bound`". */
static double above_p(const Differences *differences, double sign, double bound)
{
    double shifted[LNT_MOST_PAIRS] = {0};
    size_t count = differences->count;
    bool all_agree = true;
    for (size_t i = 0; i < count; i++) {
        shifted[i] = sign * differences->values[i] - bound;
        all_agree &= shifted[i] > 0;
    }
    double p = lnt_signed_rank_p(shifted, count);
    if (!all_agree)
        return p;
    double error = gsl_stats_sd(shifted, 1, count) / sqrt((double)count);
    double t = gsl_stats_mean(shifted, 1, count) / error;
    return isfinite(t) ? fmin(p, gsl_cdf_tdist_Q(t, (double)count - 1)) : 0;
}

static LntFigures figures_of(LntSides sides, const Differences *differences)
{
    const double coverage = 0.95;
    LntFigures figures =
        lnt_two_samples(sides.before, sides.n_before, sides.after, sides.n_after, coverage);
    if (!differences->are_logs)
        return figures;
    LntEstimate estimate = lnt_paired_estimate(differences->values, differences->count);
    figures.after = figures.before * exp(estimate.median);
    figures.change = expm1(estimate.median);
    figures.change_low = expm1(estimate.low);
    figures.change_high = expm1(estimate.high);
    return figures;
}

bool lnt_paired_judge(LntPrecision precision, LntSides sides, LntConclusion *conclusion,
                      LntFigures *figures)
{
    Differences differences = differences_of(sides);
    *figures = figures_of(sides, &differences);
    precision = at_level(precision, figures->before);
    double worse = precision.higher_is_better ? -1 : 1;
    double p_slower = above_p(&differences, worse, 0), p_faster = above_p(&differences, -worse, 0);
    double p = fmin(p_slower, p_faster);
    figures->p_value = fmin(1, 2 * p);

    double size = fabs(figures->after - figures->before), level = fabs(figures->before);
    double needed = p_faster < p_slower              ? P_FASTER
                    : differences.count == MAIN_LOOK ? P_MAIN
                                                     : P_OTHER;
    bool is_real = p <= needed / fmax(1, precision.n_tests / UNCORRECTED_TESTS);
    /* Values that never vary have no layout effect to allow for. */
    bool is_exact = gsl_stats_sd(differences.values, 1, differences.count) < 1e-9;
    *conclusion = LNT_CONCLUSION_OPEN;
    if (is_real && size > 0 &&
        size >= (is_exact ? precision.min_change : precision.least) * level) {
        *conclusion = LNT_CONCLUSION_CHANGED;
        return true;
    }

    bool matters = p <= P_PROMISING && size >= precision.min_change * level;
    bool promising = p <= P_PROMISING && size >= precision.least * level;
    double bound = -log1p(precision.resolution);
    if (!promising && above_p(&differences, -worse, bound) <= P_NOT_SLOWER &&
        above_p(&differences, worse, bound) <= P_NOT_FASTER) {
        *conclusion = matters ? LNT_CONCLUSION_OPEN : LNT_CONCLUSION_UNCHANGED;
        return true;
    }
    /* A noisy test goes on only for as long as it leans towards a change that matters. */
    const double p_leaning = 0.1;
    bool leans = p <= p_leaning && size >= precision.least * level;
    return differences.count >= (leans ? LNT_MOST_PAIRS : LAST_USUAL_LOOK);
}

bool lnt_paired_is_in_doubt(LntPrecision precision, LntConclusion conclusion,
                            const LntFigures *figures)
{
    precision = at_level(precision, figures->before);
    bool flips = precision.higher_is_better;
    double slowdown = flips ? 1 / (1 + figures->change) - 1 : figures->change;
    double at_most = flips ? 1 / (1 + figures->change_low) - 1 : figures->change_high;
    return conclusion == LNT_CONCLUSION_OPEN &&
           (at_most >= fmax(LNT_LARGE_SLOWDOWN, precision.least) ||
            (slowdown >= precision.least && figures->p_value <= 2 * P_PROMISING));
}
