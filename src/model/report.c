#include "model/report.h"

#include <math.h>

static void free_section(gpointer data)
{
    LntSection *section = data;
    g_array_unref(section->entries);
    g_array_unref(section->open);
    g_array_unref(section->triaged);
    g_array_unref(section->totals);
    g_array_unref(section->evidence);
    g_ptr_array_unref(section->window);
    g_array_unref(section->past);
    g_ptr_array_unref(section->triage);
    g_string_chunk_free(section->text);
    lnt_history_unref(section->history);
    g_free(section);
}

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings)
{
    LntReport *report = g_new(LntReport, 1);
    *report = (LntReport){.kind = kind,
                          .settings = settings,
                          .sections = g_ptr_array_new_with_free_func(free_section)};
    return report;
}

void lnt_report_free(LntReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->sections);
    g_free(report);
}

LntSection *lnt_report_add_section(LntReport *report, LntHistory *history)
{
    LntSection *section = g_new(LntSection, 1);
    *section = (LntSection){
        .history = lnt_history_ref(history),
        .entries = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .open = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .triaged = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .totals = g_array_new(FALSE, FALSE, sizeof(LntTotal)),
        .evidence = g_array_new(FALSE, FALSE, sizeof(LntEvidence)),
        .window = lnt_results_array_new(),
        .past = g_array_new(FALSE, FALSE, sizeof(LntEntry)),
        .triage = g_ptr_array_new(),
        .text = g_string_chunk_new(256),
    };
    g_ptr_array_add(report->sections, section);
    return section;
}

const LntResults *lnt_section_results(const LntSection *section, LntPosition position)
{
    bool inside = position >= section->window_first &&
                  position - section->window_first < section->window->len;
    return inside ? section->window->pdata[position - section->window_first] : NULL;
}

LntEntry lnt_entry_new(const LntFinding *finding, const LntHistory *history,
                       const LntSettings *settings)
{
    LntEntry entry = {
        .finding = *finding,
        .test = finding->test == LNT_NO_ID ? LNT_TOTAL_TEST
                                           : lnt_catalog_test(history->catalog, finding->test),
        .revision = lnt_history_revision(history, finding->raised),
        .since = lnt_history_revision(history, finding->since),
        .last_good = lnt_history_revision(history, finding->last_good),
    };
    if (finding->series != LNT_NO_ID) {
        entry.metric = lnt_catalog_series(history->catalog, finding->series)->metric;
        entry.traits = lnt_series_traits(history->catalog, finding->series, settings);
    }
    return entry;
}

bool lnt_entry_is_worse(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    return entry->traits.higher_is_better ? figures->after < figures->before
                                          : figures->after > figures->before;
}

/* How large the change is at least. One from zero is larger than any ratio. */
static double weight(const LntEntry *entry)
{
    const LntFigures *figures = &entry->finding.figures;
    if (isnan(figures->change))
        return figures->before == 0 && fabs(figures->after) > 0 ? INFINITY : -INFINITY;
    double near_end = figures->change > 0 ? figures->change_low : -figures->change_high;
    return isnan(near_end) ? fabs(figures->change) : near_end;
}

int lnt_entry_compare(const LntEntry *left, const LntEntry *right)
{
    if (left->finding.verdict != right->finding.verdict)
        return left->finding.verdict < right->finding.verdict ? -1 : 1;
    if (left->finding.verdict == LNT_VERDICT_SUSPECT &&
        lnt_entry_is_worse(left) != lnt_entry_is_worse(right))
        return lnt_entry_is_worse(left) ? -1 : 1;
    if (left->finding.verdict != LNT_VERDICT_UNCHANGED && weight(left) != weight(right))
        return weight(left) > weight(right) ? -1 : 1;
    int order = g_strcmp0(left->test, right->test);
    return order ? order : g_strcmp0(left->metric, right->metric);
}

static int compare_entries(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    return lnt_entry_compare(a, b);
}

/* Equal for the members of one group, and 0 for an entry that is in none. */
static gint64 group_key(const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    return finding->group ? (gint64)finding->raised << 32 |
                                ((gint64)finding->group * LNT_VERDICTS + finding->verdict)
                          : 0;
}

typedef struct {
    LntEntry entry;
    gint64 group;
    size_t leader; /* the rank of the first member of its group */
} Ranked;

static int compare_leaders(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data)
{
    size_t left = ((const Ranked *)a)->leader, right = ((const Ranked *)b)->leader;
    return (left > right) - (left < right);
}

void lnt_entries_rank(LntEntry *entries, size_t count)
{
    if (count < 2)
        return;
    g_qsort_with_data(entries, (gint)count, sizeof *entries, compare_entries, NULL);

    g_autofree Ranked *ranked = g_new(Ranked, count);
    g_autoptr(GHashTable) leaders = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = (Ranked){entries[i], group_key(&entries[i]), i};
        const Ranked *leader = g_hash_table_lookup(leaders, &ranked[i].group);
        if (leader)
            ranked[i].leader = leader->leader;
        else if (ranked[i].group)
            g_hash_table_insert(leaders, &ranked[i].group, &ranked[i]);
    }
    g_qsort_with_data(ranked, (gint)count, sizeof *ranked, compare_leaders, NULL);
    for (size_t i = 0; i < count; i++)
        entries[i] = ranked[i].entry;
}

guint lnt_entries_count(const GArray *entries, LntVerdict verdict)
{
    guint count = 0;
    for (guint i = 0; i < entries->len; i++)
        count += g_array_index(entries, LntEntry, i).finding.verdict == verdict;
    return count;
}

guint lnt_entries_group_size(const GArray *entries, guint start)
{
    gint64 key = group_key(&g_array_index(entries, LntEntry, start));
    guint end = start + 1;
    while (key && end < entries->len && group_key(&g_array_index(entries, LntEntry, end)) == key)
        end++;
    return end - start;
}
