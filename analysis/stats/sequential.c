/* Mann-Whitney decides a clear case soonest. On a machine whose speed swings from one second to
 * the next it has little power, so paired samples also get the signed-rank test, to which a swing
 * that hits both halves of a round is no noise. The random order makes both tests exact. */
#include "analysis/stats/sequential.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

static const guint LOOKS[] = {3, 4, 5, 6, 8, 10, 12, 14, 17, 20, 25, LNT_MOST_ROUNDS};

enum { ROUNDS_TO_RULE_OUT = 5, LATE_ROUNDS = 10 };

/* The p-values at which either test confirms a change. They are one-sided, since the direction was
 * suspected beforehand. The early one is just reached by six rounds without overlap, or by ten that
 * all point one way. tests/analysis/test_sequential.c measures the overall error rate. */
static const double P_TO_CONFIRM_EARLY = 0.0011, P_TO_CONFIRM_LATE = 0.0007;
static const double P_TO_RULE_OUT = 0.05;
static const double P_TO_LOCATE = 0.005;

/* A change is suspected because it looked large, so the real one is often much smaller. While the
 * p-value is below these, measuring goes on until min_change, not just half of the suspected size,
 * is ruled out. */
static const double P_PROMISING_EARLY = 0.13, P_PROMISING_LATE = 0.02;

/* The change that 20 rounds confirm more often than not, in deviations of one round. */
static const double SMALLEST_DETECTABLE = 0.8;
/* Measuring stops when the odds of a change have fallen below this. */
static const double FUTILE_ODDS = 0.02;

guint lnt_sequential_next_look(guint rounds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(LOOKS); i++) {
        if (LOOKS[i] > rounds)
            return LOOKS[i];
    }
    return 0;
}

guint lnt_sequential_rounds_needed(double change, double noise)
{
    /* The normal quantiles of a bound of 0.001 and of a power of 0.8, added. */
    const double deviations = 3.09 + 0.84;
    double rounds = fmin(2 * pow(deviations * noise / change, 2), LNT_MOST_ROUNDS - 1);
    return lnt_sequential_next_look((guint)fmax(rounds, ROUNDS_TO_RULE_OUT));
}

/* The one-sided p-value of the rank-sum test, in the direction of `sign`. */
static double rank_sum_p(LntSides sides, double sign, double shift)
{
    double after[LNT_MOST_ROUNDS], lead = 0;
    g_assert(sides.n_after <= LNT_MOST_ROUNDS);
    for (size_t i = 0; i < sides.n_after; i++) {
        after[i] = sides.after[i] - shift;
        for (size_t j = 0; j < sides.n_before; j++)
            lead += (after[i] > sides.before[j]) - (after[i] < sides.before[j]);
    }
    double half = lnt_rank_sum_p(sides.before, sides.n_before, after, sides.n_after) / 2;
    return lead * sign > 0 ? half : 1 - half;
}

static double paired_p(LntSides sides, double sign, double shift)
{
    if (!sides.paired)
        return 1;
    double differences[LNT_MOST_ROUNDS] = {0};
    for (size_t i = 0; i < sides.n_after; i++) {
        double size = fabs(sides.before[i]) + fabs(sides.after[i] - shift);
        differences[i] = size > 0 ? sign * (sides.after[i] - shift - sides.before[i]) / size : 0;
    }
    return lnt_signed_rank_p(differences, sides.n_after);
}

/* The one-sided p-value of "after - before lies beyond `shift`, on the side of `sign`". */
static double beyond_p(LntSides sides, double sign, double shift)
{
    return fmin(rank_sum_p(sides, sign, shift), paired_p(sides, sign, shift));
}

/* The figures come from whichever of the two tests has the smaller p-value. */
static LntFigures figures_of(LntSides sides, double sign)
{
    const double coverage = 0.95;
    LntFigures figures =
        lnt_two_samples(sides.before, sides.n_before, sides.after, sides.n_after, coverage);
    double p = paired_p(sides, sign, 0), logs[LNT_MOST_ROUNDS];
    if (p >= rank_sum_p(sides, sign, 0))
        return figures;
    for (size_t i = 0; i < sides.n_after; i++) {
        logs[i] = log(sides.after[i] / sides.before[i]);
        if (!isfinite(logs[i]))
            return figures;
    }
    LntEstimate estimate = lnt_paired_estimate(logs, sides.n_after);
    figures.after = figures.before * exp(estimate.median);
    figures.change = expm1(estimate.median);
    figures.change_low = expm1(estimate.low);
    figures.change_high = expm1(estimate.high);
    figures.p_value = fmin(1, 2 * p);
    return figures;
}

/* Half of the suspected move, scaled to the level at which the old side measures now. */
static double half_move(LntSuspicion suspicion, double level)
{
    double scale = suspicion.before != 0 && level != 0 ? fabs(level / suspicion.before) : 1;
    return (suspicion.after - suspicion.before) / 2 * scale;
}

/* Most suspects are unlikely from the start, and ruling out their size would take most of the
 * machine's time. So Wald's test (1945) compares "no change" with the smallest change that the
 * rounds can detect, and gives up when that has become too improbable. */
static bool is_futile(LntSuspicion suspicion, double p, size_t rounds)
{
    if (!(suspicion.probability < 0.5))
        return false;
    double drift = SMALLEST_DETECTABLE * sqrt((double)rounds);
    double odds = suspicion.probability / (1 - suspicion.probability);
    /* The quantile is infinite where p is 0 or 1, which gives odds of infinity or 0. */
    return odds * exp(drift * (gsl_cdf_ugaussian_Qinv(p) - drift / 2)) < FUTILE_ODDS;
}

LntConclusion lnt_sequential_confirm(LntSuspicion suspicion, LntSides sides, LntFigures *figures)
{
    double sign = suspicion.after > suspicion.before ? 1 : -1;
    *figures = figures_of(sides, sign);
    double least = suspicion.min_change * fabs(figures->before);
    double p = beyond_p(sides, sign, 0);
    bool late = sides.n_after > LATE_ROUNDS;
    if (p <= (late ? P_TO_CONFIRM_LATE : P_TO_CONFIRM_EARLY) &&
        sign * (figures->after - figures->before) >= least) {
        double prior = suspicion.probability; /* for Bayes' rule */
        figures->confidence = prior / (prior + (1 - prior) * p);
        return LNT_CONCLUSION_CHANGED;
    }
    bool promising = p <= (sides.n_after >= LATE_ROUNDS ? P_PROMISING_LATE : P_PROMISING_EARLY);
    double half = fmax(least, fabs(half_move(suspicion, figures->before)));
    bool futile = !promising && is_futile(suspicion, p, sides.n_after);
    /* So few rounds say little by their ranks: one odd pair is enough to spoil them. */
    if (sides.n_after < ROUNDS_TO_RULE_OUT)
        return futile && sign * (figures->after - figures->before) < 2 * half
                   ? LNT_CONCLUSION_UNCHANGED
                   : LNT_CONCLUSION_OPEN;
    if (futile)
        return LNT_CONCLUSION_UNCHANGED;
    double near = promising ? least : half;
    return beyond_p(sides, -sign, sign * near) <= P_TO_RULE_OUT ? LNT_CONCLUSION_UNCHANGED
                                                                : LNT_CONCLUSION_OPEN;
}

LntConclusion lnt_sequential_locate(LntSuspicion suspicion, LntSides sides, LntFigures *figures)
{
    double sign = suspicion.after > suspicion.before ? 1 : -1;
    *figures = figures_of(sides, sign);
    double half = half_move(suspicion, figures->before);
    double p_more = beyond_p(sides, sign, half), p_less = beyond_p(sides, -sign, half);
    if (fmin(p_more, p_less) > P_TO_LOCATE && sides.n_after < LNT_MOST_ROUNDS)
        return LNT_CONCLUSION_OPEN;
    return p_more < p_less ? LNT_CONCLUSION_CHANGED : LNT_CONCLUSION_UNCHANGED;
}

/* The one-sided 0.5% point, in deviations of a noise that was itself estimated from about 20
 * runs. */
static const double DEVIATIONS = 2.85;
/* These apply at each look. They are strict because the controls' deviation is estimated again at
 * each, which gives chance several tries. */
static const double CONFIDENCE_TO_CONFIRM = 0.998, CONFIDENCE_TO_RETRACT = 0.99;

/* A test's response to the machine may differ from the controls' by at most this multiple of
 * theirs. */
static const double MOST_SENSITIVITY = 2;

/* How the controls have moved, in logarithms. */
typedef struct {
    size_t count;
    double median, deviation;
    double error; /* of the median, from the controls' own noise between runs; 0 if unknown */
} RunEffect;

/* Also appends to `expected` the controls' samples, scaled to the test's stored `level`. */
static RunEffect run_effect_of(LntControlled samples, double level, double *expected,
                               size_t *n_expected)
{
    double moves[LNT_MOST_CONTROLS], variance = 0;
    size_t count = 0;
    g_assert(samples.n_controls <= LNT_MOST_CONTROLS);
    for (size_t i = 0; i < samples.n_controls; i++) {
        const LntControl *control = &samples.controls[i];
        size_t turns = (samples.rounds + samples.n_controls - 1 - i) / samples.n_controls;
        size_t taken = MIN(turns, control->count);
        double move = log(lnt_median(control->samples, taken) / control->level);
        if (!isfinite(move))
            continue;
        moves[count++] = move;
        variance += isnan(control->noise) ? 0 : control->noise * control->noise;
        for (size_t j = 0; j < taken; j++)
            expected[(*n_expected)++] = level * control->samples[j] / control->level;
    }
    if (count == 0)
        return (RunEffect){0};
    /* A median has pi/2 times the variance of a mean. */
    return (RunEffect){count, lnt_median(moves, count),
                       count > 1 ? gsl_stats_sd(moves, 1, count) : NAN,
                       sqrt(G_PI_2 * variance) / (double)count};
}

/* How far an unchanged test may lie from the controls' median move. More rounds do not shrink this.
 * `own` covers the noise between runs of the test and of the controls. If the controls differ by
 * more among themselves, so may the test, as far as the machine's move could explain that. */
static double tolerance(RunEffect effect, double own, double confidence)
{
    double sensitivity =
        MOST_SENSITIVITY * fmax(0, fabs(effect.median) - DEVIATIONS * effect.error);
    double count = (double)effect.count;
    double t = effect.count > 1 ? gsl_cdf_tdist_Pinv(confidence, count - 1) : NAN;
    if (isnan(t)) /* there are too few controls, or GSL's search did not converge */
        return own + sensitivity;
    double apart = t * effect.deviation * sqrt(1 + 1 / count);
    return fmax(own, effect.error > 0 ? fmin(apart, own + sensitivity) : apart);
}

LntConclusion lnt_controlled_confirm(LntSuspicion suspicion, LntControlled samples,
                                     LntFigures *figures)
{
    double expected[LNT_MOST_ROUNDS], corrected[LNT_MOST_ROUNDS];
    size_t rounds = samples.rounds, n_expected = 0;
    RunEffect effect =
        run_effect_of(samples, lnt_median(samples.stored, samples.n_stored), expected, &n_expected);
    for (size_t i = 0; i < rounds; i++)
        corrected[i] = samples.fresh[i] / exp(effect.median);

    LntFigures unused;
    LntSides with_stored = {samples.stored, corrected, samples.n_stored, rounds, false};
    LntSides with_controls = {expected, samples.fresh, n_expected, rounds, false};
    LntConclusion by_stored = lnt_sequential_confirm(suspicion, with_stored, figures);
    LntConclusion by_controls =
        n_expected ? lnt_sequential_confirm(suspicion, with_controls, &unused) : by_stored;

    /* From or to zero there is no ratio, and the comparisons below are then false. */
    double suspected = log(suspicion.after / suspicion.before);
    double moved = copysign(1, suspected) * log(figures->after / figures->before);
    double own = DEVIATIONS * hypot(isnan(samples.noise) ? 0 : samples.noise, effect.error);
    if (by_stored == LNT_CONCLUSION_UNCHANGED || by_controls == LNT_CONCLUSION_UNCHANGED) {
        double hidden = tolerance(effect, own, CONFIDENCE_TO_RETRACT);
        bool may_be_hidden = hidden > own && moved + hidden > fabs(suspected);
        return may_be_hidden ? LNT_CONCLUSION_OPEN : LNT_CONCLUSION_UNCHANGED;
    }
    double margin = tolerance(effect, own, CONFIDENCE_TO_CONFIRM);
    if (!(moved < margin))
        return by_stored == by_controls ? by_stored : LNT_CONCLUSION_OPEN;
    /* The move is within the tolerance, so no number of rounds would tell it from a run effect. It
     * counts as no change if it is also well below the suspected size. */
    bool is_run_effect =
        by_stored == LNT_CONCLUSION_CHANGED && moved + margin < fabs(suspected) / 2;
    return is_run_effect ? LNT_CONCLUSION_UNCHANGED : LNT_CONCLUSION_OPEN;
}
