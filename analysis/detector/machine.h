/* Fits what the machine did to one run: a move of all tests alike, and a few factors to which each
 * test has a sensitivity of its own. */
#pragma once

#include <string.h>

#include "analysis/detector/suite.h"

/* The lower bound of a run's noise ratio. That of a usual run is 1. */
#define LNT_LEAST_NOISE_RATIO 0.8F

/* How well a series serves as a control. */
typedef enum {
    LNT_NOT_CONTROL,
    LNT_CONTROL,        /* its binary is that of the run before */
    LNT_STABLE_CONTROL, /* and has been for several runs, so no change of its own is pending */
} LntControlGrade;

typedef struct {
    float move;  /* the run's summary, less the series' level and offset */
    float noise; /* of that move */
    float loadings[LNT_FACTORS];
    LntControlGrade grade;
    float machine; /* set by the fit: the part of the move that the other series predict */
} LntMachineInput;

static inline LntControlGrade lnt_control_grade(unsigned same_binary_runs)
{
    const unsigned stable_runs = 4;
    return (LntControlGrade)((same_binary_runs > 0) + (same_binary_runs >= stable_runs));
}

/* `move` is a summary less the track's level, and `noise_ratio` its noise over the track's. */
static inline LntMachineInput lnt_machine_input(const LntTrack *track, float move,
                                                float noise_ratio, LntControlGrade grade)
{
    LntMachineInput input = {
        .move = move - track->offset, .noise = track->noise * noise_ratio, .grade = grade};
    memcpy(input.loadings, track->loadings, sizeof input.loadings);
    return input;
}

/* Sets `machine` in each input, and the machine's move, noise ratio and outlier ratio in the effect
 * of `run`. With too few inputs, the machine is taken to have stayed where it was. */
void lnt_machine_fit(LntSuiteState *state, LntPosition run, LntMachineInput *inputs, int count);

/* Sets a run's mean, its count of controls and its code move, from inputs that have been fitted.
 * The code move is how the rebuilt series differ from the controls, whatever the machine did. */
void lnt_machine_contrast(LntRunEffect *effect, float typical_noise, const LntMachineInput *inputs,
                          int count);
