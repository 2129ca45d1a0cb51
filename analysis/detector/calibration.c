/* In order: the factors; each run's effect, fitted again with them; and the noise that is left. */
#include "analysis/detector/calibration.h"

#include <math.h>

#include "analysis/detector/factors.h"
#include "analysis/detector/robust.h"
#include "model/parallel.h"

enum {
    /* It is due when the history has grown by one part in GROWTH, or by LONGEST_WAIT runs. */
    GROWTH = 8,
    LONGEST_WAIT = 32,
    NEWEST_LEFT_OUT = 2, /* runs in which a real change would pass for the machine's */
};

/* A series that the machine moves, with a column for each run at its position modulo LNT_WINDOW. */
typedef struct {
    LntTrack *track;
    float residual[LNT_WINDOW]; /* around its level */
    gint8 point[LNT_WINDOW];    /* the index of that run's point; or -1 */
    bool alone[LNT_WINDOW];     /* a run that is alone at its level says nothing of the machine */
} Row;

static void fill_row(const LntSuite *suite, Row *row, LntFactorRow *factor_row)
{
    const LntTrack *track = row->track;
    LntWindow window;
    lnt_suite_window(suite, track, &window);
    memset(row->point, -1, sizeof row->point);
    factor_row->deviation = track->deviation;
    factor_row->offset = track->offset;
    memcpy(factor_row->loadings, track->loadings, sizeof track->loadings);
    /* Where a series has no value, the old fit stands in for it. */
    for (int t = 0; t < LNT_WINDOW; t++) {
        const LntMachineFit *fit = &suite->state.effects[t].fit;
        factor_row->move[t] = track->offset + lnt_dot(fit->factors, track->loadings, LNT_FACTORS);
    }
    for (int first = 0, end; first < window.count; first = end) {
        end = lnt_window_end(&window, first);
        float level = lnt_window_level(&window, first, end, track->deviation).value;
        for (int i = first; i < end; i++) {
            const LntTrackPoint *point = &track->points[i];
            if (!lnt_suite_remembers(suite, point->run))
                continue;
            LntPosition t = point->run % LNT_WINDOW;
            float limit = LNT_OUTLIER * track->deviation * window.noise_ratio[i];
            row->point[t] = (gint8)i;
            row->alone[t] = end == first + 1;
            row->residual[t] = window.value[i] - level;
            factor_row->move[t] = point->machine - suite->state.effects[t].fit.common +
                                  lnt_clip(row->residual[t], limit);
        }
    }
}

typedef struct {
    const LntSuite *suite;
    Row *rows;
    LntFactorRow *factor_rows;
} Filling;

static void fill_rows(gpointer data, size_t first, size_t end)
{
    const Filling *filling = data;
    for (size_t i = first; i < end; i++)
        fill_row(filling->suite, &filling->rows[i], &filling->factor_rows[i]);
}

/* Returns whether there are or were any factors. */
static bool learn_factors(LntSuite *suite, const Row *rows, LntFactorRow *factor_rows, int count)
{
    float weights[LNT_WINDOW] = {0}, commons[LNT_WINDOW] = {0};
    for (LntPosition age = NEWEST_LEFT_OUT; age < LNT_WINDOW && age <= suite->state.now; age++) {
        const LntRunEffect *effect = lnt_suite_effect(suite, suite->state.now - age);
        LntPosition t = (suite->state.now - age) % LNT_WINDOW;
        weights[t] =
            (int)effect->n_measured * 2 < count ? 0 : 1 / lnt_max(1, effect->fit.noise_ratio);
        commons[t] = effect->fit.common;
    }
    bool had_factors = suite->state.machine.n_factors > 0;
    lnt_factors_learn(&suite->state.machine, factor_rows, count, weights, commons);
    if (!had_factors && suite->state.machine.n_factors == 0)
        return false;
    for (int i = 0; i < count; i++) {
        rows[i].track->offset = factor_rows[i].offset;
        memcpy(rows[i].track->loadings, factor_rows[i].loadings, sizeof factor_rows[i].loadings);
    }
    return true;
}

/* Fits a run to a panel of the rows, and corrects their points. */
static void refit_run(LntSuite *suite, const Row *rows, int n_rows, LntPosition run,
                      LntMachineFit last)
{
    LntPosition t = run % LNT_WINDOW;
    LntMachineInput inputs[LNT_PANEL];
    LntTrackPoint *points[LNT_PANEL];
    int count = 0;
    for (int i = 0; i < n_rows; i += lnt_stride(n_rows, LNT_PANEL)) {
        const LntTrack *track = rows[i].track;
        if (rows[i].point[t] < 0 || rows[i].alone[t])
            continue;
        LntTrackPoint *point = points[count] = &track->points[rows[i].point[t]];
        inputs[count++] = (LntMachineInput){point->machine + rows[i].residual[t] - track->offset,
                                            track->deviation, track->offset, track->loadings,
                                            .is_witness = point->hint == LNT_HINT_SAME_BINARY};
    }
    if (count > 0)
        lnt_suite_effect(suite, run)->fit =
            lnt_machine_fit(&suite->state.machine, last, inputs, count);
    for (int i = 0; i < count; i++)
        points[i]->machine = inputs[i].offset + inputs[i].machine;
}

static void refit_runs(LntSuite *suite, const Row *rows, int n_rows)
{
    LntPosition now = suite->state.now, oldest = now - MIN(now, LNT_WINDOW - 1);
    for (LntPosition run = oldest; run <= now; run++)
        refit_run(suite, rows, n_rows, run, lnt_suite_effect(suite, run - (run > oldest))->fit);
    /* The points that had no part in a fit get what it predicts. */
    for (int i = 0; i < n_rows; i++) {
        LntTrack *track = rows[i].track;
        bool in_panel = i % lnt_stride(n_rows, LNT_PANEL) == 0;
        for (int t = 0; t < LNT_WINDOW; t++) {
            if (rows[i].point[t] >= 0 && (!in_panel || rows[i].alone[t]))
                track->points[rows[i].point[t]].machine =
                    track->offset +
                    lnt_machine_predict(&suite->state.effects[t].fit, track->loadings);
        }
    }
}

/* Learns how far the machine jumps. Also holds the median noise ratio at 1, since scaling the
 * deviations up and the noise ratios down fits just as well. */
static void learn_habits(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    LntPosition oldest = state->now - MIN(state->now, LNT_WINDOW - 1);
    float ratios[LNT_WINDOW], largest_jump = 0, last = lnt_suite_effect(suite, oldest)->fit.common;
    int count = 0;
    for (LntPosition run = oldest; run <= state->now; run++) {
        const LntRunEffect *effect = lnt_suite_effect(suite, run);
        if (effect->n_measured == 0)
            continue;

        ratios[count++] = effect->fit.noise_ratio;
        largest_jump = lnt_max(largest_jump, fabsf(effect->fit.common - last));
        last = effect->fit.common;
    }
    float usual = count ? lnt_medianf(ratios, count) : 1;
    for (LntRunEffect *effect = state->effects; effect < state->effects + LNT_WINDOW; effect++)
        effect->fit.noise_ratio = lnt_max(LNT_LEAST_NOISE_RATIO, effect->fit.noise_ratio / usual);
    state->machine.n_runs = count;
    if (count > LNT_HORIZON / 2)
        state->machine.common_limit = LNT_UNPRECEDENTED * lnt_max(largest_jump, LNT_LEAST_NOISE);
}

static void learn_machine(LntSuite *suite, LntTrack **tracks, int n_tracks)
{
    g_autofree Row *rows = g_new(Row, (gsize)n_tracks);
    g_autofree LntFactorRow *factor_rows = g_new(LntFactorRow, (gsize)n_tracks);
    int count = 0;
    for (int i = 0; i < n_tracks; i++) {
        if (lnt_track_feels_machine(tracks[i]))
            rows[count++].track = tracks[i];
    }
    lnt_parallel_for((size_t)count, LNT_WINDOW_PART, fill_rows,
                     &(Filling){suite, rows, factor_rows});
    /* Where the levels have settled and there are no factors, a fit would only come out the same.
     */
    if (learn_factors(suite, rows, factor_rows, count) || suite->state.n_runs <= 2 * LNT_HORIZON)
        refit_runs(suite, rows, count);
    learn_habits(suite);
}

/* The arrays have an entry for each track. */
typedef struct {
    const LntSuite *suite;
    LntTrack **tracks;
    LntWindow *windows;
    float *deviations;
} NoiseLesson;

static void fill_windows(gpointer data, size_t first, size_t end)
{
    const NoiseLesson *lesson = data;
    for (size_t i = first; i < end; i++)
        lnt_suite_window(lesson->suite, lesson->tracks[i], &lesson->windows[i]);
}

static void apply_deviations(gpointer data, size_t first, size_t end)
{
    const NoiseLesson *lesson = data;
    for (size_t i = first; i < end; i++) {
        LntTrack *track = lesson->tracks[i];
        track->deviation = lnt_max(lesson->deviations[i], track->exactness.tick / 2);
        lnt_track_relevel(track, &lesson->windows[i]);
        lnt_anchor_refresh(&track->anchor, &lesson->windows[i]);
    }
}

static void learn_noise(LntSuite *suite, LntTrack **tracks, int count)
{
    g_autofree LntWindow *windows = g_new(LntWindow, (gsize)count);
    g_autofree float *deviations = g_new(float, (gsize)count);
    NoiseLesson lesson = {suite, tracks, windows, deviations};
    lnt_parallel_for((size_t)count, LNT_WINDOW_PART, fill_windows, &lesson);
    /* While the window holds the whole history, the outliers are counted afresh by better
     * estimates. */
    LntSuiteState *state = &suite->state;
    int fresh = state->n_runs <= LNT_WINDOW
                    ? LNT_WINDOW
                    : (int)MIN(state->n_runs - state->calibrated, LNT_WINDOW);
    state->noise = lnt_noise_prior_learn(&state->noise, fresh, windows, count, deviations);
    lnt_parallel_for((size_t)count, LNT_WINDOW_PART, apply_deviations, &lesson);
}

/* Adding a constant to every level and taking it from every common move fits just as well, so over
 * the years both could wander. The median series is therefore held at its anchor. */
static void hold_levels(LntSuite *suite, LntTrack **tracks, int count)
{
    float offsets[LNT_PANEL];
    int n_offsets = 0;
    for (int i = 0; i < count; i += lnt_stride(count, LNT_PANEL)) {
        if (lnt_track_feels_machine(tracks[i]) && tracks[i]->anchor.n_runs > LNT_WINDOW)
            offsets[n_offsets++] = tracks[i]->level.value - tracks[i]->anchor.level;
    }
    if (n_offsets < LNT_LEAST_TESTS)
        return;
    float shift = lnt_medianf(offsets, n_offsets);
    for (int t = 0; t < LNT_WINDOW; t++)
        suite->state.effects[t].fit.common += shift;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < tracks[i]->n_points; k++)
            tracks[i]->points[k].machine += lnt_track_feels_machine(tracks[i]) ? shift : 0;
    }
}

void lnt_calibrate(LntSuite *suite)
{
    LntSuiteState *state = &suite->state;
    if (state->n_runs - state->calibrated < CLAMP(state->n_runs / GROWTH, 1, LONGEST_WAIT))
        return;
    g_autofree LntTrack **tracks = g_new(LntTrack *, suite->tracks->len);
    int count = 0;
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        if (track->n_points > 1 && !track->exactness.exact)
            tracks[count++] = track;
    }
    if (count == 0)
        return;

    if (suite->tracks->len > 1)
        learn_machine(suite, tracks, count);
    hold_levels(suite, tracks, count);
    learn_noise(suite, tracks, count);
    state->calibrated = state->n_runs;
}
