/* Checks that a rerun measures what the nightly runs do, by how far it is from their levels. */
#pragma once

#include "measure/trial.h"

/* For a judge that has concluded, where the command is timed. Fails if most of that time is
 * something else, such as start-up or a harness that runs for a fixed time: that hides a change. */
bool lnt_scale_check_timing(const LntTrial *trial, guint rounds, GError **error);

/* Whether a value is so far from both suspected levels that it is in another unit. */
bool lnt_scale_differs(LntSuspicion suspicion, double value);
