#include "cli/open.h"
#include "engine/section.h"
#include "report/phrase.h"
#include "report/report.h"

static char *truth;

static bool run(LntCli *cli, GError **error)
{
    LntSource source = lnt_cli_source(cli, cli->args);
    g_autoptr(LntEngine) engine =
        lnt_cli_open(cli, *source.paths ? LNT_ACCESS_NONE : LNT_ACCESS_READ, error);
    g_autoptr(GPtrArray) histories = engine ? lnt_engine_histories(engine, &source, error) : NULL;
    if (!histories)
        return false;

    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_REPLAY, engine->settings);
    report->all = cli->all;
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        LntRequest request = {.last = lnt_source_position(&source, history),
                              .window = lnt_format_window(cli->out.format, report->kind, history)};
        if (!lnt_section_of_runs(engine, report, history, request, error))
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

static const GOptionEntry options[] = {
    {"truth", 0, 0, G_OPTION_ARG_FILENAME, &truth, "score the findings against known changes",
     "FILE"},
    {0},
};

const LntCommand lnt_command_replay = {
    .name = "replay",
    .arguments = "[PATH...]",
    .max_args = LNT_MANY,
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
    .shared = LNT_TAKES_OUTPUT | LNT_TAKES_MACHINE | LNT_TAKES_REVISION | LNT_TAKES_FILES |
              LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
