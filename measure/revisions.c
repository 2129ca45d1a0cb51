#include "measure/revisions.h"

#include <string.h>

#include "os/git.h"

enum { MOST_NUMBERS = 1000000, SHORTEST_GIT_HASH = 7 };

static bool fail_order(const char *good, const char *bad, GError **error)
{
    return lnt_fail(error, "--good '%s' does not come before --bad '%s'", good, bad);
}

static GStrv list_commits(const char *repository, const char *good, const char *bad, GError **error)
{
    if (!lnt_git_is_ancestor(repository, good, bad)) {
        fail_order(good, bad, error);
        return NULL;
    }
    g_auto(GStrv) commits = lnt_git_first_parent_line(repository, good, bad, error);
    if (commits && !commits[1])
        return lnt_fail_null(error,
                             "--good '%s' is on a branch that was merged" LNT_HINT
                             "give a commit of the main line, or one of that branch as --bad",
                             good);
    return g_steal_pointer(&commits);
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
        g_autofree char *from = lnt_git_find_commit(repository, good, why);
        g_autofree char *to = from ? lnt_git_find_commit(repository, bad, why) : NULL;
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
    return strlen(revision) < SHORTEST_GIT_HASH ? NULL : lnt_git_describe(repository, revision);
}
