/* What `plan` prints. Each function takes an array of LntPlanned. */
#pragma once

#include "measure/plan.h"
#include "report/output.h"

/* As text, the names of the tests to measure. The other formats have a row for every test. */
void lnt_plan_write(const GArray *plan, LntOutput *out);

/* On standard error: what is measured and why, and the time that is saved. */
void lnt_plan_announce(const GArray *plan);
