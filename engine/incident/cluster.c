/* Decides which findings have one cause.
 *
 * A step is the findings of one kind that lie between the same two revisions, and have the same
 * culprit or none. Steps with a culprit are placed first, and each culprit has a cluster of its
 * own. The others follow from the narrowest range to the widest, so that a machine which runs once
 * a week cannot join two causes that a nightly one has told apart. Each of their findings joins:
 *
 * 1. a cluster in whose range it can lie, and in which its series moved the same way;
 * 2. else the cluster that has the other findings of its range, if there is just one. A total has
 *    no cause of its own, so of several it joins the largest. The fix of an earlier regression is
 *    rarely a side effect, so it is not put down to the commit that was found to slow other tests;
 * 3. else a cluster for what is left of its range.
 *
 * Ranges that merely overlap are never joined, since that would narrow them on no evidence. */
#include <math.h>

#include "engine/incident/parts.h"

typedef struct {
    char *range; /* from lnt_cluster_range_key */
    const LntEntry *entry;
    const char *kind, *machine, *culprit;
    bool is_suspect;
    LntRevisionSpan span;
    GPtrArray *findings; /* LntTracked */
} Step;

typedef struct {
    const LntTimeline *timeline;
    GPtrArray *clusters;
    GHashTable *by_culprit; /* a culprit -> its cluster */
    GHashTable *rests;      /* a range -> the cluster for what is left of it */
    GHashTable *by_range;   /* a range -> the clusters that have findings of it */
    GHashTable *by_move;    /* a series and its direction -> the clusters that have such a move */
} Sorter;

/* Findings of different kinds are one incident only if they have the same culprit. */
static const char *kind_of(const LntEntry *entry)
{
    LntVerdict verdict = entry->finding.verdict;
    if (lnt_entry_cause(entry) == LNT_CAUSE_MACHINE)
        return "machine";
    if (!lnt_verdict_is_of_values(verdict) && verdict != LNT_VERDICT_UNCHANGED)
        return lnt_verdict_name(verdict);
    return entry->finding.flags & LNT_FLAG_DRIFT ? "drift" : "step";
}

/* A change of the machine is that machine's alone. */
static const char *machine_of(const LntEntry *entry)
{
    return lnt_entry_cause(entry) == LNT_CAUSE_MACHINE ? entry->history->machine : "";
}

char *lnt_cluster_range_key(const LntEntry *entry)
{
    return g_strjoin("\n", kind_of(entry), machine_of(entry),
                     entry->last_good ? entry->last_good : "", entry->since, NULL);
}

/* A step that goes on growing is called a drift later, and must stay in its incident. */
static LntEntry as_first_raised(const LntTracked *finding)
{
    LntEntry entry = *finding->member.entry;
    if (finding->first->finding.verdict != LNT_VERDICT_SUSPECT)
        entry.finding.flags = finding->first->finding.flags;
    return entry;
}

static char *move_key(const LntTracked *finding)
{
    LntEntry entry = as_first_raised(finding);
    bool of_values = lnt_verdict_is_of_values(entry.finding.verdict);
    return g_strjoin("\n", kind_of(&entry), of_values && lnt_entry_is_worse(&entry) ? "worse" : "",
                     of_values ? entry.metric : "", entry.test, NULL);
}

static void free_step(gpointer data)
{
    Step *step = data;
    g_free(step->range);
    g_ptr_array_unref(step->findings);
    g_free(step);
}

/* The members that tell steps apart. */
static Step step_key(const LntEntry *entry)
{
    return (Step){.entry = entry,
                  .kind = kind_of(entry),
                  .machine = machine_of(entry),
                  .culprit = lnt_entry_culprit(entry),
                  .is_suspect = entry->finding.verdict == LNT_VERDICT_SUSPECT};
}

static guint hash_step(gconstpointer data)
{
    const Step *step = data;
    return (step->entry->since ? g_str_hash(step->entry->since) : 0) + g_str_hash(step->machine);
}

static gboolean equal_steps(gconstpointer a, gconstpointer b)
{
    const Step *left = a, *right = b;
    return left->is_suspect == right->is_suspect && g_str_equal(left->kind, right->kind) &&
           g_str_equal(left->machine, right->machine) &&
           g_strcmp0(left->culprit, right->culprit) == 0 &&
           g_strcmp0(left->entry->last_good, right->entry->last_good) == 0 &&
           g_strcmp0(left->entry->since, right->entry->since) == 0;
}

static Step *step_new(const LntTracked *finding, const LntTimeline *timeline)
{
    LntEntry entry = as_first_raised(finding);
    Step *step = g_new(Step, 1);
    *step = step_key(&entry);
    step->entry = finding->member.entry;
    step->range = lnt_cluster_range_key(&entry);
    step->span = lnt_timeline_span(timeline, &entry);
    step->findings = g_ptr_array_new();
    /* The start of a drift is vague, and a change of the machine lies in no revision. */
    if (entry.finding.flags & LNT_FLAG_DRIFT || lnt_entry_cause(&entry) == LNT_CAUSE_MACHINE)
        step->span.low = step->span.high = NAN;
    return step;
}

static double width_of(const Step *step)
{
    return isnan(step->span.high - step->span.low) ? INFINITY : step->span.high - step->span.low;
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
    const Step *left = *(Step *const *)a, *right = *(Step *const *)b;
    int order = LNT_COMPARE(!left->culprit, !right->culprit);
    order = order ? order : LNT_COMPARE(left->is_suspect, right->is_suspect);
    return order ? order : LNT_COMPARE(width_of(left), width_of(right));
}

static GPtrArray *list_steps(const GPtrArray *findings, const LntTimeline *timeline)
{
    GPtrArray *steps = g_ptr_array_new_with_free_func(free_step);
    g_autoptr(GHashTable) index = g_hash_table_new(hash_step, equal_steps);
    LNT_FOR_EACH_POINTER (LntTracked, finding, findings) {
        LntEntry entry = as_first_raised(finding);
        Step key = step_key(&entry);
        Step *step = g_hash_table_lookup(index, &key);
        if (!step) {
            step = step_new(finding, timeline);
            g_ptr_array_add(steps, step);
            g_hash_table_add(index, step);
        }
        g_ptr_array_add(step->findings, finding);
    }
    g_ptr_array_sort(steps, compare_steps);
    return steps;
}

static void free_cluster(gpointer data)
{
    LntCluster *cluster = data;
    g_ptr_array_unref(cluster->findings);
    g_free(cluster);
}

/* The cluster that `table` has under `key`. If it has none, one is begun with the step's range. */
static LntCluster *cluster_in(const Sorter *sorter, GHashTable *table, const char *key,
                              const Step *step)
{
    LntCluster *cluster = g_hash_table_lookup(table, key);
    if (cluster)
        return cluster;
    cluster = g_new(LntCluster, 1);
    *cluster = (LntCluster){
        .findings = g_ptr_array_new(),
        .last_good = step->entry->last_good,
        .since = step->entry->since,
        .span = step->span,
        .culprit = step->culprit ? lnt_timeline_culprit(sorter->timeline, step->entry) : NAN,
    };
    g_ptr_array_add(sorter->clusters, cluster);
    g_hash_table_insert(table, (char *)key, cluster);
    return cluster;
}

static void index_under(GHashTable *index, const char *key, LntCluster *cluster)
{
    GPtrArray *clusters = g_hash_table_lookup(index, key);
    if (!clusters) {
        clusters = g_ptr_array_new();
        g_hash_table_insert(index, g_strdup(key), clusters);
    }
    if (!g_ptr_array_find(clusters, cluster, NULL))
        g_ptr_array_add(clusters, cluster);
}

/* A suspect may be noise, so it narrows no range. */
static void narrow(LntCluster *cluster, const Step *step)
{
    if (step->is_suspect || !lnt_spans_overlap(cluster->span, step->span))
        return;
    if (step->span.low > cluster->span.low) {
        cluster->span.low = step->span.low;
        cluster->last_good = step->entry->last_good;
    }
    if (step->span.high < cluster->span.high) {
        cluster->span.high = step->span.high;
        cluster->since = step->entry->since;
    }
}

static void join(const Sorter *sorter, LntCluster *cluster, const Step *step, LntTracked *finding)
{
    finding->cluster = cluster;
    g_ptr_array_add(cluster->findings, finding);
    narrow(cluster, step);
    index_under(sorter->by_range, step->range, cluster);
    if (step->culprit || !isnan(step->span.high)) {
        g_autofree char *move = move_key(finding);
        index_under(sorter->by_move, move, cluster);
    }
}

static bool can_hold(const Sorter *sorter, const LntCluster *cluster, const Step *step)
{
    GPtrArray *of_range = g_hash_table_lookup(sorter->by_range, step->range);
    if (of_range && g_ptr_array_find(of_range, cluster, NULL))
        return true;
    bool lacks_culprit = cluster->culprit <= step->span.low || cluster->culprit > step->span.high;
    return lnt_spans_overlap(cluster->span, step->span) && !lacks_culprit;
}

static LntCluster *find_same_move(const Sorter *sorter, const Step *step, const LntTracked *finding)
{
    if (g_hash_table_size(sorter->by_move) == 0)
        return NULL;
    g_autofree char *move = move_key(finding);
    const GPtrArray *clusters = g_hash_table_lookup(sorter->by_move, move);
    for (guint i = 0; clusters && i < clusters->len; i++) {
        if (can_hold(sorter, clusters->pdata[i], step))
            return clusters->pdata[i];
    }
    return NULL;
}

static LntCluster *largest_of(const GPtrArray *clusters)
{
    LntCluster *largest = clusters->pdata[0];
    LNT_FOR_EACH_POINTER (LntCluster, cluster, clusters)
        largest = cluster->findings->len > largest->findings->len ? cluster : largest;
    return largest;
}

static bool is_fix_beside_culprit(const LntEntry *entry, const LntCluster *cluster)
{
    bool is_fix =
        entry->finding.verdict == LNT_VERDICT_IMPROVED && entry->finding.flags & LNT_FLAG_REVERT;
    if (!is_fix || g_str_equal(entry->test, LNT_TOTAL_TEST))
        return false;
    bool has_culprit = false;
    LNT_FOR_EACH_POINTER (const LntTracked, other, cluster->findings) {
        if (!lnt_entry_culprit(other->member.entry))
            break; /* those with a culprit are placed first */
        if (g_str_equal(other->member.entry->test, entry->test))
            return false;
        has_culprit = true;
    }
    return has_culprit;
}

static void place_step(const Sorter *sorter, const Step *step)
{
    LNT_FOR_EACH_POINTER (LntTracked, finding, step->findings) {
        LntCluster *cluster = step->culprit
                                  ? cluster_in(sorter, sorter->by_culprit, step->culprit, step)
                                  : find_same_move(sorter, step, finding);
        if (cluster)
            join(sorter, cluster, step, finding);
    }
    const GPtrArray *of_range = g_hash_table_lookup(sorter->by_range, step->range);
    guint n_causes = of_range ? of_range->len : 0;
    LntCluster *only_cause = n_causes == 1 ? of_range->pdata[0] : NULL;
    LNT_FOR_EACH_POINTER (LntTracked, finding, step->findings) {
        if (finding->cluster)
            continue;
        finding->member.is_shared =
            n_causes > 1 && g_str_equal(finding->member.entry->test, LNT_TOTAL_TEST);
        LntCluster *cluster = finding->member.is_shared ? largest_of(of_range) : only_cause;
        if (!cluster || is_fix_beside_culprit(finding->member.entry, cluster))
            cluster = cluster_in(sorter, sorter->rests, step->range, step);
        join(sorter, cluster, step, finding);
    }
}

static GHashTable *index_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *lnt_clusters_new(const GPtrArray *findings, const LntTimeline *timeline)
{
    g_autoptr(GPtrArray) steps = list_steps(findings, timeline);
    g_autoptr(GHashTable) by_culprit = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) rests = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_range = index_new(), by_move = index_new();
    Sorter sorter = {timeline,   g_ptr_array_new_with_free_func(free_cluster),
                     by_culprit, rests,
                     by_range,   by_move};
    LNT_FOR_EACH_POINTER (const Step, step, steps)
        place_step(&sorter, step);
    return sorter.clusters;
}
