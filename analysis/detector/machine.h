/* Fits what the machine did to one run: a move of all tests alike, and a few factors to which each
 * test has a sensitivity of its own. */
#pragma once

#include <string.h>

#include "analysis/detector/suite.h"

/* No night is taken to be much quieter than the usual one, whose width is 1. */
#define LNT_LEAST_WIDTH 0.8F

/* How surely a series' level is still what it was. */
typedef enum {
    LNT_TRUST_NONE,
    LNT_TRUST_CONTROL, /* its binary is that of the run before */
    LNT_TRUST_SETTLED, /* and has been for several runs, so no change of its own is pending */
} LntTrust;

typedef struct {
    float move;  /* away from its level and offset */
    float noise; /* of that move */
    float loadings[LNT_FACTORS];
    LntTrust trust;
    float machine; /* set by the fit: the part of the move that the other series predict */
} LntReading;

static inline LntTrust lnt_trust_after(unsigned calm_runs)
{
    const unsigned runs_to_settle = 4;
    return (LntTrust)((calm_runs > 0) + (calm_runs >= runs_to_settle));
}

/* `move` is a summary less the track's level, and `width` its noise over the track's. */
static inline LntReading lnt_reading_of(const LntTrack *track, float move, float width,
                                        LntTrust trust)
{
    LntReading reading = {
        .move = move - track->offset, .noise = track->noise * width, .trust = trust};
    memcpy(reading.loadings, track->loadings, sizeof reading.loadings);
    return reading;
}

/* What a fitted night does to a series that had no part in the fit. */
static inline float lnt_machine_effect(const LntNight *night, const LntTrack *track)
{
    float effect = track->offset + night->common;
    for (int k = 0; k < LNT_FACTORS; k++)
        effect += track->loadings[k] * night->factors[k];
    return effect;
}

/* Sets `machine` in each reading, and the machine's move, width and wildness in the night of `run`.
 * Too few readings are taken to say that the machine stayed where it was. */
void lnt_machine_fit(LntModel *model, LntPosition run, LntReading *readings, int count);

/* Sets the night's mean, its controls and its code move from readings that have been fitted. */
void lnt_contrast_measure(LntNight *night, float typical_noise, const LntReading *readings,
                          int count);
