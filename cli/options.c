#include "cli/options.h"

#include "report/report.h"

static GArray *entries_new(void)
{
    return g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
}

static GOptionEntry text_option(const char *name, char **value, const char *placeholder,
                                const char *description)
{
    return (GOptionEntry){name, 0, 0, G_OPTION_ARG_FILENAME, value, description, placeholder};
}

static GOptionEntry flag_option(const char *name, gboolean *value, const char *description)
{
    return (GOptionEntry){name, 0, 0, G_OPTION_ARG_NONE, value, description, NULL};
}

GArray *lnt_options_global(LntCli *cli)
{
    const GOptionEntry entries[] = {
        text_option("db", &cli->db, "FILE",
                    "the store (default: $LNT_ANALYZE_DB, else ./lnt-analyze.db)"),
        text_option("config", &cli->config, "FILE",
                    "settings (default: lnt-analyze.ini beside the store)"),
        text_option("repo", &cli->repo, "DIR", "the git repository that the revisions are from"),
    };
    return g_array_append_vals(entries_new(), entries, G_N_ELEMENTS(entries));
}

/* Interned. */
static const char *format_names(const LntCommand *command)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint format = 0; format < LNT_FORMATS; format++) {
        if (command->formats & LNT_FORMAT_BIT(format))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", lnt_format_name(format));
    }
    return g_intern_string(names->str);
}

GArray *lnt_options_of(const LntCommand *command, LntCli *cli)
{
    const struct {
        bool taken;
        GOptionEntry entry;
    } shared[] = {
        {command->shared & LNT_TAKES_MACHINE,
         text_option("machine", &cli->machine, "NAME", "only this machine")},
        {command->shared & LNT_TAKES_REVISION,
         text_option("revision", &cli->revision, "REV", "this run, not the newest")},
        {command->shared & LNT_TAKES_ALL, flag_option("all", &cli->all, "cut no list short")},
        {command->shared & LNT_TAKES_CHECK,
         flag_option("check", &cli->check, "exit with 1 on a regression or a failure")},
        {command->shared & LNT_TAKES_FILES,
         text_option("from", &cli->from, "FORMAT", "read the files as this format")},
        {command->shared & LNT_TAKES_FILES,
         flag_option("verbose", &cli->verbose, "name the files that are passed over")},
        {command->formats, text_option("format", &cli->format, "NAME", format_names(command))},
        {command->shared & LNT_TAKES_OUTPUT,
         text_option("output", &cli->output, "FILE", "write the result to FILE")},
    };
    GArray *entries = entries_new();
    for (const GOptionEntry *own = command->options; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        if (shared[i].taken)
            g_array_append_val(entries, shared[i].entry);
    }
    return entries;
}

bool lnt_options_parse(const GArray *entries, char ***argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, (const GOptionEntry *)entries->data, NULL);
    return g_option_context_parse_strv(context, argv, error);
}

bool lnt_options_choose_format(const LntCommand *command, LntCli *cli, GError **error)
{
    const char *ending = cli->output ? strrchr(cli->output, '.') : NULL;
    const char *name = cli->format ? cli->format : ending ? ending + 1 : "";
    name = g_ascii_strcasecmp(name, "md") == 0 ? "markdown" : name;
    for (guint format = 0; format < LNT_FORMATS; format++) {
        if (command->formats & LNT_FORMAT_BIT(format) &&
            g_ascii_strcasecmp(name, lnt_format_name(format)) == 0) {
            cli->out.format = (LntFormat)format;
            return true;
        }
    }
    return !cli->format || lnt_fail(error, "'%s' has no format '%s'" LNT_HINT "it writes %s",
                                    command->name, cli->format, format_names(command));
}
