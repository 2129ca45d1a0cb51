/* Settles doubts by measuring again. */
#pragma once

#include "measure/doubts.h"
#include "measure/meter.h"

/* What became of one doubt. */
typedef struct {
    const LntDoubt *doubt;
    LntConclusion conclusion;
    LntFigures figures;
    guint samples;   /* of all its arms, with those of an earlier call */
    GError *failure; /* of LNT_MEASURE_ERROR, if it was cut short; else NULL */
} LntRerun;

/* An LntRerun for each LntDoubt. If the command has {revision} or {hash}, the old and the new
 * binary are measured in turns; otherwise the new one is compared with its stored past. A command
 * that fails ends the rerun of one doubt, and Ctrl-C or the budget those of all that are left.
 * Only a fault of the store is an error. */
GArray *lnt_rerun(LntStanding *standing, const GArray *doubts, LntMeter *meter, GError **error);
