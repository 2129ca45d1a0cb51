/* The revisions that a bisection walks. */
#pragma once

#include "model/error.h"

/* The names from `good` to `bad`, both included. Two numbers, such as 1040 or r1040, stand for all
 * between them, unless git knows both. Anything else is taken from the first-parent line of the git
 * repository, which is the current folder's if `repository` is NULL. */
GStrv lnt_revisions_between(const char *repository, const char *good, const char *bad,
                            GError **error);

/* The author and subject of a commit, or NULL if it is none. */
char *lnt_revision_describe(const char *repository, const char *revision);
