/* write-manual FOLDER writes the descriptions of the commands in each form that is installed: man
 * pages, docs/commands.md, and completion for bash and zsh. A NULL command stands for the program
 * as a whole. */
#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "report/report.h"

/* "lnt-analyze-profile-diff" */
static char *page_name(const LntCommand *command)
{
    if (!command)
        return g_strdup("lnt-analyze");
    return g_strdelimit(g_strconcat("lnt-analyze-", command->name, NULL), " ", '-');
}

/* Text that roff prints as it stands, ended by a newline. */
static G_GNUC_PRINTF(2, 3) void put_roff(GString *out, const char *format, ...)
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

static void put_man_options(const LntCommand *command, GString *out)
{
    g_autoptr(GArray) options = lnt_help_options(command);
    LNT_FOR_EACH (const LntOption, option, options) {
        g_autofree char *usage = lnt_help_option_usage(option);
        g_string_append(out, ".TP\n.B ");
        put_roff(out, "%s", usage);
        put_roff(out, "%s", option->description);
    }
}

static void put_man_commands(GString *out)
{
    g_string_append(out, ".SH COMMANDS\n");
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_autofree char *page = page_name(*command);
        g_string_append(out, ".TP\n.B ");
        put_roff(out, "%s", (*command)->name);
        put_roff(out, "%s; see %s(1)", (*command)->summary, page);
    }
}

static void write_man(const LntCommand *command, GString *out)
{
    const LntCommand *described = command ? command : &lnt_program;
    g_autofree char *page = page_name(command), *title = g_ascii_strup(page, -1);
    g_autofree char *usage = lnt_help_usage(described);
    g_string_append_printf(out, ".TH %s 1 \"\" lnt-analyze\n.nh\n.ad l\n.SH NAME\n", title);
    put_roff(out, "%s - %s", page, described->summary);
    g_string_append(out, ".SH SYNOPSIS\n");
    put_roff(out, "%s", usage);
    g_string_append(out, ".SH DESCRIPTION\n");
    put_roff(out, "%s", described->description);
    if (!command)
        put_man_commands(out);
    g_string_append(out, ".SH OPTIONS\n");
    if (command)
        put_man_options(command, out);
    put_man_options(NULL, out);
    g_string_append(out, ".SH EXAMPLES\n.EX\n");
    put_roff(out, "%s", described->examples);
    g_string_append(out, ".EE\n.SH SEE ALSO\n");
    put_roff(out, "%s", command ? "lnt-analyze(1)" : "The manual, in share/doc/lnt-analyze.");
}

static void put_markdown(const char *text, GString *out)
{
    for (; *text; text++)
        g_string_append_printf(out, strchr("\\*<|", *text) ? "\\%c" : "%c", *text);
}

/* A row of the table of options: one option with one meaning, and the commands that take it. */
typedef struct {
    char *start; /* its first two cells */
    GString *commands;
} OptionRow;

static void clear_option_row(gpointer data)
{
    OptionRow *row = data;
    g_free(row->start);
    g_string_free(row->commands, TRUE);
}

static int compare_option_rows(gconstpointer a, gconstpointer b)
{
    return strcmp(((const OptionRow *)a)->start, ((const OptionRow *)b)->start);
}

static void add_option_row(GArray *rows, const LntOption *option, const char *command)
{
    g_autofree char *usage = lnt_help_option_usage(option);
    g_autoptr(GString) start = g_string_new(NULL);
    g_string_printf(start, "| `%s` | ", usage);
    put_markdown(option->description, start);
    LNT_FOR_EACH (OptionRow, row, rows) {
        if (g_str_equal(row->start, start->str)) {
            g_string_append_printf(row->commands, ", %s", command);
            return;
        }
    }
    OptionRow row = {g_strdup(start->str), g_string_new(command)};
    g_array_append_val(rows, row);
}

static void put_markdown_options(GString *out)
{
    g_autoptr(GArray) rows = lnt_array_new_full(OptionRow, clear_option_row);
    const LntCommand *const *command = lnt_commands;
    do { /* the NULL at the end stands for the program */
        g_autoptr(GArray) options = lnt_help_options(*command);
        LNT_FOR_EACH (const LntOption, option, options)
            add_option_row(rows, option, *command ? (*command)->name : "all");
    } while (*command++);
    g_array_sort(rows, compare_option_rows);
    g_string_append(out, "\n## Options\n\n| option | meaning | commands |\n|---|---|---|\n");
    LNT_FOR_EACH (const OptionRow, row, rows)
        g_string_append_printf(out, "%s | %s |\n", row->start, row->commands->str);
}

static void write_markdown(GString *out)
{
    g_string_append(out, "<!-- Written from cli by ./dev docs. -->\n# Commands\n\n"
                         "`lnt-analyze COMMAND --help` and the man pages describe each command, "
                         "with examples.\nWith no command, `report` runs.\n\n"
                         "| command | job |\n|---|---|\n");
    for (const LntCommand *const *each = lnt_commands; *each; each++) {
        const LntCommand *command = *each;
        g_string_append_printf(out, "| `%s%s", command->name, command->arguments ? " " : "");
        g_autoptr(GString) arguments = g_string_new(command->arguments);
        g_string_replace(arguments, "|", "\\|", 0);
        g_string_append_printf(out, "%s` | %s |\n", arguments->str, command->summary);
    }
    put_markdown_options(out);
}

static void put_option_names(const LntCommand *command, GString *out)
{
    g_autoptr(GArray) options = lnt_help_options(command);
    LNT_FOR_EACH (const LntOption, entry, options)
        g_string_append_printf(out, " --%s", entry->name);
}

/* The shell function that bash and zsh share. Given the words so far and the word at the cursor, it
 * prints what may stand there. It prints nothing where a file may. */
static void put_choices(GString *out)
{
    g_string_append(out, "_lnt_analyze_choices() {\n"
                         "    local typed=\" $1 \" current=$2 options=\"--help");
    put_option_names(NULL, out);
    g_string_append(out, "\" formats='' names=''\n    case $typed in\n");
    g_autoptr(GString) first_words = g_string_new(" ");
    g_autoptr(GString) families = g_string_new(NULL);
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_string_append_printf(out, "    *' %s '*) options+='", (*command)->name);
        put_option_names(*command, out);
        g_string_append(out, "' formats='");
        for (guint format = 0; format < LNT_FORMATS; format++) {
            if ((*command)->formats & LNT_FORMAT_BIT(format))
                g_string_append_printf(out, " %s", lnt_format_name(format));
        }
        g_string_append(out, "' ;;\n");

        g_auto(GStrv) words = g_strsplit((*command)->name, " ", 2);
        g_autofree char *first = g_strdup_printf(" %s ", words[0]);
        if (!g_str_has_suffix(first_words->str, first))
            g_string_append(first_words, first + 1);
        if (words[1])
            g_string_append_printf(families, "        [[ $typed == *'%s' ]] && names+=' %s'\n",
                                   first, words[1]);
    }
    g_string_append_printf(
        out,
        "    *)\n%s        : \"${names:=%s}\"\n        ;;\n    esac\n"
        "    case $typed in\n"
        "    *' --format ') echo \"$formats\" ;;\n"
        "    *' --db ' | *' --config ' | *' --repo ') ;;\n"
        "    *) [[ $current == -* ]] && echo \"$options\" || echo \"$names\" ;;\n"
        "    esac\n}\n\n",
        families->str, first_words->str);
}

static void write_bash(GString *out)
{
    put_choices(out);
    g_string_append(
        out, "_lnt_analyze() {\n"
             "    local choices\n"
             "    choices=$(_lnt_analyze_choices \"${COMP_WORDS[*]:1:COMP_CWORD-1}\" \"$2\")\n"
             "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$2\")\n"
             "}\n\ncomplete -o default -F _lnt_analyze lnt-analyze\n");
}

static void write_zsh(GString *out)
{
    g_string_append(out, "#compdef lnt-analyze\n\n");
    put_choices(out);
    g_string_append(out, "local choices=\"$(_lnt_analyze_choices \"${words[2,CURRENT-1]}\" "
                         "\"${words[CURRENT]}\")\"\n"
                         "compadd -- ${=choices} || _files\n");
}

/* Saves `text` and empties it. */
static void save(const char *folder, const char *name, GString *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(parent, 0777);
    if (!g_file_set_contents_full(path, text->str, (gssize)text->len,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error)) {
        lnt_cli_complain(error);
        exit(EXIT_FAILURE);
    }
    g_string_truncate(text, 0);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    g_autoptr(GString) text = g_string_new(NULL);
    const LntCommand *const *command = lnt_commands;
    do { /* the NULL at the end stands for the program */
        g_autofree char *page = page_name(*command);
        g_autofree char *name = g_strdup_printf("man1/%s.1", page);
        write_man(*command, text);
        save(argv[1], name, text);
    } while (*command++);
    write_bash(text);
    save(argv[1], "lnt-analyze.bash", text);
    write_zsh(text);
    save(argv[1], "_lnt-analyze", text);
    write_markdown(text);
    save(argv[1], "commands.md", text);
    return EXIT_SUCCESS;
}
