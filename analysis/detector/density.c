#include "analysis/detector/density.h"

#include <math.h>

#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"

/* Deviations within which a series has come back from an outlier. */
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
/* A series flips between two speeds if this share of its moves are beyond this many deviations, and
 * of one size within this tolerance. */
static const float FLIP_SHARE = 0.15F;
static const float FLIP_DEVIATIONS = 2.5F;
static const float FLIP_TOLERANCE = 0.25F;
enum { LEAST_FLIPS = 3 };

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

void lnt_density_init(LntDensity *self, const LntModel *model, const LntTrack *track,
                      const LntPast *past, int horizon)
{
    self->model = model;
    self->past = past;
    self->scale = track->noise * sqrtf(1 + PERSISTENCE_COST * model->persistence);
    /* A scale that is in doubt makes the tails heavier. */
    self->freedom = (int)lnt_min(MOST_FREEDOM, 1 + 1 / (track->noise_doubt + 1e-3F)) | 1;

    self->feels_machine = lnt_track_feels_machine(track);
    self->flips = lnt_flips_of(past);
    self->n_outliers = 0;
    int ended = 0;
    for (int i = 0; i < past->count; i++) {
        float residual = past->value[i] - past->level[i], usual = past->noise * past->width[i];
        self->known[i] = ended;
        if (fabsf(residual) > LNT_OUTLIER * usual)
            self->outliers[self->n_outliers++] = residual;
        if (i < horizon || fabsf(residual) < CALM * usual)
            ended = self->n_outliers;
    }
    const LntPoint *newest = &track->points[lnt_track_index(track, 0)];
    bool lone = newest->samples == 1 ||
                (1 - model->lean) * lnt_point_gap(newest) > LNT_OUTLIER * track->noise;

    for (int worse = 0; worse < 2; worse++) {
        float rate = 0;
        for (int octave = 0; octave < LNT_OCTAVES; octave++) {
            float size = (float)(1 << octave) / (1 << -LNT_FIRST_OCTAVE);
            float assumed = lone ? ASSUMED_LONE_OUTLIERS
                                 : ASSUMED_OUTLIERS / (1 + lnt_square(size / WIDE_OUTLIER));
            float seen = model->outliers[worse][octave] + assumed * (worse ? 1 : BETTER_SHARE);
            rate = lnt_max(SPILL * rate, seen / (model->outlier_chances[octave] + ASSUMED_RUNS));
            self->suite_rates[worse][octave] = rate;
        }
    }
}

/* Student's t, times its scale. */
static void set_core(const LntDensity *self, const float *z, int count, float *densities)
{
    float freedom = (float)self->freedom, base[LNT_MOST_LEVELS];
    float peak = 0.399F * (1 - 1 / (4 * freedom + 1));
    for (int k = 0; k < count; k++) {
        base[k] = freedom / (freedom + z[k] * z[k]);
        densities[k] = peak;
    }
    for (int power = 0; power < (self->freedom + 1) / 2; power++) {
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

void lnt_density_at(const LntDensity *self, int index, const float *levels, int count,
                    float *densities)
{
    const LntPast *past = self->past;
    float scale = self->scale * past->width[index], z[LNT_MOST_LEVELS];
    for (int k = 0; k < count; k++)
        z[k] = (past->value[index] - levels[k]) / scale;
    set_core(self, z, count, densities);

    LntPosition run = past->run[index];
    bool wild = self->feels_machine && lnt_model_remembers(self->model, run);
    float share =
        (wild ? lnt_model_night(self->model, run)->wildness : 1) / ((float)index + SUITE_RUNS);
    for (int c = 0; c < self->known[index]; c++) {
        float centre = self->outliers[c] / scale;
        add_kernel(centre, 1 + lnt_square(RECURRENCE * centre), share, z, count, densities);
    }
    for (int side = -1; self->flips.rate > 0 && side <= 1; side += 2)
        add_kernel((float)side * self->flips.size / scale, 1, self->flips.rate, z, count,
                   densities);
    float rates[LNT_MOST_LEVELS];
    for (int k = 0; k < count; k++)
        rates[k] = self->suite_rates[z[k] > 0][lnt_octave_of(z[k] * scale)];
    for (int k = 0; k < count; k++) { /* even in the logarithm, and fading out below LNT_OUTLIER */
        float size = lnt_min(fabsf(z[k]), 1e6F), cube = size * size * size;
        densities[k] += share * SUITE_RUNS * rates[k] / (float)G_LN2 * cube /
                        (cube * size + lnt_square(LNT_OUTLIER * LNT_OUTLIER));
    }
}
