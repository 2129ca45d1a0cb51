#include "ingest/reading.h"

#include <string.h>

bool lnt_reading_fail(LntReading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reading->error)
        reading->error = g_error_new_valist(LNT_ERROR, LNT_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

void lnt_reading_note(const LntReading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (reading->call->options->note)
        reading->call->options->note(reading->path, message);
}

const char *lnt_reading_head(const LntReading *reading)
{
    return lnt_input_bytes(reading->input)->str;
}

const GString *lnt_reading_text(LntReading *reading, int limit_mib)
{
    if (reading->error)
        return NULL;
    const GString *text = lnt_input_whole(reading->input, limit_mib, &reading->error);
    if (text && strlen(text->str) < text->len)
        lnt_reading_fail(reading, "byte %zu is a NUL, so the file is damaged or is not UTF-8 text",
                         strlen(text->str) + 1);
    return reading->error ? NULL : text;
}
