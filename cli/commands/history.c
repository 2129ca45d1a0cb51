#include "cli/cli.h"
#include "engine/section.h"

static char *metric;

/* Adds a section for each machine that has the test. It is an error only if none has. */
static bool add_machines(const LntCli *cli, LntReport *report, const GPtrArray *histories,
                         GError **error)
{
    const char *name = cli->args[0];
    bool named = false;
    for (guint i = 0; i < histories->len; i++) {
        LntHistory *history = histories->pdata[i];
        bool last_chance = !named && i + 1 == histories->len;
        g_autoptr(GArray) tests =
            lnt_history_match_tests(history, name, last_chance ? error : NULL);
        if (!tests)
            continue;
        named = true;
        g_autoptr(GArray) series = lnt_history_series(history, tests, metric);
        if (series->len == 0)
            continue;
        LntSection *section = lnt_section_of_series(cli->engine, report, history, series, error);
        if (!section)
            return false;
        g_autoptr(GPtrArray) measured = lnt_section_series(section);
        if (measured->len == 0) /* its runs are dropped */
            g_ptr_array_remove(report->sections, section);
    }
    if (named && report->sections->len == 0)
        return lnt_fail(error, "'%s' has no values%s%s", name, metric ? " of " : "",
                        metric ? metric : "");
    return named;
}

static bool run(LntCli *cli, GError **error)
{
    const char *const *paths = cli->args + 1;
    if (!*paths && !lnt_cli_has_store(cli) && g_file_test(cli->args[0], G_FILE_TEST_EXISTS))
        return lnt_fail(error,
                        "'%s' is a path, and 'history' takes a test first" LNT_HINT
                        "put a test's name before it, or '*' for all of them",
                        cli->args[0]);
    LntSource source = lnt_cli_source(cli, paths);
    source.metric = metric;
    g_autoptr(GPtrArray) histories = lnt_cli_histories(cli, &source, error);
    if (!histories)
        return false;
    g_autoptr(LntReport) report =
        lnt_report_new(LNT_REPORT_HISTORY, cli->engine->settings, cli->all);
    report->query = cli->args[0];
    if (!add_machines(cli, report, histories, error))
        return false;
    return lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"metric", "NAME", "only this metric", .text = &metric},
    {0},
};

const LntCommand lnt_command_history = {
    .name = "history",
    .arguments = "TEST [PATH...]",
    .summary = "show one test over time",
    .description =
        "Draws a test's samples, levels, binaries and findings, for each of its metrics\n"
        "and machines. TEST is a name, a part of one, or a pattern with * and ?. With\n"
        "PATHs it reads no store.",
    .examples = "# a plot in the terminal\n"
                "lnt-analyze history Olden/bh\n"
                "# a page with a chart for each test of a suite\n"
                "lnt-analyze history 'Olden/*' --format html --output olden.html\n"
                "# every sample, for a spreadsheet\n"
                "lnt-analyze history Olden/bh --metric execution_time --format csv\n",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_FILES | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
