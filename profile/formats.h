/* The readers of binary profiles. Each fills an empty profile. Others use read.h. */
#pragma once

#include "profile/profile.h"

/* perf.data, through perf. */
bool lnt_perf_read(const char *path, LntProfile *profile, GError **error);

/* Version 2 of LNT's format. */
bool lnt_lntprof_read(GBytes *bytes, LntProfile *profile, GError **error);

/* What lnt_profile_pack wrote. It starts with this, its version and a newline. */
#define LNT_PACKED_MAGIC "lnt-analyze profile "
bool lnt_packed_read(GBytes *bytes, LntProfile *profile, GError **error);

/* Unpacks one bzip2 stream, of at most 256 MiB. */
GBytes *lnt_bzip2_unpack(const void *data, size_t size, GError **error);
GBytes *lnt_bzip2_pack(const void *data, size_t size);
