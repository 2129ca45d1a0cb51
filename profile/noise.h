/* How much a count differs from one execution to the next, beyond what sampling explains. It is
 * measured where there are several recordings, and allowed for where there are few. */
#pragma once

#include "profile/profile.h"

/* The sum of `n` recordings' LntTally, with its noise. Those that `tallies` lacks are 0. */
LntTally lnt_tallies_sum(const GArray *tallies, guint n);

/* Divides each function's noise among its hits and its stacks, in proportion to their counts. */
void lnt_profile_share_noise(LntProfile *profile);

/* Adds to both the noise that so few recordings can't show, before they are compared. If they are
 * one build, it adds more, and a note that says so. */
void lnt_profiles_allow_for_noise(LntProfile *old, LntProfile *new);
