#include "measure/suite/try.h"
#include "cli/session.h"
#include "os/git.h"

static LntSessionOptions how;
static char *base;

static bool run(LntCli *cli, GError **error)
{
    LntBudget budget;
    LntSession session;
    if (!lnt_cli_open(cli, LNT_ACCESS_NONE, error) ||
        !lnt_cli_session(cli, &how, &budget, &session, error))
        return false;
    const LntSettings *settings = cli->engine->settings;
    g_auto(GStrv) machines = lnt_cli_configurations(cli, error);
    if (!machines)
        return false;
    g_autofree char *commit =
        base ? lnt_git_find_commit(settings->repository, base, error)
             : lnt_git_branch_point(settings->repository, settings->branch, error);
    if (!commit)
        return false;
    if (how.dry_run)
        lnt_output_line(&cli->out, LNT_STYLE_PLAIN, "the " LNT_WORKING_TREE " against commit %s",
                        commit);

    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_COMPARE, settings, cli->all);
    g_autoptr(GError) cause = NULL;
    for (char **machine = machines; !cause && *machine; machine++) {
        lnt_cli_announce(cli, &how, *machine);
        if (!how.dry_run)
            lnt_try(&session, *machine, commit, report, &cause);
    }
    if (cause) {
        /* The usual message promises that the samples are kept. */
        bool is_interrupted = g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_INTERRUPTED);
        return lnt_fail(error, "%s", is_interrupted ? "interrupted" : cause->message);
    }
    cli->check = TRUE;
    return how.dry_run || lnt_cli_present(cli, report, error);
}

static const LntOption options[] = {
    {"base", "REV", "compare with this, not with the merge base", .text = &base},
    LNT_BUDGET_OPTION(how),
    LNT_TIMEOUT_OPTION(how),
    LNT_DRY_RUN_OPTION(how),
    {0},
};

const LntCommand lnt_command_try = {
    .name = "try",
    .summary = "measure the working tree against its base",
    .description =
        "Builds the working tree, with its untracked files, and its merge base with the\n"
        "default branch, by the commands of lnt-analyze.ini. Each test whose files differ\n"
        "is measured until it is decided. It needs no store, and always exits as with\n"
        "--check. It runs the patch's code, so give it only the trust that the patch has.",
    .examples = "# does my patch slow anything down?\n"
                "lnt-analyze try\n"
                "# a comment for a pull request\n"
                "lnt-analyze try --base origin/main --budget 20m --output comment.md",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
