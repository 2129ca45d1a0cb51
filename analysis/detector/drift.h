/* Slow drift: small steps that add up.
 *
 * A track's anchor is its level just after its last finding. The anchor stays put however far the
 * level creeps, so a drift is found even when it is too slow to show within the window. */
#pragma once

#include "analysis/detector/change.h"

/* Forgets the anchor. The next runs set a new one. */
void lnt_drift_restart(LntTrack *track);

/* Takes in the newest point, and appends an LntChange if the level has left the anchor. */
void lnt_drift_follow(LntSuite *suite, guint slot, GArray *changes);

/* Whether a small step at a point is better seen as part of a slope. */
bool lnt_drift_explains(const LntTrack *track, const LntPast *past, int index, float size);
