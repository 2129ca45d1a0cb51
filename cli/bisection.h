/* What `bisect` prints. */
#pragma once

#include "measure/bisect.h"
#include "report/output.h"

/* As text or JSON. */
void lnt_bisection_write(const LntBisection *bisection, const LntBuilds *builds,
                         const LntSettings *settings, LntOutput *out);
