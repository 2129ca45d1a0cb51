#include <string.h>

#include "cli/session.h"
#include "measure/exec.h"
#include "measure/rerun.h"
#include "measure/suite/source.h"
#include "report/measure/write.h"

static LntSessionOptions how;
static char *exec, *metric;
static gboolean timed, all;

static GPtrArray *newest_lines(LntCli *cli, LntAccess access, GError **error)
{
    LntSource source = lnt_cli_source(cli, NULL);
    source.lines = LNT_LAST_IMPORTED_LINE;
    g_autoptr(GPtrArray) lines =
        lnt_cli_open(cli, access, error) ? lnt_engine_histories(cli->engine, &source, error) : NULL;
    for (guint i = 0; lines && i < lines->len; i++) {
        if (!lnt_history_read_experiments(lines->pdata[i], 0, error))
            return NULL;
    }
    return g_steal_pointer(&lines);
}

/* With a TEST, those of each test that it names. */
static GArray *find_targets(const LntCli *cli, LntAnalysis *analysis, GError **error)
{
    if (cli->n_args == 0)
        return lnt_rerun_targets(analysis, (LntRerunChoice){metric, NULL}, error);
    g_autoptr(GArray) tests = lnt_history_match_tests(analysis->history, cli->args[0], error);
    if (!tests)
        return NULL;
    g_autoptr(GArray) targets = lnt_array_new(LntRerunTarget);
    LNT_FOR_EACH (const LntId, test, tests) {
        LntRerunChoice choice = {metric, lnt_catalog_test(analysis->history->catalog, *test)};
        g_autoptr(GArray) own = lnt_rerun_targets(analysis, choice, error);
        if (!own)
            return NULL;
        g_array_append_vals(targets, own->data, own->len);
    }
    return g_steal_pointer(&targets);
}

static bool list(LntCli *cli, GError **error)
{
    if ((how.budget || how.timeout) && !how.dry_run)
        return lnt_fail(error, "--budget and --timeout need a TEST, --all or --exec");
    g_autoptr(GPtrArray) histories = newest_lines(cli, LNT_ACCESS_READ, error);
    if (!histories)
        return false;
    g_autoptr(LntTable) table = lnt_rerun_targets_table();
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        g_autoptr(LntAnalysis) analysis = lnt_analysis_of_newest(cli->engine, history, error);
        g_autoptr(GArray) targets = analysis ? find_targets(cli, analysis, error) : NULL;
        if (!targets)
            return false;
        lnt_rerun_targets_add(table, targets, cli->out.format);
        if (how.dry_run && !exec && targets->len > 0 && cli->out.format == LNT_FORMAT_TEXT)
            lnt_cli_announce(cli, &how, history->machine);
    }
    if (lnt_table_rows(table) == 0)
        lnt_cli_note("nothing to rerun");
    if (lnt_table_rows(table) > 0 || cli->out.format != LNT_FORMAT_TEXT)
        lnt_table_write(table, "reruns", &cli->out);
    return true;
}

/* A wrong command fails in the same way for every test, so no message or hint is printed twice.
 * `told` holds those that have been printed. */
static void complain_once(GHashTable *told, const GError *failure)
{
    char *hint = strstr(failure->message, LNT_HINT);
    if (!g_hash_table_add(told, failure->message))
        return;
    if (hint && !g_hash_table_add(told, hint))
        lnt_cli_note("lnt-analyze: %.*s", (int)(hint - failure->message), failure->message);
    else
        lnt_cli_complain(failure);
}

static void tell_failures(LntCli *cli, const GArray *reruns)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH (const LntRerun, rerun, reruns) {
        const GError *failure = rerun->failure;
        if (!failure)
            continue;
        if (failure->code == LNT_MEASURE_FAILED || failure->code == LNT_MEASURE_INTERRUPTED) {
            complain_once(told, failure);
            cli->status = LNT_EXIT_ERROR;
        } else {
            lnt_cli_note("%s: %s", rerun->target->entry.test, failure->message);
        }
        if (lnt_measure_must_stop(failure))
            return;
    }
}

/* What has been measured on all machines. The reruns point into the rest. */
typedef struct {
    GPtrArray *analyses, *arrays;
    GArray *reruns;
} Results;

static bool measure(LntCli *cli, LntHistory *history, LntSampler *sampler, const Results *results,
                    GError **error)
{
    LntAnalysis *analysis = lnt_analysis_of_newest(cli->engine, history, error);
    if (!analysis)
        return false;
    g_ptr_array_add(results->analyses, analysis);
    GArray *targets = find_targets(cli, analysis, error);
    if (!targets)
        return false;
    g_ptr_array_add(results->arrays, targets);
    if (!exec && targets->len > 0)
        lnt_cli_announce(cli, &how, history->machine);
    GArray *reruns = lnt_rerun(analysis, targets, sampler, NULL, NULL, error);
    if (!reruns)
        return false;
    g_ptr_array_add(results->arrays, reruns);
    g_array_append_vals(results->reruns, reruns->data, reruns->len);
    return true;
}

static bool measure_by_command(LntCli *cli, const Results *results, GError **error)
{
    LntBudget budget;
    if (!lnt_budget_start(&budget, how.budget, how.timeout, error))
        return false;
    g_autoptr(LntSampler) sampler = lnt_sampler_of_command(exec, timed, &budget, error);
    g_autoptr(LntHistory) history =
        sampler ? lnt_cli_one_history(cli, LNT_ACCESS_WRITE, error) : NULL;
    return history && measure(cli, history, sampler, results, error);
}

static bool measure_by_configuration(LntCli *cli, const Results *results, GError **error)
{
    LntBudget budget;
    LntSession session;
    g_autoptr(GPtrArray) histories = newest_lines(cli, LNT_ACCESS_WRITE, error);
    if (histories && !lnt_cli_has_benchmarks(cli))
        return lnt_fail(error, "there is no command to measure with" LNT_HINT
                               "give --exec, or describe the benchmarks in lnt-analyze.ini");
    g_auto(GStrv) machines = histories ? lnt_cli_configurations(cli, error) : NULL;
    if (!machines || !lnt_cli_session(cli, &how, &budget, &session, error))
        return false;
    LNT_FOR_EACH_POINTER (LntHistory, history, histories) {
        /* The store may also hold machines that measure elsewhere. */
        if (!g_strv_contains((const char *const *)machines, history->machine))
            continue;
        g_autoptr(LntWorkspace) workspace = lnt_workspace_open(&session, history->machine, error);
        g_autoptr(LntSampler) sampler = workspace ? lnt_sampler_of_workspace(workspace) : NULL;
        if (!sampler || !measure(cli, history, sampler, results, error))
            return false;
    }
    return true;
}

static bool execute(LntCli *cli, GError **error)
{
    g_autoptr(GPtrArray) analyses =
        g_ptr_array_new_with_free_func((GDestroyNotify)lnt_analysis_free);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) reruns = lnt_array_new(LntRerun);
    Results results = {analyses, arrays, reruns};
    if (!(exec ? measure_by_command : measure_by_configuration)(cli, &results, error))
        return false;
    if (reruns->len == 0)
        lnt_cli_note("nothing to rerun");
    tell_failures(cli, reruns);
    lnt_reruns_write(reruns, &cli->out);
    return true;
}

static bool run(LntCli *cli, GError **error)
{
    if (timed && !exec)
        return lnt_fail(error, "--time needs --exec");
    bool measures = (exec || all || cli->n_args > 0) && !how.dry_run;
    return measures ? execute(cli, error) : list(cli, error);
}

static const LntOption options[] = {
    {"all", NULL, "measure all that is listed", .flag = &all},
    {"exec", "CMD", "measure with this command, not with those of the settings", .text = &exec},
    {"time", NULL, "time that command, ignoring its output", .flag = &timed},
    {"metric", "NAME", "only this metric", .text = &metric},
    LNT_BUDGET_OPTION(how),
    LNT_TIMEOUT_OPTION(how),
    LNT_DRY_RUN_OPTION(how),
    {0},
};

const LntCommand lnt_command_rerun = {
    .name = "rerun",
    .arguments = "[TEST]",
    .summary = "settle suspects and regressions by measuring again",
    .description =
        "Lists what to measure again. With --all or --exec it measures that until each\n"
        "is confirmed or retracted, and with a TEST that test, even for an older\n"
        "regression. 'report' then shows the result. The commands are those of\n"
        "lnt-analyze.ini, or CMD. That is run with no shell, and prints a number or any\n"
        "format that 'import' reads. {test} in it becomes the test's name. Without\n"
        "{revision} or {hash}, the new binary is compared with its stored past. The same\n"
        "command goes on after an interruption.",
    .examples = "# what is in doubt?\n"
                "lnt-analyze rerun --format csv\n"
                "# is this regression still there?\n"
                "lnt-analyze rerun sort\n"
                "# time builds that lie elsewhere, for at most 20 minutes\n"
                "lnt-analyze rerun --exec 'builds/{revision}/{test}' --time --budget 20m\n"
                "# a harness that has only tonight's build, and prints seconds\n"
                "lnt-analyze rerun --exec './bench.sh {test}'",
    .shared = LNT_TAKES_MACHINE,
    .formats = LNT_TABLE_FORMATS,
    .options = options,
    .run = run,
};
