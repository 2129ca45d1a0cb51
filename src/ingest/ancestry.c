#include "ingest/ancestry.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* What a hash or a tag is made of. Anything else could mean something to git, as ":/text" does. */
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/+-"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static void read_from(gpointer descriptor)
{
    dup2(GPOINTER_TO_INT(descriptor), STDIN_FILENO);
}

/* Returns the lines that git prints when given `input`. */
static char **run_git(const char *const *words, const GString *input, GError **error)
{
    g_autofree char *program = g_find_program_in_path(words[0]);
    if (!program)
        return lnt_fail_null(error,
                             "'git' is not installed" LNT_HINT "it is in Debian's package git");
    g_autoptr(FILE) file = tmpfile();
    if (!file || fputs(input->str, file) < 0 || fseek(file, 0, SEEK_SET) != 0)
        return lnt_fail_null(error, "cannot write a temporary file: %s", g_strerror(errno));
    /* A partial clone would ask its remote about every hash that it lacks. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GIT_NO_LAZY_FETCH", "1", TRUE);
    /* In a hook, this names the hook's repository, and would overrule -C. */
    environment = g_environ_unsetenv(environment, "GIT_DIR");
    g_autofree char *output = NULL, *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)words, environment, G_SPAWN_SEARCH_PATH, read_from,
                      GINT_TO_POINTER(fileno(file)), &output, &complaint, &status, error))
        return NULL;
    if (status != 0)
        return lnt_fail_null(error, "git says: %s", g_strchomp(complaint));
    return g_strsplit(output, "\n", -1);
}

/* A line for each run: the full hash of its commit, or a remark, which has a space in it. */
static char **find_commits(const char *repository, const LntHistory *history, GError **error)
{
    g_autoptr(GString) questions = g_string_new(NULL);
    for (LntPosition i = 0; i < history->runs->len; i++) {
        const char *revision = lnt_history_revision(history, i);
        bool askable = lnt_history_run(history, i)->naming == LNT_NAMED_BY_INPUT &&
                       !revision[strspn(revision, NAME_CHARACTERS)];
        size_t length =
            strlen(revision) - (g_str_has_suffix(revision, "-dirty") ? strlen("-dirty") : 0);
        g_string_append_printf(questions, "%.*s^{commit}\n", askable ? (int)length : 0, revision);
    }
    const char *words[] = {"git", "-C", repository, "cat-file", "--batch-check=%(objectname)",
                           NULL};
    return run_git(words, questions, error);
}

/* Parents before children, which on a branch's first-parent line is that line's order. */
static char **list_ancestors(const char *repository, char **commits, GError **error)
{
    g_autoptr(GString) tips = g_string_new(NULL);
    for (; *commits; commits++) {
        if (**commits && !strchr(*commits, ' '))
            g_string_append_printf(tips, "%s\n", *commits);
    }
    if (tips->len == 0)
        return g_new0(char *, 1);
    const char *words[] = {"git",          "-C",        repository, "rev-list",
                           "--topo-order", "--reverse", "--stdin",  NULL};
    return run_git(words, tips, error);
}

GHashTable *lnt_ancestry_ranks(const char *repository, const LntHistory *history, GError **error)
{
    g_auto(GStrv) commits = find_commits(repository, history, error);
    g_auto(GStrv) ancestors = commits ? list_ancestors(repository, commits, error) : NULL;
    if (!ancestors) {
        g_prefix_error(error, "cannot order revisions by repository '%s': ", repository);
        return NULL;
    }
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; ancestors[i]; i++)
        g_hash_table_insert(places, ancestors[i], GUINT_TO_POINTER(i + 1));
    GHashTable *ranks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (LntPosition i = 0; i < history->runs->len && commits[i]; i++) {
        gpointer rank = g_hash_table_lookup(places, commits[i]);
        if (rank)
            g_hash_table_insert(ranks, g_strdup(lnt_history_revision(history, i)), rank);
    }
    return ranks;
}
