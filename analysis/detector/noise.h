/* Each series' noise between runs: its scale, shrunk toward the suite's, its outliers and its
 * flips. */
#pragma once

#include <string.h>

#include "analysis/detector/window.h"

/* A value is an outlier beyond this many deviations. */
#define LNT_OUTLIER 3.0F

enum { LNT_FIRST_OCTAVE = -12 };

/* The class, from 0 to LNT_OCTAVES - 1, of an outlier's size: its binary exponent. */
static inline int lnt_octave_of(float size)
{
    guint32 bits;
    memcpy(&bits, &size, sizeof bits);
    int octave = (int)(bits >> 23 & 0xff) - 127 - LNT_FIRST_OCTAVE;
    return CLAMP(octave, 0, LNT_OCTAVES - 1);
}

/* Sets the prior noise of a suite that has not been measured twice. */
void lnt_noise_assume(LntSuiteState *state);

/* Learns the noise of every series, and what they have in common. Sets their levels too. */
void lnt_noise_learn(LntSuite *suite);

/* The same for one series, leaving the suite's figures alone. */
void lnt_noise_refresh(const LntSuiteState *state, LntTrack *track);

/* Some series flip between two speeds. This is the distance between the speeds, and the share of
 * runs that flip. */
typedef struct {
    float size, rate;
} LntFlips;

/* Both are 0 unless the series often flips. */
LntFlips lnt_flips_of(const LntWindow *window);
