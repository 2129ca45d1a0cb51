/* Reads a profile in any format, which is told from its content. */
#pragma once

#include "profile/profile.h"

/* The domain of the error for what is no kind of profile, and so may be something else. */
#define LNT_NOT_A_PROFILE (lnt_not_a_profile_quark())
GQuark lnt_not_a_profile_quark(void);

/* perf.data, the text of `perf script`, or what lnt_profile_from_bytes reads. */
LntProfile *lnt_profile_read(const char *path, GError **error);

/* A profile that needs no other file: LNT's version 2, or what lnt_profile_pack wrote. */
LntProfile *lnt_profile_from_bytes(GBytes *bytes, const char *label, GError **error);
