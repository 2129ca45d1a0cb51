#include "engine/section.h"

#include <math.h>
#include <string.h>

#include "engine/analysis.h"
#include "engine/attendance.h"
#include "engine/blame.h"
#include "engine/patch.h"
#include "engine/setup.h"
#include "engine/view/parts.h"
#include "store/store.h"

static void add_raised(LntSection *section, const GArray *raised)
{
    bool run_by_run = section->report->kind == LNT_REPORT_REPLAY;
    g_array_append_vals(section->all_raised, raised->data, raised->len);
    guint unranked = 0;
    for (guint i = 0; i < raised->len; i++) {
        const LntEntry *entry = &g_array_index(raised, LntEntry, i);
        if (run_by_run && i > 0 && entry[-1].finding.raised != entry->finding.raised) {
            lnt_entries_rank(section->entries, unranked);
            unranked = section->entries->len;
        }
        if (entry->finding.raised >= section->window_first)
            g_array_append_vals(section->past, entry, 1);
        if (entry->finding.raised >= section->first)
            g_array_append_vals(entry->triage ? section->triaged : section->entries, entry, 1);
    }
    lnt_entries_rank(section->entries, unranked);
}

/* Replaces the regressions and failures among the section's entries by those of `open` that its
 * runs raised, and marks the rest as closed. */
static void show_as_they_stand(LntSection *section, const GArray *open)
{
    g_autoptr(GArray) raised = section->entries;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    section->entries = lnt_array_new(LntEntry);
    LNT_FOR_EACH (const LntEntry, entry, open) {
        if (lnt_verdict_is_bad(entry->finding.verdict) && entry->finding.raised >= section->first) {
            g_hash_table_add(listed, lnt_entry_identify(entry));
            g_array_append_vals(section->entries, entry, 1);
        }
    }
    LNT_FOR_EACH (LntEntry, entry, raised) {
        entry->closed = lnt_verdict_is_bad(entry->finding.verdict);
        if (!entry->closed || g_hash_table_add(listed, lnt_entry_identify(entry)))
            g_array_append_vals(section->entries, entry, 1);
    }
    lnt_entries_rank(section->entries, 0);
}

/* Appends the open findings that are not the section's own to `listed`. Those that are too old to
 * be listed go to `older`, unless that is NULL. */
static void add_earlier(const LntSection *section, const GArray *open, bool any_age, GArray *listed,
                        GArray *older)
{
    LNT_FOR_EACH (const LntEntry, entry, open) {
        if (entry->finding.raised >= section->first && !entry->inherited)
            continue;
        if (any_age || entry->finding.verdict != LNT_VERDICT_REGRESSED ||
            section->last - entry->finding.raised < LNT_RECENT_RUNS)
            g_array_append_vals(listed, entry, 1);
        else if (older)
            g_array_append_vals(older, entry, 1);
    }
    lnt_entries_rank(listed, 0);
}

static int compare_evidence(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, ((const LntEvidence *)a)->series);
    const LntSeries *right = lnt_catalog_series(catalog, ((const LntEvidence *)b)->series);
    int order =
        strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
    return order ? order : strcmp(left->metric, right->metric);
}

static void add_evidence(LntSection *section, LntAnalysis *analysis, const char *name)
{
    LntCatalog *catalog = section->history->catalog;
    g_autoptr(GArray) tests = lnt_history_match_tests(section->history, name, NULL);
    if (!tests)
        return;
    g_autoptr(GArray) series = lnt_history_series(section->history, tests, NULL);
    LNT_FOR_EACH (const LntId, id, series) {
        const LntEvidence *evidence = lnt_analysis_evidence(analysis, *id);
        if (evidence)
            g_array_append_vals(section->evidence, evidence, 1);
    }
    g_array_sort_with_data(section->evidence, compare_evidence, catalog);
}

static bool add_blame(const LntEngine *engine, LntSection *section, GArray *entries, GError **error)
{
    if (!engine->store || !lnt_store_has_profiles(engine->store))
        return true;
    LNT_FOR_EACH (LntEntry, entry, entries) {
        if (!lnt_blame(engine, section, entry, error))
            return false;
    }
    return true;
}

static bool add_findings(LntSection *section, LntAnalysis *analysis, LntRequest request,
                         GError **error)
{
    g_autoptr(GArray) inherited = lnt_array_new(LntEntry);
    bool is_patch = lnt_section_is_trial(section),
         any_age = request.any_age || section->report->all;
    add_raised(section, analysis->raised);
    if (is_patch && !lnt_patch_split(section, analysis, inherited, error))
        return false;
    if (is_patch)
        lnt_setup_compare_patch(section);
    if (!is_patch && request.as_they_stand)
        show_as_they_stand(section, analysis->open);
    add_earlier(section, is_patch ? inherited : analysis->open, any_age, section->open,
                section->older);
    section->n_older = section->older->len;
    add_earlier(section, analysis->triaged, any_age, section->triaged, NULL);
    for (LntVerdict verdict = 0; verdict < LNT_VERDICTS; verdict++)
        section->n_open[verdict] = lnt_entries_count(analysis->open, verdict);
    return true;
}

LntSection *lnt_section_of_runs(const LntEngine *engine, LntReport *report, LntHistory *history,
                                LntRequest request, GError **error)
{
    LntSection *section = lnt_report_add_section(report, history);
    section->first = MIN(request.first, history->first_trial);
    section->last = request.last;
    section->window_first = request.last + 1 - MIN(request.window, request.last + 1);
    /* A replay trusts no checkpoint, since it is how people check the nightly reports. */
    LntRunRange range = {.first_total = MIN(section->last, section->window_first),
                         .last = section->last,
                         .afresh = report->kind == LNT_REPORT_REPLAY};
    g_autoptr(LntAnalysis) analysis = lnt_analysis_new(engine, history, range, error);
    if (!analysis || !add_findings(section, analysis, request, error) ||
        !lnt_attendance_of_run(analysis, &section->attendance, error))
        return NULL;
    g_array_append_vals(section->past_totals, analysis->totals->data, analysis->totals->len);
    g_array_append_vals(section->paired_totals, analysis->paired_totals->data,
                        analysis->paired_totals->len);
    section->coverage = analysis->coverage;
    if (section->attendance.is_unbuilt && section->attendance.missing > 0)
        section->coverage.detectable = NAN;
    if (request.explain)
        add_evidence(section, analysis, request.explain);
    /* The detector goes first, so that the window can have its memory. */
    g_autoptr(GHashTable) loaded = lnt_analysis_free_to_runs(g_steal_pointer(&analysis));
    if (!add_blame(engine, section, section->entries, error) ||
        !add_blame(engine, section, section->open, error) ||
        !lnt_section_load_window(section, loaded, error))
        return NULL;
    lnt_section_finish(section);
    return section;
}

/* Makes a section cover all runs, and returns the LntEntry that they raised. */
static GArray *analyse_all(const LntEngine *engine, LntSection *section, GError **error)
{
    section->last = section->history->runs->len - 1;
    LntRunRange range = {.first_total = LNT_NO_POSITION, .last = section->last};
    g_autoptr(LntAnalysis) analysis = lnt_analysis_new(engine, section->history, range, error);
    if (!analysis)
        return NULL;
    return g_array_ref(
        g_array_append_vals(section->all_raised, analysis->raised->data, analysis->raised->len));
}

LntSection *lnt_section_of_series(const LntEngine *engine, LntReport *report, LntHistory *history,
                                  const GArray *series, GError **error)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(NULL, NULL);
    g_autofree bool *has = g_new0(bool, lnt_catalog_n_series(history->catalog));
    LNT_FOR_EACH (const LntId, id, series) {
        has[*id] = true;
        g_hash_table_add(metrics, (gpointer)lnt_catalog_series(history->catalog, *id)->metric);
    }
    LntSection *section = lnt_report_add_section(report, history);
    g_autoptr(GArray) raised = analyse_all(engine, section, error);
    if (!raised)
        return NULL;
    for (LntPosition position = 0; position <= section->last; position++) {
        g_autoptr(LntResults) results = lnt_history_load(history, position, error);
        if (!results)
            return NULL;
        g_ptr_array_add(section->window, lnt_results_subset(results, history->catalog, series));
    }
    LNT_FOR_EACH (const LntEntry, entry, raised) {
        bool on_total = entry->finding.test == LNT_NO_ID;
        if (!entry->metric || !(on_total ? g_hash_table_contains(metrics, entry->metric)
                                         : has[entry->finding.series]))
            continue;
        g_array_append_vals(section->past, entry, 1);
        if (!on_total || entry->finding.verdict == LNT_VERDICT_ENVIRONMENT)
            g_array_append_vals(section->entries, entry, 1);
    }
    lnt_section_finish(section);
    return section;
}

LntSection *lnt_section_of_totals(const LntEngine *engine, LntReport *report, LntHistory *history,
                                  const char *metric, LntPosition baseline, GError **error)
{
    metric = g_intern_string(metric);
    LntSection *section = lnt_report_add_section(report, history);
    g_autoptr(GArray) raised = analyse_all(engine, section, error);
    if (!raised)
        return NULL;
    LNT_FOR_EACH (const LntEntry, entry, raised) {
        if (entry->metric && (!metric || entry->metric == metric) &&
            g_str_equal(entry->test, LNT_TOTAL_TEST) &&
            lnt_verdict_is_change(entry->finding.verdict))
            g_array_append_vals(section->past, entry, 1);
    }
    section->baseline = baseline;
    g_array_append_vals(section->entries, section->past->data, section->past->len);
    return lnt_trend_finish(section, raised, metric, error) ? section : NULL;
}
