#include "model/error.h"

bool lnt_fail_first(GError **kept, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*kept)
        *kept = g_error_new_valist(LNT_ERROR, 0, format, arguments);
    va_end(arguments);
    return false;
}
