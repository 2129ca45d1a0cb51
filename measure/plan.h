/* Which of tonight's programs need measuring. */
#pragma once

#include "engine/analysis.h"
#include "measure/view.h"

typedef struct {
    guint min_samples; /* of a binary, before it may be skipped; 0 for the default */
    int controls;      /* how many; negative for a share of the unchanged tests */
} LntPlanRules;

/* Plans each LntProgram, which the plan borrows. `analysis` is NULL if there are no runs yet. */
LntPlan *lnt_plan(LntAnalysis *analysis, GHashTable *programs, LntPlanRules rules, GError **error);
void lnt_plan_free(LntPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPlan, lnt_plan_free)
