/* A second look at a patch, which needs no model. The model may take a slowdown for an outlier, for
 * the machine's doing or for a part of the base's own change, and leave the rest to later runs. A
 * patch has none. So a test that rose from the base, as it was measured, by more than any rise of
 * the suite's history would explain is a suspect that does not pass. One that is many times as
 * slow, where no test has broken its record by as much, is a regression.
 *
 * If the patch is innocent, its run is like the n before it, and sets such a record about once in n
 * times. No bar depends on the patch's values, so a larger slowdown never gets a milder verdict. */
#pragma once

#include "analysis/detector/suite.h"

typedef struct LntPatchCheck LntPatchCheck;

/* Sets the bars. The newest run must be a patch's, and not yet be judged. */
LntPatchCheck *lnt_patch_check_begin(LntSuite *suite);
void lnt_patch_check_free(LntPatchCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPatchCheck, lnt_patch_check_free)

/* Adds, flags or removes suspects among the LntChange that judging the run gave. */
void lnt_patch_check_apply(const LntPatchCheck *check, GArray *changes);
