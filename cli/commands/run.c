#include <string.h>

#include "cli/session.h"
#include "engine/news.h"
#include "measure/suite/night.h"
#include "os/git.h"
#include "report/measure/write.h"
#include "report/report.h"

static LntSessionOptions how;

/* The full hashes, oldest first, of "REV" or "A..B". As for git, a side that is left out is HEAD.
 */
static GStrv list_commits(const char *repository, const char *argument, GError **error)
{
    if (strstr(argument, "..."))
        return lnt_fail_null(error, "'%s' is not a range" LNT_HINT "write A..B", argument);
    g_auto(GStrv) ends = g_strsplit(*argument ? argument : "HEAD", "..", 2);
    for (char **end = ends; *end; end++) {
        char *commit = lnt_git_find_commit(repository, **end ? *end : "HEAD", error);
        if (!commit)
            return NULL;
        lnt_text_replace(end, commit);
    }
    g_auto(GStrv) commits =
        ends[1] ? lnt_git_range(repository, ends[0], ends[1], error) : g_steal_pointer(&ends);
    if (commits && !*commits)
        return lnt_fail_null(error,
                             "'%s' holds no commit" LNT_HINT
                             "A..B means the commits after A, up to and including B",
                             argument);
    return g_steal_pointer(&commits);
}

static void tell_of_experiment(const LntRerun *rerun, G_GNUC_UNUSED gpointer data)
{
    g_autofree char *line = lnt_rerun_phrase(rerun);
    if (!rerun->failure || !lnt_measure_must_stop(rerun->failure))
        lnt_cli_note("%s: %s", rerun->target->machine, line);
}

/* Sets `is_complete` to false, and succeeds, if the budget runs out. Each commit is measured on all
 * machines before the next, so that none is left without results. */
static bool measure(const LntSession *session, char **machines, char **commits, bool *is_complete,
                    GError **error)
{
    g_autoptr(GError) cause = NULL;
    for (char **commit = commits; !cause && *commit; commit++) {
        for (char **machine = machines; !cause && *machine; machine++)
            lnt_night(session, *machine, *commit, tell_of_experiment, NULL, &cause);
    }
    const char *last = commits[g_strv_length(commits) - 1];
    for (char **machine = machines; !cause && *machine; machine++)
        lnt_night_revisit_next(session, *machine, last, tell_of_experiment, NULL, &cause);
    *is_complete = !cause;
    if (!cause || g_error_matches(cause, LNT_MEASURE_ERROR, LNT_MEASURE_OUT_OF_TIME))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

/* Adds a section for those of the commits that the machine has a run of, if there are any. */
static bool add_machine(const LntCli *cli, LntReport *report, const char *machine, char **commits,
                        GError **error)
{
    g_autoptr(LntHistory) line =
        lnt_engine_history(cli->engine, machine, commits[g_strv_length(commits) - 1], error);
    if (!line || line->runs->len == 0)
        return line;
    LntRequest request = {.first = LNT_NO_POSITION,
                          .last = line->runs->len - 1,
                          .window = lnt_format_window(cli->out.format, report->kind, line)};
    for (; *commits && request.first == LNT_NO_POSITION; commits++)
        request.first = lnt_history_resolve(line, *commits, NULL);
    return request.first == LNT_NO_POSITION ||
           lnt_section_of_nights(cli->engine, report, line, request, error);
}

static bool run(LntCli *cli, GError **error)
{
    LntBudget budget;
    LntSession session;
    if (!lnt_cli_open(cli, how.dry_run ? LNT_ACCESS_IF_ANY : LNT_ACCESS_CREATE, error) ||
        !lnt_cli_session(cli, &how, &budget, &session, error))
        return false;
    const LntSettings *settings = cli->engine->settings;
    g_auto(GStrv) machines = lnt_cli_configurations(cli, error);
    g_auto(GStrv) commits =
        machines ? list_commits(settings->repository, cli->n_args ? cli->args[0] : "", error)
                 : NULL;
    if (!commits)
        return false;
    for (char **commit = commits; how.dry_run && *commit; commit++)
        lnt_output_line(&cli->out, LNT_STYLE_PLAIN, "commit %s", *commit);
    for (char **machine = machines; *machine; machine++)
        lnt_cli_announce(cli, &how, *machine);
    bool is_complete = true;
    if (how.dry_run || !measure(&session, machines, commits, &is_complete, error))
        return how.dry_run;

    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_RUN, settings, cli->all);
    for (char **machine = machines; *machine; machine++) {
        if (!add_machine(cli, report, *machine, commits, error))
            return false;
    }
    if (report->sections->len == 0 && is_complete)
        return lnt_fail(error,
                        "nothing was measured" LNT_HINT
                        "see that the patterns of 'each' match, that the build does not exit "
                        "with 125, and that the run is not dropped");
    LNT_FOR_EACH_POINTER (LntSection, section, report->sections)
        section->is_cut_short = !is_complete;
    if (!is_complete)
        lnt_cli_note("the budget is spent; the same command goes on from here, but begins an "
                     "unfinished build anew");
    if (report->sections->len > 0)
        return lnt_cli_present(cli, report, error);
    if (cli->check)
        cli->status = LNT_EXIT_UNDECIDED;
    return true;
}

static const LntOption options[] = {
    LNT_BUDGET_OPTION(how),
    LNT_TIMEOUT_OPTION(how),
    LNT_DRY_RUN_OPTION(how),
    {0},
};

const LntCommand lnt_command_run = {
    .name = "run",
    .arguments = "[REVISION]",
    .summary = "build, measure, settle and report a commit or a range",
    .description =
        "Does a whole night with the commands of lnt-analyze.ini: builds the commit (by\n"
        "default HEAD), measures the tests whose files changed, stores them, compares\n"
        "each with the earlier build, finds the commit behind each regression, and\n"
        "reports. A..B does that for each commit after A, up to B. The same command goes\n"
        "on after an interruption.",
    .examples = "# the nightly job\n"
                "lnt-analyze run --budget 2h\n"
                "# fill in the history of the last 30 commits\n"
                "lnt-analyze run HEAD~30..HEAD\n"
                "# what would it run?\n"
                "lnt-analyze run --dry-run",
    .shared = LNT_TAKES_MACHINE | LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
