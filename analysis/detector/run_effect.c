#include "analysis/detector/run_effect.h"

#include <math.h>

#include "analysis/detector/robust.h"

/* The number of newest runs whose scatter around the levels has proved to be a lasting change of
 * most series, each by its own amount; or 0. Such runs repeat each other, as noisy ones do not. But
 * a pool may serve one odd processor several times in a row, so the more often the suite has
 * scattered before, the more runs it takes. */
static LntPosition count_repeating_runs(const LntSuite *suite)
{
    LntPosition now = suite->state.now, count = 1, known = MIN(now + 1, LNT_WINDOW);
    float scatter = lnt_suite_effect(suite, now)->fit.noise_ratio;
    while (count < MIN(now, LNT_HORIZON) &&
           lnt_min(LNT_NOISY_RUN, scatter / LNT_NOISY_RUN) >
               lnt_suite_effect(suite, now + 1 - count)->repeat_ratio)
        count++;
    float noisy = 0;
    for (LntPosition age = count; count > 1 && age < known; age++)
        noisy += lnt_suite_effect(suite, now - age)->fit.noise_ratio > LNT_NOISY_RUN ? 1.0F : 0.0F;
    float share = (noisy + 1) / (float)(known - count + 2); /* Laplace's rule of succession */
    return count == LNT_HORIZON || (count > 1 && powf(share, (float)count) < LNT_COINCIDENCE)
               ? count
               : 0;
}

/* Runs that repeat each other are not noisy. Unless controls show otherwise, the machine is also
 * where it was before them, and the fit that followed the series is undone. */
static void accept_repeating_runs(LntSuite *suite, LntTrack **tracks, int count)
{
    float moves[LNT_PANEL] = {0};
    int n_moves = 0;
    for (int i = 0; i < count; i += lnt_stride(count, LNT_PANEL)) {
        const LntTrackPoint *point = lnt_track_newest(tracks[i]);
        moves[n_moves++] = lnt_point_value(point) + point->machine - lnt_point_value(point - 1) -
                           point[-1].machine;
    }
    bool has_common = count >= LNT_LEAST_TESTS;
    float common = has_common ? lnt_medianf(moves, n_moves) : 0;
    for (int i = 0; i < n_moves; i++)
        moves[i] = (moves[i] - common) /
                   ((float)G_SQRT2 * tracks[i * lnt_stride(count, LNT_PANEL)]->deviation);
    LntPosition now = suite->state.now;
    float ratio = lnt_suite_effect(suite, now)->repeat_ratio =
        lnt_noise_ratio(&suite->state.machine, moves, n_moves);
    LntPosition first = now + 1 - count_repeating_runs(suite);
    if (first > now)
        return;
    const LntMachineFit *before = &lnt_suite_effect(suite, first - 1)->fit;
    bool undoes = has_common && lnt_suite_effect(suite, first)->n_controls < LNT_LEAST_CONTROLS;
    for (LntPosition run = first; run <= now; run++) {
        LntRunEffect *effect = lnt_suite_effect(suite, run);
        effect->fit = undoes ? *before : effect->fit;
        effect->move = undoes ? lnt_suite_effect(suite, first - 1)->move : effect->move;
        effect->fit.noise_ratio = ratio;
    }
    for (int i = 0; undoes && i < count; i++) {
        LntTrack *track = tracks[i];
        for (int k = track->n_points - 1; k > 0 && track->points[k].run >= first; k--)
            track->points[k].machine = track->offset + lnt_machine_predict(before, track->loadings);
    }
}

/* A few series cannot tell a noisy run from one in which two of them changed. So their run is not
 * taken to be far noisier than any that the suite remembers. */
static float noise_ratio_limit(const LntSuite *suite)
{
    LntPosition now = suite->state.now;
    float largest = 1;
    for (LntPosition age = 1; age < MIN(now + 1, LNT_WINDOW); age++)
        largest = lnt_max(largest, lnt_suite_effect(suite, now - age)->fit.noise_ratio);
    return LNT_NOISE_RATIO_LEAP * largest;
}

void lnt_suite_take_machine_out(LntSuite *suite, LntTrack **noisy, int n_noisy)
{
    LntRunEffect *effect = lnt_suite_effect(suite, suite->state.now);
    g_autofree LntMachineInput *inputs = g_new(LntMachineInput, (gsize)n_noisy);
    g_autofree LntTrack **tracks = g_new(LntTrack *, (gsize)n_noisy);
    int count = 0;
    for (int i = 0; i < n_noisy; i++) {
        LntTrack *track = noisy[i];
        const LntTrackPoint *point = lnt_track_newest(track);
        bool same = point->hint == LNT_HINT_SAME_BINARY;
        if (!lnt_track_feels_machine(track) || track->test == LNT_NO_ID)
            continue;
        /* A series that seems to have stepped is no witness, although its binary is the same. */
        inputs[count] = (LntMachineInput){
            lnt_point_value(point) - track->level.value - track->offset,
            track->deviation * sqrtf(1 + 1 / track->level.weight),
            track->offset,
            track->loadings,
            .same_binary = same,
            .is_witness = same && track->screen_odds[0] + track->screen_odds[1] < 0.5F};
        effect->n_controls += same;
        tracks[count++] = track;
    }
    if (count == 0)
        return;
    effect->fit = lnt_machine_fit(
        &suite->state.machine, lnt_suite_effect(suite, suite->state.now - 1)->fit, inputs, count);
    if (count < LNT_LEAST_TESTS)
        effect->fit.noise_ratio = lnt_min(effect->fit.noise_ratio, noise_ratio_limit(suite));
    effect->move =
        lnt_machine_suite_move(inputs, count, effect->fit.noise_ratio, suite->state.noise.typical);
    effect->n_measured = (guint32)count;
    for (int i = 0; i < count; i++)
        lnt_track_newest(tracks[i])->machine = tracks[i]->offset + inputs[i].machine;
    if (count >= LNT_LEAST_SERIES)
        accept_repeating_runs(suite, tracks, count);
}
