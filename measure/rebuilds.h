/* The revisions at which a test's hash changed. */
#pragma once

#include "measure/builds.h"

/* Told of each. `previous` is the last revision before it whose hash is known. */
typedef void (*LntRebuildFunc)(const char *previous, const char *revision, const char *hash,
                               gpointer data);

/* Builds every revision, since a change may be undone before the next one that is looked at. */
bool lnt_rebuilds_by_building(LntBuilds *builds, LntRebuildFunc found, gpointer data,
                              GError **error);

/* From the hashes of the stored runs. */
bool lnt_rebuilds_from_history(const LntHistory *history, const char *test, const char *good,
                               const char *bad, LntRebuildFunc found, gpointer data,
                               GError **error);
