/* Finds the command, parses its options, runs it and picks the exit status. */
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "analysis/stats/statistics.h"
#include "cli/help.h"
#include "cli/options.h"
#include "os/sink.h"
#include "store/store.h"

static bool has_option(char **argv, const char *option)
{
    for (char **word = argv + 1; *word && !g_str_equal(*word, "--"); word++) {
        if (g_str_equal(*word, option))
            return true;
    }
    return false;
}

static void remove_words(char **words, guint count)
{
    for (guint i = 0; i < count; i++)
        g_free(words[i]);
    memmove(words, words + count, (g_strv_length(words + count) + 1) * sizeof *words);
}

/* The first word that is neither a global option nor its value. */
static char **command_word(char **argv, const GArray *global)
{
    char **word = argv + 1;
    for (guint i = 0; *word && i < global->len;) {
        g_autofree char *name = g_strconcat("--", g_array_index(global, LntOption, i++).name, NULL);
        if (!g_str_has_prefix(*word, name) || !strchr("=", (*word)[strlen(name)]))
            continue;
        word += g_str_equal(*word, name) && word[1] ? 2 : 1;
        i = 0;
    }
    return word;
}

static const LntCommand *find_command(const char *name)
{
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        if (g_str_equal((*command)->name, name))
            return *command;
    }
    return NULL;
}

static bool is_family(const char *word)
{
    for (const LntCommand *const *command = lnt_commands; *command; command++) {
        if (lnt_command_is_in(*command, word))
            return true;
    }
    return false;
}

static bool is_name(const char *word)
{
    return word && word[0] != '-';
}

/* Removes the command's name from the words. A family with no second word means its `list`. */
static const LntCommand *take_command(char **words, GError **error)
{
    if (!is_name(words[0]))
        return find_command("report");
    bool family = is_family(words[0]), second = family && is_name(words[1]);
    g_autofree char *name =
        family ? g_strjoin(" ", words[0], second ? words[1] : "list", NULL) : g_strdup(words[0]);
    const LntCommand *command = find_command(name);
    if (!command && family && !second)
        return lnt_fail_null(error,
                             "'%s' needs a second word" LNT_HINT "see 'lnt-analyze %s --help'",
                             words[0], words[0]);
    if (!command && g_file_test(name, G_FILE_TEST_EXISTS))
        return lnt_fail_null(error,
                             "'%s' is a path, not a command" LNT_HINT
                             "put 'report' before it for its newest run, or 'replay' for all",
                             name);
    if (!command)
        return lnt_fail_null(error, "there is no command '%s'" LNT_HINT "see 'lnt-analyze --help'",
                             name);
    remove_words(words, second ? 2 : 1);
    return command;
}

static bool help(char **words, LntCli *cli, GError **error)
{
    if (!is_name(words[0]) || (is_family(words[0]) && !is_name(words[1]))) {
        lnt_help_overview(is_name(words[0]) ? words[0] : NULL, cli->out.text);
        return true;
    }
    const LntCommand *command = take_command(words, error);
    if (command)
        lnt_help_command(command, cli->out.text);
    return command;
}

/* Whether a synopsis such as "TEST [PATH...]" allows this many arguments. Only its last word may be
 * optional or repeated. */
static bool allows(const char *synopsis, guint count)
{
    g_auto(GStrv) words = g_strsplit(synopsis, " ", -1);
    guint named = g_strv_length(words), needed = strchr(synopsis, '[') ? named - 1 : named;
    return count >= needed && (count <= named || strstr(synopsis, "..."));
}

static bool parse(const LntCommand *command, GArray *options, char ***argv, LntCli *cli,
                  GError **error)
{
    g_autoptr(GArray) own = lnt_options_of(command, cli);
    g_array_append_vals(options, own->data, own->len);
    g_autoptr(GError) cause = NULL;
    if (!lnt_options_parse(options, argv, &cause))
        return cause->domain != G_OPTION_ERROR
                   ? lnt_fail(error, "%s", cause->message)
                   : lnt_fail(error, "%c%s" LNT_HINT "see 'lnt-analyze %s --help'",
                              g_ascii_tolower(cause->message[0]), cause->message + 1,
                              command->name);
    /* GOption leaves "--" in when a word after it starts with a dash. */
    for (char **word = *argv + 1; *word; word++) {
        if (g_str_equal(*word, "--")) {
            remove_words(word, 1);
            break;
        }
    }
    cli->args = (const char *const *)*argv + 1;
    cli->n_args = g_strv_length(*argv + 1);
    cli->variant = command->variant;
    if (!allows(command->arguments ? command->arguments : "", cli->n_args))
        return lnt_fail(error, "'%s' takes %s" LNT_HINT "see 'lnt-analyze %s --help'",
                        command->name, command->arguments ? command->arguments : "no arguments",
                        command->name);
    return lnt_options_choose_format(command, cli, error);
}

static bool spares_the_input(const LntCli *cli, GError **error)
{
    struct stat output, input;
    if (!cli->output || stat(cli->output, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (guint i = 0; i < cli->n_args; i++) {
        if (stat(cli->args[i], &input) == 0 && input.st_dev == output.st_dev &&
            input.st_ino == output.st_ino)
            return lnt_fail(error, "--output would overwrite the input '%s'", cli->args[i]);
    }
    return true;
}

static bool open_output(LntCli *cli, GError **error)
{
    if (!spares_the_input(cli, error) || !lnt_cli_redirect(cli, cli->output, error))
        return false;
    const char *no_colour = g_getenv("NO_COLOR");
    cli->out.columns = lnt_sink_columns(cli->sink);
    cli->out.colour = cli->out.columns > 0 && !(no_colour && *no_colour) &&
                      g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return true;
}

static bool dispatch(char ***argv, LntCli *cli, GError **error)
{
    g_autoptr(GArray) options = lnt_options_of(NULL, cli);
    char **words = command_word(*argv, options);
    if (g_strcmp0(*words, "--version") == 0) {
        g_string_printf(cli->out.text, "lnt-analyze %s (store format %d)\n", LNT_VERSION,
                        LNT_STORE_FORMAT);
        return open_output(cli, error);
    }
    bool help_word = g_strcmp0(*words, "help") == 0;
    if (help_word || has_option(*argv, "--help") || has_option(*argv, "-h"))
        return open_output(cli, error) && help(words + help_word, cli, error);
    const LntCommand *command = take_command(words, error);
    return command && parse(command, options, argv, cli, error) && open_output(cli, error) &&
           command->run(cli, error);
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we run. */
static void let_the_write_fail(G_GNUC_UNUSED int number)
{
}

/* Fresh pages would cost a third of a nightly report's time. So freed memory is kept for reuse, and
 * Linux is asked for huge pages in the first part of the heap. */
static void spare_page_faults(void)
{
#ifdef M_MMAP_THRESHOLD
    enum { LARGE_BLOCK = 16 << 20, HUGE_PAGE = 2 << 20, FIRST_PART = 6 * HUGE_PAGE };
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE_BLOCK);
    g_autofree char *part = g_malloc(FIRST_PART + HUGE_PAGE);
    madvise(part + -(guintptr)part % HUGE_PAGE, FIRST_PART, MADV_HUGEPAGE);
#endif
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    signal(SIGPIPE, let_the_write_fail);
    signal(SIGXFSZ, let_the_write_fail);
    spare_page_faults();
    lnt_statistics_init();
    lnt_cli_start_clock();

    static LntCli cli; /* GOption's strings live as long as the process */
    cli.out.text = g_string_new(NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    bool done = dispatch(&words, &cli, &error);
    lnt_engine_free(cli.engine);
    done = done && lnt_cli_flush(&cli, &error) && lnt_sink_commit(cli.sink, &error);
    if (!done && !lnt_sink_is_closed(cli.sink)) {
        lnt_cli_complain(error);
        cli.status = LNT_EXIT_ERROR;
    }
    lnt_sink_free(cli.sink);
    g_clear_error(&cli.write_error);
    return cli.status;
}
