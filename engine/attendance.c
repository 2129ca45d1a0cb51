#include "engine/attendance.h"

#include <stdlib.h>

/* The usual size of a suite is the median of this many runs. So a suite that was made smaller on
 * purpose is taken to be whole again after five. */
enum { USUAL_RUNS = 9 };

typedef struct {
    const LntCatalog *catalog;
    const LntHistory *mutes; /* the history whose muted tests are left out; or NULL */
    LntId total;             /* the test that holds the harness's totals */
} Suite;

static Suite suite_of(const LntCatalog *catalog, const LntHistory *mutes)
{
    return (Suite){catalog, mutes, lnt_catalog_find_test(catalog, LNT_TOTAL_TEST)};
}

static bool is_member(const Suite *suite, LntId test)
{
    return test != suite->total && !lnt_test_is_harness(suite->catalog, test) &&
           !(suite->mutes &&
             lnt_triage_mute(suite->mutes, lnt_catalog_test(suite->catalog, test), NULL));
}

static guint size_of(const Suite *suite, const LntResults *results)
{
    guint size = 0;
    for (size_t i = 0; i < results->n_outcomes; i++)
        size += is_member(suite, results->outcomes[i].test);
    return size;
}

/* A test that was skipped for being unchanged has its hash. */
static bool is_left_out(const LntOutcome *outcome)
{
    return outcome->status == LNT_STATUS_SKIPPED && !lnt_outcome_hash(outcome);
}

static LntAttendance count_missing(const Suite *suite, const LntResults *before,
                                   const LntResults *after)
{
    g_autofree LntId *main_series = lnt_main_series(suite->catalog);
    const LntOutcome *build =
        lnt_results_outcome(after, lnt_catalog_find_test(suite->catalog, LNT_BUILD_TEST));
    LntAttendance attendance = {.is_unbuilt = build && build->status == LNT_STATUS_FAIL};
    for (size_t i = 0; i < before->n_outcomes; i++) {
        LntId test = before->outcomes[i].test;
        if (!is_member(suite, test))
            continue;
        const LntOutcome *now = lnt_results_outcome(after, test);
        attendance.expected++;
        attendance.missing +=
            !now || (attendance.is_unbuilt && is_left_out(now)) ||
            (now->status == LNT_STATUS_PASS && !lnt_results_cell(after, main_series[test]) &&
             lnt_results_measured(before, main_series[test]));
    }
    return attendance;
}

LntAttendance lnt_attendance_of_pair(const LntCatalog *catalog, const LntResults *before,
                                     const LntResults *after)
{
    Suite suite = suite_of(catalog, NULL);
    return count_missing(&suite, before, after);
}

static int compare_sizes(const void *a, const void *b)
{
    return LNT_COMPARE(*(const guint *)a, *(const guint *)b);
}

/* Of the runs before the last, of which there must be one. */
static bool find_usual_size(const Suite *suite, LntAnalysis *analysis, guint *usual, GError **error)
{
    guint sizes[USUAL_RUNS], count = MIN(USUAL_RUNS, analysis->last);
    for (guint i = 0; i < count; i++) { /* oldest first, as a store reads them fastest */
        const LntResults *results = lnt_analysis_run(analysis, analysis->last - count + i, error);
        if (!results)
            return false;
        sizes[i] = size_of(suite, results);
    }
    qsort(sizes, count, sizeof *sizes, compare_sizes);
    *usual = sizes[(count - 1) / 2];
    return true;
}

bool lnt_attendance_of_run(LntAnalysis *analysis, LntAttendance *attendance, GError **error)
{
    const LntHistory *history = analysis->history;
    LntPosition first = MIN(analysis->last, history->first_trial);
    *attendance = (LntAttendance){0};
    if (first == 0)
        return true;
    const LntResults *before = lnt_analysis_run(analysis, first - 1, error);
    const LntResults *after = before ? lnt_analysis_run(analysis, analysis->last, error) : NULL;
    if (!after)
        return false;
    Suite suite = suite_of(history->catalog, history);
    *attendance = count_missing(&suite, before, after);
    if (analysis->last >= history->first_trial)
        return true;

    guint usual = 0, size = size_of(&suite, after);
    if (!find_usual_size(&suite, analysis, &usual, error))
        return false;
    if (usual > size + attendance->missing)
        *attendance = (LntAttendance){usual, usual - size, attendance->is_unbuilt};
    return true;
}
