/* One pass over the commits, parents first, finds the nearest run behind each of them. That makes a
 * tree of the runs. The main line is the path through it that ends at the newest run on the trunk,
 * which is the line of first parents of the default branch. */
#include "model/ancestry.h"

#include <string.h>

#include "model/order.h"
#include "model/revision.h"

bool lnt_has_left_trunk(guint runs_since, guint trunk_runs)
{
    const guint fewest = 10;
    return runs_since >= fewest && runs_since > 2 * trunk_runs;
}

/* What is known of a commit. */
typedef struct {
    LntRun *clean, *dirty; /* its own runs, without and with changes that were not committed */
    LntRun *nearest;       /* the last run of the line that leads to it, its own included */
    guint depth;           /* the number of runs on that line */
    guint recent;          /* those of them that arrived after all runs of the trunk */
    bool on_trunk;
    bool joins_trunk;     /* it or one of its ancestors is on the trunk */
    bool after_trunk_run; /* it is on the trunk, and so is `nearest` */
} Node;

typedef struct {
    const LntCommitGraph *graph;
    Node *nodes;
    guint tip; /* of the trunk, or LNT_NO_COMMIT */
    guint n_trunk_runs, last_trunk_arrival;
} Tree;

LntCommitGraph *lnt_commit_graph_new(void)
{
    LntCommitGraph *graph = g_new(LntCommitGraph, 1);
    *graph = (LntCommitGraph){.commits = lnt_array_new(LntCommit),
                              .parents = lnt_array_new(guint),
                              .indexes = g_hash_table_new(g_str_hash, g_str_equal),
                              .tips = lnt_array_new(guint),
                              .text = g_string_chunk_new(65536)};
    return graph;
}

void lnt_commit_graph_free(LntCommitGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->commits);
    g_array_unref(graph->parents);
    g_hash_table_unref(graph->indexes);
    g_array_unref(graph->tips);
    g_string_chunk_free(graph->text);
    g_free(graph);
}

guint lnt_commit_graph_find(const LntCommitGraph *graph, const char *hash)
{
    guint found = hash ? GPOINTER_TO_UINT(g_hash_table_lookup(graph->indexes, hash)) : 0;
    return found ? found - 1 : LNT_NO_COMMIT;
}

static const LntCommit *commit_at(const LntCommitGraph *graph, guint index)
{
    return &g_array_index(graph->commits, LntCommit, index);
}

/* LNT_NO_COMMIT if the commit has no more than `n` parents. */
static guint nth_parent(const LntCommitGraph *graph, guint index, guint n)
{
    const LntCommit *commit = commit_at(graph, index);
    return n < commit->n_parents ? g_array_index(graph->parents, guint, commit->first_parent + n)
                                 : LNT_NO_COMMIT;
}

/* Counts the runs on the line of first parents from the tree's tip. */
static void count_trunk_runs(Tree *tree)
{
    tree->n_trunk_runs = tree->last_trunk_arrival = 0;
    for (guint at = tree->tip; at != LNT_NO_COMMIT; at = nth_parent(tree->graph, at, 0)) {
        const LntRun *run = tree->nodes[at].dirty ? tree->nodes[at].dirty : tree->nodes[at].clean;
        if (!run)
            continue;
        tree->n_trunk_runs++;
        tree->last_trunk_arrival = MAX(tree->last_trunk_arrival, run->arrival + 1);
    }
}

/* The local branch may lag behind its remote, or the other way round. The one that was measured
 * last is the trunk, and of two that were, the one that is further on. */
static void choose_trunk(Tree *tree)
{
    Tree best = *tree;
    LNT_FOR_EACH (const guint, tip, tree->graph->tips) {
        tree->tip = *tip;
        count_trunk_runs(tree);
        int order = LNT_COMPARE(tree->last_trunk_arrival, best.last_trunk_arrival);
        if (best.tip == LNT_NO_COMMIT || order > 0 || (order == 0 && tree->tip > best.tip))
            best = *tree;
    }
    *tree = best;
    for (guint at = tree->tip; at != LNT_NO_COMMIT; at = nth_parent(tree->graph, at, 0))
        tree->nodes[at].on_trunk = true;
}

/* Gives a commit the line of one of its parents. The trunk keeps to its own runs, so that a merged
 * branch is not spliced into it. Any other merge takes the parent with the most runs behind it, so
 * a branch that has merged main is not blamed for what main brought. */
static void inherit_line(const Tree *tree, guint index)
{
    Node *node = &tree->nodes[index];
    node->joins_trunk = node->on_trunk;
    for (guint n = 0; n < commit_at(tree->graph, index)->n_parents; n++) {
        const Node *parent = &tree->nodes[nth_parent(tree->graph, index, n)];
        node->joins_trunk |= parent->joins_trunk;
        if (node->after_trunk_run || parent->depth <= node->depth)
            continue;
        node->nearest = parent->nearest;
        node->depth = parent->depth;
        node->recent = parent->recent;
        node->after_trunk_run = n == 0 && node->on_trunk && parent->after_trunk_run;
    }
}

/* A shallow clone has commits whose link to the trunk is missing, as after each fetch with
 * --depth=1. Their runs are treated as those of commits that it lacks. */
static bool is_placed(const Tree *tree, guint index)
{
    return index != LNT_NO_COMMIT && (!tree->graph->is_shallow || tree->nodes[index].joins_trunk);
}

static void extend_line(const Tree *tree, Node *node, LntRun *run)
{
    if (!run)
        return;
    run->place = LNT_ON_BRANCH;
    run->previous = node->nearest;
    node->nearest = run;
    node->depth++;
    node->recent += run->arrival >= tree->last_trunk_arrival;
    node->after_trunk_run = node->on_trunk;
}

/* Links the runs, and returns the last one of the main line, or NULL. */
static LntRun *grow(const Tree *tree)
{
    Node busiest = {0};
    for (guint index = 0; index < tree->graph->commits->len; index++) {
        Node *node = &tree->nodes[index];
        inherit_line(tree, index);
        if (!is_placed(tree, index))
            continue;
        extend_line(tree, node, node->clean);
        extend_line(tree, node, node->dirty);
        if (node->recent > busiest.recent)
            busiest = *node;
    }
    if (tree->n_trunk_runs == 0)
        return busiest.nearest;
    bool has_moved =
        !tree->graph->tips_are_chosen && lnt_has_left_trunk(busiest.recent, tree->n_trunk_runs);
    return has_moved ? busiest.nearest : tree->nodes[tree->tip].nearest;
}

static void sort_by_commit(LntHistory *history, const Tree *tree)
{
    g_autofree gint64 *ranks = g_new(gint64, history->runs->len);
    guint n_placed = 0;
    for (LntPosition i = 0; i < history->runs->len; i++) {
        const LntRun *run = lnt_history_run(history, i);
        guint index = lnt_commit_graph_find(tree->graph, run->commit);
        bool placed = is_placed(tree, index);
        ranks[i] = placed ? 2 * (gint64)index + (run == tree->nodes[index].dirty) : LNT_NO_KEY;
        n_placed += placed;
        history->n_unplaced += !placed && !run->dropped;
    }
    if (n_placed > (history->order == LNT_ORDER_NUMBER ? history->n_unplaced : 0))
        history->order = LNT_ORDER_ANCESTRY;
    lnt_history_sort_by_keys(history, ranks);
}

/* Gives runs and culprits a height, which orders the commits of different machines. On the trunk it
 * counts the commits from the root. Any other commit has that of the merge that brought it in. */
static void set_heights(const LntHistory *history, const Tree *tree)
{
    const LntCommitGraph *graph = tree->graph;
    g_autofree guint *heights = g_new0(guint, graph->commits->len + 1);
    for (guint index = 0, height = 0; index < graph->commits->len; index++)
        heights[index] = tree->nodes[index].on_trunk ? ++height : 0;
    for (guint index = graph->commits->len; index-- > 0;) {
        for (guint n = 0; heights[index] && n < commit_at(graph, index)->n_parents; n++) {
            guint *parent = &heights[nth_parent(graph, index, n)];
            *parent = *parent ? MIN(*parent, heights[index]) : heights[index];
        }
    }
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs)
        run->height = heights[MIN(lnt_commit_graph_find(graph, run->commit), graph->commits->len)];
    LNT_FOR_EACH_POINTER (LntExplanation, one, history->explanations)
        one->culprit_height =
            heights[MIN(lnt_commit_graph_find(graph, one->culprit), graph->commits->len)];
}

static bool is_hash(const LntRun *run)
{
    g_autofree char *hash = lnt_revision_hash(run->revision);
    return run->naming == LNT_NAMED_BY_INPUT && hash && strlen(hash) >= LNT_USUAL_HASH;
}

/* A full clone has every ancestor of its commits. So a hash that it lacks, between two runs of the
 * main line, is of a branch that was not fetched, or was removed by a forced push. After the last
 * such run it may just not be fetched yet, and before the first the history may be rewritten. */
static void set_foreign_commits_aside(const LntHistory *history, const LntRun *newest)
{
    LntRun *before = NULL;
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        if (run == newest)
            return;
        if (run->place != LNT_ON_MAIN_LINE || (!run->commit && !before))
            continue;
        if (!run->commit && is_hash(run)) {
            run->place = LNT_ON_BRANCH;
            run->previous = before;
        }
        before = run;
    }
}

/* Runs that a shallow clone has cut off are taken to be of the trunk, in the order of their times.
 * Fails if the clone knows better: that another branch has one, or that its commit is too old. */
static bool check_cut_off_runs(const LntHistory *history, const Tree *tree, GError **error)
{
    guint before = LNT_NO_COMMIT;
    LNT_FOR_EACH_POINTER (const LntRun, run, history->runs) {
        guint index = lnt_commit_graph_find(tree->graph, run->commit);
        if (index == LNT_NO_COMMIT || run->place != LNT_ON_MAIN_LINE || run->dropped)
            continue;
        const LntCommit *commit = commit_at(tree->graph, index);
        bool placed = is_placed(tree, index);
        if ((!placed && commit->on_other_branch) ||
            (before != LNT_NO_COMMIT && !(placed && is_placed(tree, before)) &&
             commit->time < commit_at(tree->graph, before)->time))
            return lnt_fail(error,
                            "it is a shallow clone, which does not tell where '%s' belongs" LNT_HINT
                            "'git fetch --unshallow' gets the missing commits",
                            run->revision);
        before = index;
    }
    return true;
}

/* Whether a commit is on the line of first parents of a run, which may be NULL. */
static bool leads_to(const LntCommitGraph *graph, guint index, const LntRun *run)
{
    guint at = lnt_commit_graph_find(graph, run ? run->commit : NULL);
    while (at != LNT_NO_COMMIT && at > index)
        at = nth_parent(graph, at, 0);
    return at == index;
}

bool lnt_history_follow_ancestry(LntHistory *history, const LntCommitGraph *graph,
                                 LntTrialPlace *trial, GError **error)
{
    g_autofree Node *nodes = g_new0(Node, graph->commits->len + 1);
    LNT_FOR_EACH_POINTER (LntRun, run, history->runs) {
        guint index = lnt_commit_graph_find(graph, run->commit);
        if (index != LNT_NO_COMMIT && g_str_has_suffix(run->revision, LNT_DIRTY_SUFFIX))
            nodes[index].dirty = run;
        else if (index != LNT_NO_COMMIT)
            nodes[index].clean = run;
    }
    Tree tree = {.graph = graph, .nodes = nodes, .tip = LNT_NO_COMMIT};
    choose_trunk(&tree);
    LntRun *newest = grow(&tree);
    for (LntRun *run = newest; run; run = run->previous)
        run->place = LNT_ON_MAIN_LINE;
    sort_by_commit(history, &tree);
    set_heights(history, &tree);
    if (!graph->is_shallow && history->order == LNT_ORDER_ANCESTRY)
        set_foreign_commits_aside(history, newest);

    guint tried = trial ? lnt_commit_graph_find(graph, trial->commit) : LNT_NO_COMMIT;
    if (trial && is_placed(&tree, tried)) {
        trial->base = nodes[tried].nearest;
        trial->on_main_line = nodes[tried].on_trunk || leads_to(graph, tried, newest);
        /* Any run that has no place in the graph may be of an ancestor. */
        trial->placed = trial->base || history->n_unplaced == 0;
    }
    return check_cut_off_runs(history, &tree, error);
}
