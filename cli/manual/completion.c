/* Completion for bash and zsh. Both scripts are the same table and a few lines of their own. */
#include "manual.h"
#include "report/report.h"

static void put_options(const LntCommand *command, GString *out)
{
    g_autoptr(GArray) options = manual_options(command);
    LNT_FOR_EACH (const GOptionEntry, entry, options)
        g_string_append_printf(out, " --%s", entry->long_name);
}

/* A shell function that, given the words so far and the word at the cursor, prints what may stand
 * there. It prints nothing where a file may. */
static void put_choices(GString *out)
{
    g_string_append(out, "_lnt_analyze_choices() {\n"
                         "    local typed=\" $1 \" current=$2 options=\"--help");
    put_options(NULL, out);
    g_string_append(out, "\" formats='' names=''\n    case $typed in\n");
    g_autoptr(GString) first_words = g_string_new(" ");
    g_autoptr(GString) families = g_string_new(NULL);
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        g_string_append_printf(out, "    *' %s '*) options+='", (*command)->name);
        put_options(*command, out);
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

void manual_write_bash(GString *out)
{
    put_choices(out);
    g_string_append(
        out, "_lnt_analyze() {\n"
             "    local choices\n"
             "    choices=$(_lnt_analyze_choices \"${COMP_WORDS[*]:1:COMP_CWORD-1}\" \"$2\")\n"
             "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$2\")\n"
             "}\n\ncomplete -o default -F _lnt_analyze lnt-analyze\n");
}

void manual_write_zsh(GString *out)
{
    g_string_append(out, "#compdef lnt-analyze\n\n");
    put_choices(out);
    g_string_append(out, "local choices=\"$(_lnt_analyze_choices \"${words[2,CURRENT-1]}\" "
                         "\"${words[CURRENT]}\")\"\n"
                         "compadd -- ${=choices} || _files\n");
}
