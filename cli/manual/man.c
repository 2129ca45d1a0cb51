/* Man pages. */
#include "cli/help.h"
#include "manual.h"

/* Text that roff prints as it stands, ended by a newline. */
static G_GNUC_PRINTF(2, 3) void put(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_vprintf(text, format, arguments);
    va_end(arguments);
    if (g_str_has_suffix(text->str, "\n"))
        g_string_truncate(text, text->len - 1);
    static const char *const escapes[][2] = {
        {"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"\n.", "\n\\&."}};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(text, escapes[i][0], escapes[i][1], 0);
    g_string_append_printf(out, "%s%s\n", text->str[0] == '.' ? "\\&" : "", text->str);
}

static void put_options(const LntCommand *command, GString *out)
{
    g_autoptr(GArray) options = manual_options(command);
    LNT_FOR_EACH (const GOptionEntry, option, options) {
        g_autofree char *usage = lnt_help_option_usage(option);
        g_string_append(out, ".TP\n.B ");
        put(out, "%s", usage);
        put(out, "%s", option->description);
    }
}

static void put_commands(GString *out)
{
    g_string_append(out, ".SH COMMANDS\n");
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_autofree char *page = manual_page_name(*command);
        g_string_append(out, ".TP\n.B ");
        put(out, "%s", (*command)->name);
        put(out, "%s; see %s(1)", (*command)->summary, page);
    }
}

void manual_write_man(const LntCommand *command, GString *out)
{
    const LntCommand *described = command ? command : &lnt_program;
    g_autofree char *page = manual_page_name(command), *title = g_ascii_strup(page, -1);
    g_autofree char *usage = lnt_help_usage(described);
    g_string_append_printf(out, ".TH %s 1 \"\" lnt-analyze\n.nh\n.ad l\n.SH NAME\n", title);
    put(out, "%s - %s", page, described->summary);
    g_string_append(out, ".SH SYNOPSIS\n");
    put(out, "%s", usage);
    g_string_append(out, ".SH DESCRIPTION\n");
    put(out, "%s", described->description);
    if (!command)
        put_commands(out);
    g_string_append(out, ".SH OPTIONS\n");
    if (command)
        put_options(command, out);
    put_options(NULL, out);
    g_string_append(out, ".SH EXAMPLES\n.EX\n");
    put(out, "%s", described->examples);
    g_string_append(out, ".EE\n.SH SEE ALSO\n");
    put(out, "%s", command ? "lnt-analyze(1)" : "The manual, in share/doc/lnt-analyze.");
}
