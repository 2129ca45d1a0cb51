/* More rounds shrink only the noise of single samples. Two errors last for the whole rerun, so a
 * change must be larger than they can be: the test and each control have a mood of their own, and
 * the test may feel the machine's mood more or less than the controls do. */
#include "analysis/stats/controlled.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "analysis/stats/statistics.h"

/* Deviations that leave 1 in 200 on one side, of a noise that is itself known from some 20 runs. */
static const double DEVIATIONS = 2.85;
/* At each look. The controls' spread is estimated anew at each, which gives chance several tries.
 */
static const double SURE_TO_CONFIRM = 0.998, SURE_TO_RETRACT = 0.99;

/* Beyond what the controls feel of the machine's mood, a test feels at most this many times that.
 */
static const double MOST_FELT = 2;

/* How the controls have moved, in logarithms. */
typedef struct {
    size_t count;
    double middle, spread;
    double error; /* of the middle, from their own moods; 0 if unknown */
} Mood;

static Mood mood_of(LntControlled samples, double level, double *expected, size_t *n_expected)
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
        return (Mood){0};
    /* A median has pi/2 times the variance of a mean. */
    return (Mood){count, lnt_median(moves, count), count > 1 ? gsl_stats_sd(moves, 1, count) : NAN,
                  sqrt(G_PI_2 * variance) / (double)count};
}

/* How far an unchanged test may lie from the controls' middle. `own` covers its own mood and
 * theirs. Where they differ by more among themselves, so may the test, as far as the machine's mood
 * explains that. */
static double reach(Mood mood, double own, double sureness)
{
    double felt = MOST_FELT * fmax(0, fabs(mood.middle) - DEVIATIONS * mood.error);
    double count = (double)mood.count;
    double t = mood.count > 1 ? gsl_cdf_tdist_Pinv(sureness, count - 1) : NAN;
    if (isnan(t)) /* there are too few controls, or GSL's search did not converge */
        return own + felt;
    double apart = t * mood.spread * sqrt(1 + 1 / count);
    return fmax(own, mood.error > 0 ? fmin(apart, own + felt) : apart);
}

LntConclusion lnt_controlled_confirm(LntSuspicion suspicion, LntControlled samples,
                                     LntFigures *figures)
{
    double expected[LNT_MOST_ROUNDS], corrected[LNT_MOST_ROUNDS];
    size_t rounds = samples.rounds, n_expected = 0;
    Mood mood =
        mood_of(samples, lnt_median(samples.stored, samples.n_stored), expected, &n_expected);
    for (size_t i = 0; i < rounds; i++)
        corrected[i] = samples.fresh[i] / exp(mood.middle);

    LntFigures unused;
    LntSides with_past = {samples.stored, corrected, samples.n_stored, rounds, false};
    LntSides with_controls = {expected, samples.fresh, n_expected, rounds, false};
    LntConclusion past = lnt_sequential_confirm(suspicion, with_past, figures);
    LntConclusion controls =
        n_expected ? lnt_sequential_confirm(suspicion, with_controls, &unused) : past;

    /* From or to zero there is no ratio, and the comparisons below are then false. */
    double suspected = log(suspicion.after / suspicion.before);
    double moved = copysign(1, suspected) * log(figures->after / figures->before);
    double own = DEVIATIONS * hypot(isnan(samples.noise) ? 0 : samples.noise, mood.error);
    if (past == LNT_CONCLUSION_UNCHANGED || controls == LNT_CONCLUSION_UNCHANGED) {
        double hidden = reach(mood, own, SURE_TO_RETRACT);
        bool may_be_hidden = hidden > own && moved + hidden > fabs(suspected);
        return may_be_hidden ? LNT_CONCLUSION_OPEN : LNT_CONCLUSION_UNCHANGED;
    }
    double margin = reach(mood, own, SURE_TO_CONFIRM);
    if (!(moved < margin))
        return past == controls ? past : LNT_CONCLUSION_OPEN;
    /* No number of rounds tells this from a mood, and it is nowhere near the suspected size. */
    bool is_mood = past == LNT_CONCLUSION_CHANGED && moved + margin < fabs(suspected) / 2;
    return is_mood ? LNT_CONCLUSION_UNCHANGED : LNT_CONCLUSION_OPEN;
}
