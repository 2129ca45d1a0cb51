/* Settles a doubt where the old binary cannot be run: gathers the stored samples and chooses the
 * controls that analysis/controlled.h judges by. */
#pragma once

#include "measure/doubts.h"
#include "measure/trial.h"

/* Runs a trial that lacks its baselines and its judge. `broken` holds the names of tests
 * that the command could not measure, and gains those that it finds. */
bool lnt_reference_trial(const LntLab *lab, LntStanding *standing, const LntDoubt *doubt,
                         const LntTrial *trial, GHashTable *broken, GError **error);
