#include "measure/revisions.h"

#include <string.h>

#include "ingest/git.h"

enum { MOST_NUMBERS = 1000000, SHORTEST_GIT_HASH = 7 };

/* The lines that git prints, and an empty one. `words` ends with NULL. */
static GStrv git(const char *repository, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", repository ? repository : ".", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    return lnt_git_run((const char *const *)command, "", error);
}

static char *git_line(const char *repository, const char *const *words, GError **error)
{
    g_auto(GStrv) lines = git(repository, words, error);
    return lines ? g_strdup(lines[0]) : NULL;
}

static char *find_commit(const char *repository, const char *name, GError **error)
{
    g_autofree char *commit = g_strconcat(name, "^{commit}", NULL);
    g_autoptr(GError) cause = NULL;
    char *found = git_line(
        repository, (const char *[]){"rev-parse", "--verify", "--end-of-options", commit, NULL},
        &cause);
    if (cause)
        (void)lnt_fail(
            error, "cannot find revision '%s' in '%s': %s%s", name, repository ? repository : ".",
            cause->message,
            strstr(cause->message, LNT_HINT) ? "" : LNT_HINT "give the repository with --repo");
    return found;
}

static bool fail_order(const char *good, const char *bad, GError **error)
{
    return lnt_fail(error, "--good '%s' does not come before --bad '%s'", good, bad);
}

static GStrv list_commits(const char *repository, const char *good, const char *bad, GError **error)
{
    g_autofree char *range = g_strconcat(good, "..", bad, NULL);
    g_autofree char *base =
        git_line(repository, (const char *[]){"merge-base", good, bad, NULL}, NULL);
    if (g_strcmp0(base, good) != 0 || g_str_equal(good, bad)) {
        fail_order(good, bad, error);
        return NULL;
    }
    g_auto(GStrv) later = git(
        repository,
        (const char *[]){"rev-list", "--first-parent", "--ancestry-path", "--reverse", range, NULL},
        error);
    if (!later)
        return NULL;
    if (!*later)
        return lnt_fail_null(error,
                             "--good '%s' is on a branch that was merged" LNT_HINT
                             "give a commit of the main line, or one of that branch as --bad",
                             good);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, good);
    for (char **commit = later; **commit; commit++)
        g_strv_builder_add(all, *commit);
    return g_strv_builder_end(all);
}

static bool read_number(const char *name, guint64 *number)
{
    return g_ascii_string_to_unsigned(name + (*name == 'r'), 10, 0, G_MAXINT64, number, NULL);
}

static GStrv list_numbers(const char *good, guint64 first, guint64 last)
{
    bool prefixed = *good == 'r';
    int width = (int)strlen(good + prefixed);
    GStrv names = g_new0(char *, last - first + 2);
    for (guint64 i = 0; i <= last - first; i++)
        names[i] = g_strdup_printf("%s%0*" G_GUINT64_FORMAT, prefixed ? "r" : "", width, first + i);
    return names;
}

GStrv lnt_revisions_between(const char *repository, const char *good, const char *bad,
                            GError **error)
{
    guint64 first = 0, last = 0;
    bool numbered = read_number(good, &first) && read_number(bad, &last);
    /* git would take 1040 for the start of some commit's hash. */
    if (!numbered || MIN(strlen(good), strlen(bad)) >= SHORTEST_GIT_HASH) {
        GError **why = numbered ? NULL : error;
        g_autofree char *from = find_commit(repository, good, why);
        g_autofree char *to = from ? find_commit(repository, bad, why) : NULL;
        if (to || !numbered)
            return to ? list_commits(repository, from, to, error) : NULL;
    }
    if (first >= last)
        fail_order(good, bad, error);
    else if (last - first > MOST_NUMBERS)
        (void)lnt_fail(error, "there are more than %d revisions from '%s' to '%s'", MOST_NUMBERS,
                       good, bad);
    else
        return list_numbers(good, first, last);
    return NULL;
}

char *lnt_revision_describe(const char *repository, const char *revision)
{
    if (strlen(revision) < SHORTEST_GIT_HASH)
        return NULL;
    return git_line(repository,
                    (const char *[]){"log", "-1", "--no-show-signature", "--format=%an: %s",
                                     "--end-of-options", revision, "--", NULL},
                    NULL);
}
