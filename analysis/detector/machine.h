/* Fits what the machine did to one run: a move of all tests alike, and a few factors to which each
 * test has a sensitivity of its own. */
#pragma once

#include <string.h>

#include "analysis/detector/suite.h"

/* No night is taken to be much quieter than the usual one, whose width is 1. */
#define LNT_LEAST_NOISE_RATIO 0.8F

/* How surely a series' level is still what it was. */
typedef enum {
    LNT_NOT_CONTROL,
    LNT_CONTROL,        /* its binary is that of the run before */
    LNT_STABLE_CONTROL, /* and has been for several runs, so no change of its own is pending */
} LntControlGrade;

typedef struct {
    float move;  /* away from its level and offset */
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

/* `move` is a summary less the track's level, and `width` its noise over the track's. */
static inline LntMachineInput lnt_machine_input(const LntTrack *track, float move,
                                                float noise_ratio, LntControlGrade grade)
{
    LntMachineInput input = {
        .move = move - track->offset, .noise = track->noise * noise_ratio, .grade = grade};
    memcpy(input.loadings, track->loadings, sizeof input.loadings);
    return input;
}

/* What a fitted night does to a series that had no part in the fit. */
static inline float lnt_machine_effect(const LntRunEffect *effect, const LntTrack *track)
{
    float sum = track->offset + effect->common;
    for (int k = 0; k < LNT_FACTORS; k++)
        sum += track->loadings[k] * effect->factors[k];
    return sum;
}

/* Sets `machine` in each reading, and the machine's move, width and wildness in the night of `run`.
 * Too few readings are taken to say that the machine stayed where it was. */
void lnt_machine_fit(LntSuiteState *state, LntPosition run, LntMachineInput *inputs, int count);

/* Sets the night's mean, its controls and its code move from readings that have been fitted. */
void lnt_machine_contrast(LntRunEffect *effect, float typical_noise, const LntMachineInput *inputs,
                          int count);
