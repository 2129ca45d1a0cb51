/* Makes stacks of a profile that has only each line's own cost and each call's inclusive cost.
 *
 * Such a profile does not say through which callers a cost arose. So each cost is divided among the
 * calls of its function in proportion, as gprof does, and so on up to the outermost function. Each
 * line and each call gets exactly its own count, so a function's inclusive count is exact too. The
 * exception is a function on a cycle of calls, which loses the cost that goes round the cycle. */
#pragma once

#include "profile/stacks.h"

typedef struct LntCallGraph LntCallGraph;

/* A function in one context, such as one level of a recursion. */
typedef struct LntCallNode LntCallNode;

/* A line that has costs or makes calls. */
typedef struct {
    LntCallNode *node;
    const char *file; /* interned, or NULL */
    guint number;
} LntCallLine;

/* Borrows the profile. */
LntCallGraph *lnt_call_graph_new(LntProfile *profile);
void lnt_call_graph_free(LntCallGraph *graph);

/* `entry_file` is the interned file of the function's first instruction, or NULL if that is
 * unknown. The graph owns the node. */
LntCallNode *lnt_call_graph_add_node(LntCallGraph *graph, LntFunction *function,
                                     const char *entry_file);

/* Adds an exact count to a line, and to the tallies of its function and of the profile. */
void lnt_call_graph_add_cost(LntCallGraph *graph, LntCallLine line, guint event, double count);

/* Adds the inclusive count of calls from a line. */
void lnt_call_node_add_call(LntCallNode *callee, LntCallLine line, guint event, double count);

/* Records the stacks in the profile. Their counts are whole numbers. It may be called only once. */
void lnt_call_graph_finish(LntCallGraph *graph);
