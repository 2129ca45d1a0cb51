#include "analysis/detector/past.h"

#include <math.h>

#include "analysis/detector/robust.h"

/* The median of so many points is start enough for a level. */
enum { START_POINTS = 23 };

void lnt_past_read(LntPast *past, const LntModel *model, const LntTrack *track)
{
    int count = past->count = (int)track->n_points;
    past->noise = track->noise;
    bool feels_machine = lnt_track_feels_machine(track);
    /* One sample, where there are usually more, may lie anywhere in their range. */
    float lone = sqrtf(1 + lnt_square(model->lean * track->usual_gap / track->noise));
    for (int i = 0; i < count; i++) {
        const LntPoint *point = lnt_track_point(track, count - 1 - i);
        LntPosition run = past->run[i] = lnt_point_run(point, track);
        past->cause[i] = point->cause;
        past->mark[i] = point->mark;
        past->machine[i] = point->machine;
        past->value[i] = lnt_point_summary(point, model->lean) - point->machine;
        bool widened = feels_machine && lnt_model_remembers(model, run);
        past->width[i] = widened ? lnt_model_night(model, run)->width : 1;
        past->width[i] *= point->samples == 1 ? lone : 1;
    }
}

LntLevel lnt_past_level_near(const LntPast *past, int first, int end, float guess)
{
    LntLevel level = {guess, 0};
    for (int round = 0; round < 2; round++) {
        float pull = 0, weight = 0, centre = level.cost, per_noise = 1 / past->noise;
#pragma omp simd reduction(+ : pull, weight)
        for (int i = first; i < end; i++) {
            float off = past->value[i] - centre, narrow = 1 / past->width[i];
            float counts = lnt_level_weight(off * per_noise * narrow) * narrow * narrow;
            pull += counts * off;
            weight += counts;
        }
        level = (LntLevel){centre + pull / weight, weight};
    }
    return level;
}

LntLevel lnt_past_level(const LntPast *past, int first, int end)
{
    /* Starting from one of the values, the level of a series with two modes is one of them. */
    float some[START_POINTS];
    int count = 0;
    for (int i = first, stride = lnt_stride(end - first, START_POINTS); i < end; i += stride)
        some[count++] = past->value[i];
    return lnt_past_level_near(past, first, end,
                               lnt_middle(some, count > 2 ? (count - 1) | 1 : count));
}

int lnt_past_start(const LntPast *past, int index)
{
    while (index > 0 && past->mark[index] == LNT_MARK_NONE)
        index--;
    return index;
}

int lnt_past_end(const LntPast *past, int index)
{
    do
        index++;
    while (index < past->count && past->mark[index] == LNT_MARK_NONE);
    return index;
}

int lnt_past_find(const LntPast *past, LntPosition run)
{
    int index = past->count;
    while (index > 0 && past->run[index - 1] >= run)
        index--;
    return index;
}

void lnt_past_fit(LntPast *past)
{
    for (int first = 0, end; first < past->count; first = end) {
        end = lnt_past_end(past, first);
        LntLevel level = lnt_past_level(past, first, end);
        float freedom = 1 - 1 / (float)(end - first);
        for (int i = first; i < end; i++) {
            past->level[i] = level.cost;
            past->freedom[i] = freedom;
        }
        past->last_weight = level.weight;
    }
}

void lnt_past_mark(LntPast *past, LntTrack *track, int index, LntMark mark)
{
    past->mark[index] = (guint8)mark;
    lnt_point_mark(lnt_track_point(track, past->count - 1 - index), mark);
}

void lnt_past_relevel(const LntPast *past, LntTrack *track)
{
    LntLevel level = lnt_past_level(past, lnt_past_start(past, past->count - 1), past->count);
    track->level = level.cost;
    track->level_weight = level.weight;
}
