/* Arranges a machine's runs by the ancestry of their commits: into a main line, and branches that
 * fork from it. Every run then follows only runs of its own ancestors. docs/internals/store.md has
 * the rules as a user sees them. */
#pragma once

#include "model/history.h"

typedef struct {
    gint64 time;                   /* of the commit, in seconds */
    guint first_parent, n_parents; /* its part of the graph's `parents` */
    bool on_other_branch; /* in a shallow clone: only another branch than the default has it */
} LntCommit;

/* Some commits and all their ancestors. A commit is named by its index, and follows its parents. */
typedef struct {
    GArray *commits;      /* LntCommit */
    GArray *parents;      /* guint */
    GHashTable *indexes;  /* full hash -> index + 1 */
    GArray *tips;         /* guint: the default branch, as it is here and on its remote */
    bool tips_are_chosen; /* the user has named that branch */
    bool is_shallow;
    GStringChunk *text;
} LntCommitGraph;

LntCommitGraph *lnt_commit_graph_new(void);
void lnt_commit_graph_free(LntCommitGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LntCommitGraph, lnt_commit_graph_free)

/* LNT_NO_COMMIT if the graph lacks the hash, and for NULL. */
#define LNT_NO_COMMIT G_MAXUINT
guint lnt_commit_graph_find(const LntCommitGraph *graph, const char *hash);

/* The commit that a trial run is of, and where in the history it belongs. */
typedef struct {
    const char *commit; /* a full hash that is in the graph; or NULL */
    bool placed;        /* set if the graph tells what the commit follows */
    bool on_main_line;  /* set if it is a commit of the main line, with a run or without */
    const LntRun *base; /* set to the run that it then follows; NULL if no ancestor has a run */
} LntTrialPlace;

/* Whether a machine has moved to another branch, which then becomes its main line: that has had ten
 * runs or more since the last one on the trunk, and over twice as many as the trunk has. */
bool lnt_has_left_trunk(guint runs_since, guint trunk_runs);

/* Reorders a sorted history whose runs have their `commit`, and sets each run's `place` and
 * `previous`. A run that the graph cannot place stays on the main line, after the runs of that line
 * that are before it now, unless it is a hash that cannot be of that line. Fails if a shallow clone
 * shows that to be wrong. `trial` may be NULL. */
bool lnt_history_follow_ancestry(LntHistory *history, const LntCommitGraph *graph,
                                 LntTrialPlace *trial, GError **error);
