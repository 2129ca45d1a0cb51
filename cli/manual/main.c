/* write-manual FOLDER */
#include <stdlib.h>

#include "cli/options.h"
#include "manual.h"

GArray *manual_options(const LntCommand *command)
{
    static LntCli unused;
    return command ? lnt_options_of(command, &unused) : lnt_options_global(&unused);
}

char *manual_page_name(const LntCommand *command)
{
    if (!command)
        return g_strdup("lnt-analyze");
    return g_strdelimit(g_strconcat("lnt-analyze-", command->name, NULL), " ", '-');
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
        g_autofree char *page = manual_page_name(*command);
        g_autofree char *name = g_strdup_printf("man1/%s.1", page);
        manual_write_man(*command, text);
        save(argv[1], name, text);
    } while (*command++);
    manual_write_bash(text);
    save(argv[1], "lnt-analyze.bash", text);
    manual_write_zsh(text);
    save(argv[1], "_lnt-analyze", text);
    manual_write_markdown(text);
    save(argv[1], "commands.md", text);
    return EXIT_SUCCESS;
}
