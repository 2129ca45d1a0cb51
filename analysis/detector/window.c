/* Reading a track into a window, and robust levels of its stretches. */
#include "analysis/detector/window.h"

#include <math.h>

#include "analysis/detector/robust.h"

/* A level's iteration starts from the median of at most this many points. */
enum { START_POINTS = 23 };

void lnt_window_read(LntWindow *window, const LntSuiteState *state, const LntTrack *track)
{
    int count = window->count = (int)track->n_points;
    window->noise = track->noise;
    bool feels_machine = lnt_track_feels_machine(track);
    /* A run with one sample has no quartile of its own, so the usual gap adds to its noise. */
    float lone = sqrtf(1 + lnt_square(state->quartile_weight * track->usual_gap / track->noise));
    for (int i = 0; i < count; i++) {
        const LntTrackPoint *point = lnt_track_point(track, count - 1 - i);
        LntPosition run = window->run[i] = lnt_point_run(point, track);
        window->cause[i] = point->cause;
        window->mark[i] = point->mark;
        window->machine[i] = point->machine;
        window->value[i] = lnt_point_summary(point, state->quartile_weight) - point->machine;
        bool widened = feels_machine && lnt_state_remembers(state, run);
        window->noise_ratio[i] = widened ? lnt_state_effect(state, run)->noise_ratio : 1;
        window->noise_ratio[i] *= point->samples == 1 ? lone : 1;
    }
}

LntLevel lnt_window_level_near(const LntWindow *window, int first, int end, float guess)
{
    LntLevel level = {guess, 0};
    for (int round = 0; round < 2; round++) {
        float pull = 0, weight = 0, centre = level.log_value, per_noise = 1 / window->noise;
#pragma omp simd reduction(+ : pull, weight)
        for (int i = first; i < end; i++) {
            float off = window->value[i] - centre, narrow = 1 / window->noise_ratio[i];
            float counts = lnt_level_weight(off * per_noise * narrow) * narrow * narrow;
            pull += counts * off;
            weight += counts;
        }
        level = (LntLevel){centre + pull / weight, weight};
    }
    return level;
}

LntLevel lnt_window_level(const LntWindow *window, int first, int end)
{
    /* Take the median of an odd count, which is one of the values. The level of a series with two
     * modes is then one of the modes, and not the gap between them. */
    float some[START_POINTS];
    int count = 0;
    for (int i = first, stride = lnt_stride(end - first, START_POINTS); i < end; i += stride)
        some[count++] = window->value[i];
    return lnt_window_level_near(window, first, end,
                                 lnt_medianf(some, count > 2 ? (count - 1) | 1 : count));
}

int lnt_window_start(const LntWindow *window, int index)
{
    while (index > 0 && window->mark[index] == LNT_MARK_NONE)
        index--;
    return index;
}

int lnt_window_end(const LntWindow *window, int index)
{
    do
        index++;
    while (index < window->count && window->mark[index] == LNT_MARK_NONE);
    return index;
}

int lnt_window_find(const LntWindow *window, LntPosition run)
{
    int index = window->count;
    while (index > 0 && window->run[index - 1] >= run)
        index--;
    return index;
}

void lnt_window_fit(LntWindow *window)
{
    for (int first = 0, end; first < window->count; first = end) {
        end = lnt_window_end(window, first);
        LntLevel level = lnt_window_level(window, first, end);
        float freedom = 1 - 1 / (float)(end - first);
        for (int i = first; i < end; i++) {
            window->level[i] = level.log_value;
            window->freedom[i] = freedom;
        }
        window->last_weight = level.weight;
    }
}

void lnt_window_mark(LntWindow *window, LntTrack *track, int index, LntMark mark)
{
    window->mark[index] = (guint8)mark;
    lnt_point_mark(lnt_track_point(track, window->count - 1 - index), mark);
}

void lnt_window_relevel(const LntWindow *window, LntTrack *track)
{
    LntLevel level =
        lnt_window_level(window, lnt_window_start(window, window->count - 1), window->count);
    track->level = level.log_value;
    track->level_weight = level.weight;
}
