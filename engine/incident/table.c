/* How each test of an incident did on each machine. A machine without a finding is clean only if it
 * measured the test on both sides of the incident's range. */
#include <math.h>

#include "engine/incident/parts.h"

const char *lnt_test_state_name(LntTestState state)
{
    if (state.entry)
        return lnt_verdict_name(state.entry->finding.verdict);
    return state.is_clean ? "clean" : "not measured";
}

static char *series_key(const LntEntry *entry)
{
    bool of_values = lnt_verdict_is_of_values(entry->finding.verdict);
    return g_strjoin("\n", of_values ? entry->metric : "", entry->test, NULL);
}

/* Whether the machine has ever had the entry's test. Every machine has a total. */
static bool has_test(const LntSection *machine, const LntEntry *entry)
{
    return entry->finding.test == LNT_NO_ID ||
           lnt_catalog_find_test(machine->history->catalog, entry->test) != LNT_NO_ID;
}

/* A row compares machines, so a test that only one of them has ever had gets none. */
static bool deserves_row(const LntMember *member)
{
    const LntEntry *entry = member->entry;
    bool is_worse = lnt_verdict_is_bad(entry->finding.verdict) ||
                    (entry->finding.verdict == LNT_VERDICT_SUSPECT && lnt_entry_is_worse(entry));
    if (member->listing == LNT_LISTED_NOWHERE || !is_worse)
        return false;
    const GPtrArray *machines = member->section->report->machines;
    guint n_with_test = 0;
    for (guint i = 0; i < machines->len && n_with_test < 2; i++)
        n_with_test += has_test(machines->pdata[i], entry);
    return n_with_test == 2;
}

/* Adds the rows, and returns a table from each one's series_key to its states. */
static GHashTable *begin_rows(LntIncident *incident, guint n_machines)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        g_autofree char *key = deserves_row(member) ? series_key(member->entry) : NULL;
        if (!key || g_hash_table_contains(index, key))
            continue;
        LntIncidentRow row = {member->entry, g_new0(LntTestState, n_machines)};
        g_array_append_val(incident->rows, row);
        g_hash_table_insert(index, g_steal_pointer(&key), row.states);
    }
    return index;
}

static void link_members(LntIncident *incident, GHashTable *index)
{
    g_autoptr(GHashTable) by_states = g_hash_table_new(NULL, NULL);
    LNT_FOR_EACH (LntIncidentRow, row, incident->rows)
        g_hash_table_insert(by_states, row->states, row);
    LNT_FOR_EACH (LntMember, member, incident->members) {
        g_autofree char *key = deserves_row(member) ? series_key(member->entry) : NULL;
        member->row = key ? g_hash_table_lookup(by_states, g_hash_table_lookup(index, key)) : NULL;
    }
}

static void enter(GHashTable *index, guint column, const LntEntry *entry)
{
    g_autofree char *key = series_key(entry);
    LntTestState *states = g_hash_table_lookup(index, key);
    if (states && !states[column].entry)
        states[column].entry = entry;
}

/* A machine's nearest runs on either side of a range, each of which may be LNT_NO_POSITION. */
typedef struct {
    LntPosition before, after;
} Sides;

static Sides sides_of(const LntCluster *cluster, const LntSection *section,
                      const LntTimeline *timeline)
{
    const LntHistory *history = section->history;
    Sides sides = {lnt_history_find(history, cluster->last_good),
                   lnt_history_find(history, cluster->since)};
    bool lacks_one = sides.before == LNT_NO_POSITION || sides.after == LNT_NO_POSITION;
    for (LntPosition at = 0;
         lacks_one && history->order == cluster->span.order && at <= section->last; at++) {
        double place = lnt_timeline_run(timeline, history, at);
        if (place <= cluster->span.low)
            sides.before = at;
        if (place >= cluster->span.high)
            sides.after = MIN(sides.after, at);
    }
    return sides;
}

static LntResults *load(const LntSection *section, LntPosition position, GError **error)
{
    LntResults *kept = (LntResults *)lnt_section_whole_results(section, position);
    return kept ? lnt_results_ref(kept) : lnt_history_load(section->history, position, error);
}

/* A test that was skipped since its binary is the same counts as measured. */
static bool has_measured(const LntResults *results, const LntCatalog *catalog,
                         const LntEntry *entry)
{
    LntId test = lnt_catalog_find_test(catalog, entry->test);
    if (entry->finding.test == LNT_NO_ID) {
        for (size_t i = 0; i < results->n_cells; i++) {
            if (lnt_catalog_series(catalog, results->cells[i].series)->metric == entry->metric)
                return true;
        }
        return false;
    }
    const LntOutcome *outcome = test == LNT_NO_ID ? NULL : lnt_results_outcome(results, test);
    if (!outcome || !lnt_outcome_has_worked(outcome))
        return false;
    if (entry->finding.verdict == LNT_VERDICT_FAILED)
        return true;
    LntId series = lnt_catalog_find_series(catalog, test, entry->metric);
    return series != LNT_NO_ID &&
           (outcome->status == LNT_STATUS_SKIPPED || lnt_results_measured(results, series));
}

static bool has_gaps(const LntIncident *incident, guint column)
{
    LNT_FOR_EACH (const LntIncidentRow, row, incident->rows) {
        if (!row->states[column].entry)
            return true;
    }
    return false;
}

static bool fill_column(const LntCluster *cluster, GHashTable *index, const LntSection *section,
                        guint column, const LntTimeline *timeline, GError **error)
{
    const LntIncident *incident = cluster->incident;
    LNT_FOR_EACH (const LntMember, member, incident->members) {
        if (g_str_equal(member->entry->history->machine, section->history->machine))
            enter(index, column, member->entry);
    }
    LNT_FOR_EACH (const LntIncidentRow, row, incident->rows)
        row->states[column].lacks_test = !has_test(section, row->worst);
    if (!has_gaps(incident, column))
        return true;
    Sides sides = sides_of(cluster, section, timeline);
    if (sides.before >= sides.after || sides.after > section->last)
        return true;
    /* A test that moved between those runs is not clean, even if another incident explains it. */
    LNT_FOR_EACH (const LntEntry, entry, section->all_raised) {
        const LntFinding *finding = &entry->finding;
        if (finding->since > sides.before && finding->since <= sides.after &&
            (lnt_verdict_is_change(finding->verdict) || finding->verdict == LNT_VERDICT_FAILED))
            enter(index, column, entry);
    }
    g_autoptr(LntResults) before = load(section, sides.before, error);
    g_autoptr(LntResults) after = before ? load(section, sides.after, error) : NULL;
    if (!after)
        return false;
    const LntCatalog *catalog = section->history->catalog;
    LNT_FOR_EACH (const LntIncidentRow, row, incident->rows)
        row->states[column].is_clean = !row->states[column].entry &&
                                       has_measured(before, catalog, row->worst) &&
                                       has_measured(after, catalog, row->worst);
    return true;
}

static bool is_shown(const LntIncident *incident)
{
    const LntMember *lead = &incident->lead;
    return lead->section->report->is_mail ? lead->listing == LNT_LISTED_NEW
                                          : lead->listing != LNT_LISTED_OLDER;
}

bool lnt_clusters_add_rows(const GPtrArray *clusters, const LntReport *report,
                           const LntTimeline *timeline, GError **error)
{
    const GPtrArray *machines = report->machines;
    LNT_FOR_EACH_POINTER (const LntCluster, cluster, clusters) {
        /* A table may load runs, and years of old incidents would slow every report. */
        if (!cluster->incident || !is_shown(cluster->incident))
            continue;
        g_autoptr(GHashTable) index = begin_rows(cluster->incident, machines->len);
        link_members(cluster->incident, index);
        for (guint i = 0; cluster->incident->rows->len > 0 && i < machines->len; i++) {
            if (!fill_column(cluster, index, machines->pdata[i], i, timeline, error))
                return false;
        }
    }
    return true;
}
