/* Learns from a suite's remembered runs. In order: which summary of a run repeats best; the
 * factors, which are the principal components of what the machine does besides moving all series
 * alike; each run's effect, fitted again with those factors; and the noise that is left. */
#include <math.h>
#include <string.h>

#include "analysis/detector/machine.h"
#include "analysis/detector/noise.h"
#include "analysis/detector/robust.h"
#include "analysis/detector/stages.h"

/* A series that the machine moves, with a column for each run at its position modulo LNT_WINDOW. */
typedef struct {
    LntTrack *track;
    float machine[LNT_WINDOW];  /* what is put down to the machine */
    float residual[LNT_WINDOW]; /* what is left, around the level */
    guint8 grade[LNT_WINDOW];   /* LntControlGrade */
    /* A run that is alone at its level says nothing about the machine. */
    enum __attribute__((packed)) { CELL_EMPTY, CELL_ALONE, CELL_USABLE } cell[LNT_WINDOW];
} Row;

typedef struct {
    Row *rows;
    int count;
} Matrix;

enum {
    PANEL = 160,         /* rows that the factors are found from */
    NEWEST_LEFT_OUT = 2, /* runs in which a real change would pass for a factor */
    LEAST_RUNS = 4,
    POWER_ROUNDS = 16,
};

/* Residuals count up to this many deviations, so that an outlier makes no factor. */
static const float CLIP = 2.5F;
/* This share of the typical variance is added to each row's own, so that a very quiet row does not
 * dominate. */
static const float NOISE_FLOOR = 0.1F;
/* A factor is kept if it explains this many times what the best one found in pure noise would. */
static const float ABOVE_NOISE = 1.7F;

/* A factor can hide a small change of the tests that load on it. So it is kept only if it explains
 * this share of the variance that remains. Less is needed of the factor that is given beforehand,
 * which is each test's sensitivity to the common move. */
static const float SHARE = 0.2F;
static const float SHARE_IF_GIVEN = 0.06F;
/* A factor's limit is this many times the largest value that it has had, and at least this many of
 * its deviations. It is wider while there are few runs. */
static const float BEYOND_SEEN = 1.5F;
static const float LEAST_LIMIT = 3.5F;

typedef float Vector[LNT_WINDOW];

/* How each run counts. A run that is left out has a weight of 0. */
typedef struct {
    Vector weight, common, noise_ratio;
    float count, weight_squares;
} Columns;

static void add_scaled(float *restrict to, const float *restrict from, float factor)
{
    for (int t = 0; t < LNT_WINDOW; t++)
        to[t] += factor * from[t];
}

static void normalise(float *vector)
{
    float length = sqrtf(lnt_dot(vector, vector, LNT_WINDOW));
    for (int t = 0; t < LNT_WINDOW; t++)
        vector[t] = length > 0 ? vector[t] / length : 0;
}

static Columns choose_columns(const LntSuiteState *state, const Matrix *matrix)
{
    Columns columns = {.count = 0};
    for (LntPosition age = NEWEST_LEFT_OUT; age < LNT_WINDOW && age <= state->now; age++) {
        const LntRunEffect *effect = lnt_state_effect(state, state->now - age);
        LntPosition t = (state->now - age) % LNT_WINDOW;
        if ((int)effect->n_measured * 2 < matrix->count)
            continue;
        columns.weight[t] = 1 / lnt_max(1, effect->noise_ratio);
        columns.common[t] = effect->common;
        columns.noise_ratio[t] = effect->noise_ratio;
        columns.count++;
    }
    columns.weight_squares = lnt_dot(columns.weight, columns.weight, LNT_WINDOW);
    return columns;
}

/* Multiplies the runs by their weights and subtracts their mean, which it returns. */
static float centre(float *vector, const Columns *columns)
{
    for (int t = 0; t < LNT_WINDOW; t++)
        vector[t] *= columns->weight[t];
    float mean = lnt_dot(vector, columns->weight, LNT_WINDOW) / columns->weight_squares;
    add_scaled(vector, columns->weight, -mean);
    return mean;
}

/* What a row did besides the common move: the old fit, and the residual with outliers cut back. */
static void clean_row(const Row *row, const Columns *columns, float *cleaned)
{
    float limit = CLIP * row->track->noise;
    for (int t = 0; t < LNT_WINDOW; t++)
        cleaned[t] = row->machine[t] - columns->common[t] +
                     lnt_clip(row->residual[t], limit * columns->noise_ratio[t]);
    centre(cleaned, columns);
}

/* The covariance of each pair of runs over the panel. The panel's mean is taken out of it, since
 * that belongs to the common move. */
typedef struct {
    Vector products[LNT_WINDOW], mean;
    float rows;
} Covariance;

static void find_covariance(Covariance *covariance, const LntSuiteState *state,
                            const Matrix *matrix, const Columns *columns)
{
    memset(covariance, 0, sizeof *covariance);
    float total = 0, floor = NOISE_FLOOR * lnt_square(state->typical_noise);
    for (int i = 0; i < matrix->count; i += lnt_stride(matrix->count, PANEL)) {
        Vector cleaned;
        clean_row(&matrix->rows[i], columns, cleaned);
        float weight = 1 / (lnt_square(matrix->rows[i].track->noise) + floor);
        for (int t = 0; t < LNT_WINDOW; t++) {
            if (columns->weight[t] > 0)
                add_scaled(covariance->products[t], cleaned, weight * cleaned[t]);
        }
        add_scaled(covariance->mean, cleaned, weight);
        total += weight;
        covariance->rows++;
    }
    for (int t = 0; t < LNT_WINDOW; t++)
        covariance->mean[t] /= total;
    for (int t = 0; t < LNT_WINDOW; t++)
        add_scaled(covariance->products[t], covariance->mean, -total * covariance->mean[t]);
}

static void multiply(const Covariance *covariance, const float *vector, float *product)
{
    for (int t = 0; t < LNT_WINDOW; t++)
        product[t] = lnt_dot(covariance->products[t], vector, LNT_WINDOW);
}

/* Power iteration, from the run that varies most. */
static void find_strongest(const Covariance *covariance, float *direction)
{
    int widest = 0;
    for (int t = 1; t < LNT_WINDOW; t++)
        widest = covariance->products[t][t] > covariance->products[widest][widest] ? t : widest;
    memcpy(direction, covariance->products[widest], sizeof(Vector));
    for (int round = 0; round < POWER_ROUNDS; round++) {
        Vector product;
        normalise(direction);
        multiply(covariance, direction, product);
        memcpy(direction, product, sizeof product);
    }
}

/* If `direction` explains more than noise would, takes it out of the covariance, scales it by the
 * share of a loading that is not noise, and returns true. Noise explains `rows` variances along a
 * given direction, and up to the Marchenko-Pastur edge along the best one (Johnstone, 2001). */
static bool accept(Covariance *covariance, float runs, int n_factors, bool given, float *direction)
{
    Vector product;
    normalise(direction);
    multiply(covariance, direction, product);
    float explained = lnt_dot(product, direction, LNT_WINDOW), rest = -explained,
          rows = covariance->rows;
    for (int t = 0; t < LNT_WINDOW; t++)
        rest += covariance->products[t][t];
    float variance = lnt_max(rest, 0) /
                     ((runs - 2 - (float)n_factors) * lnt_max(rows - 2 - (float)n_factors, 1));
    float by_chance = variance * (given ? rows : lnt_square(sqrtf(runs) + sqrtf(rows)));
    if (!(explained > ABOVE_NOISE * by_chance &&
          explained > (given ? SHARE_IF_GIVEN : SHARE) * rest))
        return false;
    for (int t = 0; t < LNT_WINDOW; t++) {
        add_scaled(covariance->products[t], direction, explained * direction[t] - product[t]);
        add_scaled(covariance->products[t], product, -direction[t]);
    }
    for (int t = 0; t < LNT_WINDOW; t++)
        direction[t] *= (1 - variance * rows / explained) / sqrtf(runs);
    return true;
}

/* Returns the number of factors. The first one tried is the common move itself, since some tests
 * are more sensitive to it than others. */
static int find_directions(Covariance *covariance, const Columns *columns, Vector *directions)
{
    memcpy(directions[0], columns->common, sizeof(Vector));
    centre(directions[0], columns);
    int count = accept(covariance, columns->count, 0, true, directions[0]);
    while (count < LNT_FACTORS && columns->count - 2 > (float)count) {
        find_strongest(covariance, directions[count]);
        if (!accept(covariance, columns->count, count, false, directions[count]))
            break;
        count++;
    }
    return count;
}

static float limit_of(const float *direction, const Columns *columns)
{
    /* The loadings are shrunk toward 0, so a fit makes the factor larger in proportion. */
    float furthest = 0, scale = 1 / lnt_dot(direction, direction, LNT_WINDOW);
    for (int t = 0; t < LNT_WINDOW; t++) {
        if (columns->weight[t] > 0)
            furthest = lnt_max(furthest, fabsf(direction[t]) * scale / columns->weight[t]);
    }
    float deviation = sqrtf(scale / columns->count);
    return lnt_max(BEYOND_SEEN * furthest,
                   deviation * LEAST_LIMIT * (1 + LNT_HORIZON / columns->count));
}

/* Finds the factors that stand out from the noise, and each row's loadings and offset. */
static void learn_factors(LntSuiteState *state, const Matrix *matrix)
{
    Columns columns = choose_columns(state, matrix);
    if (columns.count < LEAST_RUNS)
        return;
    Covariance covariance;
    Vector directions[LNT_FACTORS];
    find_covariance(&covariance, state, matrix, &columns);
    state->n_factors = find_directions(&covariance, &columns, directions);
    for (int k = 0; k < state->n_factors; k++)
        state->factor_limits[k] = limit_of(directions[k], &columns);

    for (int i = 0; i < matrix->count; i++) {
        const Row *row = &matrix->rows[i];
        Vector own;
        clean_row(row, &columns, own);
        add_scaled(own, covariance.mean, -1);
        for (int k = 0; k < LNT_FACTORS; k++)
            row->track->loadings[k] =
                k < state->n_factors ? lnt_dot(own, directions[k], LNT_WINDOW) : 0;
        /* The new factors have a mean of 0. The offset keeps the old mean, and so the level. */
        for (int t = 0; t < LNT_WINDOW; t++)
            own[t] = row->machine[t] - columns.common[t];
        row->track->offset = centre(own, &columns);
    }
}

enum {
    SUMMARY_PANEL = 96, /* the summaries are tried on this many series */
    SUMMARY_RUNS = 24,  /* and this many runs */
    SUMMARIES = 3,      /* the median, the best quartile and their mean */
};

/* How badly a summary repeats between the points of two neighbouring ages, as a negative
 * log-likelihood. */
static float repeat_error(const LntSuite *suite, float quartile_weight, int age)
{
    float moves[SUMMARY_PANEL], noises[SUMMARY_PANEL], sum = 0;
    int count = 0, n_tracks = (int)suite->tracks->len;
    for (int slot = 0; slot < n_tracks; slot += lnt_stride(n_tracks, SUMMARY_PANEL)) {
        LntTrack *track = lnt_suite_track(suite, (guint)slot);
        if (track->exact || (int)track->n_points < age + 2)
            continue;
        noises[count] = track->noise;
        moves[count++] = lnt_point_summary(lnt_track_point(track, age), quartile_weight) -
                         lnt_point_summary(lnt_track_point(track, age + 1), quartile_weight);
    }
    float common = count >= LNT_LEAST_TESTS ? lnt_medianf(moves, count) : 0;
    for (int i = 0; i < count; i++)
        sum += logf(fabsf(moves[i] - common) + noises[i] / 2);
    return sum;
}

/* On a busy machine the best samples repeat better than the median; on a quiet one, worse. */
static void choose_summary(LntSuite *suite)
{
    float best = 0, least = INFINITY;
    for (int choice = 0; choice < SUMMARIES; choice++) {
        float quartile_weight = (float)choice / (SUMMARIES - 1), sum = 0;
        for (int age = 0; age < SUMMARY_RUNS; age++)
            sum += repeat_error(suite, quartile_weight, age);
        best = sum < least ? quartile_weight : best;
        least = lnt_min(least, sum);
    }
    for (guint slot = 0; best != suite->state.quartile_weight && slot < suite->tracks->len;
         slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        float gaps[LNT_WINDOW] = {0};
        for (int age = 0; age < (int)track->n_points; age++)
            gaps[age] = lnt_point_gap(lnt_track_point(track, age));
        float shift =
            (suite->state.quartile_weight - best) * lnt_medianf(gaps, MAX((int)track->n_points, 1));
        track->anchor += shift;
        track->recent += shift;
        for (int i = 0; i < LNT_KEPT_BINARIES; i++)
            track->binaries[i].level += shift;
    }
    suite->state.quartile_weight = best;
}

/* The move that a run's effect predicts for a series that had no part in the fit. */
static float predicted_move(const LntRunEffect *effect, const LntTrack *track)
{
    float sum = track->offset + effect->common;
    for (int k = 0; k < LNT_FACTORS; k++)
        sum += track->loadings[k] * effect->factors[k];
    return sum;
}

static void fill_row(Row *row, const LntSuiteState *state, LntTrack *track)
{
    LntWindow window;
    lnt_window_read(&window, state, track);
    lnt_window_fit(&window);
    *row = (Row){.track = track};
    /* Where a series has no value, the old fit stands in for it. */
    bool complete = window.count == LNT_WINDOW && lnt_state_remembers(state, window.run[0]);
    for (int t = 0; !complete && t < LNT_WINDOW; t++)
        row->machine[t] = predicted_move(&state->effects[t], track);
    unsigned same_binary_runs = 0;
    for (int i = 0; i < window.count; i++) {
        same_binary_runs = window.cause[i] == LNT_CAUSE_NONE ? same_binary_runs + 1 : 0;
        if (!lnt_state_remembers(state, window.run[i]))
            continue;
        LntPosition t = window.run[i] % LNT_WINDOW;
        row->machine[t] = window.machine[i];
        row->residual[t] = window.value[i] - window.level[i];
        row->grade[t] = (guint8)lnt_control_grade(same_binary_runs);
        row->cell[t] = window.freedom[i] > 0 ? CELL_USABLE : CELL_ALONE;
    }
}

/* Fits a run again with the current levels and loadings, and writes the fit into the matrix. */
static void refit_run(LntSuiteState *state, const Matrix *matrix, LntPosition run,
                      LntMachineInput *inputs)
{
    LntPosition t = run % LNT_WINDOW;
    int count = 0;
    for (const Row *row = matrix->rows; row < matrix->rows + matrix->count; row++) {
        if (row->cell[t] != CELL_USABLE)
            continue;
        inputs[count++] =
            lnt_machine_input(row->track, row->machine[t] + row->residual[t], 1, row->grade[t]);
    }
    lnt_machine_fit(state, run, inputs, count);
    const LntRunEffect *effect = lnt_state_effect(state, run);
    for (Row *row = matrix->rows; row < matrix->rows + matrix->count; row++) {
        row->machine[t] = row->cell[t] == CELL_USABLE ? row->track->offset + (inputs++)->machine
                                                      : predicted_move(effect, row->track);
    }
}

static void write_row(const Row *row, const LntSuiteState *state, float shift)
{
    for (int age = 0; age < (int)row->track->n_points; age++) {
        LntTrackPoint *point = lnt_track_point(row->track, age);
        LntPosition run = lnt_point_run(point, row->track);
        if (!lnt_state_remembers(state, run))
            break;
        point->machine = row->machine[run % LNT_WINDOW] - shift;
    }
}

/* Adding a constant to every level and taking it from every common move fits just as well, as does
 * scaling the noises against the noise ratios. To keep them from wandering, the common moves are
 * held where they were, and the median noise ratio at 1. */
static void refit_runs(LntSuiteState *state, const Matrix *matrix)
{
    g_autofree LntMachineInput *inputs = g_new(LntMachineInput, (gsize)matrix->count);
    float shifts[LNT_WINDOW], noise_ratios[LNT_WINDOW], moves[LNT_WINDOW], last = 0;
    int count = 0;
    for (LntPosition run = state->now - MIN(state->now, LNT_WINDOW - 1); run <= state->now; run++) {
        const LntRunEffect *effect = lnt_state_effect(state, run);
        float old = effect->common;
        refit_run(state, matrix, run, inputs);
        if (effect->n_measured == 0)
            continue;
        shifts[count] = effect->common - old;
        noise_ratios[count] = effect->noise_ratio;
        moves[count++] = effect->common - last;
        last = effect->common;
    }
    float shift = lnt_medianf(shifts, count), noise_ratio = lnt_medianf(noise_ratios, count);
    for (LntRunEffect *effect = state->effects; effect < state->effects + LNT_WINDOW; effect++) {
        effect->common -= shift;
        effect->noise_ratio = lnt_max(LNT_LEAST_NOISE_RATIO, effect->noise_ratio / noise_ratio);
    }
    if (count > LNT_HORIZON / 2)
        state->usual_move = lnt_robust_deviation(moves + 1, count - 1);
    for (int i = 0; i < matrix->count; i++)
        write_row(&matrix->rows[i], state, shift);
}

void lnt_calibrate(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    state->calibrated = state->n_runs;
    choose_summary(suite);

    g_autofree Row *rows = g_new(Row, suite->tracks->len);
    Matrix matrix = {rows, 0};
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        if (track->n_points > 0 && lnt_track_feels_machine(track) &&
            lnt_state_remembers(state, track->run))
            fill_row(&rows[matrix.count++], state, track);
    }
    if (matrix.count >= LNT_LEAST_TESTS) {
        learn_factors(state, &matrix);
        refit_runs(state, &matrix);
    }
    lnt_noise_learn(suite);
}
