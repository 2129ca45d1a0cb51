#include "engine/comparison.h"

#include "analysis/compare.h"
#include "analysis/totals.h"
#include "engine/review.h"
#include "engine/walk.h"
#include "model/builder.h"

static bool add_side(LntHistory *pair, LntSide side, GError **error)
{
    g_autoptr(LntIdMap) map = lnt_catalog_merge(pair->catalog, side.history->catalog, NULL, error);
    if (!map)
        return false;
    g_autoptr(GPtrArray) repeats = lnt_results_array_new();
    for (LntPosition position = side.first; position <= side.last; position++) {
        LntResults *results = lnt_history_load(side.history, position, error);
        if (!results)
            return false;
        g_ptr_array_add(repeats, results);
    }
    lnt_history_append(pair, side.name,
                       (LntBatch){.time = lnt_run_time(lnt_history_run(side.history, side.first)),
                                  .results = lnt_results_merge(repeats, map)});
    return true;
}

/* A history of the two runs alone. Its ids extend those of `known`, as the detector needs. */
static LntHistory *pair_new(LntSide before, LntSide after, const LntHistory *known, GError **error)
{
    g_autoptr(LntHistory) pair = lnt_history_new((known ? known : after.history)->machine);
    if (known)
        lnt_id_map_free(lnt_catalog_merge(pair->catalog, known->catalog, NULL, NULL));
    return add_side(pair, before, error) && add_side(pair, after, error) ? g_steal_pointer(&pair)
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

LntSection *lnt_comparison_build(const LntEngine *engine, LntReport *report, LntSide before,
                                 LntSide after, LntHistory *known, GError **error)
{
    g_autoptr(LntHistory) pair = pair_new(before, after, known, error);
    if (!pair)
        return NULL;
    LntSection *section = lnt_report_add_section(report, pair);
    section->last = 1;
    for (LntPosition position = 0; position <= section->last; position++)
        g_ptr_array_add(section->window, lnt_history_load(pair, position, NULL));
    const LntResults *old = section->window->pdata[0], *new = section->window->pdata[1];

    g_autoptr(LntReview) review = lnt_review_new(engine, section, error);
    if (!review)
        return NULL;
    LntPosition end = known ? known->runs->len : 0;
    g_autoptr(LntWalk) walk = known ? lnt_walk_new(engine, known, end, end, error) : NULL;
    if (known && !walk)
        return NULL;

    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    lnt_compare(pair->catalog, engine->settings, old, new, walk ? lnt_walk_detector(walk) : NULL,
                findings);
    for (guint i = 0; i < findings->len; i++) {
        LntFinding finding = g_array_index(findings, LntFinding, i);
        finding.last_good = 0;
        finding.since = finding.raised = 1;
        /* A comparison shows every series, whatever the nightly report has been told to hide. */
        LntEntry entry = lnt_review_entry(review, &finding);
        entry.triage = NULL;
        g_array_append_val(section->entries, entry);
    }
    lnt_entries_rank((LntEntry *)section->entries->data, section->entries->len);
    lnt_totals_between(pair->catalog, engine->settings, old, new, section->totals);
    section->coverage = coverage_of(old, new);
    return section;
}
