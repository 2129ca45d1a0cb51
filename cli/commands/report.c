#include "cli/present.h"
#include "cli/sources.h"
#include "engine/section.h"

static char *base, *as_machine, *explain;

static bool add_section(const LntCli *cli, const LntEngine *engine, LntReport *report,
                        LntHistory *history, bool trial, GError **error)
{
    LntPosition position = lnt_cli_position(cli, history, error), first = 0;
    g_autoptr(LntHistory) whole =
        trial ? lnt_engine_trial(engine, history, base, &first, error) : lnt_history_ref(history);
    LntRequest request = {first + position, first + position, lnt_cli_window(cli), explain};
    LntSection *section = whole ? lnt_section_build(engine, report, whole, request, error) : NULL;
    if (!section)
        return false;
    section->trial = trial;
    section->first_trial = first;
    return true;
}

static bool has_evidence(const LntReport *report)
{
    for (guint i = 0; i < report->sections->len; i++) {
        if (((const LntSection *)report->sections->pdata[i])->evidence->len > 0)
            return true;
    }
    return false;
}

static GPtrArray *read_histories(const LntCli *cli, const LntEngine *engine, GError **error)
{
    if (!as_machine)
        return lnt_cli_histories(cli, engine, cli->args, error);
    g_autoptr(GPtrArray) one =
        lnt_cli_read(cli, engine, cli->args, &(LntReadAs){.machine = as_machine}, NULL, error);
    return one && lnt_engine_sort(engine, one->pdata[0], error) && lnt_cli_select(cli, one, error)
               ? g_steal_pointer(&one)
               : NULL;
}

static bool run(LntCli *cli, GError **error)
{
    bool files = cli->n_args > 0, needs_history = base || as_machine;
    if (needs_history && !files)
        return lnt_fail(error, "--base and --as are for trial runs" LNT_HINT
                               "give their files, or use --revision and --machine");
    g_autoptr(LntEngine) engine = files && !needs_history && !lnt_cli_has_store(cli)
                                      ? lnt_cli_open_storeless(cli, error)
                                      : lnt_cli_open(cli, LNT_STORE_READ, error);
    g_autoptr(GPtrArray) histories = engine ? read_histories(cli, engine, error) : NULL;
    if (!histories)
        return false;
    g_auto(GStrv) stored = lnt_engine_machines(engine, error);
    if (!stored)
        return false;

    engine->writes_cache = true;
    g_autoptr(LntReport) report = lnt_report_new(LNT_REPORT_RUN, engine->settings);
    report->all = cli->all;
    for (guint i = 0; i < histories->len; i++) {
        LntHistory *history = histories->pdata[i];
        bool trial = files && g_strv_contains((const char *const *)stored, history->machine);
        if (needs_history && !trial)
            return lnt_fail(error, "the store has no machine '%s' to try the run on",
                            history->machine);
        if (files && !trial && *stored && history->runs->len == 1)
            lnt_cli_note("note: the store has no machine '%s'; --as names the one to compare with",
                         history->machine);
        if (!add_section(cli, engine, report, history, trial, error))
            return false;
    }
    if (explain && !has_evidence(report))
        return lnt_fail(error,
                        "no test '%s' has a value to explain" LNT_HINT
                        "give a part of its name, or a pattern with * and ?",
                        explain);
    return lnt_cli_present(cli, report, error);
}

static const GOptionEntry options[] = {
    {"base", 0, 0, G_OPTION_ARG_FILENAME, &base, "place trial runs after this stored run", "REV"},
    {"as", 0, 0, G_OPTION_ARG_FILENAME, &as_machine, "the PATHs are trial runs of this machine",
     "MACHINE"},
    {"explain", 0, 0, G_OPTION_ARG_FILENAME, &explain, "show the evidence on one test", "TEST"},
    {0},
};

const LntCommand lnt_command_report = {
    .name = "report",
    .arguments = "[PATH...]",
    .max_args = LNT_MANY,
    .summary = "rank what changed in each machine's newest run",
    .description =
        "Ranks the findings of each machine's newest run, then gives the totals and the\n"
        "earlier findings that are still open. PATHs are not stored and need no store.\n"
        "Where the store knows their machine, they are trial runs that follow its history.",
    .examples = "# last night, on every machine\n"
                "lnt-analyze report\n"
                "# a page with a chart for each test\n"
                "lnt-analyze report --format html --output report.html\n"
                "# does my patch slow anything down?\n"
                "lnt-analyze report patch.json --check\n"
                "# why is this test listed, or not?\n"
                "lnt-analyze report --explain Olden/bh\n",
    .shared = LNT_TAKES_OUTPUT | LNT_TAKES_MACHINE | LNT_TAKES_REVISION | LNT_TAKES_FILES |
              LNT_TAKES_CHECK | LNT_TAKES_ALL,
    .formats = LNT_ALL_FORMATS,
    .options = options,
    .run = run,
};
