/* A plan as a regular expression for a harness. */
#pragma once

#include "measure/plan.h"

/* `harness` is "lit", for its --filter, or "google-benchmark", for --benchmark_filter. */
char *lnt_plan_filter(const GArray *plan, const char *harness, GError **error);
