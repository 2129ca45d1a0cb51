/* A report and its sections. */
#include <math.h>
#include <string.h>

#include "engine/gate.h"
#include "engine/incident.h"
#include "engine/view/parts.h"

static void free_section(gpointer data)
{
    LntSection *section = data;
    g_array_unref(section->entries);
    g_array_unref(section->open);
    g_array_unref(section->triaged);
    g_array_unref(section->older);
    g_array_unref(section->all_raised);
    g_array_unref(section->totals);
    g_array_unref(section->differences);
    g_array_unref(section->evidence);
    g_ptr_array_unref(section->window);
    g_array_unref(section->past);
    g_array_unref(section->past_totals);
    g_array_unref(section->paired_totals);
    g_ptr_array_unref(section->total_views);
    g_hash_table_unref(section->past_by_series);
    g_hash_table_unref(section->span_totals);
    g_string_chunk_free(section->text);
    lnt_history_unref(section->history);
    g_free(section);
}

LntReport *lnt_report_new(LntReportKind kind, const LntSettings *settings, bool all)
{
    LntReport *report = g_new(LntReport, 1);
    *report =
        (LntReport){.kind = kind,
                    .settings = settings,
                    .all = all,
                    .sections = g_ptr_array_new_with_free_func(free_section),
                    .incidents = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_incident_free),
                    .machines = g_ptr_array_new()};
    return report;
}

void lnt_report_free(LntReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->incidents);
    g_ptr_array_unref(report->machines);
    g_ptr_array_unref(report->sections);
    g_free(report);
}

LntSection *lnt_report_add_section(LntReport *report, LntHistory *history)
{
    LntSection *section = g_new(LntSection, 1);
    *section = (LntSection){
        .report = report,
        .history = lnt_history_ref(history),
        .entries = lnt_array_new(LntEntry),
        .open = lnt_array_new(LntEntry),
        .triaged = lnt_array_new(LntEntry),
        .older = lnt_array_new(LntEntry),
        .all_raised = lnt_array_new(LntEntry),
        .totals = lnt_array_new(LntRunTotal),
        .coverage = {.detectable = NAN},
        .differences = lnt_array_new(LntDifference),
        .evidence = lnt_array_new(LntEvidence),
        .window = lnt_results_array_new(),
        .past = lnt_array_new(LntEntry),
        .past_totals = lnt_array_new(LntTotal),
        .paired_totals = lnt_array_new(LntTotal),
        .total_views = g_ptr_array_new_with_free_func((GDestroyNotify)lnt_total_view_free),
        .baseline = LNT_NO_POSITION,
        .past_by_series =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .span_totals = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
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

const LntResults *lnt_section_whole_results(const LntSection *section, LntPosition position)
{
    bool is_whole = position >= section->window_first + section->n_partial;
    return is_whole ? lnt_section_results(section, position) : NULL;
}

bool lnt_report_ranks_findings(const LntReport *report)
{
    return report->kind != LNT_REPORT_HISTORY && report->kind != LNT_REPORT_TREND;
}

static LntVerdict gravest_verdict(const LntSection *section)
{
    LntVerdict gravest = LNT_VERDICT_UNCHANGED;
    LNT_FOR_EACH (const LntEntry, entry, section->entries)
        gravest = MIN(gravest, entry->finding.verdict);
    return gravest;
}

static int compare_sections(gconstpointer a, gconstpointer b)
{
    const LntSection *left = *(LntSection *const *)a, *right = *(LntSection *const *)b;
    int order = (int)lnt_gate_section(right) - (int)lnt_gate_section(left);
    return order ? order : (int)gravest_verdict(left) - (int)gravest_verdict(right);
}

GPtrArray *lnt_report_by_gravity(const LntReport *report)
{
    GPtrArray *sections = g_ptr_array_new();
    g_ptr_array_extend(sections, report->sections, NULL, NULL);
    g_ptr_array_sort(sections, compare_sections);
    return sections;
}

double lnt_report_detectable(const LntReport *report)
{
    double largest = NAN;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        largest = fmax(largest, section->coverage.detectable);
    return largest;
}

guint lnt_report_count_older(const LntReport *report)
{
    guint count = 0;
    LNT_FOR_EACH_POINTER (const LntSection, section, report->sections)
        count += section->older->len;
    return count;
}

bool lnt_section_is_trial(const LntSection *section)
{
    return section->last >= section->history->first_trial;
}

bool lnt_section_is_current(const LntSection *section)
{
    const LntHistory *history = section->history;
    return history->load && !lnt_section_is_trial(section) &&
           section->last + 1 == history->runs->len;
}

LntPosition lnt_section_baseline(const LntSection *section)
{
    if (section->report->kind != LNT_REPORT_TREND)
        return MAX(section->last, 1) - 1;
    return section->baseline == LNT_NO_POSITION ? 0 : section->baseline;
}

int lnt_metric_compare(const char *left, const char *right)
{
    int order = (strcmp(left, LNT_DEFAULT_METRIC) != 0) - (strcmp(right, LNT_DEFAULT_METRIC) != 0);
    return order ? order : strcmp(left, right);
}

static int compare_series(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = *(LntSeries *const *)a, *right = *(LntSeries *const *)b;
    int order =
        strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
    return order ? order : lnt_metric_compare(left->metric, right->metric);
}

GPtrArray *lnt_section_series(const LntSection *section)
{
    LntCatalog *catalog = section->history->catalog;
    g_autofree bool *seen = g_new0(bool, lnt_catalog_n_series(catalog));
    GPtrArray *series = g_ptr_array_new();
    LNT_FOR_EACH_POINTER (const LntResults, results, section->window) {
        for (size_t i = 0; i < results->n_cells; i++) {
            LntId id = results->cells[i].series;
            if (!seen[id])
                g_ptr_array_add(series, (gpointer)lnt_catalog_series(catalog, id));
            seen[id] = true;
        }
    }
    g_ptr_array_sort_with_data(series, compare_series, catalog);
    return series;
}

static void index_entry(LntSection *section, LntId series, LntEntry *entry)
{
    gpointer key = GUINT_TO_POINTER(series);
    if (!g_hash_table_contains(section->past_by_series, key))
        g_hash_table_insert(section->past_by_series, key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(section->past_by_series, key), entry);
}

void lnt_section_finish(LntSection *section)
{
    const LntCatalog *catalog = section->history->catalog;
    LNT_FOR_EACH (LntEntry, entry, section->past) {
        if (!entry->metric)
            continue;
        index_entry(section, entry->finding.test == LNT_NO_ID ? LNT_NO_ID : entry->finding.series,
                    entry);
        for (const char *const *test = entry->members; test && *test; test++)
            index_entry(section,
                        lnt_catalog_find_series(catalog, lnt_catalog_find_test(catalog, *test),
                                                entry->metric),
                        entry);
    }
    lnt_section_add_totals(section);
}
