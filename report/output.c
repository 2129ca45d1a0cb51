#include "report/output.h"

#include "report/escape.h"

void lnt_output_put(LntOutput *out, LntStyle style, const char *text)
{
    static const char *const codes[] = {NULL, "1", "2", "31", "32", "33"};
    bool styled = out->colour && codes[style] && *text;
    if (styled)
        g_string_append_printf(out->text, "\033[%sm", codes[style]);
    lnt_escape_terminal(out->text, text);
    if (styled)
        g_string_append(out->text, "\033[0m");
}

void lnt_output_line(LntOutput *out, LntStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    lnt_output_put(out, style, line);
    g_string_append_c(out->text, '\n');
}
