#include "cli/help.h"

#include <string.h>

#include "cli/options.h"

enum { NAME_COLUMNS = 19 };

bool lnt_command_is_in(const LntCommand *command, const char *family)
{
    return g_str_has_prefix(command->name, family) && command->name[strlen(family)] == ' ';
}

static void list_options(const GArray *entries, GString *out)
{
    for (guint i = 0; i < entries->len; i++) {
        const GOptionEntry *entry = &g_array_index(entries, GOptionEntry, i);
        g_autofree char *name = g_strdup_printf(
            "--%s %s", entry->long_name, entry->arg_description ? entry->arg_description : "");
        g_string_append_printf(out, "  %-*s %s\n", NAME_COLUMNS, name, entry->description);
    }
}

static void list_commands(const char *family, GString *out)
{
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        if (!family || lnt_command_is_in(*command, family))
            g_string_append_printf(out, "  %-*s %s\n", NAME_COLUMNS, (*command)->name,
                                   (*command)->summary);
    }
}

static void list_examples(const char *examples, GString *out)
{
    g_string_append(out, "\nExamples:\n");
    g_auto(GStrv) lines = g_strsplit(examples, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (**line)
            g_string_append_printf(out, "  %s\n", *line);
    }
}

void lnt_help_overview(const char *family, GString *out)
{
    g_string_append(out, "usage: lnt-analyze [--db FILE] [--config FILE] COMMAND [OPTION...]\n\n"
                         "Tells what really got slower in benchmarks that run every night.\n\n"
                         "Commands:\n");
    list_commands(family, out);
    LntCli unused = {0};
    g_autoptr(GArray) global = lnt_options_global(&unused);
    g_string_append(out, "\nOptions of every command:\n");
    list_options(global, out);
    g_autoptr(GString) examples = g_string_new(NULL);
    for (const LntCommand *const *command = lnt_commands; family && *command; command++) {
        if (lnt_command_is_in(*command, family))
            g_string_append_printf(examples, "%s\n", (*command)->examples);
    }
    list_examples(family ? examples->str
                         : "# store tonight's results, then see what changed\n"
                           "lnt-analyze import tonight.json && lnt-analyze report\n"
                           "# the options and examples of one command\n"
                           "lnt-analyze report --help\n",
                  out);
    g_string_append(out,
                    "\nWith no command, report runs. --version names the release.\n"
                    "Exit status: 0 done; 1 --check found something; 2 bad input or a fault.\n");
}

void lnt_help_command(const LntCommand *command, GString *out)
{
    g_string_append_printf(out, "usage: lnt-analyze %s [OPTION...]%s%s\n\n%s", command->name,
                           command->arguments ? " " : "",
                           command->arguments ? command->arguments : "", command->description);
    g_string_append(out, g_str_has_suffix(out->str, "\n") ? "\nOptions:\n" : "\n\nOptions:\n");
    LntCli unused = {0};
    g_autoptr(GArray) own = lnt_options_of(command, &unused);
    g_autoptr(GArray) global = lnt_options_global(&unused);
    list_options(own, out);
    list_options(global, out);
    list_examples(command->examples, out);
}
