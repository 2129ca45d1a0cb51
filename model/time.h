/* A time is microseconds since 1970 in UTC, as g_get_real_time gives it. */
#pragma once

#include <glib.h>

#define LNT_NO_TIME G_MININT64

/* ISO 8601 in UTC, with a fraction only where there is one. NULL for LNT_NO_TIME. */
char *lnt_time_format(gint64 time);
