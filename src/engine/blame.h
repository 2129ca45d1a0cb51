/* Stored profiles, and what they say about a regression. */
#pragma once

#include "engine/engine.h"
#include "profile/profile.h"

/* The functions that grew most between the runs on either side of the entry's change, such as
 * "inner_loop (+81%), memcpy (+12%)". NULL where a side has no readable profile, which costs a
 * look-up or two, or where no function grew by more than sampling could explain. */
char *lnt_blame(const LntEngine *engine, const LntHistory *history, const LntEntry *entry);

/* The profile of a test in a stored run, also if it was added under an earlier name of the test.
 * NULL, with no error, if there is none. */
LntProfile *lnt_engine_profile(const LntEngine *engine, const char *machine, const char *revision,
                               const char *test, GError **error);
