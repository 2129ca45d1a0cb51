#include "model/time.h"

char *lnt_time_format(gint64 time)
{
    if (time == LNT_NO_TIME)
        return NULL;
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) date = g_date_time_add(epoch, time);
    return date ? g_date_time_format_iso8601(date) : NULL;
}
