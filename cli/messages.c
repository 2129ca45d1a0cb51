/* Standard error. */
#include <stdio.h>
#include <unistd.h>

#include "cli/messages.h"
#include "report/escape.h"

enum { PROGRESS_DELAY = G_USEC_PER_SEC, PROGRESS_INTERVAL = G_USEC_PER_SEC / 10 };

static gint64 next_progress;
static bool progress_shown;

void lnt_messages_begin(void)
{
    next_progress = isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_DELAY : G_MAXINT64;
}

void lnt_messages_clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

static G_GNUC_PRINTF(1, 0) void print(const char *format, va_list arguments, const char *end)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) line = g_string_new(NULL);
    lnt_escape_terminal(line, text);
    lnt_messages_clear_progress();
    fprintf(stderr, "%s%s", line->str, end);
}

void lnt_cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments, "\n");
    va_end(arguments);
}

void lnt_cli_progress(const char *format, ...)
{
    if (g_get_monotonic_time() < next_progress)
        return;
    va_list arguments;
    va_start(arguments, format);
    print(format, arguments, "");
    va_end(arguments);
    progress_shown = true;
    next_progress = g_get_monotonic_time() + PROGRESS_INTERVAL;
}

void lnt_cli_complain(const GError *error)
{
    g_auto(GStrv) parts = g_strsplit(error->message, LNT_HINT, 2);
    lnt_cli_note("lnt-analyze: %s", parts[0]);
    if (parts[0] && parts[1])
        lnt_cli_note("hint: %s", parts[1]);
}
