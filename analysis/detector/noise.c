#include "analysis/detector/noise.h"

#include <math.h>
#include <string.h>

#include "analysis/detector/robust.h"

/* The noise that is assumed at first, and how unsure that is, as the variance of its logarithm. */
static const float FIRST_NOISE = 0.02F;
static const float FIRST_VARIETY = 1.0F;
/* Series are never taken to be more alike than this. */
static const float LEAST_VARIETY = 0.1F;
/* Below this, differences are rounding. */
static const float LEAST_NOISE = 0.001F;
/* The variance of the logarithm of an estimate, times its degrees of freedom. Gaussian noise would
 * give 0.5; outliers and steps that have not been found give far more. */
static const float SPREAD_VARIANCE = 1.8F;
/* The noise is at least this share of what the moves give, however well the levels fit. */
static const float LEAST_OF_MOVES = 0.7F;
/* The noise of a whole suite is at most this many times that of its quiet runs, if they are this
 * share of enough runs. Busy ones would otherwise spoil two moves each. */
static const float CORE_MARGIN = 1.25F;
static const float QUIET_SHARE = 0.6F;
enum { LEAST_FOR_CORE = 16 };
/* The least noise between runs that is expected for a given gap within them. */
static const float GAP_SHARE = 0.2F;
/* The suite lowers a series' own estimate by at most this many of its standard errors. */
static const float MOST_PULL = 1.0F;
/* And by ever less, the further beyond this many it lies. */
static const float UNLIKE = 3.0F;
/* A series flips between two speeds if this share of its moves are beyond this many deviations, and
 * of one size within this tolerance. */
static const float FLIP_SHARE = 0.15F;
static const float FLIP_DEVIATIONS = 2.5F;
static const float FLIP_TOLERANCE = 0.25F;
enum { LEAST_FLIPS = 3 };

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

/* The moves to points with up to this LntCause show noise. */
static int lnt_noise_highest_cause(const LntPast *past)
{
    int unchanged = 0;
    for (int i = 1; i < past->count; i++)
        unchanged += past->cause[i] <= LNT_CAUSE_SAME_SIZE;
    return 2 * unchanged > past->count ? LNT_CAUSE_SAME_SIZE : LNT_CAUSE_RESIZED;
}

/* A few runs at the second speed look like a step, and once they are marked as one they are no
 * outliers. So flips are found from the moves, whatever the marks say. */
LntFlips lnt_flips_of(const LntPast *past)
{
    float sizes[LNT_WINDOW] = {0}, moves[LNT_WINDOW] = {0};
    int highest_cause = lnt_noise_highest_cause(past), count = 0, n_flips[2] = {0, 0};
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

/* The moves between neighbouring runs, scaled to the noise of one. Steps that may be real stay in:
 * a series that is found to step all the time is noisy. */
static int find_moves(const LntPast *past, float *moves)
{
    int highest_cause = lnt_noise_highest_cause(past), count = 0;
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
    *own = (Estimate){.count = 0};
    for (int i = 0; i < past->count; i++) {
        own->residuals[own->count] = scaled[i];
        own->count += past->freedom[i] > 0;
        freedom += past->freedom[i];
    }
    return freedom;
}

/* The spread of the quiet runs, or INFINITY unless they are most. On a pool of processors, no one
 * of which has most runs, the distance between them is the noise. */
static float quiet_spread(const Estimate *own)
{
    if (own->count < LEAST_FOR_CORE)
        return INFINITY;
    float spread = lnt_core_spread(own->residuals, own->count), quiet = 0;
    for (int i = 0; i < own->count; i++)
        quiet += fabsf(own->residuals[i]) <= LNT_OUTLIER * spread ? 1.0F : 0.0F;
    return quiet >= QUIET_SHARE * (float)own->count ? spread : INFINITY;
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
    if (model->is_overall)
        spread = lnt_min(spread, CORE_MARGIN * quiet_spread(own));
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
        z[i] = lnt_clip(own->residuals[i] / noise, LNT_OUTLIER);
    for (int i = 0; i < count; i++) {
        if (fabsf(z[i]) == LNT_OUTLIER)
            model->outliers[z[i] > 0][lnt_octave_of(own->residuals[i])]++;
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
