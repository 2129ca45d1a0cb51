/* Series without noise, such as sizes, counts and simulated cycles, whose every move is real.
 *
 * A coarse timer looks the same for a while. It gives itself away by samples that differ, by
 * moving with an unchanged binary, or by flicking back to the value that it just had. */
#pragma once

#include "analysis/detector/change.h"

/* Takes in a track's newest point, whose samples lay `range` apart. */
void lnt_exact_observe(LntModel *model, LntTrack *track, double range);

/* Decides whether a track that was just observed is exact. If it is, appends its LntChange. */
void lnt_exact_judge(LntSuite *suite, guint slot, GArray *changes);
