#include "cli/sources.h"
#include "measure/annotate.h"
#include "report/phrase.h"

static char *machine, *revision;
static LntAnnotations annotations;

static void announce(LntOutput *out, const LntImported *imported)
{
    if (imported->new_machine)
        lnt_cli_note("new machine '%s'", imported->machine);
    const struct {
        size_t count;
        const char *one, *many;
    } parts[] = {
        {imported->new_runs, "new run", "new runs"},
        {imported->further_batches, "further batch", "further batches"},
        {imported->samples, "sample", "samples"},
        {imported->repeats, "submission already stored", "submissions already stored"},
    };
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = lnt_phrase_count(parts[i].count, parts[i].one, parts[i].many);
        if (parts[i].count)
            g_string_append_printf(line, "%s%s", line->len ? ", " : "", part);
    }
    lnt_output_line(out, LNT_STYLE_PLAIN, "%s: %s", imported->machine,
                    line->len ? line->str : "nothing to add");
}

static bool annotate(const LntCli *cli, const LntEngine *engine, GPtrArray *histories,
                     GError **error)
{
    const guint few = 5;
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    if (!lnt_annotate(engine, histories, &annotations, remarks, error))
        return false;
    guint shown = cli->verbose ? remarks->len : MIN(remarks->len, few);
    for (guint i = 0; i < shown; i++)
        lnt_cli_complain(&(GError){.message = remarks->pdata[i]});
    if (shown < remarks->len)
        lnt_cli_note("and %u more without a hash, which --verbose names", remarks->len - shown);
    return true;
}

static bool run(LntCli *cli, GError **error)
{
    g_autoptr(LntEngine) engine = lnt_cli_open(cli, LNT_STORE_CREATE, error);
    g_autoptr(GPtrArray) stores = lnt_cli_stores_new();
    g_autoptr(GPtrArray) histories =
        engine
            ? lnt_cli_read(cli, engine, cli->args, &(LntReadAs){machine, revision}, stores, error)
            : NULL;
    g_autoptr(GArray) imported = g_array_new(FALSE, FALSE, sizeof(LntImported));
    if (!histories || !annotate(cli, engine, histories, error) ||
        !lnt_store_import(engine->store, histories, stores, imported, error))
        return false;
    for (guint i = 0; i < imported->len; i++)
        announce(&cli->out, &g_array_index(imported, LntImported, i));
    return true;
}

static const GOptionEntry options[] = {
    {"machine", 0, 0, G_OPTION_ARG_FILENAME, &machine, "the files are from this machine", "NAME"},
    {"revision", 0, 0, G_OPTION_ARG_FILENAME, &revision, "the files are of this revision", "REV"},
    {"binaries", 0, 0, G_OPTION_ARG_FILENAME, &annotations.binaries,
     "hash each test's binary, found here under its name", "DIR"},
    {"map", 0, 0, G_OPTION_ARG_FILENAME, &annotations.map,
     "a table of test and binary, for other layouts", "FILE"},
    {"plan", 0, 0, G_OPTION_ARG_FILENAME, &annotations.plan,
     "mark the tests that this plan left out as skipped", "FILE"},
    {0},
};

const LntCommand lnt_command_import = {
    .name = "import",
    .arguments = "PATH...",
    .min_args = 1,
    .max_args = LNT_MANY,
    .summary = "store runs from files, folders or another store",
    .description =
        "Stores all of the runs in one call, or none. A PATH is a file, a folder or -, and\n"
        "may be gzipped; its format is recognised from its content. A repeat adds nothing,\n"
        "and a further submission for the same revision adds its samples to that run.",
    .examples = "# tonight's report\n"
                "lnt-analyze import tonight.json\n"
                "# a file that names neither its machine nor its revision\n"
                "lnt-analyze import results.json --machine x86-O3 --revision 1041\n"
                "# a night on which only the tests of a plan were measured\n"
                "lnt-analyze import results.json --plan plan.json\n"
                "# a whole LNT instance\n"
                "lnt-analyze import instance/data/lnt.db\n",
    .shared = LNT_TAKES_FILES,
    .options = options,
    .run = run,
};
