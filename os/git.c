#include "os/git.h"

#include <string.h>

#include "os/process.h"

/* What a hash or a tag is made of. Anything else could mean something to git, as ":/text" does. */
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/+-"

/* The lines that git prints for `input`. `arguments` ends with NULL. */
static GStrv git_lines(const char *repository, const char **arguments, const char *input,
                       GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", repository ? repository : ".", NULL);
    g_strv_builder_addv(builder, arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    /* A partial clone would ask its remote about every hash that it lacks. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GIT_NO_LAZY_FETCH", "1", TRUE);
    /* In a hook, this names the hook's repository, and would overrule -C. */
    environment = g_environ_unsetenv(environment, "GIT_DIR");

    g_autoptr(GBytes) bytes = g_bytes_new_static(input, strlen(input));
    g_autoptr(GString) output = g_string_new(NULL), messages = g_string_new(NULL);
    LntProcessOptions options = {.package = "git",
                                 .environment = environment,
                                 .input = bytes,
                                 .output = output,
                                 .messages = messages,
                                 .closes_files = true};
    LntProcessResult result;
    if (!lnt_process_run((const char *const *)argv, &options, &result, error))
        return NULL;
    if (result.status != 0)
        return lnt_fail_null(error, "git says: %s", g_strchomp(messages->str));
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_strsplit(output->str, "\n", -1);
}

static char *git_first_line(const char *repository, const char **arguments, GError **error)
{
    g_auto(GStrv) lines = git_lines(repository, arguments, "", error);
    return lines ? g_strdup(lines[0]) : NULL;
}

/* A line for each run: the full hash of its commit or, if git does not know the revision, a remark
 * such as "NAME missing", which has a space in it. */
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
    const char *arguments[] = {"cat-file", "--batch-check=%(objectname)", NULL};
    return git_lines(repository, arguments, questions->str, error);
}

/* The known commits and all their ancestors, with parents before their children. */
static char **list_ancestors(const char *repository, char **commits, GError **error)
{
    g_autoptr(GString) tips = g_string_new(NULL);
    for (; *commits; commits++) {
        if (**commits && !strchr(*commits, ' '))
            g_string_append_printf(tips, "%s\n", *commits);
    }
    if (tips->len == 0)
        return g_new0(char *, 1);
    const char *arguments[] = {"rev-list", "--topo-order", "--reverse", "--stdin", NULL};
    return git_lines(repository, arguments, tips->str, error);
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

char *lnt_git_find_commit(const char *repository, const char *name, GError **error)
{
    g_autofree char *commit = g_strconcat(name, "^{commit}", NULL);
    const char *arguments[] = {"rev-parse", "--verify", "--end-of-options", commit, NULL};
    g_autoptr(GError) cause = NULL;
    char *found = git_first_line(repository, arguments, &cause);
    if (cause)
        (void)lnt_fail(
            error, "cannot find revision '%s' in '%s': %s%s", name, repository ? repository : ".",
            cause->message,
            strstr(cause->message, LNT_HINT) ? "" : LNT_HINT "give the repository with --repo");
    return found;
}

bool lnt_git_is_ancestor(const char *repository, const char *ancestor, const char *commit)
{
    const char *arguments[] = {"merge-base", ancestor, commit, NULL};
    g_autofree char *base = git_first_line(repository, arguments, NULL);
    return g_strcmp0(base, ancestor) == 0 && !g_str_equal(ancestor, commit);
}

GStrv lnt_git_first_parent_line(const char *repository, const char *first, const char *last,
                                GError **error)
{
    g_autofree char *range = g_strconcat(first, "..", last, NULL);
    const char *arguments[] = {"rev-list", "--first-parent", "--ancestry-path", "--reverse", range,
                               NULL};
    g_auto(GStrv) later = git_lines(repository, arguments, "", error);
    if (!later)
        return NULL;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, first);
    g_strv_builder_addv(all, (const char **)later);
    return g_strv_builder_end(all);
}

char *lnt_git_describe(const char *repository, const char *revision)
{
    const char *arguments[] = {
        "log", "-1", "--no-show-signature", "--format=%an: %s", "--end-of-options", revision,
        "--",  NULL};
    return git_first_line(repository, arguments, NULL);
}
