/* A cheap look at each new value, which spares nearly all series the full weighing. */
#pragma once

#include "analysis/detector/suite.h"

/* For each cause, the deviations beyond which a change at tonight's rate might become likely. */
typedef struct {
    float bars[LNT_CAUSES];
} LntScreen;

LntScreen lnt_screen_new(const LntModel *model);

/* Takes a track's newest point into its level, and puts it under watch if it looks as if it moved.
 */
void lnt_screen_look(const LntScreen *screen, const LntModel *model, LntTrack *track);
