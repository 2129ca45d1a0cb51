/* Estimates each series' noise from its residuals and its moves, and pools that over the suite. */
#include "analysis/detector/noise.h"

#include <math.h>
#include <string.h>

#include "analysis/detector/robust.h"

/* The noise that is assumed at first, and how unsure that is, as the variance of its logarithm. */
static const float PRIOR_NOISE = 0.02F;
static const float PRIOR_VARIANCE = 1.0F;
/* The series' log noises are taken to have at least this variance among them. */
static const float LEAST_PRIOR_VARIANCE = 0.1F;
/* Below this, differences are rounding. */
static const float LEAST_NOISE = 0.001F;
/* The variance of the logarithm of an estimate, times its degrees of freedom. Gaussian noise would
 * give 0.5; outliers and steps that have not been found give far more. */
static const float ESTIMATE_VARIANCE = 1.8F;
/* The noise is at least this share of what the moves give, however well the levels fit. */
static const float LEAST_OF_MOVES = 0.7F;
/* The noise of a suite's mean is at most CORE_MARGIN times that of its quiet runs, if there are
 * LEAST_FOR_CORE runs and QUIET_SHARE of them are quiet. Otherwise each run on a busy machine would
 * inflate two moves. */
static const float CORE_MARGIN = 1.25F;
static const float QUIET_SHARE = 0.6F;
enum { LEAST_FOR_CORE = 16 };
/* The noise between runs is expected to be at least this share of the gap within a run. */
static const float GAP_SHARE = 0.2F;
/* The suite lowers a series' own estimate by at most this many of its standard errors. */
static const float MOST_PULL = 1.0F;
/* That limit shrinks for an estimate that is more than this many standard errors from the
 * suite's. */
static const float UNLIKE = 3.0F;
/* A series flips between two speeds if this share of its moves are beyond this many deviations, and
 * of one size within this tolerance. */
static const float FLIP_SHARE = 0.15F;
static const float FLIP_DEVIATIONS = 2.5F;
static const float FLIP_TOLERANCE = 0.25F;
enum { LEAST_FLIPS = 3 };

void lnt_noise_assume(LntSuiteState *state)
{
    state->typical_noise = PRIOR_NOISE;
    state->noise_prior_variance = PRIOR_VARIANCE;
}

/* A series' own evidence on its noise. */
typedef struct {
    float logarithm, variance;
    int count;
    float residuals[LNT_WINDOW]; /* scaled to a run of usual noise */
} Estimate;

/* The highest LntCause at which a move counts as noise. If most runs kept the binary, or at least
 * its size, only those runs count. */
static int highest_noise_cause(const LntWindow *window)
{
    int unchanged = 0;
    for (int i = 1; i < window->count; i++)
        unchanged += window->cause[i] <= LNT_CAUSE_SAME_SIZE;
    return 2 * unchanged > window->count ? LNT_CAUSE_SAME_SIZE : LNT_CAUSE_RESIZED;
}

/* A few runs at the second speed look like a step, and once marked as one they leave no large
 * residuals. So flips are found from the moves between runs, not from the fitted levels. */
LntFlips lnt_flips_of(const LntWindow *window)
{
    float sizes[LNT_WINDOW] = {0}, moves[LNT_WINDOW] = {0};
    int highest_cause = highest_noise_cause(window), count = 0, n_flips[2] = {0, 0};
    for (int i = 1; i < window->count; i++) {
        moves[count] = window->value[i] - window->value[i - 1];
        sizes[count] = fabsf(moves[count]);
        count += (sizes[count] > FLIP_DEVIATIONS * window->noise * window->noise_ratio[i]) &
                 (window->mark[i] != LNT_MARK_FINAL) & (window->cause[i] <= highest_cause);
    }
    count--; /* the newest is the one in question */
    if (count < LEAST_FLIPS)
        return (LntFlips){0};
    float size = lnt_medianf(sizes, count);
    for (int i = 0; i < count; i++)
        n_flips[moves[i] > 0] += fabsf(sizes[i] / size - 1) < FLIP_TOLERANCE;
    float rate = (float)(n_flips[0] + n_flips[1]) / (float)window->count;
    bool both_ways = n_flips[0] > 0 && n_flips[1] > 0 && n_flips[0] + n_flips[1] >= LEAST_FLIPS;

    return both_ways && rate >= FLIP_SHARE ? (LntFlips){size, rate} : (LntFlips){0};
}

/* The moves between neighbouring runs, scaled to the noise of one. Steps that may be real stay in:
 * a series that is found to step all the time is noisy. */
static int find_moves(const LntWindow *window, float *moves)
{
    int highest_cause = highest_noise_cause(window), count = 0;
    for (int i = 1; i < window->count; i++)
        moves[i - 1] =
            fabsf(window->value[i] - window->value[i - 1]) /
            sqrtf(lnt_square(window->noise_ratio[i]) + lnt_square(window->noise_ratio[i - 1]));

    for (int i = 1; i < window->count; i++) {
        moves[count] = moves[i - 1];
        count += (window->mark[i] != LNT_MARK_FINAL) & (window->cause[i] <= highest_cause);
    }
    return count;
}

/* Sets the residuals, and returns their degrees of freedom. */
static float find_residuals(Estimate *own, const LntWindow *window)
{
    float scaled[LNT_WINDOW], freedom = 0;
    for (int i = 0; i < window->count; i++)
        scaled[i] = (window->value[i] - window->level[i]) /
                    (window->noise_ratio[i] * sqrtf(lnt_max(window->freedom[i], 0.5F)));
    *own = (Estimate){.count = 0};
    for (int i = 0; i < window->count; i++) {
        own->residuals[own->count] = scaled[i];
        own->count += window->freedom[i] > 0;
        freedom += window->freedom[i];
    }
    return freedom;
}

/* The deviation of the quiet runs, or INFINITY unless most runs are quiet. On a pool of processors
 * where none has most of the runs, the distance between them counts as noise. */
static float quiet_deviation(const Estimate *own)
{
    if (own->count < LEAST_FOR_CORE)
        return INFINITY;
    float deviation = lnt_core_deviation(own->residuals, own->count), quiet = 0;
    for (int i = 0; i < own->count; i++)
        quiet += fabsf(own->residuals[i]) <= LNT_OUTLIER * deviation ? 1.0F : 0.0F;
    return quiet >= QUIET_SHARE * (float)own->count ? deviation : INFINITY;
}

/* Combines two estimates. That from the residuals is the more precise, but that from the moves is
 * not inflated by a step that has not been found. */
static void estimate(Estimate *own, const LntSuiteState *state, LntTrack *track)
{
    LntWindow window;
    lnt_window_read(&window, state, track);
    lnt_window_fit(&window);
    track->level = window.level[window.count - 1];
    track->level_weight = window.last_weight;

    float moves[LNT_WINDOW], freedom = find_residuals(own, &window);
    float deviation = own->count ? lnt_robust_deviation(own->residuals, own->count) : 0;
    int n_moves = find_moves(&window, moves);
    if (n_moves > 1) {
        float by_moves = lnt_robust_deviation(moves, n_moves);
        deviation = lnt_max(sqrtf(deviation * by_moves), LEAST_OF_MOVES * by_moves);
        freedom = lnt_max(freedom, (float)n_moves / 2);
    }
    if (state->is_suite_mean)
        deviation = lnt_min(deviation, CORE_MARGIN * quiet_deviation(own));
    own->logarithm = logf(lnt_max(deviation, LEAST_NOISE));
    float used = lnt_track_feels_machine(track) ? (float)state->n_factors : 0;
    own->variance = freedom > 0 ? ESTIMATE_VARIANCE / lnt_max(freedom - used, 0.5F) : INFINITY;
}

/* Empirical Bayes on the logarithm (as in Smyth, 2004). The pull is limited, since one series may
 * be quite unlike the rest (Efron and Morris, 1971). */
static void shrink_toward_suite(const Estimate *own, const LntSuiteState *state, LntTrack *track)
{
    /* A wide gap within runs shows that a series is noisy before it has enough runs to show it. */
    float typical = logf(lnt_max(state->typical_noise, GAP_SHARE * track->usual_gap));
    float own_share = state->noise_prior_variance / (state->noise_prior_variance + own->variance);
    float pull = (1 - own_share) * (typical - own->logarithm);
    float most = MOST_PULL * sqrtf(own->variance);
    most *= lnt_min(1, UNLIKE * most / fabsf(typical - own->logarithm));
    track->noise = lnt_max(expf(own->logarithm + lnt_max(pull, -most)), track->tick / 2);
    track->log_noise_variance =
        pull < -most ? own->variance : state->noise_prior_variance * (1 - own_share);
}

void lnt_noise_refresh(const LntSuiteState *state, LntTrack *track)
{
    Estimate own;
    estimate(&own, state, track);
    shrink_toward_suite(&own, state, track);
}

static void learn_typical(LntSuiteState *state, const Estimate *estimates, int count)
{
    float logarithms[LNT_ROBUST_MOST], sampling_variance = 0;
    int used = 0;
    for (int i = 0; i < count; i += lnt_stride(count, LNT_ROBUST_MOST)) {
        if (isfinite(estimates[i].variance)) {
            logarithms[used++] = estimates[i].logarithm;
            sampling_variance += estimates[i].variance;
        }
    }
    if (used == 0)
        return;
    float n = (float)used, median = lnt_medianf(logarithms, used);
    sampling_variance /= n;
    for (int i = 0; i < used; i++)
        logarithms[i] -= median;
    float variance = lnt_max(lnt_square(lnt_robust_deviation(logarithms, used)) - sampling_variance,
                             LEAST_PRIOR_VARIANCE);
    /* The first assumptions count as one more series. */
    state->noise_prior_variance = ((n - 1) * variance + PRIOR_VARIANCE) / n;
    float share = PRIOR_VARIANCE / (PRIOR_VARIANCE + sampling_variance / n);
    state->typical_noise = expf(share * median + (1 - share) * logf(PRIOR_NOISE));
}

/* Counts a series' outliers, and adds to the sums that give the autocorrelation. */
static void learn_shape(LntSuiteState *state, const Estimate *own, float noise, float sums[2])
{
    float z[LNT_WINDOW], products = 0, squares = 0;
    int count = own->count - 1; /* the newest may yet prove to be a change */
    for (int i = 0; i < count; i++)
        z[i] = lnt_clip(own->residuals[i] / noise, LNT_OUTLIER);
    for (int i = 0; i < count; i++) {
        if (fabsf(z[i]) == LNT_OUTLIER)
            state->outliers[z[i] > 0][lnt_octave_of(own->residuals[i])]++;
    }
#pragma omp simd reduction(+ : products, squares)
    for (int i = 1; i < count; i++) {
        products += z[i] * z[i - 1];
        squares += z[i] * z[i];
    }
    sums[0] += products;
    sums[1] += squares;
    for (int octave = lnt_octave_of(LNT_OUTLIER * noise); count > 0 && octave < LNT_OCTAVES;
         octave++)
        state->outlier_chances[octave] += (float)count;
}

void lnt_noise_learn(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    g_autofree Estimate *estimates = g_new(Estimate, suite->tracks->len);
    g_autofree LntTrack **tracks = g_new(LntTrack *, suite->tracks->len);
    int count = 0;
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (track->n_points > 0 && !track->exact) {
            estimate(&estimates[count], state, track);
            tracks[count++] = track;
        }
    }
    learn_typical(state, estimates, count);

    memset(state->outliers, 0, sizeof state->outliers);
    memset(state->outlier_chances, 0, sizeof state->outlier_chances);
    float sums[2] = {0, LNT_HORIZON}; /* the prior is a few runs without autocorrelation */
    for (int i = 0; i < count; i++) {
        shrink_toward_suite(&estimates[i], state, tracks[i]);
        learn_shape(state, &estimates[i], tracks[i]->noise, sums);
    }
    state->autocorrelation = lnt_max(0, sums[0] / sums[1]);
}
