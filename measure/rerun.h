/* Confirms or retracts findings by measuring again. */
#pragma once

#include "engine/analysis.h"
#include "measure/sampler.h"
#include "measure/view.h"

/* The LntRerunTarget, most pressing first: the newest run's regressions, then the suspects.
 * `metric` may be NULL for all. Their strings belong to `analysis`. */
GArray *lnt_rerun_targets(LntAnalysis *analysis, const char *metric, GError **error);

/* An LntRerun for each target. A command that fails ends the rerun of one target; Ctrl-C or the end
 * of the budget ends those of all that are left. Only a fault of the store is an error. */
GArray *lnt_rerun(LntAnalysis *analysis, const GArray *targets, LntSampler *sampler,
                  GError **error);
