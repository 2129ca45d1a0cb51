/* Stored profiles, and what they say about a regression. */
#pragma once

#include "engine/engine.h"
#include "engine/view.h"
#include "profile/profile.h"

/* Gives a regression the functions that grew most between the runs on either side of it, such as
 * "inner_loop (+81%), memcpy (+12%)". It gets none where a side has no profile, or where no
 * function grew by more than sampling could explain. Fails only if the store does. */
bool lnt_blame(const LntEngine *engine, LntSection *section, LntEntry *entry, GError **error);

/* The profile of a test in a stored run, also if it was added under an earlier name of the test.
 * NULL, with no error, if there is none. */
LntProfile *lnt_engine_profile(const LntEngine *engine, const LntHistory *history,
                               const char *revision, const char *test, GError **error);
