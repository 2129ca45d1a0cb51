/* The form in which a profile is stored. It needs no other file, and stays readable for ever. */
#pragma once

#include "profile/profile.h"

/* Disassembles the functions that have a noticeable share of any event, and notes where it can't.
 * Fails only if objdump is missing or fails. */
bool lnt_profile_capture_code(LntProfile *profile, GError **error);

/* Every function's counts, and the code and hits of those that have been disassembled. */
GBytes *lnt_profile_pack(const LntProfile *profile);
