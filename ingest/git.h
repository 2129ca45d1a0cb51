/* Running git. */
#pragma once

#include "model/error.h"

/* Returns the lines that git prints when given `input`, which may be "". The last is what follows
 * the final line end, so it is empty. `words` starts with "git" and ends with NULL. */
char **lnt_git_run(const char *const *words, const char *input, GError **error);
