/* The section of a comparison. Its history has two runs: the two sides. */
#include "engine/section.h"

#include "analysis/compare.h"
#include "analysis/totals.h"
#include "engine/attendance.h"
#include "engine/paired.h"
#include "engine/setup.h"
#include "model/builder.h"

/* The outcomes of the skipped tests that `known` has measured at some time. */
static GPtrArray *skipped_tests(const LntResults *results, const LntHistory *known)
{
    GPtrArray *skipped = g_ptr_array_new();
    for (size_t i = 0; i < results->n_outcomes; i++) {
        LntOutcome *outcome = &results->outcomes[i];
        if (outcome->status == LNT_STATUS_SKIPPED &&
            outcome->test < lnt_catalog_n_tests(known->catalog) &&
            lnt_catalog_series_of(known->catalog, outcome->test) != LNT_NO_ID)
            g_ptr_array_add(skipped, outcome);
    }
    return skipped;
}

/* Takes out of `skipped` the tests whose binary `earlier` ran, and returns its results for them. */
static LntResults *take_same_binaries(GPtrArray *skipped, const LntResults *earlier,
                                      const LntHistory *known)
{
    g_autoptr(GArray) tests = lnt_array_new(LntId);
    for (guint i = skipped->len; i-- > 0;) {
        const LntOutcome *outcome = skipped->pdata[i];
        const LntOutcome *ran = lnt_results_outcome(earlier, outcome->test);
        if (ran && ran->status != LNT_STATUS_SKIPPED &&
            lnt_identity_compare(outcome->identity, ran->identity) != LNT_BINARY_CHANGED) {
            g_array_append_val(tests, outcome->test);
            g_ptr_array_remove_index_fast(skipped, i);
        }
    }
    g_autoptr(GArray) series = tests->len ? lnt_history_series(known, tests, NULL) : NULL;
    return series ? lnt_results_subset(earlier, known->catalog, series) : NULL;
}

/* `results`, in which each skipped test has the samples of its binary's last run before `end`. */
static LntResults *fill_skipped(LntResults *results, const LntHistory *known, LntPosition end,
                                GError **error)
{
    g_autoptr(GPtrArray) skipped = skipped_tests(results, known);
    g_autoptr(GPtrArray) parts = lnt_results_array_new();
    for (LntPosition position = end; skipped->len > 0 && position-- > 0;) {
        g_autoptr(LntResults) earlier = lnt_history_load(known, position, error);
        if (!earlier)
            return NULL;
        LntResults *part = take_same_binaries(skipped, earlier, known);
        if (part)
            g_ptr_array_add(parts, part);
    }
    g_ptr_array_add(parts, lnt_results_ref(results));
    return lnt_results_merge(parts, NULL);
}

/* How many of the runs of `known` come before a side. A file comes after all of them. */
static LntPosition runs_before(LntSide side, const LntHistory *known)
{
    if (!g_str_equal(side.history->machine, known->machine))
        return 0;
    return MIN(side.history->load ? side.first : LNT_NO_POSITION, known->runs->len);
}

static bool add_side(LntHistory *pair, LntSide side, const LntHistory *known, GError **error)
{
    g_autoptr(LntIdMap) map = lnt_catalog_merge(pair->catalog, side.history->catalog, NULL, error);
    if (!map)
        return false;
    /* A stored run of a second machine takes its skipped tests from that machine's own runs. */
    bool has_own_past =
        side.history->load && known && !g_str_equal(side.history->machine, known->machine);
    g_autoptr(GPtrArray) repeats = lnt_results_array_new();
    for (LntPosition position = side.first; position <= side.last; position++) {
        g_autoptr(LntResults) loaded = lnt_history_load(side.history, position, error);
        LntResults *results = loaded && has_own_past
                                  ? fill_skipped(loaded, side.history, position, error)
                                  : g_steal_pointer(&loaded);
        if (!results)
            return false;
        g_ptr_array_add(repeats, results);
    }
    g_autoptr(LntResults) pooled = lnt_results_merge(repeats, map);
    LntBatch batch = {.time = lnt_run_time(lnt_history_run(side.history, side.first)),
                      .results = known
                                     ? fill_skipped(pooled, known, runs_before(side, known), error)
                                     : lnt_results_ref(pooled)};
    if (batch.results)
        lnt_history_append(pair, side.name, batch);
    return batch.results;
}

/* The series in the scope. A test without any, which may have failed, is given one so that it is
 * kept. So is a harness that crashed, whatever tests are asked for. */
static GArray *series_in(LntCatalog *catalog, LntScope scope)
{
    GArray *series = lnt_array_new(LntId);
    for (LntId test = 0; test < lnt_catalog_n_tests(catalog); test++) {
        if (scope.tests && !g_hash_table_contains(scope.tests, lnt_catalog_test(catalog, test)) &&
            !lnt_test_is_harness(catalog, test))
            continue;
        if (lnt_catalog_series_of(catalog, test) == LNT_NO_ID)
            lnt_catalog_add_series(catalog, test,
                                   scope.metrics ? *scope.metrics : LNT_DEFAULT_METRIC);
        for (LntId id = lnt_catalog_series_of(catalog, test); id != LNT_NO_ID;
             id = lnt_catalog_series(catalog, id)->sibling) {
            if (!scope.metrics ||
                g_strv_contains(scope.metrics, lnt_catalog_series(catalog, id)->metric))
                g_array_append_val(series, id);
        }
    }
    g_array_sort(series, lnt_id_compare);
    return series;
}

static void narrow(LntHistory *pair, LntScope scope)
{
    g_autoptr(GArray) series = series_in(pair->catalog, scope);
    LNT_FOR_EACH_POINTER (LntRun, run, pair->runs) {
        LntBatch *batch = &g_array_index(run->batches, LntBatch, 0);
        g_autoptr(LntResults) whole = batch->results;
        batch->results = lnt_results_subset(whole, pair->catalog, series);
    }
}

/* A schema on either side gives the unit of all bare numbers, so it is declared before any is read.
 * Unsets `known` if that changes the scale of its samples. */
static bool settle_units(LntCatalog *catalog, LntSide before, LntSide after, LntHistory **known,
                         GError **error)
{
    const LntCatalog *old = before.history->catalog, *new = after.history->catalog;
    if (!lnt_catalog_has_scales(old) && !lnt_catalog_has_scales(new))
        return true;
    g_autoptr(LntIdMap) first = lnt_catalog_merge(catalog, old, NULL, error);
    g_autoptr(LntIdMap) second = first ? lnt_catalog_merge(catalog, new, NULL, error) : NULL;
    g_autoptr(LntIdMap) stored =
        *known ? lnt_catalog_merge(catalog, (*known)->catalog, NULL, NULL) : NULL;
    if (!stored || stored->conversions)
        *known = NULL;
    return second;
}

/* A history of the two runs alone. Its ids extend those of `known`, as the detector needs. */
static LntHistory *pair_new(LntSide before, LntSide after, LntHistory **known, GError **error)
{
    g_autoptr(LntHistory) pair = lnt_history_new((*known ? *known : after.history)->machine);
    pair->format = after.history->format ? after.history->format : before.history->format;
    lnt_catalog_free(pair->catalog);
    pair->catalog = lnt_catalog_new_in_base_units();
    if (*known)
        lnt_id_map_free(lnt_catalog_merge(pair->catalog, (*known)->catalog, NULL, NULL));
    return settle_units(pair->catalog, before, after, known, error) &&
                   add_side(pair, before, *known, error) && add_side(pair, after, *known, error)
               ? g_steal_pointer(&pair)
               : NULL;
}

static LntCoverage coverage_of(const LntResults *before, const LntResults *after)
{
    LntCoverage coverage = {0};
    for (size_t i = 0; i < after->n_cells; i++) {
        LntId series = after->cells[i].series;
        bool measured = lnt_results_measured(after, series);
        coverage.measured += measured;
        coverage.compared += measured && lnt_results_measured(before, series);
    }
    return coverage;
}

/* A test that is still skipped on one side has no value there, so no total may count it as
 * unchanged. */
static LntResults *with_samples(const LntResults *results, const LntCatalog *catalog)
{
    g_autoptr(GArray) series = lnt_array_new(LntId);
    for (size_t i = 0; i < results->n_cells; i++) {
        if (lnt_results_measured(results, results->cells[i].series))
            g_array_append_val(series, results->cells[i].series);
    }
    return lnt_results_subset(results, catalog, series);
}

/* A section with an entry for each series, which finish_comparison has yet to rank. */
static LntSection *begin_comparison(const LntEngine *engine, LntReport *report, LntSide before,
                                    LntSide after, LntHistory *known, LntScope scope,
                                    GError **error)
{
    g_autoptr(LntHistory) pair = pair_new(before, after, &known, error);
    if (!pair)
        return NULL;
    if (scope.tests || scope.metrics)
        narrow(pair, scope);
    lnt_triage_index(pair, engine->triage, engine->now);
    g_autoptr(LntAnalysis) analysis = known ? lnt_analysis_of_newest(engine, known, error) : NULL;
    if (known && !analysis)
        return NULL;

    LntSection *section = lnt_report_add_section(report, pair);
    section->last = 1;
    section->has_history = known;
    g_autoptr(LntTotals) totals = lnt_totals_new(pair->catalog, engine->settings);
    for (LntPosition position = 0; position <= section->last; position++) {
        g_ptr_array_add(section->window, lnt_history_load(pair, position, NULL));
        g_autoptr(LntResults) sampled =
            with_samples(section->window->pdata[position], pair->catalog);
        lnt_totals_step(totals, sampled, NULL, NULL);
        lnt_totals_get(totals, NULL, section->past_totals);
    }
    const LntResults *old = section->window->pdata[0], *new = section->window->pdata[1];
    section->coverage = coverage_of(old, new);
    section->attendance = lnt_attendance_of_pair(pair->catalog, old, new);

    g_autoptr(GArray) findings = lnt_array_new(LntFinding);
    section->coverage.detectable = lnt_compare(pair->catalog, engine->settings, old, new,
                                               analysis ? analysis->detector : NULL, findings);
    LNT_FOR_EACH (LntFinding, finding, findings) {
        finding->last_good = 0;
        finding->since = finding->raised = 1;
    }
    if (!lnt_entries_add(section->entries, engine, pair, findings, 0, error))
        return NULL;
    lnt_setup_compare_sides(section, before, after, scope);
    return section;
}

static int compare_tiers(gconstpointer a, gconstpointer b)
{
    return LNT_COMPARE(lnt_entry_tier(a), lnt_entry_tier(b));
}

static LntSection *finish_comparison(LntSection *section)
{
    /* A comparison shows every series, whatever the nightly report has been told to hide. */
    LNT_FOR_EACH (LntEntry, entry, section->entries) {
        entry->triage = NULL;
        g_array_append_vals(section->past, entry, entry->finding.verdict != LNT_VERDICT_UNCHANGED);
    }
    lnt_entries_rank(section->entries, 0);
    /* The sort is stable, so it only moves the large suspects up behind the regressions. */
    g_array_sort(section->entries, compare_tiers);
    lnt_section_finish(section);
    return section;
}

LntSection *lnt_section_of_sides(const LntEngine *engine, LntReport *report, LntSide before,
                                 LntSide after, LntHistory *known, LntScope scope, GError **error)
{
    LntSection *section = begin_comparison(engine, report, before, after, known, scope, error);
    return section ? finish_comparison(section) : NULL;
}

LntSection *lnt_section_of_experiments(const LntEngine *engine, LntReport *report, LntSide before,
                                       LntSide after, GArray *rows, GError **error)
{
    LntSection *section =
        begin_comparison(engine, report, before, after, NULL, (LntScope){0}, error);
    if (!section)
        return NULL;
    lnt_paired_apply(section, rows);
    return finish_comparison(section);
}
