/* The one ordering of a machine's runs. */
#pragma once

#include "model/history.h"

/* Whether every revision is a number or a dotted version, such as 9990, r9990 or v1.10. */
bool lnt_history_is_numbered(const LntHistory *history);

/* Sorts the runs and sets history->order: as numbers where all revisions are numbers; else by
 * `ranks` (revision -> place in the git history, from 1, oldest first; may be NULL); else by time.
 * A run that lacks a rank follows the run before it in time, and one that lacks a time follows
 * all that arrived before it. */
void lnt_history_sort(LntHistory *history, GHashTable *ranks);

/* "number", "ancestry", "time", "file name" or "arrival". */
const char *lnt_order_name(LntOrder order);
