/* docs/commands.md. */
#include <string.h>

#include "cli/help.h"
#include "manual.h"

static void put_text(const char *text, GString *out)
{
    for (; *text; text++)
        g_string_append_printf(out, strchr("\\*<|", *text) ? "\\%c" : "%c", *text);
}

static void put_command(const LntCommand *command, GString *out)
{
    const LntCommand *described = command ? command : &lnt_program;
    g_autofree char *usage = lnt_help_usage(described);
    g_autofree char *description = g_strchomp(g_strdup(described->description));
    g_string_append_printf(out, "\n    %s\n\n", usage);
    put_text(description, out);
    g_autoptr(GArray) options = manual_options(command);
    g_string_append(out, options->len ? "\n\n| option | meaning |\n|---|---|\n" : "\n");
    LNT_FOR_EACH (const GOptionEntry, option, options) {
        g_autofree char *name = lnt_help_option_usage(option);
        g_string_append_printf(out, "| `%s` | ", name);
        put_text(option->description, out);
        g_string_append(out, " |\n");
    }
    g_autofree char *examples = g_strchomp(g_strdup(described->examples));
    g_string_append_printf(out, "\n```sh\n%s\n```\n", examples);
}

void manual_write_markdown(GString *out)
{
    g_string_append(out, "<!-- Written from cli by ./dev docs. -->\n# Commands\n");
    put_command(NULL, out);
    g_string_append(out, "\n| command | job |\n|---|---|\n");
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_autofree char *anchor = g_strdelimit(g_strdup((*command)->name), " ", '-');
        g_string_append_printf(out, "| [`%s`](#%s) | %s |\n", (*command)->name, anchor,
                               (*command)->summary);
    }
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_string_append_printf(out, "\n## %s\n", (*command)->name);
        put_command(*command, out);
    }
}
