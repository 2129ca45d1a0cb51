/* What we ask of git. `repository` is a folder, or NULL for the current one. */
#pragma once

#include "model/history.h"

/* The ranks that lnt_history_sort takes, for those of the history's revisions, short or long, that
 * the repository knows. */
GHashTable *lnt_ancestry_ranks(const char *repository, const LntHistory *history, GError **error);

/* The full hash of the commit that a branch, a tag or a short hash names. */
char *lnt_git_find_commit(const char *repository, const char *name, GError **error);

/* Both are full hashes. A commit is not its own ancestor. */
bool lnt_git_is_ancestor(const char *repository, const char *ancestor, const char *commit);

/* `first`, and then those commits of the first-parent line of `last` that descend from it, oldest
 * first. Both are full hashes. */
GStrv lnt_git_first_parent_line(const char *repository, const char *first, const char *last,
                                GError **error);

/* The author and subject of a commit, or NULL if `revision` names none. */
char *lnt_git_describe(const char *repository, const char *revision);
