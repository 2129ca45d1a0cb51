/* The readers of each format, which fill an empty profile. Other folders use lnt_profile_read. */
#pragma once

#include "profile/profile.h"

/* perf.data, through perf. */
bool lnt_perf_read(const char *path, LntProfile *profile, GError **error);

/* Changes a perf.data so that perf finds the callers in programs that a shell has started. */
bool lnt_perf_forget_inherited_mappings(const char *path, GError **error);

/* Version 2 of LNT's format. */
bool lnt_lntprof_read(GBytes *bytes, LntProfile *profile, GError **error);

/* The text that valgrind's callgrind and cachegrind write. */
bool lnt_callgrind_recognise(GBytes *bytes);
bool lnt_callgrind_read(GBytes *bytes, LntProfile *profile, GError **error);

/* What lnt_profile_pack wrote. It starts with this, its version and a newline. */
#define LNT_PACKED_MAGIC "lnt-analyze profile "
bool lnt_packed_read(GBytes *bytes, LntProfile *profile, GError **error);

/* Reads the text of `perf script`, with or without call chains. Of its fields it needs event, ip
 * and sym, and uses period, symoff and dso. */
typedef struct LntPerfText LntPerfText;

/* A reader that fills `profile`, which it borrows. */
LntPerfText *lnt_perf_text_new(LntProfile *profile);
void lnt_perf_text_free(LntPerfText *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntPerfText, lnt_perf_text_free)

/* Says that every line is a sample of `event` with only the fields period, ip, sym, symoff and dso;
 * or without the period too, if one is given here in place of 0. */
void lnt_perf_text_imply(LntPerfText *reader, const char *event, double period);

/* Reads whole lines. The last needs no newline. */
bool lnt_perf_text_feed(LntPerfText *reader, const char *text, size_t length, GError **error);

/* Completes the profile. It is left without events if no sample had an address. */
bool lnt_perf_text_finish(LntPerfText *reader, GError **error);

/* Unpacks one bzip2 stream, of at most 256 MiB. */
GBytes *lnt_bzip2_unpack(const void *data, size_t size, GError **error);
GBytes *lnt_bzip2_pack(const void *data, size_t size);
