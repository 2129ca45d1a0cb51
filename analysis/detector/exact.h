/* Series without noise, such as sizes, counts and simulated cycles, whose every move is real.
 *
 * A coarse timer looks the same for a while. It is recognised by samples that differ, by a move
 * with an unchanged binary, or by a flicker: a return to the value that it has just had. */
#pragma once

#include <stdbool.h>

/* A new series is all zeros but for `repeat_share`, which it takes from its suite. */
typedef struct {
    bool exact;
    unsigned char n_runs;                 /* counts up to a limit */
    unsigned char noisy_for, flicker_for; /* the runs until noise, or a flicker, is forgotten */
    float repeat_share;                   /* of the runs whose median equals the one before */
    float tick;                           /* the resolution of a coarse timer, as a share; or 0 */
} LntExactness;

/* One run of a series. */
typedef struct {
    double median, previous, range; /* `range` is from the lowest sample to the highest */
    double min_change;
    bool is_time, one_sample, same_binary;
    bool is_known_exact; /* it is a size, or its file declares it exact */
    int returned_after;  /* the runs since the median last had this value, if 2 or more; else 0 */
} LntExactRun;

LntExactness lnt_exactness_update(LntExactness before, const LntExactRun *run);
