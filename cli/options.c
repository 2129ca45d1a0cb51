#include "cli/options.h"

#include "report/report.h"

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
    const LntOption global[] = {
        {"db", "FILE", "the store (default: $LNT_ANALYZE_DB, else ./lnt-analyze.db)",
         .text = &cli->db},
        {"config", "FILE", "settings (default: lnt-analyze.ini beside the store)",
         .text = &cli->config},
        {"repo", "DIR", "the git repository that the revisions are from", .text = &cli->repo},
    };
    GArray *options = lnt_array_new(LntOption);
    if (!command)
        return g_array_append_vals(options, global, G_N_ELEMENTS(global));
    guint takes = command->shared;
    const struct {
        bool taken;
        LntOption option;
    } shared[] = {
        {takes & LNT_TAKES_MACHINE,
         {"machine", "NAME", "only this machine", .text = &cli->machine,
          .if_repeated = "give one, or none for all; 'lnt-analyze compare A@ B@' sets the machines "
                         "A and B side by side"}},
        {takes & LNT_TAKES_REVISION,
         {"revision", "REV", "this run, not the newest", .text = &cli->revision}},
        {takes & LNT_TAKES_ALL, {"all", NULL, "cut no list short", .flag = &cli->all}},
        {takes & LNT_TAKES_CHECK,
         {"check", NULL, "exit with 1 on a regression or failure, 3 if undecided",
          .flag = &cli->check}},
        {takes & LNT_TAKES_FILES,
         {"from", "FORMAT", "read the files as this format", .text = &cli->from}},
        {takes & LNT_TAKES_FILES,
         {"columns", "LIST", "name a table's columns: test=A+B,value=C:ms,revision=D",
          .text = &cli->columns, .if_repeated = "give it once, with commas between its parts"}},
        {takes & LNT_TAKES_FILES,
         {"verbose", NULL, "name the files that are passed over", .flag = &cli->verbose}},
        {command->formats, {"format", "NAME", format_names(command), .text = &cli->format}},
        {command->formats, {"output", "FILE", "write the result to FILE", .text = &cli->output}},
    };
    for (const LntOption *own = command->options; own && own->name; own++)
        g_array_append_vals(options, own, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++) {
        if (shared[i].taken)
            g_array_append_val(options, shared[i].option);
    }
    return options;
}

/* Text is parsed as a file name, which no locale converts. */
static GOptionEntry entry_of(const LntOption *option)
{
    const char *name = option->name;
    if (option->text)
        return (GOptionEntry){name, .arg = G_OPTION_ARG_FILENAME, .arg_data = option->text};
    if (option->texts)
        return (GOptionEntry){name, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = option->texts};
    if (option->number)
        return (GOptionEntry){name, .arg = G_OPTION_ARG_INT, .arg_data = option->number};
    return (GOptionEntry){name, .arg = G_OPTION_ARG_NONE, .arg_data = option->flag};
}

static bool take_only_value(const LntOption *option, char **values, GError **error)
{
    for (char **value = values; *value; value++) {
        if (!g_str_equal(*value, *values))
            return lnt_fail(error, "--%s is given as both '%s' and '%s'" LNT_HINT "%s",
                            option->name, *values, *value, option->if_repeated);
    }
    *option->text = g_strdup(*values);
    return true;
}

bool lnt_options_parse(const GArray *options, char ***argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_autofree GStrv *values = g_new0(GStrv, options->len);
    for (guint i = 0; i < options->len; i++) {
        LntOption option = g_array_index(options, LntOption, i);
        if (option.if_repeated)
            option = (LntOption){option.name, .texts = &values[i]};
        g_option_context_add_main_entries(context, (GOptionEntry[]){entry_of(&option), {0}}, NULL);
    }
    bool parsed = g_option_context_parse_strv(context, argv, error);
    for (guint i = 0; parsed && i < options->len; i++)
        parsed =
            !values[i] || take_only_value(&g_array_index(options, LntOption, i), values[i], error);
    for (guint i = 0; i < options->len; i++)
        g_strfreev(values[i]);
    return parsed;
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
