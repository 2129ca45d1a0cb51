/* How likely each value of a series is, given its level. */
#pragma once

#include "analysis/detector/past.h"

enum { LNT_MOST_LEVELS = 64 }; /* that lnt_density_at takes at once */

/* The distance between a series' two speeds, and the share of runs that cross it. */
typedef struct {
    float size, rate;
} LntFlips;

/* Both are 0 unless the series often flips. */
LntFlips lnt_flips_of(const LntPast *past);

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
} LntDensity;

/* `past` must be fitted, and must outlive `self`. Points from `horizon` on are in doubt. */
void lnt_density_init(LntDensity *self, const LntModel *model, const LntTrack *track,
                      const LntPast *past, int horizon);

/* Sets densities[k] in proportion to the density of a point if its level were levels[k]. */
void lnt_density_at(const LntDensity *self, int index, const float *levels, int count,
                    float *densities);
