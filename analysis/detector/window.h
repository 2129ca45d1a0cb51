/* A window is a track's points unpacked into arrays, oldest first. The marks cut it into stretches
 * that each have one level. */
#pragma once

#include "analysis/detector/suite.h"

typedef struct {
    int count;
    float noise;
    LntPosition run[LNT_WINDOW];
    guint8 cause[LNT_WINDOW], mark[LNT_WINDOW]; /* LntCause, LntMark */
    float machine[LNT_WINDOW];
    float value[LNT_WINDOW];       /* the run's summary, with the machine taken out */
    float noise_ratio[LNT_WINDOW]; /* the point's noise, over the track's */

    /* Set by lnt_window_fit. */
    float level[LNT_WINDOW];
    float freedom[LNT_WINDOW]; /* the point's share of its level's degrees of freedom */
    float last_weight;         /* of the newest level */
} LntWindow;

/* A level, and how many runs of the usual noise it is worth. */
typedef struct {
    float log_value, weight;
} LntLevel;

/* The track must have a point. */
void lnt_window_read(LntWindow *window, const LntSuiteState *state, const LntTrack *track);

/* The level of the points from `first` up to `end`, which is not among them. */
LntLevel lnt_window_level(const LntWindow *window, int first, int end);

/* The same, but where the points have two modes, the one that is near `guess`. */
LntLevel lnt_window_level_near(const LntWindow *window, int first, int end, float guess);

/* Fits a level between each two marks. */
void lnt_window_fit(LntWindow *window);

/* The first point of the level that `index` belongs to, and the first of the next one. */
int lnt_window_start(const LntWindow *window, int index);
int lnt_window_end(const LntWindow *window, int index);

/* The first point at or after `run`, or `count` if there is none. */
int lnt_window_find(const LntWindow *window, LntPosition run);

/* Sets a mark, in the track too. */
void lnt_window_mark(LntWindow *window, LntTrack *track, int index, LntMark mark);

/* Gives the track the level of the points since its last mark. */
void lnt_window_relevel(const LntWindow *window, LntTrack *track);

/* How much a value that is `z` deviations off counts toward a level: the weight of Student's t
 * with 5 degrees of freedom (Lange, Little and Taylor, 1989). */
static inline float lnt_level_weight(float z)
{
    return 6 / (5 + z * z);
}
