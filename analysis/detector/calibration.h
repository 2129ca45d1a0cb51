/* Learning from a suite's remembered runs: which summary repeats best, how the machine moves each
 * series, and the noise that is left. */
#pragma once

#include "analysis/detector/suite.h"

/* True after every run at first, and ever more rarely as one run adds less. */
bool lnt_calibration_is_due(const LntModel *model);

void lnt_calibrate(LntSuite *suite);
