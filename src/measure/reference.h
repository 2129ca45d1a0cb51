/* Settles a doubt where the old binary cannot be run: fresh samples are compared with stored ones.
 *
 * Fresh samples share the machine's present mood, which the stored ones do not. So controls, whose
 * binaries have not changed, are measured alongside, and the test must have moved against them as
 * well as against its past. */
#pragma once

#include "measure/doubts.h"
#include "measure/trial.h"

/* Runs a trial that lacks its baselines and its judge. `broken` holds the names of tests
 * that the command could not measure, and gains those that it finds. */
bool lnt_reference_trial(const LntLab *lab, LntStanding *standing, const LntDoubt *doubt,
                         const LntTrial *trial, GHashTable *broken, GError **error);
