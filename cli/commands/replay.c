#include "cli/cli.h"
#include "engine/section.h"
#include "report/phrase.h"
#include "report/report.h"

static char *truth;

static bool run(LntCli *cli, GError **error)
{
    LntSource source = lnt_cli_source(cli, cli->args);
    g_autoptr(GPtrArray) histories = lnt_cli_histories(cli, &source, error);
    if (!histories)
        return false;

    g_autoptr(LntReport) report =
        lnt_report_new(LNT_REPORT_REPLAY, cli->engine->settings, cli->all);
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        LntRequest request = {.last = lnt_source_position(&source, history),
                              .window = lnt_format_window(cli->out.format, report->kind, history)};
        if (!lnt_section_of_runs(cli->engine, report, history, request, error))
            return false;
    }
    if (truth && !lnt_score_report(report, truth, error))
        return false;
    if (truth && cli->out.format == LNT_FORMAT_CSV) {
        g_autofree char *score = lnt_phrase_score(&report->score);
        lnt_cli_note("%s", score);
    }
    return lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"truth", "FILE", "score the findings against known changes", .text = &truth},
    {0},
};

const LntCommand lnt_command_replay = {
    .name = "replay",
    .arguments = "[PATH...]",
    .summary = "list what each run of a history would have raised",
    .description =
        "Walks a history run by run, seeing only the past, and lists each finding on the\n"
        "run that first raises it. With PATHs it reads no store. --revision stops there.\n"
        "The table for --truth has the columns test, revision and change, and may have\n"
        "metric, machine and certain.",
    .examples = "# would it have caught our old regressions?\n"
                "lnt-analyze replay old-results/\n"
                "# count misses and false alarms\n"
                "lnt-analyze replay history.csv.gz --truth truth.csv\n"
                "# what another setting would have done\n"
                "lnt-analyze replay --config stricter.ini\n",
    .shared =
        LNT_TAKES_MACHINE | LNT_TAKES_REVISION | LNT_TAKES_FILES | LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
