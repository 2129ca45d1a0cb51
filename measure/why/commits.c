#include "measure/why/commits.h"

#include <string.h>

#include "os/git.h"

/* These options undo whatever the user has configured for reading diffs. */
#define PATCH_OPTIONS                                                                              \
    "--unified=0", "--inter-hunk-context=0", "--no-prefix", "--no-color", "--no-ext-diff",         \
        "--no-textconv", "--no-relative", "--find-renames", "--submodule=short"

static GString *ask_git(const char *repository, const char **arguments, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    return lnt_git_run(repository, arguments, "", (LntProcessOptions){.output = output}, error)
               ? g_steal_pointer(&output)
               : NULL;
}

GArray *lnt_commits_patch(const char *repository, const char *from, const char *to)
{
    const char *arguments[] = {"diff", PATCH_OPTIONS, "--end-of-options", from, to, "--", NULL};
    g_autoptr(GString) text = repository ? ask_git(repository, arguments, NULL) : NULL;
    return text ? lnt_patch_parse(text->str) : NULL;
}

static void clear_commit(gpointer data)
{
    LntSuspectCommit *commit = data;
    g_free(commit->revision);
    g_free(commit->author);
    g_free(commit->subject);
}

static int likeliest_first(gconstpointer a, gconstpointer b)
{
    const LntSuspectCommit *left = a, *right = b;
    int order = LNT_COMPARE(right->is_culprit, left->is_culprit);
    return order ? order : LNT_COMPARE(right->score, left->score);
}

GArray *lnt_commits_rank(const char *repository, const char *good, const char *bad,
                         const GArray *functions, const char *culprit, GError **error)
{
    enum { HASH, AUTHOR, SUBJECT, PATCH, PARTS };
    g_autofree char *range = g_strconcat(good, "..", bad, NULL);
    const char *arguments[] = {"log",
                               "--first-parent",
                               "--diff-merges=first-parent",
                               "--patch",
                               PATCH_OPTIONS,
                               "--no-show-signature",
                               "--format=%x00%H%n%an%n%s",
                               "--end-of-options",
                               range,
                               "--",
                               NULL};
    g_autoptr(GString) log = ask_git(repository, arguments, error);
    if (!log)
        return NULL;
    g_autoptr(GArray) none = lnt_array_new(LntGuilt);
    g_autoptr(GArray) places = lnt_guilt_places(functions ? functions : none);
    GArray *commits = lnt_array_new_full(LntSuspectCommit, clear_commit);
    /* The newest comes first, as the scoring needs. */
    for (const char *at = log->str + 1; at < log->str + log->len; at += strlen(at) + 1) {
        g_auto(GStrv) parts = g_strsplit(at, "\n", PARTS);
        if (g_strv_length(parts) < PARTS)
            continue;
        g_autoptr(GArray) patch = lnt_patch_parse(parts[PATCH]);
        LntSuspectCommit commit = {g_strdup(parts[HASH]), g_utf8_make_valid(parts[AUTHOR], -1),
                                   g_utf8_make_valid(parts[SUBJECT], -1),
                                   lnt_guilt_score_commit(places, patch),
                                   g_strcmp0(parts[HASH], culprit) == 0};
        g_array_append_val(commits, commit);
    }
    g_array_sort(commits, likeliest_first);
    return commits;
}
