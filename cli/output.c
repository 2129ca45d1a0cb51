/* What a command says: its result on standard output or in a file, and notes, progress and errors
 * on standard error. */
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"
#include "engine/gate.h"
#include "engine/incident.h"
#include "os/sink.h"
#include "report/output.h"
#include "report/phrase.h"
#include "report/report.h"
#include "store/store.h"

enum { PROGRESS_DELAY = G_USEC_PER_SEC, PROGRESS_INTERVAL = G_USEC_PER_SEC / 10 };

static gint64 next_progress;
static bool progress_shown;

void lnt_cli_start_clock(void)
{
    next_progress = isatty(STDERR_FILENO) ? g_get_monotonic_time() + PROGRESS_DELAY : G_MAXINT64;
}

static void clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

/* `run` opens a history many times, and each time would bring the same note on it. */
static bool is_repeated_note(const char *text)
{
    static GHashTable *told;
    if (!told)
        told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return g_str_has_prefix(text, "note: ") && !g_hash_table_add(told, g_strdup(text));
}

static G_GNUC_PRINTF(1, 0) void print(const char *format, va_list arguments, const char *end)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    if (is_repeated_note(text))
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    lnt_escape_terminal(line, text);
    clear_progress();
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
    g_auto(GStrv) parts = g_strsplit(error->message, LNT_HINT, -1);
    for (char **part = parts; *part; part++)
        lnt_cli_note("%s: %s", part == parts ? "lnt-analyze" : "hint", *part);
}

static void drain(gpointer data)
{
    LntCli *cli = data;
    clear_progress();
    if (!cli->write_error)
        lnt_sink_write(cli->sink, cli->out.text->str, cli->out.text->len, &cli->write_error);
    g_string_truncate(cli->out.text, 0);
}

bool lnt_cli_redirect(LntCli *cli, const char *path, GError **error)
{
    g_clear_pointer(&cli->sink, lnt_sink_free);
    if (path && lnt_store_is_ours(path))
        return lnt_fail(error, "--output would overwrite the store '%s'", path);
    cli->sink = lnt_sink_open(path, error);
    cli->out.drain = drain;
    cli->out.drain_data = cli;
    return cli->sink;
}

bool lnt_cli_flush(LntCli *cli, GError **error)
{
    drain(cli);
    return !cli->write_error || lnt_fail(error, "%s", cli->write_error->message);
}

/* For a reader of the log, where the report itself is meant for a program or a page. */
static void note_doubts(const LntReport *report)
{
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        g_autoptr(GPtrArray) doubts = lnt_phrase_doubts(section);
        LNT_FOR_EACH_POINTER (const char, doubt, doubts)
            lnt_cli_note("%s: %s", section->history->machine, doubt);
    }
}

bool lnt_cli_present(LntCli *cli, LntReport *report, GError **error)
{
    static const int statuses[] = {[LNT_ANSWER_PASS] = LNT_EXIT_DONE,
                                   [LNT_ANSWER_UNDECIDED] = LNT_EXIT_UNDECIDED,
                                   [LNT_ANSWER_FAIL] = LNT_EXIT_FINDINGS};
    if (!lnt_report_find_incidents(report, error))
        return false;
    lnt_report_write(report, &cli->out);
    if (cli->check)
        cli->status = statuses[lnt_gate_report(report)];
    if (cli->status == LNT_EXIT_UNDECIDED && cli->out.format != LNT_FORMAT_TEXT)
        note_doubts(report);
    return true;
}
