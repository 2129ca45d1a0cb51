/* Compares the level of a series at a baseline with its level at its newest run.
 *
 * One run is a poor witness, since it may have been slow by chance. So the level at either end is
 * the median of up to LNT_LEVEL_RUNS runs, which never reach across a known change, and which the
 * two ends never share. The runs up to the baseline are taken first, and those just after it only
 * where there are too few. A series without noise, or with too few runs to show its noise, is taken
 * at its word: its levels are its values at the two ends.
 *
 * The values are fed in order, and the state has a fixed size. */
#pragma once

#include "model/finding.h"

enum {
    LNT_LEVEL_RUNS = 9,
    LNT_LEVEL_MOVES = 32, /* the noise is estimated from this many of the newest moves */
    LNT_FEWEST_MOVES = 5, /* that give an estimate of the noise */
};

/* With normal noise, the median move between two runs is this many standard deviations. */
#define LNT_MEDIAN_MOVE (0.6745 * G_SQRT2)

/* It starts as zero. All of it is private. */
typedef struct {
    double early[LNT_LEVEL_RUNS], late[LNT_LEVEL_RUNS], moves[LNT_LEVEL_MOVES]; /* oldest first */
    guint n_early, n_late, n_moves;
    guint n_ahead; /* the values of `early` that are past the baseline */
    guint n_past;  /* all the values past the baseline */
    double newest;
    bool has_changed; /* a known change began past the baseline */
} LntLevels;

/* Takes the next value. The first one stands for the baseline, also if it is past it. */
void lnt_levels_add(LntLevels *levels, double value, bool is_past_baseline, bool begins_change);

/* Takes a value that follows a gap or a restart. Its jump is no move, so all earlier values jump
 * with it. It does nothing if this is the newest value already. */
void lnt_levels_resume(LntLevels *levels, double value);

LntLevelChange lnt_levels_compare(const LntLevels *levels);

/* Whether the levels differ by no more than this many standard errors. False if the noise is not
 * known, or if there is none. */
bool lnt_level_change_is_within(const LntLevelChange *change, double errors);

/* What `value` was before a move. A move from or to zero has no ratio, and is subtracted. */
double lnt_undo_move(double value, double before, double after);
