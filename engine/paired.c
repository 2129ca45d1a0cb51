#include "engine/paired.h"

#include <math.h>

#include "analysis/stats/statistics.h"

void lnt_paired_row_clear(gpointer data)
{
    LntPairedRow *row = data;
    lnt_explanation_free(row->explanation);
    g_free(row->method);
}

static char *key_of(const char *test, const char *metric)
{
    return g_strconcat(metric ? metric : "", "\n", test, NULL);
}

static LntEntry entry_of(LntSection *section, const LntPairedRow *row)
{
    LntHistory *pair = section->history;
    const LntResults *old = section->window->pdata[0], *new = section->window->pdata[1];
    LntId test = lnt_catalog_find_test(pair->catalog, row->explanation->test);
    LntId series = lnt_catalog_find_series(pair->catalog, test, row->explanation->metric);
    const LntCell *before = lnt_results_cell(old, series), *after = lnt_results_cell(new, series);
    LntFinding finding = lnt_finding_new(LNT_VERDICT_UNCHANGED, test, series);
    finding.last_good = 0;
    finding.since = finding.raised = 1;
    finding.n_before = before ? before->count : 0;
    finding.n_after = after ? after->count : 0;
    finding.binary = lnt_identity_compare(lnt_results_outcome(old, test)->identity,
                                          lnt_results_outcome(new, test)->identity);
    finding.figures = row->figures;
    finding.flags = row->is_in_doubt ? LNT_FLAG_UNDECIDED : 0;
    LntEntry entry = lnt_entry_new(&finding, pair, section->report->settings);
    if (entry.traits.is_neutral)
        entry.finding.flags = 0;
    else if (row->conclusion == LNT_CONCLUSION_CHANGED)
        entry.finding.verdict =
            lnt_entry_is_worse(&entry) ? LNT_VERDICT_REGRESSED : LNT_VERDICT_IMPROVED;
    else if (row->is_in_doubt)
        entry.finding.verdict = LNT_VERDICT_SUSPECT;
    entry.method = row->method ? g_string_chunk_insert_const(section->text, row->method) : NULL;
    /* Which files changed matters only where something did. */
    entry.explanation = entry.finding.verdict == LNT_VERDICT_UNCHANGED ? NULL : row->explanation;
    return entry;
}

static void add_q_values(GArray *entries)
{
    g_autofree double *values = g_new(double, entries->len + 1);
    for (guint i = 0; i < entries->len; i++)
        values[i] = g_array_index(entries, LntEntry, i).finding.figures.p_value;
    lnt_benjamini_hochberg(values, entries->len);
    for (guint i = 0; i < entries->len; i++)
        g_array_index(entries, LntEntry, i).finding.q_value = values[i];
}

static void set_coverage(LntSection *section, const GArray *rows)
{
    const LntResults *new = section->window->pdata[1];
    LntCoverage *coverage = &section->coverage;
    for (size_t i = 0; i < new->n_outcomes; i++)
        coverage->skipped += new->outcomes[i].status == LNT_STATUS_SKIPPED;
    coverage->compared += coverage->skipped;
    g_autoptr(GArray) sizes = lnt_array_new(double);
    LNT_FOR_EACH (const LntPairedRow, row, rows) {
        double size = lnt_figures_detectable(&row->figures);
        g_array_append_vals(sizes, &size, isfinite(size));
        coverage->compared += row->is_in_doubt && !isfinite(size);
    }
    coverage->detectable = lnt_median((const double *)sizes->data, sizes->len);
}

void lnt_paired_apply(LntSection *section, GArray *rows)
{
    g_autoptr(GArray) compared = section->entries;
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    section->entries = lnt_array_new(LntEntry);
    section->is_paired = true;
    LNT_FOR_EACH (LntPairedRow, row, rows)
        g_hash_table_insert(by_name, key_of(row->explanation->test, row->explanation->metric), row);
    LNT_FOR_EACH (const LntPairedRow, row, rows) {
        g_autofree char *of_failure = key_of(row->explanation->test, NULL);
        if (g_hash_table_contains(by_name, of_failure))
            continue;
        LntEntry entry = entry_of(section, row);
        g_array_append_val(section->entries, entry);
    }
    LNT_FOR_EACH (LntEntry, entry, compared) {
        g_autofree char *of_series = key_of(entry->test, entry->metric);
        g_autofree char *of_failure = key_of(entry->test, NULL);
        const LntPairedRow *failure = g_hash_table_lookup(by_name, of_failure);
        entry->explanation = failure ? failure->explanation : NULL;
        g_array_append_vals(section->entries, entry,
                            failure || !g_hash_table_contains(by_name, of_series));
    }
    add_q_values(section->entries);
    set_coverage(section, rows);
    LNT_FOR_EACH (LntPairedRow, row, rows)
        g_ptr_array_add(section->history->explanations, g_steal_pointer(&row->explanation));
}
