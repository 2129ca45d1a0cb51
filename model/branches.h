/* Keeps branches apart by the names that result files give them, where no repository does so. */
#pragma once

#include "model/history.h"

/* Whether it is "main", "master" or "trunk", or names no branch, as "" and "HEAD" do. */
bool lnt_branch_is_default(const char *name);

/* Takes the runs of other branches off the main line of a sorted history. Each follows the run
 * before it on its branch, and the first follows the main line's run before it.
 *
 * The main line has the runs that name no branch, and those of `wanted`, which may be NULL. If no
 * run is of `wanted`, it has those of the default branch or, where there is no such run or the
 * machine has left it, those of the branch with the most runs. */
void lnt_history_follow_branches(LntHistory *history, const char *wanted);
