#include "ingest/ancestry.h"

#include <string.h>

#include "ingest/git.h"

/* What a hash or a tag is made of. Anything else could mean something to git, as ":/text" does. */
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/+-"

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
    return lnt_git_run(words, questions->str, error);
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
    return lnt_git_run(words, tips->str, error);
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
