#include "engine/section.h"

#include <string.h>

#include "engine/blame.h"
#include "engine/excerpt.h"
#include "engine/review.h"
#include "engine/walk.h"

static void rank_from(GArray *entries, guint start)
{
    if (start < entries->len)
        lnt_entries_rank(&g_array_index(entries, LntEntry, start), entries->len - start);
}

static void add_raised(LntSection *section, const LntReview *review, const GArray *findings,
                       bool run_by_run)
{
    guint unranked = 0;
    for (guint i = 0; i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        if (finding->raised < MIN(section->first, section->window_first))
            continue;
        if (run_by_run && i > 0 && finding[-1].raised != finding->raised) {
            rank_from(section->entries, unranked);
            unranked = section->entries->len;
        }
        LntEntry entry = lnt_review_entry(review, finding);
        if (finding->raised >= section->window_first)
            g_array_append_val(section->past, entry);
        if (finding->raised >= section->first)
            g_array_append_val(entry.triage ? section->triaged : section->entries, entry);
    }
    rank_from(section->entries, unranked);
}

static void add_open(LntSection *section, const LntReview *review, const LntDetector *detector,
                     bool all)
{
    g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(LntFinding));
    lnt_detector_open(detector, findings);
    for (guint i = 0; i < findings->len; i++) {
        const LntFinding *finding = &g_array_index(findings, LntFinding, i);
        LntEntry entry = lnt_review_entry(review, finding);
        section->n_standing += !entry.triage && entry.finding.verdict != LNT_VERDICT_SUSPECT;
        if (finding->raised >= section->first)
            continue;
        if (all || finding->verdict == LNT_VERDICT_FAILED ||
            section->last - finding->raised < LNT_RECENT_RUNS)
            g_array_append_val(entry.triage ? section->triaged : section->open, entry);
        else
            section->n_older += !entry.triage;
    }
    rank_from(section->open, 0);
}

static int compare_metrics(gconstpointer a, gconstpointer b, gpointer catalog)
{
    const LntSeries *left = lnt_catalog_series(catalog, ((const LntEvidence *)a)->series);
    const LntSeries *right = lnt_catalog_series(catalog, ((const LntEvidence *)b)->series);
    int order =
        strcmp(lnt_catalog_test(catalog, left->test), lnt_catalog_test(catalog, right->test));
    return order ? order : strcmp(left->metric, right->metric);
}

static void add_evidence(LntSection *section, const LntDetector *detector, const char *name)
{
    LntCatalog *catalog = section->history->catalog;
    g_autoptr(GArray) tests = lnt_tests_named(section->history, name, NULL);
    if (!tests)
        return;
    g_autoptr(GArray) series = lnt_excerpt_series(catalog, tests, NULL);
    for (guint i = 0; i < series->len; i++) {
        LntEvidence evidence;
        if (lnt_detector_explain(detector, g_array_index(series, LntId, i), &evidence))
            g_array_append_val(section->evidence, evidence);
    }
    g_array_sort_with_data(section->evidence, compare_metrics, catalog);
}

static bool add_blame(const LntEngine *engine, LntSection *section, GArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        if (!lnt_blame(engine, section, &g_array_index(entries, LntEntry, i), error))
            return false;
    }
    return true;
}

static bool load_window(LntSection *section, GError **error)
{
    for (LntPosition position = section->window_first; position <= section->last; position++) {
        LntResults *results = lnt_history_load(section->history, position, error);
        if (!results)
            return false;
        g_ptr_array_add(section->window, results);
    }
    return true;
}

LntSection *lnt_section_build(const LntEngine *engine, LntReport *report, LntHistory *history,
                              LntRequest request, GError **error)
{
    LntSection *section = lnt_report_add_section(report, history);
    section->first = request.first;
    section->last = request.last;
    section->window_first = request.last + 1 - MIN(request.window, request.last + 1);

    /* A replay trusts no checkpoint: it is how people check the nightly reports. */
    bool replay = report->kind == LNT_REPORT_REPLAY;
    LntPosition start = replay ? 0 : request.last;
    g_autoptr(LntReview) review = lnt_review_new(engine, section, error);
    g_autoptr(LntWalk) walk = review
                                  ? lnt_walk_new(engine, history, start,
                                                 MIN(section->first, section->window_first), error)
                                  : NULL;
    if (!walk)
        return NULL;
    for (LntPosition position = start; position <= request.last; position++) {
        if (!lnt_walk_step(walk, error))
            return NULL;
    }

    const LntDetector *detector = lnt_walk_detector(walk);
    add_raised(section, review, lnt_walk_findings(walk), replay);
    add_open(section, review, detector, report->all);
    rank_from(section->triaged, 0);
    lnt_detector_totals(detector, section->totals);
    section->coverage = lnt_detector_coverage(detector);
    if (request.explain)
        add_evidence(section, detector, request.explain);
    bool done = add_blame(engine, section, section->entries, error) &&
                add_blame(engine, section, section->open, error) && load_window(section, error);
    return done ? section : NULL;
}

static bool contains(const char *part, const char *name)
{
    return strstr(name, part);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer catalog)
{
    return strcmp(lnt_catalog_test(catalog, *(const LntId *)a),
                  lnt_catalog_test(catalog, *(const LntId *)b));
}

GArray *lnt_tests_named(const LntHistory *history, const char *name, GError **error)
{
    static bool (*const looser[])(const char *, const char *) = {lnt_pattern_matches, contains};
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(LntId));
    LntId exact = lnt_catalog_find_test(history->catalog, name);
    if (exact != LNT_NO_ID)
        g_array_append_val(tests, exact);
    for (size_t i = 0; i < G_N_ELEMENTS(looser) && tests->len == 0; i++) {
        for (LntId test = 0; test < lnt_catalog_n_tests(history->catalog); test++) {
            if (looser[i](name, lnt_catalog_test(history->catalog, test)))
                g_array_append_val(tests, test);
        }
    }
    if (tests->len == 0)
        return lnt_fail_null(error,
                             "machine '%s' has no test '%s'" LNT_HINT
                             "give a part of its name, or a pattern with * and ?",
                             history->machine, name);
    g_array_sort_with_data(tests, compare_names, history->catalog);
    return g_steal_pointer(&tests);
}
