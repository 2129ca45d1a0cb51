/* Decides whether a suspected change is real where the old binary cannot be run.
 *
 * Fresh samples are compared with stored ones. They share the machine's present mood, which the
 * stored ones do not, so each round also measures a control, and the controls' move is taken out.
 * A change that is not there is confirmed less than once in 100, in whatever mood. */
#pragma once

#include "analysis/stats/sequential.h"

/* Enough to tell how much tests differ, and few enough to find among those of about one length. */
enum { LNT_MOST_CONTROLS = 12 };

typedef struct {
    const double *samples; /* fresh ones; the controls take turns, round by round */
    size_t count;
    double level; /* the median of its stored samples */
    double noise; /* relative, between runs; NAN if unknown */
} LntControl;

typedef struct {
    const double *stored, *fresh;
    size_t n_stored, rounds;
    const LntControl *controls;
    size_t n_controls; /* may be 0 */
    double noise;      /* between runs, but for what the controls would show; NAN if unknown */
} LntControlled;

/* As lnt_sequential_confirm. The figures are those of the fresh samples less the mood. */
LntConclusion lnt_controlled_confirm(LntSuspicion suspicion, LntControlled samples,
                                     LntFigures *figures);
