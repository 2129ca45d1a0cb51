#include "measure/doubts.h"

#include "analysis/series.h"

/* A rebuilt binary that changed with this probability is worth a rerun. One confirmation then
 * lifts it above the usual confidence of 0.9. */
static const double HUNCH_PROBABILITY = 0.1;

typedef struct {
    LntStanding *standing;
    const char *metric;
    const LntId *main_series;
    GArray *doubts;
} Search;

static bool can_be_rerun(const Search *search, const LntEntry *entry)
{
    const LntFinding *finding = &entry->finding;
    if (finding->flags & (LNT_FLAG_CONFIRMED | LNT_FLAG_WRONG_COUNTER) || entry->triage ||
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

static bool add_doubt(Search *search, const LntEntry *entry, bool is_hunch, GError **error)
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
    LntEvidence evidence;
    lnt_detector_explain(lnt_walk_detector(standing->walk), finding->series, &evidence);
    LntDoubt doubt = {.entry = *entry,
                      .is_hunch = is_hunch,
                      .is_main =
                          search->metric || search->main_series[finding->test] == finding->series,
                      .old_hash = old ? lnt_outcome_hash(old) : NULL,
                      .new_hash = lnt_outcome_hash(new),
                      .noise = evidence.noise};
    g_array_append_val(search->doubts, doubt);
    return true;
}

/* For each series, whether it has a finding or a concluded rerun in the newest run, or is suspect.
 */
static bool *find_spoken_for(const LntStanding *standing)
{
    const LntHistory *history = standing->history;
    bool *spoken_for = g_new0(bool, lnt_catalog_n_series(history->catalog) + 1);
    const GArray *findings = lnt_walk_findings(standing->walk);
    for (guint i = 0; i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        if (finding->raised == standing->newest && finding->test != LNT_NO_ID &&
            finding->series != LNT_NO_ID)
            spoken_for[finding->series] = true;
    }
    for (guint i = 0; i < standing->open->len; i++) {
        const LntFinding *finding = &g_array_index(standing->open, LntEntry, i).finding;
        if (finding->verdict == LNT_VERDICT_SUSPECT)
            spoken_for[finding->series] = true;
    }
    for (guint i = 0; i < history->experiments->len; i++) {
        const LntExperiment *experiment = history->experiments->pdata[i];
        LntId series = lnt_standing_settled(standing, experiment);
        if (series != LNT_NO_ID &&
            lnt_history_find(history, experiment->revision) == standing->newest)
            spoken_for[series] = true;
    }
    return spoken_for;
}

static int likeliest_first(gconstpointer a, gconstpointer b)
{
    double left = ((const LntFinding *)a)->figures.confidence;
    double right = ((const LntFinding *)b)->figures.confidence;
    return (left < right) - (left > right);
}

static bool add_hunches(Search *search, GError **error)
{
    LntStanding *standing = search->standing;
    const LntResults *newest = lnt_standing_run(standing, standing->newest, error);
    if (!newest)
        return false;
    g_autofree bool *spoken_for = find_spoken_for(standing);
    g_autoptr(GArray) hunches = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    for (const LntCell *cell = newest->cells; cell < newest->cells + newest->n_cells; cell++) {
        LntId test = newest->outcomes[cell->outcome].test;
        LntEvidence evidence;
        if (spoken_for[cell->series] || search->main_series[test] != cell->series ||
            !lnt_detector_explain(lnt_walk_detector(standing->walk), cell->series, &evidence) ||
            evidence.since != standing->newest || evidence.binary != LNT_BINARY_CHANGED ||
            !(evidence.figures.confidence >= HUNCH_PROBABILITY))
            continue;
        LntFinding finding = lnt_finding_new(LNT_VERDICT_SUSPECT, test, cell->series);
        finding.raised = finding.since = standing->newest;
        finding.last_good = evidence.reference_last;
        finding.figures = evidence.figures;
        g_array_append_val(hunches, finding);
    }
    g_array_sort(hunches, likeliest_first);
    for (guint i = 0; i < hunches->len; i++) {
        LntEntry entry = lnt_review_entry(standing->review, &g_array_index(hunches, LntFinding, i));
        if (!add_doubt(search, &entry, true, error))
            return false;
    }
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
            !add_doubt(&search, entry, false, error))
            return NULL;
    }
    return add_hunches(&search, error) ? g_steal_pointer(&doubts) : NULL;
}
