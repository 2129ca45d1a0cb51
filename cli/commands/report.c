#include "report/report.h"
#include "cli/cli.h"
#include "engine/news.h"

static char *base, *as_machine, *explain;

static bool run(LntCli *cli, GError **error)
{
    bool files = cli->n_args > 0, needs_history = base || as_machine;
    if (needs_history && !files)
        return lnt_fail(error, "--base and --as are for trial runs" LNT_HINT
                               "give their files, or use --revision and --machine");
    LntSource source = lnt_cli_source(cli, cli->args);
    source.lines = LNT_MAIN_AND_NEW_LINES;
    source.trial = true;
    source.base = base;
    source.as_machine = as_machine;
    if (!lnt_cli_open(cli, files && !needs_history ? LNT_ACCESS_IF_ANY : LNT_ACCESS_READ, error))
        return false;
    g_autoptr(GPtrArray) histories = lnt_engine_histories(cli->engine, &source, error);
    if (!histories)
        return false;

    cli->engine->writes_cache = true;
    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_RUN, cli->engine->settings, cli->all);
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        LntPosition position = lnt_source_position(&source, history);
        LntRequest request = {.first = position,
                              .last = position,
                              .window = lnt_format_window(cli->out.format, report->kind, history),
                              .explain = explain};
        if (source.revision ? !lnt_section_of_runs(cli->engine, report, history, request, error)
                            : !lnt_sections_of_news(cli->engine, report, history, request, error))
            return false;
    }
    bool explained = false;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        explained |= section->evidence->len > 0;
    if (explain && !explained)
        return lnt_fail(error,
                        "no test '%s' has a value to explain" LNT_HINT
                        "give a part of its name, or a pattern with * and ?",
                        explain);
    return lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"base", "REV", "place trial runs after this stored run", .text = &base},
    {"as", "MACHINE", "the PATHs are trial runs of this machine", .text = &as_machine},
    {"explain", "TEST", "show the evidence on one test", .text = &explain},
    {0},
};

const LntCommand lnt_command_report = {
    .name = "report",
    .arguments = "[PATH...]",
    .summary = "rank what changed in each machine's newest run",
    .description =
        "Ranks the findings of each machine's newest run and of every run that its last\n"
        "import brought, then gives the totals and the earlier findings that are still\n"
        "open. PATHs are not stored and need no store. Where the store knows their\n"
        "machine, they are trial runs that follow its history.",
    .examples = "# last night, on every machine\n"
                "lnt-analyze report\n"
                "# a page with a chart for each test\n"
                "lnt-analyze report --format html --output report.html\n"
                "# does my patch slow anything down?\n"
                "lnt-analyze report patch.json --check\n"
                "# why is this test listed, or not?\n"
                "lnt-analyze report --explain Olden/bh\n",
    .shared =
        LNT_TAKES_MACHINE | LNT_TAKES_REVISION | LNT_TAKES_FILES | LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
