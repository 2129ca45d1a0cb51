/* What a profile's binaries say of its functions. */
#pragma once

#include "profile/profile.h"

/* Fills in function->code, with objdump if the profile does not hold it. Where there is none to be
 * had, `problem` gets the reason. Fails only if objdump is missing or fails. */
bool lnt_function_disassemble(LntFunction *function, char **problem, GError **error);

/* Adds, without samples, those functions of `other` that this profile's binaries are known to have
 * too, so that they count as zero and not as absent. */
void lnt_profile_add_unsampled(LntProfile *profile, const LntProfile *other);

/* Copies the code of `other` if that is the same function of the same build, which saves running
 * objdump again. */
void lnt_function_share_code(LntFunction *function, const LntFunction *other);
