#include "analysis/detector/noise.h"

#include <glib.h>
#include <math.h>

#include "analysis/detector/parameters.h"
#include "analysis/detector/robust.h"
#include "model/parallel.h"

enum {
    FIRST_OCTAVE = -12,
    RECENT_RUNS = 12,    /* that can show that the noise has grown */
    MODE_EXCURSIONS = 3, /* that show a second speed */
    NEIGHBOURS = 4,      /* on each side of a run, against whose median it may be an outlier */
};

/* A series' own evidence on its deviation. */
typedef struct {
    float logarithm, variance;
} Estimate;

LntNoisePrior lnt_noise_prior_first(void)
{
    return (LntNoisePrior){.typical = LNT_FIRST_NOISE, .variance = 1};
}

/* The squared differences between runs that are one and two apart, each scaled to one run. */
typedef struct {
    int count;
    float square[2 * LNT_WINDOW];
} Differences;

/* The mean of the squares that are no outliers by that very mean, found from a guess. Sets
 * `inliers` to their number. */
static float trimmed_variance(const Differences *differences, float variance, float *inliers)
{
    for (int round = 0; round < 4; round++) {
        float sum = 0, count = 0;
        float limit = lnt_square(LNT_OUTLIER) * variance + lnt_square(LNT_LEAST_NOISE);
#pragma omp simd reduction(+ : sum, count)
        for (int i = 0; i < differences->count; i++) {
            sum += differences->square[i] <= limit ? differences->square[i] : 0;
            count += differences->square[i] <= limit ? 1.0F : 0.0F;
        }
        variance = sum / lnt_max(count, 1);
        if (count == *inliers)
            break;
        *inliers = count;
    }
    return variance;
}

/* The variance of Gaussian noise whose squares have the geometric mean that these have. The bits of
 * a float are close enough to its logarithm. */
static float guess_variance(const Differences *differences)
{
    const float per_geometric_mean = 3.56F;
    gint32 bits, sum = 0;
    for (int i = 0; i < differences->count; i++) {
        float square = differences->square[i] + lnt_square(LNT_LEAST_NOISE) / 4;
        memcpy(&bits, &square, sizeof bits);
        sum += bits >> 8;
    }
    float mean;
    bits = sum / differences->count * 256;
    memcpy(&mean, &bits, sizeof mean);
    return per_geometric_mean * mean;
}

/* The deviation of the runs from `first` to `end` comes from their differences, since a step spoils
 * only three of those. */
static Estimate estimate_deviation(const LntWindow *window, int first, int end)
{
    Differences differences;
    differences.count = 0;
    for (int lag = 1; lag <= 2 && first + lag < end; lag++) {
        float *squares = differences.square + differences.count;
        const float *values = window->value + first, *ratios = window->noise_ratio + first;
        for (int i = 0; i < end - first - lag; i++)
            squares[i] = lnt_square(values[i + lag] - values[i]) /
                         (lnt_square(ratios[i + lag]) + lnt_square(ratios[i]));
        differences.count += end - first - lag;
    }
    if (differences.count == 0)
        return (Estimate){logf(LNT_FIRST_NOISE), INFINITY};
    float inliers = 0;
    float variance = trimmed_variance(&differences, guess_variance(&differences), &inliers);
    return (Estimate){logf(lnt_max(variance, lnt_square(LNT_LEAST_NOISE))) / 2,
                      LNT_ESTIMATE_VARIANCE / ((inliers + 1) / 2)};
}

/* Empirical Bayes on the logarithm (as in Smyth, 2004). A series may be quite unlike the rest, so
 * the prior widens with the distance, as Student's t with 4 degrees of freedom does. */
static Estimate shrink(Estimate own, const LntNoisePrior *prior)
{
    float distance = own.logarithm - logf(prior->typical);
    float variance = (4 * prior->variance + lnt_max(0, lnt_square(distance) - own.variance)) / 4;
    float own_share = variance / (variance + own.variance);
    return (Estimate){own.logarithm - (1 - own_share) * distance, variance * (1 - own_share)};
}

/* One or more runs in a row that lie far to one side of the median of their neighbours. */
typedef struct {
    int index;
    float size;
} Excursion;

/* A running median follows a step that lasts, so the excursions are the moves that did not. The
 * last run before `end` may yet prove to be a step, and is only a neighbour. */
static int find_excursions(const LntWindow *window, int end, float deviation, Excursion *found)
{
    int count = 0, last = end - 1, side[LNT_WINDOW];
    float padded[LNT_WINDOW + 2 * NEIGHBOURS] = {0};
    for (int i = 0; i < end + 2 * NEIGHBOURS; i++)
        padded[i] = window->value[CLAMP(i - NEIGHBOURS, 0, last)];
    for (int i = 0; i < last; i++) {
        float limit = LNT_OUTLIER * deviation * window->noise_ratio[i];
        int below = 0, above = 0;
        for (int j = 0; j <= 2 * NEIGHBOURS; j++) {
            below += padded[i + j] < window->value[i] - limit;
            above += padded[i + j] > window->value[i] + limit;
        }
        side[i] = (below > NEIGHBOURS) - (above > NEIGHBOURS);
    }
    for (int i = 1; i < last; i++) {
        if (side[i] != 0 && side[i] != side[i - 1])
            found[count++] =
                (Excursion){i, window->value[i] - lnt_high_median(padded + i, 2 * NEIGHBOURS + 1)};
    }
    return count;
}

/* The binary exponent of a size, as an index. */
static inline int octave_of(float size)
{
    guint32 bits;
    memcpy(&bits, &size, sizeof bits);
    int octave = (int)(bits >> 23 & 0xff) - 127 - FIRST_OCTAVE;
    return CLAMP(octave, 0, LNT_OCTAVES - 1);
}

static void learn_typical(LntNoisePrior *prior, const Estimate *estimates, int count)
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
    float variance = lnt_square(lnt_robust_deviation(logarithms, used)) - sampling_variance;
    /* The first assumptions count as one more series. */
    float share = prior->variance / (prior->variance + sampling_variance / n);
    prior->typical = expf(share * median + (1 - share) * logf(prior->typical));
    prior->variance = ((n - 1) * lnt_max(variance, LNT_LEAST_PRIOR_VARIANCE) + prior->variance) / n;
}

/* What one series adds to the prior. */
typedef struct {
    int n_excursions;
    Excursion excursions[LNT_WINDOW];
} Outliers;

/* The arrays have an entry for each series. */
typedef struct {
    const LntNoisePrior *prior;
    const LntWindow *windows;
    Estimate *estimates;
    float *deviations;
    Outliers *outliers;
} Survey;

static void estimate_own(gpointer data, size_t first, size_t end)
{
    const Survey *survey = data;
    for (size_t i = first; i < end; i++)
        survey->estimates[i] = estimate_deviation(&survey->windows[i], 0, survey->windows[i].count);
}

static void find_outliers(gpointer data, size_t first, size_t end)
{
    const Survey *survey = data;
    for (size_t i = first; i < end; i++) {
        const LntWindow *window = &survey->windows[i];
        survey->deviations[i] = expf(shrink(survey->estimates[i], survey->prior).logarithm);
        survey->outliers[i].n_excursions = find_excursions(
            window, window->count, survey->deviations[i], survey->outliers[i].excursions);
    }
}

/* Counts the excursions among the `fresh` newest runs that can have one. */
static void count_outliers(LntNoisePrior *prior, const LntWindow *window, float deviation,
                           const Outliers *outliers, int fresh)
{
    const Excursion *found = outliers->excursions;
    int first = MAX(1, window->count - 1 - fresh);
    for (int k = outliers->n_excursions; k-- > 0;)
        prior->outliers[found[k].size > 0][octave_of(found[k].size)] +=
            found[k].index >= first ? 1.0F : 0.0F;
    for (int octave = octave_of(LNT_OUTLIER * deviation); octave < LNT_OCTAVES; octave++)
        prior->chances[octave] += (float)(window->count - 1 - first);
}

LntNoisePrior lnt_noise_prior_learn(const LntNoisePrior *before, int fresh,
                                    const LntWindow *windows, int count, float *deviations)
{
    LntNoisePrior prior = lnt_noise_prior_first();
    float kept = fresh < LNT_WINDOW ? exp2f(-(float)fresh / LNT_RATE_HALF_LIFE) : 0;
    for (int octave = 0; octave < LNT_OCTAVES; octave++) {
        prior.outliers[false][octave] = kept * before->outliers[false][octave];
        prior.outliers[true][octave] = kept * before->outliers[true][octave];
        prior.chances[octave] = kept * before->chances[octave];
    }
    g_autofree Estimate *estimates = g_new(Estimate, (gsize)count);
    g_autofree Outliers *outliers = g_new(Outliers, (gsize)count);
    Survey survey = {&prior, windows, estimates, deviations, outliers};
    lnt_parallel_for((size_t)count, LNT_WINDOW_PART, estimate_own, &survey);
    learn_typical(&prior, estimates, count);
    lnt_parallel_for((size_t)count, LNT_WINDOW_PART, find_outliers, &survey);
    for (int i = 0; i < count; i++)
        count_outliers(&prior, &windows[i], deviations[i], &outliers[i], fresh);
    return prior;
}

static void set_suite_rates(LntNoise *noise, const LntNoisePrior *prior, bool lone, float share)
{
    float assumed = lone ? LNT_LONE_OUTLIERS : LNT_AGREED_OUTLIERS;
    /* One event is no habit: where samples agree, the largest may have been a regression that was
     * soon reverted. */
    float spared = lone ? 0 : 1;
    for (int octave = LNT_OCTAVES - 1; octave >= 0; octave--) {
        float width = (float)(1 << octave) / (1 << -FIRST_OCTAVE) / LNT_WIDE_OUTLIER;
        float count = assumed / (1 + lnt_square(lnt_square(width)));
        float scale = share / (prior->chances[octave] + LNT_WINDOW);
        float worse = lnt_max(0, prior->outliers[true][octave] - spared);
        spared -= prior->outliers[true][octave] - worse;
        noise->suite_rates[false][octave] = scale * (prior->outliers[false][octave] + count);
        noise->suite_rates[true][octave] =
            scale * lnt_max(worse + count,
                            lone && octave > 0 ? LNT_SPILL * prior->outliers[true][octave - 1] : 0);
    }
}

/* The odds that a run differs from the one before by about `size`. */
static float odds_of_flip(const LntWindow *window, int end, float size, float near)
{
    float flips = 0;
    for (int i = 1; i < end; i++)
        flips += fabsf(fabsf(window->value[i] - window->value[i - 1]) - size) < near ? 1.0F : 0.0F;
    return lnt_min(1, flips / ((float)end - flips));
}

/* Each excursion may recur, to either side and at about its size. Several that are far and alike
 * show a second speed, which recurs exactly and as often as it has been seen. */
static void set_kernels(LntNoise *noise, const LntWindow *window, float runs)
{
    Excursion found[LNT_WINDOW];
    int newest = window->count - 1;
    int count = find_excursions(window, newest, noise->deviation, found);
    float near = LNT_MODE_DEVIATIONS * noise->deviation, largest = 0;
    for (int k = 0; k < count; k++)
        largest = lnt_max(largest, found[k].size);
    noise->n_kernels = 0;
    for (int k = 0; k < count; k++) {
        float size = fabsf(found[k].size);
        int alike = 0;
        for (int other = 0; other < count; other++)
            alike += fabsf(fabsf(found[other].size) - size) < near;
        bool is_mode = alike >= MODE_EXCURSIONS && size > near;
        if (is_mode)
            noise->kernels[noise->n_kernels++] = (LntKernel){
                found[k].index, size, 0, odds_of_flip(window, newest, size, near) / (float)alike};
        else if (found[k].size != largest) /* one event is no habit, as in the suite */
            noise->kernels[noise->n_kernels++] =
                (LntKernel){found[k].index, size, LNT_RECURRENCE * size, LNT_OWN_WEIGHT / runs};
    }
}

void lnt_noise_estimate(LntNoise *noise, const LntNoisePrior *prior, const LntWindow *window,
                        float least)
{
    int newest = window->count - 1;
    Estimate estimate = shrink(estimate_deviation(window, 0, newest), prior);
    /* Noise that has grown is followed at once. Noise that has fallen only costs some delay, and is
     * followed as the window moves on. */
    if (newest > 2 * RECENT_RUNS) {
        Estimate recent = estimate_deviation(window, newest - RECENT_RUNS, newest);
        if (recent.logarithm - estimate.logarithm > LNT_NOISE_GROWTH * sqrtf(recent.variance))
            estimate = recent;
    }
    noise->deviation = lnt_max(expf(estimate.logarithm), least);
    /* The less certain the deviation is, the heavier are the tails. */
    noise->freedom = (int)lnt_min(LNT_MOST_FREEDOM, LNT_LEAST_FREEDOM + 1 / estimate.variance) | 1;

    float runs = (float)newest + LNT_WINDOW;
    set_kernels(noise, window, runs);
    bool lone = window->lone || window->spread[newest] > LNT_OUTLIER * noise->deviation;
    set_suite_rates(noise, prior, lone, LNT_WINDOW / runs);
}

/* Adds `weight` times the density of Student's t, whose degrees of freedom must be odd. */
static inline void add_student(int freedom, float centre, float scale, float weight,
                               const float *residuals, int count, float *densities)
{
    float nu = (float)freedom, width = nu * scale * scale;
    float peak = weight * 0.399F * (1 - 1 / (4 * nu + 1)) / scale;
    float base[LNT_MOST_LEVELS], term[LNT_MOST_LEVELS];
    for (int k = 0; k < count; k++) {
        base[k] = width / (width + lnt_square(residuals[k] - centre));
        term[k] = peak * base[k];
    }
    for (int power = 1; power < (freedom + 1) / 2; power++) {
        for (int k = 0; k < count; k++)
            term[k] = lnt_max(term[k], 1e-20F) * base[k]; /* subnormal numbers are slow */
    }
    for (int k = 0; k < count; k++)
        densities[k] += term[k];
}

void lnt_noise_density(const LntNoise *noise, const LntWindow *window, int index,
                       const float *residuals, int count, float *densities)
{
    float scale = noise->deviation * window->noise_ratio[index];
    /* The suite's outliers are spread evenly in the logarithm over their octave, and fade out where
     * the t takes over. */
    float fade = lnt_square(lnt_square(LNT_OUTLIER * scale));
    for (int k = 0; k < count; k++)
        densities[k] = noise->suite_rates[residuals[k] > 0][octave_of(residuals[k])];
    for (int k = 0; k < count; k++) {
        float size = fabsf(residuals[k]), cube = size * size * size;
        densities[k] *= cube / ((cube * size + fade) * (float)G_LN2);
    }
    add_student(noise->freedom, 0, scale, 1, residuals, count, densities);
    for (const LntKernel *kernel = noise->kernels;
         kernel < noise->kernels + noise->n_kernels && kernel->index < index; kernel++) {
        float width = sqrtf(lnt_square(scale) + lnt_square(kernel->width));
        add_student(3, kernel->size, width, kernel->rate, residuals, count, densities);
        add_student(3, -kernel->size, width, kernel->rate, residuals, count, densities);
    }
}
