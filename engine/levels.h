/* Where the level of a series changes, and when the move of a total is more than noise. Only the
 * view uses this. */
#pragma once

#include "engine/view.h"

/* Sets the level of each point: the median of all samples between two changes. `starts` says for
 * each point whether a finding or a restart begins a level there, and may be added to.
 *
 * A few tests can move a total for good with no finding on it. So a total also gets its band, from
 * its own moves, and a new level at each lasting step out of that band. */
void lnt_levels_set(LntSeriesView *view, bool *starts, bool is_total);

/* Whether a move, as a fraction, stands out from all the moves of a total. */
bool lnt_move_stands_out(double move, const LntSeriesView *total);

/* The size of one given move, where `noise` is the deviation of a move, or NAN if that is unknown.
 */
LntMoveSize lnt_move_size(double move, double noise, double min_change);
