#include "measure/why/why.h"
#include "cli/session.h"
#include "engine/analysis.h"
#include "report/measure/write.h"
#include "report/profile/write.h"
#include "store/store.h"

static LntSessionOptions how;
static char *metric;

/* The newest open regression of the tests that match, and of their main metrics if any has one. */
static bool is_better_choice(const LntEntry *entry, const LntEntry *chosen)
{
    bool is_time = g_str_equal(entry->metric, LNT_DEFAULT_METRIC);
    if (!chosen || is_time != g_str_equal(chosen->metric, LNT_DEFAULT_METRIC))
        return !chosen || is_time;
    return entry->finding.since > chosen->finding.since;
}

static const LntEntry *find_regression(const LntAnalysis *analysis, LntId test)
{
    const LntEntry *chosen = NULL;
    const GArray *const lists[] = {analysis->open, analysis->triaged};
    for (size_t i = 0; !chosen && i < G_N_ELEMENTS(lists); i++) {
        LNT_FOR_EACH (const LntEntry, entry, lists[i]) {
            if (entry->finding.test == test && entry->finding.verdict == LNT_VERDICT_REGRESSED &&
                entry->last_good && (!metric || g_str_equal(metric, entry->metric)) &&
                is_better_choice(entry, chosen))
                chosen = entry;
        }
    }
    return chosen;
}

/* The machines are tried in their order, and the first on which the test has one is taken. */
static LntAnalysis *find_analysis(LntCli *cli, const LntEntry **entry, GError **error)
{
    LntSource source = lnt_cli_source(cli, NULL);
    source.lines = LNT_LAST_IMPORTED_LINE;
    g_autoptr(GPtrArray) histories = lnt_engine_histories(cli->engine, &source, error);
    for (guint i = 0; histories && i < histories->len; i++) {
        LntHistory *history = histories->pdata[i];
        g_autoptr(GArray) tests = lnt_history_match_tests(history, cli->args[0], NULL);
        g_autoptr(LntAnalysis) analysis =
            tests ? lnt_analysis_of_newest(cli->engine, history, error) : NULL;
        if (tests && !analysis)
            return NULL;
        for (guint j = 0; tests && j < tests->len; j++) {
            const LntEntry *found = find_regression(analysis, g_array_index(tests, LntId, j));
            if (found && *entry)
                return lnt_fail_null(
                    error, "both '%s' and '%s' have a regression" LNT_HINT "give a whole name",
                    (*entry)->test, found->test);
            *entry = found ? found : *entry;
        }
        if (*entry)
            return g_steal_pointer(&analysis);
    }
    return histories ? lnt_fail_null(error,
                                     "test '%s' has no open regression" LNT_HINT
                                     "'lnt-analyze report --all' lists those that have",
                                     cli->args[0])
                     : NULL;
}

static bool write_page(LntCli *cli, const LntWhy *why, GError **error)
{
    if (!why->blame)
        return lnt_fail(error,
                        "there are no profiles to draw" LNT_HINT "the text says what is missing");
    g_autofree char *title = lnt_why_phrase_title(why);
    g_autoptr(GPtrArray) lines = lnt_why_phrase_summary(why);
    g_ptr_array_add(lines, NULL);
    const GArray *guilty = why->blame->functions;
    LntDiffRequest request = {.culprit =
                                  guilty->len ? g_array_index(guilty, LntGuilt, 0).name : NULL,
                              .scale = LNT_ABSOLUTE,
                              .n_details = LNT_FUNCTIONS_ON_A_PAGE};
    g_autoptr(LntDiff) diff =
        lnt_diff_new_with_code(why->profiles[LNT_OLD], why->profiles[LNT_NEW], request, error);
    if (!diff)
        return false;
    LntDiffOptions options = {
        .all = cli->all, .title = title, .summary = (const char *const *)lines->pdata};
    lnt_diff_write_html(diff, &options, &cli->out);
    return true;
}

/* What has been measured is kept with the finding, for the report and the digest. */
static bool remember(const LntCli *cli, const LntWhy *why, GError **error)
{
    g_autoptr(LntExplanation) explanation = lnt_explanation_of(&why->entry);
    lnt_why_explain(why, explanation);
    return lnt_store_save_explanation(cli->engine->store, why->machine, explanation, error);
}

/* A store may also hold machines that measure elsewhere. */
static bool can_build(const LntCli *cli, const char *machine)
{
    const LntRecipe *recipe = &cli->engine->settings->recipe;
    return lnt_cli_has_benchmarks(cli) && cli->engine->settings->repository &&
           (recipe->configurations->len == 0 || lnt_recipe_configuration(recipe, machine));
}

static bool run(LntCli *cli, GError **error)
{
    const LntEntry *entry = NULL;
    if (!lnt_cli_open(cli, LNT_ACCESS_NONE, error) ||
        !lnt_cli_open(
            cli, lnt_cli_has_benchmarks(cli) && !how.dry_run ? LNT_ACCESS_WRITE : LNT_ACCESS_READ,
            error))
        return false;
    g_autoptr(LntAnalysis) analysis = find_analysis(cli, &entry, error);
    if (!analysis)
        return false;
    const char *machine = analysis->history->machine;
    LntBudget budget;
    LntSession session;
    g_autoptr(LntWorkspace) workspace = NULL;
    if (can_build(cli, machine)) {
        if (!lnt_cli_session(cli, &how, &budget, &session, error))
            return false;
        lnt_cli_announce(cli, &how, machine);
        if (how.dry_run || !(workspace = lnt_workspace_open(&session, machine, error)))
            return how.dry_run;
    }
    const char *culprit = entry->explanation ? entry->explanation->culprit : NULL;
    g_autoptr(LntWhy) why =
        lnt_why(cli->engine, analysis->history, entry, culprit, workspace, error);
    if (!why || (workspace && why->blame && !remember(cli, why, error)))
        return false;
    if (cli->out.format == LNT_FORMAT_HTML)
        return write_page(cli, why, error);
    lnt_why_write(why, cli->all, &cli->out);
    return true;
}

static const LntOption options[] = {
    {"metric", "NAME", "the regression of this metric", .text = &metric},
    LNT_BUDGET_OPTION(how),
    LNT_TIMEOUT_OPTION(how),
    LNT_DRY_RUN_OPTION(how),
    {0},
};

const LntCommand lnt_command_why = {
    .name = "why",
    .arguments = "TEST",
    .summary = "find the cause, function, line and commit of a regression",
    .description =
        "Builds both sides of the test's newest open regression with the commands of\n"
        "lnt-analyze.ini, profiles each several times, and compares their machine code and\n"
        "instruction counts. It ranks the functions by what they add, and the commits by\n"
        "whether they touch those. Without that file, it goes by the stored instruction\n"
        "counts and profiles.",
    .examples = "# which line made it slower?\n"
                "lnt-analyze why sort\n"
                "# the same with the source, the assembly and a flame graph\n"
                "lnt-analyze why sort --output why.html",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_ALL,
    .formats = LNT_FORMAT_BIT(LNT_FORMAT_TEXT) | LNT_FORMAT_BIT(LNT_FORMAT_JSON) |
               LNT_FORMAT_BIT(LNT_FORMAT_HTML),
    .options = options,
    .run = run,
};
