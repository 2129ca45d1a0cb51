#include "analysis/noise.h"

#include <math.h>
#include <string.h>

#include "analysis/robust.h"

/* The noise that is assumed at first, and how unsure that is, as the variance of its logarithm. */
static const float FIRST_NOISE = 0.02F;
static const float FIRST_VARIETY = 1.0F;
/* Series are never taken to be more alike than this. */
static const float LEAST_VARIETY = 0.1F;
/* Below this, differences are rounding. */
static const float LEAST_NOISE = 0.001F;
/* The variance of the logarithm of lnt_spread, times its degrees of freedom. */
static const float SPREAD_VARIANCE = 1.8F;
/* The noise is at least this share of what the moves give, however well the levels fit. */
static const float LEAST_OF_MOVES = 0.7F;
/* A series flips between two speeds if this share of its moves are beyond this many deviations, and
 * of one size within this tolerance. */
static const float FLIP_SHARE = 0.15F;
static const float FLIP_DEVIATIONS = 2.5F;

static const float FLIP_TOLERANCE = 0.25F;
/* The least noise between runs that is expected for a given gap within them. */
static const float GAP_SHARE = 0.2F;
/* The suite lowers a series' own estimate by at most this many of its standard errors. */
static const float MOST_PULL = 1.0F;
/* And by ever less, the further beyond this many it lies. */
static const float UNLIKE = 3.0F;
/* Deviations beyond which a value is an outlier, and within which the series has come back. */
static const float OUTLIER = 3.0F;
static const float CALM = 1.5F;
/* The suite's outliers count for as much as this many runs of the series' own. */
static const float SUITE_RUNS = 30.0F;
/* Before any is seen, outliers of each octave are assumed in this many of ASSUMED_RUNS: more where
 * no other sample could contradict one, and fewer toward the better side. */
static const float ASSUMED_RUNS = 100.0F;
static const float ASSUMED_OUTLIERS = 0.001F;
static const float ASSUMED_LONE_OUTLIERS = 0.5F;
static const float BETTER_SHARE = 0.3F;
/* Several samples that agree on an outlier larger than this are rarer still. */
static const float WIDE_OUTLIER = 0.1F;
/* Outliers of one octave suggest this share as many in the next. */
static const float SPILL = 0.1F;
/* An outlier is expected to recur within this share of its size. */
static const float RECURRENCE = 0.14F;
/* The degrees of freedom of the t, once its scale is known well. */
static const float MOST_FREEDOM = 15.0F;
/* How much the variance is widened by noise that persists from run to run. */
static const float PERSISTENCE_COST = 2.0F;

enum { FIRST_OCTAVE = -12, LEAST_FLIPS = 3 };

static int octave_of(float size)
{
    guint32 bits;
    memcpy(&bits, &size, sizeof bits);
    int octave = (int)(bits >> 23 & 0xff) - 127 - FIRST_OCTAVE;
    return CLAMP(octave, 0, LNT_OCTAVES - 1);
}

void lnt_noise_assume(LntModel *model)
{
    model->typical_noise = FIRST_NOISE;
    model->noise_variety = FIRST_VARIETY;
}

/* A series' own evidence on its noise. */
typedef struct {
    float logarithm, variance;
    int count;
    float residuals[LNT_WINDOW]; /* as they would be on a usual night */
} Estimate;

/* Where most runs have the binary of the run before, only the moves to those show noise. */
static int highest_cause_of_noise(const LntPast *past)
{
    int unchanged = 0;
    for (int i = 1; i < past->count; i++)
        unchanged += past->cause[i] <= LNT_CAUSE_SAME_SIZE;
    return 2 * unchanged > past->count ? LNT_CAUSE_SAME_SIZE : LNT_CAUSE_RESIZED;
}

/* The moves between neighbouring runs, scaled to the noise of one. Steps that may be real stay in:
 * a series that is found to step all the time is noisy. */
static int find_moves(const LntPast *past, float *moves)
{
    int highest_cause = highest_cause_of_noise(past), count = 0;
    for (int i = 1; i < past->count; i++)
        moves[i - 1] = fabsf(past->value[i] - past->value[i - 1]) /
                       sqrtf(lnt_square(past->width[i]) + lnt_square(past->width[i - 1]));

    for (int i = 1; i < past->count; i++) {
        moves[count] = moves[i - 1];
        count += (past->mark[i] != LNT_MARK_SETTLED) & (past->cause[i] <= highest_cause);
    }
    return count;
}

/* Sets the residuals, and returns their degrees of freedom. */
static float find_residuals(Estimate *own, const LntPast *past)
{
    float scaled[LNT_WINDOW], freedom = 0;
    for (int i = 0; i < past->count; i++)
        scaled[i] = (past->value[i] - past->level[i]) /
                    (past->width[i] * sqrtf(lnt_max(past->freedom[i], 0.5F)));
    own->count = 0;
    for (int i = 0; i < past->count; i++) {
        own->residuals[own->count] = scaled[i];
        own->count += past->freedom[i] > 0;
        freedom += past->freedom[i];
    }
    return freedom;
}

/* Residuals are the more precise; moves are not widened by a step that has not been found. */
static void estimate(Estimate *own, const LntModel *model, LntTrack *track)
{
    LntPast past;
    lnt_past_read(&past, model, track);
    lnt_past_fit(&past);
    track->level = past.level[past.count - 1];
    track->level_weight = past.last_weight;

    float moves[LNT_WINDOW], freedom = find_residuals(own, &past);
    float spread = own->count ? lnt_spread(own->residuals, own->count) : 0;
    int n_moves = find_moves(&past, moves);
    if (n_moves > 1) {
        float by_moves = lnt_spread(moves, n_moves);
        spread = lnt_max(sqrtf(spread * by_moves), LEAST_OF_MOVES * by_moves);
        freedom = lnt_max(freedom, (float)n_moves / 2);
    }
    own->logarithm = logf(lnt_max(spread, LEAST_NOISE));
    float used = lnt_track_feels_machine(track) ? (float)model->n_factors : 0;
    own->variance = freedom > 0 ? SPREAD_VARIANCE / lnt_max(freedom - used, 0.5F) : INFINITY;
}

/* Empirical Bayes on the logarithm (as in Smyth, 2004). The pull is limited, since one series may
 * be quite unlike the rest (Efron and Morris, 1971). */
static void draw_toward_suite(const Estimate *own, const LntModel *model, LntTrack *track)
{
    /* Samples that disagree give a noisy series away before its runs do. */
    float typical = logf(lnt_max(model->typical_noise, GAP_SHARE * track->usual_gap));
    float own_share = model->noise_variety / (model->noise_variety + own->variance);
    float pull = (1 - own_share) * (typical - own->logarithm);
    float most = MOST_PULL * sqrtf(own->variance);
    most *= lnt_min(1, UNLIKE * most / fabsf(typical - own->logarithm));
    track->noise = lnt_max(expf(own->logarithm + lnt_max(pull, -most)), track->tick / 2);
    track->noise_doubt = pull < -most ? own->variance : model->noise_variety * (1 - own_share);
}

void lnt_noise_refresh(const LntModel *model, LntTrack *track)
{
    Estimate own;
    estimate(&own, model, track);
    draw_toward_suite(&own, model, track);
}

static void learn_typical(LntModel *model, const Estimate *estimates, int count)
{
    float logarithms[LNT_ROBUST_MOST], chance = 0;
    int used = 0;
    for (int i = 0; i < count; i += lnt_stride(count, LNT_ROBUST_MOST)) {
        if (isfinite(estimates[i].variance)) {
            logarithms[used++] = estimates[i].logarithm;
            chance += estimates[i].variance;
        }
    }
    if (used == 0)
        return;
    float n = (float)used, middle = lnt_middle(logarithms, used);
    chance /= n;
    for (int i = 0; i < used; i++)
        logarithms[i] -= middle;
    float variety = lnt_max(lnt_square(lnt_spread(logarithms, used)) - chance, LEAST_VARIETY);
    /* The first assumptions count as one more series. */
    model->noise_variety = ((n - 1) * variety + FIRST_VARIETY) / n;
    float share = FIRST_VARIETY / (FIRST_VARIETY + chance / n);
    model->typical_noise = expf(share * middle + (1 - share) * logf(FIRST_NOISE));
}

/* Counts a series' outliers, and adds to the sums that give the persistence. */
static void learn_shape(LntModel *model, const Estimate *own, float noise, float sums[2])
{
    float z[LNT_WINDOW], products = 0, squares = 0;
    int count = own->count - 1; /* the newest may yet prove to be a change */
    for (int i = 0; i < count; i++)
        z[i] = lnt_clip(own->residuals[i] / noise, OUTLIER);
    for (int i = 0; i < count; i++) {
        if (fabsf(z[i]) == OUTLIER)
            model->outliers[z[i] > 0][octave_of(own->residuals[i])]++;
    }
#pragma omp simd reduction(+ : products, squares)
    for (int i = 1; i < count; i++) {
        products += z[i] * z[i - 1];
        squares += z[i] * z[i];
    }
    sums[0] += products;
    sums[1] += squares;
    for (int octave = octave_of(OUTLIER * noise); count > 0 && octave < LNT_OCTAVES; octave++)
        model->outlier_chances[octave] += (float)count;
}

void lnt_noise_learn(LntSuite *suite)
{
    LntModel *model = &suite->model;
    g_autofree Estimate *estimates = g_new(Estimate, suite->tracks->len);
    g_autofree LntTrack **tracks = g_new(LntTrack *, suite->tracks->len);
    int count = 0;
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (track->n_points > 0 && !track->exact) {
            estimate(&estimates[count], model, track);
            tracks[count++] = track;
        }
    }
    learn_typical(model, estimates, count);

    memset(model->outliers, 0, sizeof model->outliers);
    memset(model->outlier_chances, 0, sizeof model->outlier_chances);
    float sums[2] = {0, LNT_HORIZON}; /* a few runs of no persistence, to begin with */
    for (int i = 0; i < count; i++) {
        draw_toward_suite(&estimates[i], model, tracks[i]);
        learn_shape(model, &estimates[i], tracks[i]->noise, sums);
    }
    model->persistence = lnt_max(0, sums[0] / sums[1]);
}

/* A few runs at the second speed look like a step, and once they are marked as one they are no
 * outliers. So flips are found from the moves, whatever the marks say. */
LntFlips lnt_noise_flips(const LntPast *past)
{
    float sizes[LNT_WINDOW], moves[LNT_WINDOW];
    int highest_cause = highest_cause_of_noise(past), count = 0, n_flips[2] = {0, 0};
    for (int i = 1; i < past->count; i++) {
        moves[count] = past->value[i] - past->value[i - 1];
        sizes[count] = fabsf(moves[count]);
        count += (sizes[count] > FLIP_DEVIATIONS * past->noise * past->width[i]) &
                 (past->mark[i] != LNT_MARK_SETTLED) & (past->cause[i] <= highest_cause);
    }
    count--; /* the newest is the one in question */
    if (count < LEAST_FLIPS)
        return (LntFlips){0};
    float size = lnt_middle(sizes, count);
    for (int i = 0; i < count; i++)
        n_flips[moves[i] > 0] += fabsf(sizes[i] / size - 1) < FLIP_TOLERANCE;
    float rate = (float)(n_flips[0] + n_flips[1]) / (float)past->count;
    bool both_ways = n_flips[0] > 0 && n_flips[1] > 0 && n_flips[0] + n_flips[1] >= LEAST_FLIPS;

    return both_ways && rate >= FLIP_SHARE ? (LntFlips){size, rate} : (LntFlips){0};
}

void lnt_noise_describe(LntNoise *noise, const LntModel *model, const LntTrack *track,
                        const LntPast *past, int horizon)
{
    noise->model = model;
    noise->past = past;
    noise->scale = track->noise * sqrtf(1 + PERSISTENCE_COST * model->persistence);
    /* A scale that is in doubt makes the tails heavier. */
    noise->freedom = (int)lnt_min(MOST_FREEDOM, 1 + 1 / (track->noise_doubt + 1e-3F)) | 1;

    noise->feels_machine = lnt_track_feels_machine(track);
    noise->flips = lnt_noise_flips(past);
    noise->n_outliers = 0;
    int ended = 0;
    for (int i = 0; i < past->count; i++) {
        float residual = past->value[i] - past->level[i], usual = past->noise * past->width[i];
        noise->known[i] = ended;
        if (fabsf(residual) > OUTLIER * usual)
            noise->outliers[noise->n_outliers++] = residual;
        if (i < horizon || fabsf(residual) < CALM * usual)
            ended = noise->n_outliers;
    }
    const LntPoint *newest = &track->points[lnt_track_index(track, 0)];
    bool lone =
        newest->samples == 1 || (1 - model->lean) * lnt_point_gap(newest) > OUTLIER * track->noise;

    for (int worse = 0; worse < 2; worse++) {
        float rate = 0;
        for (int octave = 0; octave < LNT_OCTAVES; octave++) {
            float size = (float)(1 << octave) / (1 << -FIRST_OCTAVE);
            float assumed = lone ? ASSUMED_LONE_OUTLIERS
                                 : ASSUMED_OUTLIERS / (1 + lnt_square(size / WIDE_OUTLIER));
            float seen = model->outliers[worse][octave] + assumed * (worse ? 1 : BETTER_SHARE);
            rate = lnt_max(SPILL * rate, seen / (model->outlier_chances[octave] + ASSUMED_RUNS));
            noise->suite_rates[worse][octave] = rate;
        }
    }
}

/* Student's t, times its scale. */
static void set_core(const LntNoise *noise, const float *z, int count, float *densities)
{
    float freedom = (float)noise->freedom, base[LNT_MOST_LEVELS];
    float peak = 0.399F * (1 - 1 / (4 * freedom + 1));
    for (int k = 0; k < count; k++) {
        base[k] = freedom / (freedom + z[k] * z[k]);
        densities[k] = peak;
    }
    for (int power = 0; power < (noise->freedom + 1) / 2; power++) {
        for (int k = 0; k < count; k++)
            densities[k] *= base[k] = lnt_max(base[k], 1e-6F);
    }
}

/* Student's t with 3 degrees of freedom. */
static void add_kernel(float centre, float variance, float weight, const float *z, int count,
                       float *densities)
{
    float peak = weight * 0.368F / sqrtf(variance);
    for (int k = 0; k < count; k++)
        densities[k] +=
            peak * lnt_square(3 * variance / (3 * variance + lnt_square(z[k] - centre)));
}

void lnt_noise_densities(const LntNoise *noise, int index, const float *levels, int count,
                         float *densities)
{
    const LntPast *past = noise->past;
    float scale = noise->scale * past->width[index], z[LNT_MOST_LEVELS];
    for (int k = 0; k < count; k++)
        z[k] = (past->value[index] - levels[k]) / scale;
    set_core(noise, z, count, densities);

    LntPosition run = past->run[index];
    bool wild = noise->feels_machine && lnt_model_remembers(noise->model, run);
    float share =
        (wild ? lnt_model_night(noise->model, run)->wildness : 1) / ((float)index + SUITE_RUNS);
    for (int c = 0; c < noise->known[index]; c++) {
        float centre = noise->outliers[c] / scale;
        add_kernel(centre, 1 + lnt_square(RECURRENCE * centre), share, z, count, densities);
    }
    for (int side = -1; noise->flips.rate > 0 && side <= 1; side += 2)
        add_kernel((float)side * noise->flips.size / scale, 1, noise->flips.rate, z, count,
                   densities);
    float rates[LNT_MOST_LEVELS];
    for (int k = 0; k < count; k++)
        rates[k] = noise->suite_rates[z[k] > 0][octave_of(z[k] * scale)];
    for (int k = 0; k < count; k++) { /* even in the logarithm, and fading out below OUTLIER */
        float size = lnt_min(fabsf(z[k]), 1e6F), cube = size * size * size;
        densities[k] += share * SUITE_RUNS * rates[k] / (float)G_LN2 * cube /
                        (cube * size + lnt_square(OUTLIER * OUTLIER));
    }
}
