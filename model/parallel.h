/* Spreads the rounds of a loop over the processor's cores.
 *
 * A round may write only what belongs to its own index. Results are then the same for any number of
 * threads, and sums over the rounds are taken in order afterwards. */
#pragma once

#include <glib.h>

/* Threads that help with every lnt_parallel_for while they exist. There is one set at a time. */
typedef struct LntHelpers LntHelpers;

/* The number of cores that this process may use. */
guint lnt_count_cores(void);

/* `n_threads` includes the caller's. NULL, which is as good, where that leaves no helper. */
LntHelpers *lnt_helpers_start(guint n_threads);
void lnt_helpers_stop(LntHelpers *helpers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntHelpers, lnt_helpers_stop)

/* Does the rounds from `first` up to `end`. */
typedef void (*LntRounds)(gpointer data, size_t first, size_t end);

/* Does `count` rounds in parts of `part` each, and returns when all are done. The caller does the
 * first part, and all that no helper has taken, so a busy machine slows it little. Loops may nest.
 */
void lnt_parallel_for(size_t count, size_t part, LntRounds rounds, gpointer data);

/* The same for a few long rounds, each of which is a part. It starts its own helpers unless there
 * are some. */
void lnt_parallel_tasks(size_t count, LntRounds rounds, gpointer data);
