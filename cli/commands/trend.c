#include "report/trend/trend.h"

#include "cli/sources.h"
#include "engine/excerpt.h"
#include "engine/trend.h"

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
    g_autoptr(LntEngine) engine =
        cli->n_args ? lnt_cli_open_storeless(cli, error) : lnt_cli_open(cli, LNT_STORE_READ, error);
    g_autoptr(GPtrArray) histories =
        engine ? lnt_cli_histories(cli, engine, cli->args, error) : NULL;
    if (!histories || !lnt_keep_with_metric(histories, metric, error))
        return false;
    g_autofree LntPosition *baselines = g_new(LntPosition, histories->len);
    if (!find_baselines(histories, baselines, error))
        return false;

    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_REPLAY, engine->settings);
    report->all = cli->all;
    g_autoptr(GPtrArray) trends = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_trend_free);
    for (guint i = 0; i < histories->len; i++) {
        LntTrend *trend =
            lnt_trend_build(engine, report, histories->pdata[i], metric, baselines[i], error);
        if (!trend)
            return false;
        g_ptr_array_add(trends, trend);
    }
    lnt_write_trend(report, trends, &cli->out);
    return true;
}

static const GOptionEntry options[] = {
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric, "only this metric", "NAME"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
     "compare with this revision (default: the first run)", "REV"},
    {0},
};

const LntCommand lnt_command_trend = {
    .name = "trend",
    .arguments = "[PATH...]",
    .max_args = LNT_MANY,
    .summary = "show each metric's total over time, and the tests that moved it",
    .description = "Draws the geometric mean and the sum of each metric, with its noise and its\n"
                   "changes, beside the totals that the harness supplied. Each run's move is that\n"
                   "of the tests it shares with the run before, so a test that joins, leaves or\n"
                   "fails never moves a total. With PATHs it reads no store.",
    .examples = "# is the compiler getting slower?\n"
                "lnt-analyze trend --metric compile_time\n"
                "# a page of all metrics, against the last release\n"
                "lnt-analyze trend --baseline 17.0.6 --format html --output trend.html\n",
    .shared = LNT_TAKES_OUTPUT | LNT_TAKES_MACHINE | LNT_TAKES_FILES | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
