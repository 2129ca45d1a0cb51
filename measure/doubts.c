#include "measure/doubts.h"

#include <math.h>

typedef struct {
    LntStanding *standing;
    const char *metric;
    const LntId *main_series;
    GArray *doubts;
} Search;

static bool can_be_rerun(const Search *search, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    if (finding->flags & (LNT_FLAG_CONFIRMED | LNT_FLAG_WRONG_COUNTER) ||
        finding->last_good == LNT_NO_POSITION ||
        lnt_test_is_total(search->standing->history->catalog, finding->test) ||
        !(finding->figures.after < finding->figures.before ||
          finding->figures.after > finding->figures.before))
        return false;
    /* Running a program again says nothing new of its size or of its build. */
    return search->metric
               ? g_str_equal(search->metric, entry->metric)
               : !lnt_metric_is_size(entry->metric) && lnt_metric_follows_hash(entry->metric);
}

static bool add_doubt(Search *search, const LntEntry *entry, GError **error)
{
    LntStanding *standing = search->standing;
    const LntFinding *finding = &entry->finding;
    if (!can_be_rerun(search, entry))
        return true;
    const LntResults *before = lnt_standing_run(standing, finding->last_good, error);
    const LntResults *after = before ? lnt_standing_run(standing, standing->newest, error) : NULL;
    if (!after)
        return false;
    const LntOutcome *old = lnt_results_outcome(before, finding->test);
    const LntOutcome *new = lnt_results_outcome(after, finding->test);
    if (!new || new->status == LNT_STATUS_FAIL)
        return true;
    const LntEvidence *evidence = lnt_standing_evidence(standing, finding->series);
    LntDoubt doubt = {.entry = *entry,
                      .is_main =
                          search->metric || search->main_series[finding->test] == finding->series,
                      .old_hash = old ? lnt_outcome_hash(old) : NULL,
                      .new_hash = lnt_outcome_hash(new),
                      .noise = evidence ? evidence->noise : NAN};
    g_array_append_val(search->doubts, doubt);
    return true;
}

GArray *lnt_doubts_find(LntStanding *standing, const char *metric, GError **error)
{
    g_autofree LntId *main_series = lnt_main_series(standing->history->catalog);
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(LntDoubt));
    Search search = {standing, metric, main_series, doubts};
    for (guint i = 0; i < standing->open->len; i++) {
        const LntEntry *entry = &g_array_index(standing->open, LntEntry, i);
        bool is_new_regression = entry->finding.verdict == LNT_VERDICT_REGRESSED &&
                                 entry->finding.raised == standing->newest;
        if ((is_new_regression || entry->finding.verdict == LNT_VERDICT_SUSPECT) &&
            !add_doubt(&search, entry, error))
            return NULL;
    }
    return g_steal_pointer(&doubts);
}
