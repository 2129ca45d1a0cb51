#include <errno.h>

#include "cli/cli.h"
#include "report/export/export.h"
#include "report/phrase.h"

static char *revision, *format, *output;

static bool is_at(G_GNUC_UNUSED const LntRun *run, LntPosition position, gpointer wanted)
{
    return position == *(LntPosition *)wanted;
}

/* Keeps the run that --revision names, and the experiments made while it was the newest. */
static bool keep_revision(LntHistory *history, GError **error)
{
    LntPosition position = lnt_history_resolve(history, revision, error);
    if (position == LNT_NO_POSITION)
        return false;
    lnt_history_filter(history, is_at, &position);
    for (guint i = history->experiments->len; i-- > 0;) {
        const LntExperiment *experiment = history->experiments->pdata[i];
        if (g_strcmp0(experiment->revision, lnt_history_revision(history, 0)) != 0)
            g_ptr_array_remove_index(history->experiments, i);
    }
    return true;
}

/* The chosen machines' histories, in order but with no triage applied. */
static GPtrArray *select_histories(const LntCli *cli, GError **error)
{
    g_autoptr(GPtrArray) histories = lnt_engine_untriaged(cli->engine, cli->machine, error);
    g_autoptr(GError) no_such_run = NULL;
    for (guint i = 0; histories && revision && i < histories->len;) {
        if (keep_revision(histories->pdata[i], no_such_run ? NULL : &no_such_run))
            i++;
        else
            g_ptr_array_remove_index(histories, i);
    }
    if (!no_such_run || histories->len > 0)
        return g_steal_pointer(&histories);
    g_propagate_error(error, g_steal_pointer(&no_such_run));
    return NULL;
}

static bool flush(gpointer cli, GError **error)
{
    return lnt_cli_flush(cli, error);
}

/* Empties `text`. */
static bool write_file(const char *name, GString *text, GError **error)
{
    g_autofree char *path = g_build_filename(output, name, NULL);
    bool written = g_file_set_contents(path, text->str, (gssize)text->len, error);
    g_string_truncate(text, 0);
    return written;
}

/* The number keeps the names distinct, and in the order of the history. */
static char *file_name(guint number, const char *machine, const char *run)
{
    g_autofree char *name = g_strdup_printf("%06u-%.80s-%.80s.json", number, machine, run);
    return g_strcanon(g_steal_pointer(&name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-.", '_');
}

static bool write_folder(LntCli *cli, const GPtrArray *histories, GError **error)
{
    if (g_mkdir_with_parents(output, 0777) != 0) {
        const char *cause = g_strerror(errno);
        return lnt_fail(error, "cannot make the folder '%s': %s", output, cause);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    bool own_suite = lnt_export_schema(histories, text);
    if (own_suite && !write_file(LNT_EXPORT_SUITE ".yaml", text, error))
        return false;
    guint count = 0;
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        for (LntPosition position = 0; position < history->runs->len; position++) {
            g_autofree char *name =
                file_name(++count, history->machine, lnt_history_revision(history, position));
            if (!lnt_export_report(history, position, text, error) ||
                !write_file(name, text, error))
                return false;
            lnt_cli_progress("writing %s", name);
        }
    }
    g_autofree char *reports = lnt_phrase_count(count, "report", "reports");
    lnt_output_line(&cli->out, LNT_STYLE_PLAIN, "wrote %s to %s, for %s", reports, output,
                    own_suite ? "the suite that " LNT_EXPORT_SUITE ".yaml there defines"
                              : "LNT's suite nts");
    return true;
}

static bool write_report(LntCli *cli, const GPtrArray *histories, GError **error)
{
    const LntHistory *history = histories->len == 1 ? histories->pdata[0] : NULL;
    if (!history || history->runs->len != 1)
        return lnt_fail(error, "an LNT report holds exactly one run" LNT_HINT
                               "name a folder for all of them with --output, or choose one with "
                               "--machine and --revision");
    g_autoptr(GString) schema = g_string_new(NULL);
    if (lnt_export_schema(histories, schema))
        lnt_cli_note("LNT's suite nts lacks some of this machine's metrics; "
                     "--output FOLDER also writes a schema for them");
    return lnt_export_report(history, 0, cli->out.text, error);
}

/* Either of these can change findings, so that a store made from an export is no full copy. */
static void note_what_stays(const GPtrArray *decisions, const GPtrArray *histories)
{
    bool triaged = false, measured = false;
    LNT_FOR_EACH_POINTER (const LntHistory, history, histories) {
        measured |= history->experiments->len > 0;
        LNT_FOR_EACH_POINTER (const LntTriage, triage, decisions)
            triaged |= lnt_triage_applies(triage, history->machine);
    }
    if (triaged || measured)
        lnt_cli_note("note: importing this gives back the runs, but not their %s%s%s; "
                     "'lnt-analyze store backup FILE' copies everything",
                     triaged ? "triage" : "", triaged && measured ? " and " : "",
                     measured ? "reruns and bisections" : "");
}

static bool run(LntCli *cli, GError **error)
{
    bool as_lnt = format && g_ascii_strcasecmp(format, "lnt") == 0;
    if (format && !as_lnt && g_ascii_strcasecmp(format, "csv") != 0)
        return lnt_fail(error, "'export' has no format '%s'" LNT_HINT "it writes csv, lnt", format);
    g_autoptr(GPtrArray) histories =
        lnt_cli_open(cli, LNT_ACCESS_READ, error) ? select_histories(cli, error) : NULL;
    if (!histories)
        return false;
    note_what_stays(cli->engine->triage, histories);
    if (as_lnt && output && !g_str_equal(output, "-") && !g_str_has_suffix(output, ".json"))
        return write_folder(cli, histories, error);
    return lnt_cli_redirect(cli, output, error) &&
           (as_lnt ? write_report(cli, histories, error)
                   : lnt_export_csv(histories, cli->out.text, flush, cli, error));
}

static const LntOption options[] = {
    {"revision", "REV", "only this run", .text = &revision},
    {"format", "NAME", "csv, lnt", .text = &format},
    {"output", "PATH", "write to this file, or LNT reports to this folder", .text = &output},
    {0},
};

const LntCommand lnt_command_export = {
    .name = "export",
    .summary = "write out the stored results, as CSV or as LNT reports",
    .description = "Writes every sample exactly as it was submitted, in seconds and bytes, with\n"
                   "dropped runs, old test names and experiments. 'import' reads the runs back;\n"
                   "to move triage, experiments and profiles too, use 'store backup'.\n"
                   "\n"
                   "With --format lnt, writes a report of version 2 for each run into the folder\n"
                   "that --output names. A single run may go to standard output or a .json file.",
    .examples = "# everything, compressed\n"
                "lnt-analyze export | gzip > history.csv.gz\n"
                "# one run\n"
                "lnt-analyze export --machine x86-O3 --revision 1041\n"
                "# for an LNT server\n"
                "lnt-analyze export --format lnt --output reports",
    .shared = LNT_TAKES_MACHINE,
    .options = options,
    .run = run,
};
