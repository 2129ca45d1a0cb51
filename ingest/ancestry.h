/* The order of git hashes. */
#pragma once

#include "model/history.h"

/* Runs git in `repository` and returns the ranks that lnt_history_sort takes, for those of the
 * history's revisions, short or long, that the repository knows. */
GHashTable *lnt_ancestry_ranks(const char *repository, const LntHistory *history, GError **error);
