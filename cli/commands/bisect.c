#include "measure/bisect.h"
#include "cli/cli.h"
#include "engine/analysis.h"
#include "report/measure/write.h"

static LntSamplerOptions how;
static char *good, *bad, *build, *metric;

static GArray *find_hash_changes(LntCli *cli, GError **error)
{
    if (!build) {
        g_autoptr(LntHistory) history = lnt_cli_one_history(cli, LNT_ACCESS_READ, error);
        return history ? lnt_hash_changes_in_history(history, cli->args[0], good, bad, error)
                       : NULL;
    }
    if (!lnt_cli_open(cli, LNT_ACCESS_NONE, error))
        return NULL;
    g_autoptr(LntBuilds) builds =
        lnt_builds_new(cli->engine, build, cli->args[0], good, bad, error);
    return builds ? lnt_hash_changes_by_building(builds, error) : NULL;
}

static bool list(LntCli *cli, GError **error)
{
    g_autoptr(GArray) changes = find_hash_changes(cli, error);
    if (!changes)
        return false;
    if (changes->len == 0)
        lnt_cli_note("the hash is the same from '%s' to '%s'", good, bad);
    lnt_hash_changes_write(changes, &cli->out);
    return true;
}

static bool search(LntCli *cli, GError **error)
{
    g_autoptr(LntSampler) sampler = lnt_sampler_new(&how, error);
    g_autoptr(LntHistory) history =
        sampler ? lnt_cli_one_history(cli, LNT_ACCESS_CREATE, error) : NULL;
    g_autoptr(LntBuilds) builds =
        history ? lnt_builds_new(cli->engine, build, cli->args[0], good, bad, error) : NULL;
    g_autoptr(LntBisection) bisection =
        builds ? lnt_bisect(cli->engine, history, builds, metric, sampler, error) : NULL;
    if (bisection)
        lnt_bisection_write(bisection, &cli->out);
    return bisection;
}

/* Takes the ends that were not given from the test's open regression, or else its suspect. */
static bool find_ends(LntCli *cli, GError **error)
{
    g_autoptr(LntHistory) history = lnt_cli_one_history(cli, LNT_ACCESS_CREATE, error);
    g_autoptr(LntAnalysis) analysis = NULL;
    if (!history || (history->runs->len > 0 &&
                     !(analysis = lnt_analysis_of_newest(cli->engine, history, error))))
        return false;
    const LntEntry *found =
        analysis ? lnt_analysis_worsening(analysis, cli->args[0], metric) : NULL;
    if (!found)
        return lnt_fail(error,
                        "test '%s' has no open regression" LNT_HINT
                        "give its whole name, or --good and --bad",
                        cli->args[0]);
    good = good ? good : g_strdup(found->last_good);
    bad = bad ? bad : g_strdup(found->since);
    metric = metric ? metric : g_strdup(found->metric);
    lnt_cli_note("bisecting %s from '%s' to '%s'", metric, good, bad);
    return true;
}

static bool run(LntCli *cli, GError **error)
{
    if (how.exec && !build)
        return lnt_fail(error, "--exec needs --build");
    if (!how.exec && (how.time || how.timeout))
        return lnt_fail(error, "--time and --timeout need --exec");
    if ((!good || !bad) && !find_ends(cli, error))
        return false;
    return how.exec ? search(cli, error) : list(cli, error);
}

static const LntOption options[] = {
    {"good", "REV", "before the regression (default: its last good run)", .text = &good},
    {"bad", "REV", "with the regression (default: its first run)", .text = &bad},
    {"build", "CMD", "build {revision} and print the binary's path", .text = &build},
    {"exec", "CMD", "measure {binary} with this command", .text = &how.exec},
    {"time", NULL, "time the command, ignoring its output", .flag = &how.time},
    {"metric", "NAME", "what the command measures", .text = &metric},
    {"timeout", "TIME", "limit of one execution (default: 1h)", .text = &how.timeout},
    {0},
};

const LntCommand lnt_command_bisect = {
    .name = "bisect",
    .arguments = "TEST",
    .summary = "find the revision that made a test worse",
    .description =
        "Walks git history or numbered revisions, and measures only where the binary's\n"
        "hash is new. Both commands are run with no shell; {test}, {revision}, {binary}\n"
        "and {hash} are put into their words, and exit status 125 skips a revision. The\n"
        "same command goes on after an interruption. Without --exec, it lists the\n"
        "revisions at which the hash changed: in the stored runs, if there is no --build.",
    .examples = "# find the commit\n"
                "lnt-analyze bisect sort --good v1.4 --bad main --build './build.sh {revision}' "
                "--exec '{binary}' --time\n"
                "# on which nights did its binary change?\n"
                "lnt-analyze bisect sort --good 1030 --bad 1041",
    .shared = LNT_TAKES_MACHINE,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_JSON),
    .options = options,
    .run = run,
};
