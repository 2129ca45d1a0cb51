/* Each series' noise between runs: its scale, drawn toward the suite's, and its outliers. */
#pragma once

#include "analysis/past.h"

enum { LNT_MOST_LEVELS = 64 }; /* that lnt_noise_densities takes at once */

/* What is assumed of a suite that has not been measured twice. */
void lnt_noise_assume(LntModel *model);

/* Learns the noise of every series, and what they have in common. Sets their levels too. */
void lnt_noise_learn(LntSuite *suite);

/* The same for one series, leaving the suite's figures alone. */
void lnt_noise_refresh(const LntModel *model, LntTrack *track);

/* The distance between a series' two speeds, and the share of runs that cross it. */
typedef struct {
    float size, rate;
} LntFlips;

/* Both are 0 unless the series often flips. */
LntFlips lnt_noise_flips(const LntPast *past);

/* The distribution of a series' noise in one run: Student's t, plus a kernel on each of its own
 * outliers, plus the suite's outliers. The kernels make a second mode no surprise. */
typedef struct {
    const LntModel *model;
    const LntPast *past;
    float scale;
    int freedom; /* of the t; odd */
    float suite_rates[2][LNT_OCTAVES];
    bool feels_machine;
    LntFlips flips;
    int n_outliers;
    float outliers[LNT_WINDOW];
    int known[LNT_WINDOW]; /* for each point, how many outliers had been seen to end before it */
} LntNoise;

/* `past` must be fitted, and must outlive `noise`. Points from `horizon` on are in doubt. */
void lnt_noise_describe(LntNoise *noise, const LntModel *model, const LntTrack *track,
                        const LntPast *past, int horizon);

/* Sets densities[k] in proportion to the density of a point if its level were levels[k]. */
void lnt_noise_densities(const LntNoise *noise, int index, const float *levels, int count,
                         float *densities);
