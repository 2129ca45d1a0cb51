/* The mean move of a suite in one run, and how that of the rebuilt series differs from that of
 * the controls. The difference is the code's doing, whatever the machine did. */
#pragma once

#include "analysis/detector/machine.h"

/* Sets the night's mean, its controls and its code move from readings that have been fitted. */
void lnt_contrast_measure(LntNight *night, float typical_noise, const LntReading *readings,
                          int count);
