/* Gathers a report's findings, and makes a named and ranked incident of each cluster of them.
 *
 * Findings that have ended take part too. An incident then keeps its id and its range when the
 * machine that raised it first has recovered. */
#include <math.h>
#include <string.h>

#include "engine/incident/parts.h"

static const GArray *list_of(const LntSection *section, LntListed listing)
{
    const GArray *const lists[] = {section->entries, section->open, section->older,
                                   section->triaged, section->all_raised};
    return lists[listing];
}

/* Orders entries by the arrival of the runs that raised them, which no later import changes. */
static int compare_arrivals(const LntEntry *left, const LntEntry *right)
{
    const LntRun *a = lnt_history_run(left->history, left->finding.raised);
    const LntRun *b = lnt_history_run(right->history, right->finding.raised);
    /* A run that is not stored has the time 0, and is the newest. */
    guint64 imported_a = (guint64)g_array_index(a->batches, LntBatch, 0).imported - 1;
    guint64 imported_b = (guint64)g_array_index(b->batches, LntBatch, 0).imported - 1;
    int order = LNT_COMPARE(imported_a, imported_b);
    order = order ? order : strcmp(left->history->machine, right->history->machine);
    order = order ? order : LNT_COMPARE(left->finding.raised, right->finding.raised);
    order = order ? order : strcmp(left->test, right->test);
    return order ? order : g_strcmp0(left->metric, right->metric);
}

static void track(GHashTable *index, GPtrArray *findings, LntMember member)
{
    LntTracked *known = g_hash_table_lookup(index, member.entry);
    if (!known) {
        known = g_new(LntTracked, 1);
        *known = (LntTracked){.member = member, .first = member.entry};
        g_ptr_array_add(findings, known);
        g_hash_table_insert(index, (LntEntry *)member.entry, known);
        return;
    }
    if (member.listing < known->member.listing ||
        (member.listing == known->member.listing &&
         member.entry->finding.raised >= known->member.entry->finding.raised))
        known->member = member;
    if (compare_arrivals(member.entry, known->first) <= 0)
        known->first = member.entry;
}

/* Returns an LntTracked for each finding, and enters it in `index` under its entries. */
static GPtrArray *track_findings(const LntReport *report, GHashTable *index)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(g_free);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections) {
        for (LntListed listing = 0; listing <= LNT_LISTED_NOWHERE; listing++) {
            LNT_FOR_EACH (const LntEntry, entry, list_of(section, listing))
                track(index, findings, (LntMember){entry, section, .listing = listing});
        }
    }
    return findings;
}

static const LntEntry *founder_of(const LntCluster *cluster)
{
    const LntEntry *founder = NULL;
    LNT_FOR_EACH_POINTER (const LntTracked, finding, cluster->findings) {
        if (!founder || compare_arrivals(finding->first, founder) < 0)
            founder = finding->first;
    }
    return founder;
}

char *lnt_entry_range_id(const LntEntry *entry)
{
    g_autofree char *range = lnt_cluster_range_key(entry);
    return lnt_short_id(LNT_INCIDENT_ID, range);
}

/* Where a range holds several incidents, the one that was raised first has its id, and each of the
 * others is named after its own first finding. */
static void name_incidents(const GPtrArray *clusters)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH_POINTER (const LntCluster, cluster, clusters) {
        const LntEntry *founder = founder_of(cluster);
        g_autofree char *range = lnt_cluster_range_key(founder);
        const LntEntry *owner = g_hash_table_lookup(owners, range);
        if (!owner || compare_arrivals(founder, owner) < 0)
            g_hash_table_insert(owners, g_steal_pointer(&range), (LntEntry *)founder);
    }
    LNT_FOR_EACH_POINTER (const LntCluster, cluster, clusters) {
        if (!cluster->incident)
            continue;
        const LntEntry *founder = founder_of(cluster);
        g_autofree char *range = lnt_cluster_range_key(founder), *finding = lnt_entry_id(founder);
        bool is_owner = g_hash_table_lookup(owners, range) == founder;
        cluster->incident->id = lnt_short_id(LNT_INCIDENT_ID, is_owner ? range : finding);
    }
}

static guint suite_size(const LntSection *section, const char *metric)
{
    LNT_FOR_EACH (const LntRunTotal, total, section->totals) {
        if (total->metric == metric)
            return total->figures.n_tests;
    }
    return 0;
}

/* An effect while it is being added up. */
typedef struct {
    LntEffect effect;
    double log_sum;
    guint n_changed;
} Sum;

static Sum *sum_for(GArray *sums, const LntMember *member)
{
    const LntEntry *entry = member->entry;
    LNT_FOR_EACH (Sum, sum, sums) {
        if (sum->effect.metric == entry->metric &&
            g_str_equal(sum->effect.section->history->machine, entry->history->machine))
            return sum;
    }
    Sum sum = {.effect = {member->section, entry->metric, entry->traits.higher_is_better,
                          suite_size(member->section, entry->metric), NAN}};
    return &g_array_index(g_array_append_val(sums, sum), Sum, sums->len - 1);
}

static void add_effects(LntIncident *incident)
{
    g_autoptr(GArray) sums = lnt_array_new(Sum);
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        const LntFinding *finding = &member->entry->finding;
        const LntFigures *figures = &finding->figures;
        bool is_computed_total = finding->test == LNT_NO_ID;
        if (!lnt_verdict_is_change(finding->verdict) || member->is_shared ||
            !(figures->before > 0 && figures->after > 0) ||
            (!is_computed_total && g_str_equal(member->entry->test, LNT_TOTAL_TEST)))
            continue;
        Sum *sum = sum_for(sums, member);
        if (is_computed_total) {
            sum->effect.change = figures->change;
        } else {
            sum->log_sum += log(figures->after / figures->before);
            sum->n_changed++;
        }
    }
    LNT_FOR_EACH (Sum, sum, sums) {
        sum->effect.n_tests = MAX(sum->effect.n_tests, sum->n_changed);
        if (isnan(sum->effect.change))
            sum->effect.change = expm1(sum->log_sum / sum->effect.n_tests);
        g_array_append_val(incident->effects, sum->effect);
    }
}

/* In a replay, the later runs have not confirmed a suspect, so it ranks by its verdict however
 * large it is. */
static int compare_members(gconstpointer a, gconstpointer b)
{
    const LntMember *left = a, *right = b;
    return left->section->report->kind == LNT_REPORT_REPLAY
               ? lnt_entry_compare(left->entry, right->entry)
               : lnt_entry_compare_harm(left->entry, right->entry);
}

static void clear_row(gpointer row)
{
    g_free(((LntIncidentRow *)row)->states);
}

static bool is_listed(const LntCluster *cluster)
{
    LNT_FOR_EACH_POINTER (const LntTracked, finding, cluster->findings) {
        if (finding->member.listing != LNT_LISTED_NOWHERE)
            return true;
    }
    return false;
}

static LntIncident *incident_new(const LntCluster *cluster, const LntTimeline *timeline)
{
    LntIncident *incident = g_new(LntIncident, 1);
    *incident = (LntIncident){.last_good = cluster->last_good,
                              .since = cluster->since,
                              .raised = INFINITY,
                              .members = lnt_array_new(LntMember),
                              .lead.listing = LNT_LISTED_NOWHERE,
                              .effects = lnt_array_new(LntEffect),
                              .rows = lnt_array_new_full(LntIncidentRow, clear_row)};
    LNT_FOR_EACH_POINTER (const LntTracked, finding, cluster->findings) {
        /* A suspect that is listed nowhere came to nothing. */
        if (finding->member.listing != LNT_LISTED_NOWHERE ||
            finding->member.entry->finding.verdict != LNT_VERDICT_SUSPECT)
            g_array_append_val(incident->members, finding->member);
    }
    g_array_sort(incident->members, compare_members);
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        const LntEntry *entry = member->entry;
        if (entry->finding.verdict != LNT_VERDICT_SUSPECT)
            incident->raised =
                fmin(incident->raised,
                     member->section->report->machines->len < 2
                         ? entry->finding.raised
                         : lnt_timeline_run(timeline, entry->history, entry->finding.raised));
        if (member->listing < incident->lead.listing)
            incident->lead = *member;
        if (!incident->culprit && lnt_entry_culprit(member->entry))
            incident->culprit = member->entry->explanation;
        if (incident->cause == LNT_CAUSE_UNKNOWN)
            incident->cause = lnt_entry_cause(member->entry);
    }
    add_effects(incident);
    return incident;
}

void lnt_incident_free(LntIncident *incident)
{
    g_free(incident->id);
    g_array_unref(incident->members);
    g_array_unref(incident->effects);
    g_array_unref(incident->rows);
    g_free(incident);
}

static int compare_incidents(gconstpointer a, gconstpointer b)
{
    const LntIncident *left = *(LntIncident *const *)a, *right = *(LntIncident *const *)b;
    int order = LNT_COMPARE(left->lead.listing, right->lead.listing);
    return order ? order : lnt_entry_compare_harm(left->lead.entry, right->lead.entry);
}

static void list_machines(LntReport *report)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    LNT_FOR_EACH_POINTER (LntSection, section, report->sections) {
        if (g_hash_table_add(seen, section->history->machine))
            g_ptr_array_add(report->machines, section);
    }
}

static void link_entries(const LntSection *section, GHashTable *index)
{
    for (LntListed listing = 0; listing < LNT_LISTED_NOWHERE; listing++) {
        LNT_FOR_EACH (LntEntry, entry, list_of(section, listing)) {
            const LntTracked *finding = g_hash_table_lookup(index, entry);
            entry->incident = finding->cluster->incident;
        }
    }
}

bool lnt_report_find_incidents(LntReport *report, GError **error)
{
    g_ptr_array_set_size(report->incidents, 0);
    g_ptr_array_set_size(report->machines, 0);
    list_machines(report);
    g_autoptr(GHashTable) index = g_hash_table_new(lnt_entry_hash, lnt_entry_equal);
    g_autoptr(GPtrArray) findings = track_findings(report, index);
    g_autoptr(LntTimeline) timeline = lnt_timeline_new(report);
    g_autoptr(GPtrArray) clusters = lnt_clusters_new(findings, timeline);
    LNT_FOR_EACH_POINTER (LntCluster, cluster, clusters) {
        if (!is_listed(cluster))
            continue;
        cluster->incident = incident_new(cluster, timeline);
        g_ptr_array_add(report->incidents, cluster->incident);
    }
    name_incidents(clusters);
    g_ptr_array_sort(report->incidents, compare_incidents);
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        link_entries(section, index);
    return report->machines->len < 2 || !lnt_report_ranks_findings(report) ||
           lnt_clusters_add_rows(clusters, report, timeline, error);
}
