/* The level is the hidden state of a Markov chain on a lattice: at each run it stays or, with the
 * run's prior probability, jumps. The forward-backward algorithm (Rabiner, 1989) sums over every
 * sequence of jumps, so steps that lie close together, and outliers among them, need no rules.
 *
 * The first half of this file is the density of a value given its level, and the second the
 * chain. */
#include "analysis/detector/posterior.h"

#include <math.h>
#include <string.h>

#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"

enum { MOST_LEVELS = 64 }; /* in a lattice */

/* The distribution of a series' noise in one run: Student's t, plus a kernel on each of its own
 * outliers, plus the suite's outliers. The kernels give weight to a second mode. */
typedef struct {
    const LntSuiteState *state;
    const LntWindow *window;
    float scale;
    int freedom; /* of the t; odd */
    float suite_rates[2][LNT_OCTAVES];
    bool feels_machine;
    LntFlips flips;
    int n_outliers;
    float outliers[LNT_WINDOW];
    int known[LNT_WINDOW]; /* for each point, how many outliers had been seen to end before it */
} Density;

/* An outlier has ended when the series is back within this many deviations of its level. */
static const float BACK_AT_LEVEL = 1.5F;
/* The suite's outliers count for as much as this many runs of the series' own. */
static const float SUITE_RUNS = 30.0F;
/* The prior count of outliers in each octave, out of ASSUMED_RUNS runs. It is higher if the run has
 * one sample or samples that disagree, and is multiplied by BETTER_SHARE on the better side. */
static const float ASSUMED_RUNS = 100.0F;
static const float ASSUMED_OUTLIERS = 0.001F;
static const float ASSUMED_LONE_OUTLIERS = 0.5F;
static const float BETTER_SHARE = 0.3F;
/* An outlier above this size is rarer still if several samples agree on it. */
static const float WIDE_OUTLIER = 0.1F;
/* The rate of outliers in an octave is at least this share of that in the octave below. */
static const float SPILL = 0.1F;
/* An outlier is expected to recur within this share of its size. */
static const float RECURRENCE = 0.14F;
/* The degrees of freedom of the t, once its scale is known well. */
static const float MOST_FREEDOM = 15.0F;
/* The variance is multiplied by 1 plus this many times the autocorrelation. */
static const float AUTOCORRELATION_PENALTY = 2.0F;

/* `window` must be fitted, and must outlive `self`. A point from `horizon` on may be a change, so
 * it counts as an outlier only once the series has come back. */
static void density_init(Density *self, const LntSuiteState *state, const LntTrack *track,
                         const LntWindow *window, int horizon)
{
    self->state = state;
    self->window = window;
    self->scale = track->noise * sqrtf(1 + AUTOCORRELATION_PENALTY * state->autocorrelation);
    /* The less certain the scale is, the heavier are the tails. */
    self->freedom = (int)lnt_min(MOST_FREEDOM, 1 + 1 / (track->log_noise_variance + 1e-3F)) | 1;

    self->feels_machine = lnt_track_feels_machine(track);
    self->flips = lnt_flips_of(window);
    self->n_outliers = 0;
    int ended = 0;
    for (int i = 0; i < window->count; i++) {
        float residual = window->value[i] - window->level[i],
              usual = window->noise * window->noise_ratio[i];
        self->known[i] = ended;
        if (fabsf(residual) > LNT_OUTLIER * usual)
            self->outliers[self->n_outliers++] = residual;
        if (i < horizon || fabsf(residual) < BACK_AT_LEVEL * usual)
            ended = self->n_outliers;
    }
    const LntTrackPoint *newest = lnt_track_point(track, 0);
    bool lone = newest->samples == 1 ||
                (1 - state->quartile_weight) * lnt_point_gap(newest) > LNT_OUTLIER * track->noise;

    for (int worse = 0; worse < 2; worse++) {
        float rate = 0;
        for (int octave = 0; octave < LNT_OCTAVES; octave++) {
            float size = (float)(1 << octave) / (1 << -LNT_FIRST_OCTAVE);
            float assumed = lone ? ASSUMED_LONE_OUTLIERS
                                 : ASSUMED_OUTLIERS / (1 + lnt_square(size / WIDE_OUTLIER));
            float seen = state->outliers[worse][octave] + assumed * (worse ? 1 : BETTER_SHARE);
            rate = lnt_max(SPILL * rate, seen / (state->outlier_chances[octave] + ASSUMED_RUNS));
            self->suite_rates[worse][octave] = rate;
        }
    }
}

/* Student's t, times its scale. */
static void set_core(const Density *self, const float *z, int count, float *densities)
{
    float freedom = (float)self->freedom, base[MOST_LEVELS];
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

/* Sets densities[k] in proportion to the density of a point if its level were levels[k]. */
static void density_at(const Density *self, int index, const float *levels, int count,
                       float *densities)
{
    const LntWindow *window = self->window;
    float scale = self->scale * window->noise_ratio[index], z[MOST_LEVELS];
    for (int k = 0; k < count; k++)
        z[k] = (window->value[index] - levels[k]) / scale;
    set_core(self, z, count, densities);

    LntPosition run = window->run[index];
    bool has_effect = self->feels_machine && lnt_state_remembers(self->state, run);
    float share = (has_effect ? lnt_state_effect(self->state, run)->outlier_ratio : 1) /
                  ((float)index + SUITE_RUNS);
    for (int c = 0; c < self->known[index]; c++) {
        float centre = self->outliers[c] / scale;
        add_kernel(centre, 1 + lnt_square(RECURRENCE * centre), share, z, count, densities);
    }
    for (int side = -1; self->flips.rate > 0 && side <= 1; side += 2)
        add_kernel((float)side * self->flips.size / scale, 1, self->flips.rate, z, count,
                   densities);
    float rates[MOST_LEVELS];
    for (int k = 0; k < count; k++)
        rates[k] = self->suite_rates[z[k] > 0][lnt_octave_of(z[k] * scale)];
    for (int k = 0; k < count; k++) { /* log-uniform, and fading out below LNT_OUTLIER */
        float size = lnt_min(fabsf(z[k]), 1e6F), cube = size * size * size;
        densities[k] += share * SUITE_RUNS * rates[k] / (float)G_LN2 * cube /
                        (cube * size + lnt_square(LNT_OUTLIER * LNT_OUTLIER));
    }
}

/* The prior on the size of a step is log-uniform between these two, and thins out beyond them. */
static const float SMALL_STEP = 0.025F;
static const float LARGE_STEP = 0.55F;
/* The lattice has two levels for each deviation, and REACH levels to either side of each value. Its
 * size is padded to a multiple of LANES, for vector instructions. */
enum { REACH = 3, LANES = 4 };
/* The variance that a level has however many runs it rests on, as a share of that of one run. */
static const float LEVEL_WANDER = 0.015F;
/* The prior of a jump of an unchanged binary. It is 0 unless the value is this many deviations
 * off. */
static const float ENVIRONMENT_CHANCE = 1e-4F;
static const float ENVIRONMENT_DEVIATIONS = 4.0F;
/* When a binary comes back, this share of jumps go to its old level, within this many
 * deviations. */
static const float RETURN_SHARE = 0.8F;
static const float RETURN_DEVIATION = 0.7F;
/* A posterior is computed again if a jump is at least this probable and its prior has changed by
 * this factor. */
static const float WORTH_UPDATING = 0.01F;
static const float MOVED_PRIOR = 1.3F;
/* Probabilities are held above this, since subnormal numbers are slow. */
static const float TINY = 1e-15F;
static const float MOST_ODDS = 1e4F;

typedef float Levels[MOST_LEVELS];

typedef struct {
    int count;    /* of levels: a multiple of LANES */
    int n_points; /* within the horizon */
    float spacing;
    Levels level;
    Levels start;                        /* the probability of each before the first point */
    Levels density[LNT_HORIZON];         /* of each point */
    Levels jump[LNT_JUMPS][MOST_LEVELS]; /* [kind][to][from] */
    Levels any_jump[MOST_LEVELS];
    int returned; /* the point at which a binary returned, or -1 */
    float returned_level;
    Levels return_to;
} Chain;

float lnt_step_share_below(float size)
{
    const float always_hidden = 0.05F; /* a step that outliers happened to mask */
    float span = 2 * logf(LARGE_STEP / SMALL_STEP);
    return lnt_min(1, always_hidden + log1pf(lnt_square(size / SMALL_STEP)) / span);
}

/* Lays levels around the reference and around each value, and none in the gaps between them. */
static void lay_lattice(Chain *chain, const LntPosterior *posterior, float reference)
{
    int centres[LNT_HORIZON + 1] = {0};
    for (int j = 0; j < chain->n_points; j++) {
        float off = posterior->window.value[posterior->first + j] - reference;
        int centre = (int)lrintf(off / chain->spacing), place = j + 1;
        for (; place > 0 && centres[place - 1] > centre; place--)
            centres[place] = centres[place - 1];
        centres[place] = centre;
    }
    int next = centres[0] - REACH;
    chain->count = 0;
    for (int j = 0; j <= chain->n_points; j++) {
        for (next = MAX(next, centres[j] - REACH); next <= centres[j] + REACH; next++)
            chain->level[chain->count++] = reference + (float)next * chain->spacing;
    }
    while (chain->count % LANES)
        chain->level[chain->count++] = reference + (float)next++ * chain->spacing;
}

/* Student's t around the reference, with a heavier tail where that rests on few runs. */
static void set_start(Chain *chain, LntLevel reference, int n_runs, float noise)
{
    int power = MIN(n_runs + 1, 5);
    float variance = noise * noise * (1 / reference.weight + LEVEL_WANDER);
    variance *= (float)(2 * power - 1);
    for (int k = 0; k < chain->count; k++) {
        float base = variance / (variance + lnt_square(chain->level[k] - reference.log_value));
        chain->start[k] = 1;
        for (int i = 0; i < power; i++)
            chain->start[k] = lnt_max(chain->start[k] * base, TINY);
    }
}

static void set_jumps(Chain *chain, float min_change)
{
    /* Smaller steps are expected where they matter, and larger ones where the noise is large. */
    float small = lnt_min(SMALL_STEP, 2.5F * lnt_max(min_change, chain->spacing));
    float large = lnt_max(LARGE_STEP, 20 * chain->spacing);
    float scale = chain->spacing / (2 * logf(large / small)) * large * large;
    float least = log1pf(min_change), quarter = chain->spacing / 4;
    for (int to = 0; to < chain->count; to++) {
#pragma omp simd
        for (int from = 0; from < chain->count; from++) {
            float step = chain->level[to] - chain->level[from];
            float size = lnt_max(fabsf(step), quarter), square = size * size;
            float chance = scale * size / ((square + small * small) * (square + large * large));
            float worse = step > least ? chance : 0, better = step < -least ? chance : 0;
            chain->jump[LNT_JUMP_WORSE][to][from] = worse;
            chain->jump[LNT_JUMP_BETTER][to][from] = better;
            chain->jump[LNT_JUMP_OTHER][to][from] = chance - worse - better;
            chain->any_jump[to][from] = chance;
        }
    }
}

static void set_return(Chain *chain, const LntPosterior *posterior, const LntTrack *track)
{
    chain->returned = -1;
    for (int j = 0; j < chain->n_points; j++) {
        if (posterior->window.cause[posterior->first + j] == LNT_CAUSE_RETURNED)
            chain->returned = j;
    }
    chain->returned_level = track->returned_level;
    float deviation = RETURN_DEVIATION * 2 * chain->spacing;
    for (int k = 0; chain->returned >= 0 && k < chain->count; k++) {
        float z = lnt_clip((chain->level[k] - track->returned_level) / deviation, 6);
        chain->return_to[k] =
            expf(-z * z / 2) * chain->spacing / (deviation * sqrtf(2 * (float)G_PI));
    }
}

static void build_chain(Chain *chain, const LntPosterior *posterior, const LntSuiteState *state,
                        const LntTrack *track)
{
    const LntWindow *window = &posterior->window;
    Density noise;
    density_init(&noise, state, track, window, posterior->first);
    int start = lnt_window_start(window, posterior->first - 1);
    LntLevel reference =
        lnt_window_level_near(window, start, posterior->first, window->level[start]);
    chain->n_points = window->count - posterior->first;
    chain->spacing = noise.scale / 2;
    lay_lattice(chain, posterior, reference.log_value);
    if (start + 1 == posterior->first) /* one run, which may itself be an outlier */
        density_at(&noise, start, chain->level, chain->count, chain->start);
    else
        set_start(chain, reference, posterior->first - start, noise.scale);
    for (int j = 0; j < chain->n_points; j++)
        density_at(&noise, posterior->first + j, chain->level, chain->count, chain->density[j]);
    set_jumps(chain, track->min_change);
    set_return(chain, posterior, track);
}

/* product = the sum of the matrix's rows, each times its weight. */
static void combine(const Chain *chain, const Levels *matrix, const float *weights, float *product)
{
    for (int k = 0; k < chain->count; k += LANES) {
        float sum[LANES] = {0};
        for (int row = 0; row < chain->count; row++) {
#pragma omp simd
            for (int lane = 0; lane < LANES; lane++)
                sum[lane] += weights[row] * matrix[row][k + lane];
        }
        memcpy(product + k, sum, sizeof sum);
    }
}

/* Multiplies by a point's densities, and scales the result to a sum of 1. */
static void take_in(const Chain *chain, int point, float *probabilities)
{
    float scale =
        1 / lnt_max(lnt_dot(probabilities, chain->density[point], chain->count), TINY * TINY);
    for (int k = 0; k < chain->count; k++)
        probabilities[k] = lnt_max(probabilities[k] * chain->density[point][k] * scale, TINY);
}

/* before[j] is the probability of each level before point j, given the earlier points. */
static void run_forward(const Chain *chain, const float *chances, Levels *before)
{
    memcpy(before[0], chain->start, sizeof(Levels));
    for (int j = 0; j + 1 < chain->n_points; j++) {
        float *next = before[j + 1], chance = chances[j], total = 0;
        memcpy(next, before[j], sizeof(Levels));
        if (chance > 0) {
            Levels jumped;
            combine(chain, chain->any_jump, before[j], jumped);
            for (int k = 0; j == chain->returned && k < chain->count; k++)
                total += before[j][k];
            for (int k = 0; j == chain->returned && k < chain->count; k++)
                jumped[k] += RETURN_SHARE * (total * chain->return_to[k] - jumped[k]);
            for (int k = 0; k < chain->count; k++)
                next[k] = (1 - chance) * next[k] + chance * jumped[k];
        }
        take_in(chain, j, next);
    }
}

/* For each kind of jump at a point, how well it explains the later points from each level. */
static void explain_by_jumps(const Chain *chain, int point, const float *later, Levels *explained)
{
    for (int kind = 0; kind < LNT_JUMPS; kind++)
        combine(chain, chain->jump[kind], later, explained[kind]);
    if (point != chain->returned)
        return;
    float by_return = RETURN_SHARE * lnt_dot(chain->return_to, later, chain->count);
    for (int k = 0; k < chain->count; k++) {
        for (int kind = 0; kind < LNT_JUMPS; kind++)
            explained[kind][k] *= 1 - RETURN_SHARE;
        explained[chain->returned_level > chain->level[k] ? LNT_JUMP_WORSE : LNT_JUMP_BETTER][k] +=
            by_return;
    }
}

static void run_backward(const Chain *chain, const Levels *before, LntPosterior *posterior)
{
    Levels later, explained[LNT_JUMPS];
    for (int k = 0; k < MOST_LEVELS; k++)
        later[k] = 1;
    memset(posterior->jump, 0, sizeof posterior->jump);
    for (int j = chain->n_points - 1; j >= 0; j--) {
        take_in(chain, j, later);
        float chance = posterior->chance[j], by_kind[LNT_JUMPS], moving = 0;
        posterior->odds[j] = 1;
        if (chance == 0)
            continue;
        explain_by_jumps(chain, j, later, explained);
        for (int kind = 0; kind < LNT_JUMPS; kind++)
            moving += by_kind[kind] = lnt_dot(before[j], explained[kind], chain->count);
        float staying = lnt_dot(before[j], later, chain->count);
        float total = lnt_max(chance * moving + (1 - chance) * staying, TINY * TINY);
        posterior->odds[j] = CLAMP(moving / staying, 1 / MOST_ODDS, MOST_ODDS);
        bool by_code = lnt_cause_allows_change(posterior->window.cause[posterior->first + j]);
        for (int kind = 0; kind < LNT_JUMPS; kind++)
            posterior->jump[by_code ? kind : LNT_JUMP_OTHER][j] += chance * by_kind[kind] / total;
        for (int k = 0; k < chain->count; k++)
            later[k] = (1 - chance) * later[k] +
                       chance * (explained[0][k] + explained[1][k] + explained[2][k]);
    }
}

static void run_chain(LntPosterior *posterior, const LntSuiteState *state, const LntTrack *track)
{
    Chain chain;
    Levels before[LNT_HORIZON];
    build_chain(&chain, posterior, state, track);
    run_forward(&chain, posterior->chance, before);
    run_backward(&chain, before, posterior);
}

static float prior_of(const LntPosterior *posterior, const LntSuiteState *state, int j, float odds)
{
    const LntWindow *window = &posterior->window;
    int i = posterior->first + j;
    if (window->mark[i] == LNT_MARK_FINAL)
        return 1;
    if (lnt_cause_allows_change(window->cause[i]))
        return lnt_rates_chance(state, window->run[i], window->cause[i], odds);
    bool far =
        fabsf(window->value[i] - window->level[i - 1]) > ENVIRONMENT_DEVIATIONS * window->noise;
    return far ? ENVIRONMENT_CHANCE : 0;
}

void lnt_posterior_compute(LntPosterior *posterior, const LntSuiteState *state,
                           const LntTrack *track)
{
    LntWindow *window = &posterior->window;
    lnt_window_read(window, state, track);
    lnt_window_fit(window);
    g_assert(window->count > 1);
    posterior->first = MAX(1, window->count - LNT_HORIZON);
    for (int j = 0; posterior->first + j < window->count; j++)
        posterior->chance[j] = prior_of(posterior, state, j, 1);
    run_chain(posterior, state, track);
}

void lnt_posterior_update(LntPosterior *posterior, const LntSuiteState *state,
                          const LntTrack *track)
{
    bool matters = false;
    for (int j = 0; posterior->first + j < posterior->window.count; j++) {
        float old = posterior->chance[j], odds = posterior->odds[j];
        float chance = posterior->chance[j] = prior_of(posterior, state, j, odds);
        matters |= lnt_max(old, chance) * odds > WORTH_UPDATING &&
                   lnt_max(old, chance) > MOVED_PRIOR * lnt_min(old, chance);
    }
    if (matters)
        run_chain(posterior, state, track);
}
