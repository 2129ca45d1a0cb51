#include "measure/bisect.h"
#include "cli/open.h"
#include "engine/analysis.h"
#include "report/measure/write.h"

static LntSamplerOptions how;
static char *good, *bad, *build, *metric;

static GArray *find_hash_changes(const LntCli *cli, GError **error)
{
    g_autoptr(LntEngine) engine =
        lnt_cli_open(cli, build ? LNT_ACCESS_NONE : LNT_ACCESS_READ, error);
    if (!engine)
        return NULL;
    if (build) {
        g_autoptr(LntBuilds) builds = lnt_builds_new(engine, build, cli->args[0], good, bad, error);
        return builds ? lnt_hash_changes_by_building(builds, error) : NULL;
    }
    LntSource source = lnt_cli_source(cli, NULL);
    g_autoptr(LntHistory) history = lnt_engine_one_history(engine, &source, error);
    return history ? lnt_hash_changes_in_history(history, cli->args[0], good, bad, error) : NULL;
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
    g_autoptr(LntEngine) engine = sampler ? lnt_cli_open(cli, LNT_ACCESS_CREATE, error) : NULL;
    LntSource source = lnt_cli_source(cli, NULL);
    source.may_be_empty = true;
    g_autoptr(LntHistory) history = engine ? lnt_engine_one_history(engine, &source, error) : NULL;
    g_autoptr(LntBuilds) builds =
        history ? lnt_builds_new(engine, build, cli->args[0], good, bad, error) : NULL;
    g_autoptr(LntBisection) bisection =
        builds ? lnt_bisect(engine, history, builds, metric, sampler, error) : NULL;
    if (bisection)
        lnt_bisection_write(bisection, &cli->out);
    return bisection;
}

/* Takes the ends that were not given from the test's open regression, or else its suspect. */
static bool find_ends(const LntCli *cli, GError **error)
{
    const LntEntry *found = NULL;
    g_autoptr(LntEngine) engine = lnt_cli_open(cli, LNT_ACCESS_CREATE, error);
    LntSource source = lnt_cli_source(cli, NULL);
    source.may_be_empty = true;
    g_autoptr(LntHistory) history = engine ? lnt_engine_one_history(engine, &source, error) : NULL;
    g_autoptr(LntAnalysis) analysis = NULL;
    if (!history ||
        (history->runs->len > 0 && !(analysis = lnt_analysis_of_newest(engine, history, error))))
        return false;
    if (analysis)
        found = lnt_analysis_worsening(analysis, cli->args[0], metric);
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

static const GOptionEntry options[] = {
    {"good", 0, 0, G_OPTION_ARG_FILENAME, &good,
     "before the regression (default: its last good run)", "REV"},
    {"bad", 0, 0, G_OPTION_ARG_FILENAME, &bad, "with the regression (default: its first run)",
     "REV"},
    {"build", 0, 0, G_OPTION_ARG_FILENAME, &build, "build {revision} and print the binary's path",
     "CMD"},
    {"exec", 0, 0, G_OPTION_ARG_FILENAME, &how.exec, "measure {binary} with this command", "CMD"},
    {"time", 0, 0, G_OPTION_ARG_NONE, &how.time, "time the command, ignoring its output", NULL},
    {"metric", 0, 0, G_OPTION_ARG_FILENAME, &metric, "what the command measures", "NAME"},
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &how.timeout, "limit of one execution (default: 1h)",
     "TIME"},
    {0},
};

const LntCommand lnt_command_bisect = {
    .name = "bisect",
    .arguments = "TEST",
    .min_args = 1,
    .max_args = 1,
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
    .shared = LNT_TAKES_OUTPUT | LNT_TAKES_MACHINE,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_JSON),
    .options = options,
    .run = run,
};
