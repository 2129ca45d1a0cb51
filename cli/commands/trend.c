#include "cli/cli.h"
#include "engine/section.h"

static char *metric, *baseline;

/* Sets each machine's baseline. It is an error only if no machine has that revision. */
static bool find_baselines(const GPtrArray *histories, LntPosition *positions, GError **error)
{
    bool found = !baseline;
    for (guint i = 0; i < histories->len; i++) {
        positions[i] =
            baseline ? lnt_history_resolve(histories->pdata[i], baseline, NULL) : LNT_NO_POSITION;
        found |= positions[i] != LNT_NO_POSITION;
    }
    if (!found)
        return lnt_history_resolve(histories->pdata[0], baseline, error) != LNT_NO_POSITION;
    for (guint i = 0; baseline && i < histories->len; i++) {
        if (positions[i] == LNT_NO_POSITION)
            lnt_cli_note("note: machine '%s' has no run at '%s'; its baseline is its first run",
                         ((const LntHistory *)histories->pdata[i])->machine, baseline);
    }
    return true;
}

static bool run(LntCli *cli, GError **error)
{
    LntSource source = lnt_cli_source(cli, cli->args);
    source.metric = metric;
    g_autoptr(GPtrArray) histories = lnt_cli_histories(cli, &source, error);
    if (!histories)
        return false;
    g_autofree LntPosition *baselines = g_new(LntPosition, histories->len);
    if (!find_baselines(histories, baselines, error))
        return false;

    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_TREND, cli->engine->settings, cli->all);
    for (guint i = 0; i < histories->len; i++) {
        if (!lnt_section_of_totals(cli->engine, report, histories->pdata[i], metric, baselines[i],
                                   error))
            return false;
    }
    return lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"metric", "NAME", "only this metric", .text = &metric},
    {"baseline", "REV", "compare with this revision (default: the first run)", .text = &baseline},
    {0},
};

const LntCommand lnt_command_trend = {
    .name = "trend",
    .arguments = "[PATH...]",
    .summary = "show each metric's total over time, and the tests that moved it",
    .description = "Draws the geometric mean and the sum of each metric, with its noise and its\n"
                   "changes, beside the totals that the harness supplied. Each run's move is that\n"
                   "of the tests it shares with the run before, so a test that joins, leaves or\n"
                   "fails never moves a total. With PATHs it reads no store.",
    .examples = "# is the compiler getting slower?\n"
                "lnt-analyze trend --metric compile_time\n"
                "# a page of all metrics, against the last release\n"
                "lnt-analyze trend --baseline 17.0.6 --format html --output trend.html\n",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_FILES | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
