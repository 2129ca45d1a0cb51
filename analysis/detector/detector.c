/* Sorts each run's series into suites, and has them judged. */
#include <string.h>

#include "analysis/detector/internal.h"
#include "analysis/detector/judge.h"
#include "analysis/detector/open_findings.h"
#include "analysis/detector/patch_check.h"
#include "analysis/detector/rerun.h"
#include "analysis/detector/total.h"
#include "model/parallel.h"

static void clear_metric(gpointer data)
{
    LntMetric *metric = data;
    lnt_suite_free(metric->suite);
    lnt_suite_free(metric->total);
}

LntDetector *lnt_detector_new(const LntCatalog *catalog, const LntSettings *settings)
{
    LntDetector *detector = g_new(LntDetector, 1);
    *detector = (LntDetector){.catalog = catalog,
                              .settings = settings,
                              .statuses = g_array_new(FALSE, TRUE, sizeof(LntTestStatus)),
                              .metrics = lnt_array_new_full(LntMetric, clear_metric),
                              .places = g_array_new(FALSE, TRUE, sizeof(LntPlace))};
    return detector;
}

void lnt_detector_free(LntDetector *detector)
{
    if (!detector)
        return;
    g_array_unref(detector->statuses);
    g_array_unref(detector->metrics);
    g_array_unref(detector->places);
    g_free(detector);
}

void lnt_detector_set_place(LntDetector *detector, LntId series, LntPlace place)
{
    if (series >= detector->places->len)
        g_array_set_size(detector->places, series + 1);
    g_array_index(detector->places, LntPlace, series) = place;
}

static LntSuite *suite_for(LntDetector *detector, const LntSeries *series, const LntTraits *traits)
{
    bool is_total = lnt_test_is_total(detector->catalog, series->test);
    guint index = 0;
    for (; index < detector->metrics->len; index++) {
        const LntMetric *metric = &g_array_index(detector->metrics, LntMetric, index);
        if (metric->name == series->metric && !metric->total == is_total)
            return metric->suite;
        if (strcmp(metric->name, series->metric) > 0)
            break;
    }
    LntMetric metric = {series->metric, lnt_suite_new(),
                        is_total ? NULL : lnt_total_new(series, traits)};
    g_array_insert_val(detector->metrics, index, metric);
    return metric.suite;
}

static void add_new_series(LntDetector *detector, const LntResults *results)
{
    g_autoptr(GArray) added = lnt_array_new(LntId);
    for (size_t i = 0; i < results->n_cells; i++) {
        if (!lnt_detector_place(detector, results->cells[i].series).track)
            g_array_append_val(added, results->cells[i].series);
    }
    lnt_series_sort(detector->catalog, added);
    LNT_FOR_EACH (const LntId, id, added) {
        const LntSeries *series = lnt_catalog_series(detector->catalog, *id);
        LntTraits traits = lnt_series_traits(detector->catalog, *id, detector->settings);
        LntPlace place = {suite_for(detector, series, &traits), lnt_track_new(series, &traits)};
        g_ptr_array_add(place.suite->tracks, place.track);
        lnt_detector_set_place(detector, *id, place);
        LntTestStatus *status = lnt_test_status_get(detector->statuses, series->test);
        status->main_series = lnt_series_main(detector->catalog, status->main_series, *id);
    }
}

static void observe(LntDetector *detector, const LntResults *results, size_t first, size_t end,
                    bool shows_work)
{
    for (const LntCell *cell = results->cells + first; cell < results->cells + end; cell++) {
        LntPlace place = lnt_detector_place(detector, cell->series);
        g_assert(place.track);
        const LntOutcome *outcome = &results->outcomes[cell->outcome];
        if (place.track->shows_work != shows_work || outcome->status != LNT_STATUS_PASS)
            continue;
        LntTestStatus *status = &g_array_index(detector->statuses, LntTestStatus, outcome->test);
        LntObservation observation = {results->samples + cell->first, cell->count,
                                      outcome->identity,
                                      shows_work ? LNT_WORK_UNKNOWN : status->work, cell->margin};
        lnt_track_add(place.track, detector->n_runs, &observation, place.suite->state.repeat_share);
        if (shows_work)
            status->work = MAX(status->work, lnt_track_work(place.track));
    }
}

typedef struct {
    LntDetector *detector;
    const LntResults *results;
} Observing;

static void observe_others(gpointer data, size_t first, size_t end)
{
    const Observing *observing = data;
    observe(observing->detector, observing->results, first, end, false);
}

/* Sizes and instruction counts go first, since they say which tests' other metrics may change. */
static void observe_all(LntDetector *detector, const LntResults *results)
{
    bool any_shows_work = false;
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics)
        any_shows_work |= ((const LntTrack *)metric->suite->tracks->pdata[0])->shows_work;
    if (any_shows_work)
        observe(detector, results, 0, results->n_cells, true);
    lnt_parallel_for(results->n_cells, LNT_LIGHT_PART, observe_others,
                     &(Observing){detector, results});
}

/* Notes which series are in this run, and forgets those that left long ago. The first is always
 * kept, since it stands for its suite. */
static void note_presence(LntDetector *detector, LntSuite *suite)
{
    LntPosition now = detector->n_runs;
    guint kept = 0;
    LNT_FOR_EACH_POINTER (LntTrack, track, suite->tracks) {
        LntTestStatus *status = &g_array_index(detector->statuses, LntTestStatus, track->test);
        bool measured = lnt_suite_has_measured(suite, track);
        bool skipped = !measured && status->skipped && !status->failing && track->n_points > 0;
        track->was_present = track->present;
        track->present = measured || skipped;
        if (skipped)
            suite->state.skipping_until = now + LNT_HORIZON;
        if (skipped && track->follows_hash &&
            lnt_identity_compare(track->identity, status->identity) == LNT_BINARY_SAME)
            track->carried_run = now;
        if (kept > 0 && now - status->seen > LNT_GRACE_RUNS * (LntPosition)track->n_points) {
            lnt_detector_set_place(detector, track->series, (LntPlace){NULL, NULL});
            if (status->main_series == track->series && !status->failing)
                *status = (LntTestStatus){.known = false};
            lnt_track_free(track);
        } else {
            suite->tracks->pdata[kept++] = track;
        }
    }
    suite->tracks->len = kept; /* the rest have been moved or freed */
}

/* The track of a test's instruction count, or NULL. */
static const LntTrack *find_instructions(const LntDetector *detector, LntId test)
{
    for (LntId id = lnt_catalog_series_of(detector->catalog, test); id != LNT_NO_ID;) {
        const LntSeries *series = lnt_catalog_series(detector->catalog, id);
        const LntTrack *track = lnt_detector_place(detector, id).track;
        if (track && track->shows_work && !track->is_size)
            return track;
        id = series->sibling;
    }
    return NULL;
}

/* Compares the counts on either side of a change of a test's running time. */
static LntCause cause_of(const LntDetector *detector, const LntChange *change)
{
    const LntFinding *finding = &change->finding;
    const LntTrack *counts = finding->test == LNT_NO_ID || !change->track->follows_hash ||
                                     !(change->track->is_time || change->track->shows_work) ||
                                     change->track->is_size
                                 ? NULL
                                 : find_instructions(detector, finding->test);
    LntPosition after = finding->flags & LNT_FLAG_DRIFT ? finding->raised : finding->since;
    for (int good = 0, i = 1; counts && i < counts->n_points; i++) {
        const LntTrackPoint *points = counts->points;
        good = points[i].run <= finding->last_good ? i : good;
        if (points[i].run < after || points[good].run > finding->last_good)
            continue;
        double ratio = lnt_track_from_log(counts, points[i].median) /
                       lnt_track_from_log(counts, points[good].median);
        /* A count is taken to be exact until it has been seen to vary. */
        bool varies = !counts->exactness.exact && counts->n_points > LNT_HORIZON;
        return lnt_cause_of_work(ratio - 1, varies ? counts->deviation : 0);
    }
    return LNT_CAUSE_UNKNOWN;
}

static int compare_for_groups(gconstpointer a, gconstpointer b)
{
    const LntChange *left = a, *right = b;
    int order = LNT_COMPARE(left->finding.verdict == LNT_VERDICT_SUSPECT,
                            right->finding.verdict == LNT_VERDICT_SUSPECT);
    order = order ? order : LNT_COMPARE(left->finding.since, right->finding.since);
    return order ? order : LNT_COMPARE(left->finding.verdict, right->finding.verdict);
}

/* Appends the members of a change of the machine, if there are any. */
static void raise_members(const GArray *changes, GArray *findings)
{
    LNT_FOR_EACH (const LntChange, change, changes) {
        if (change->finding.flags & LNT_FLAG_MEMBER)
            lnt_open_findings_add(change, findings);
    }
}

/* Findings on tests that began at one run share a group. Suspects come last, since any other change
 * of a series withdraws its suspect. */
static void raise_changes(LntDetector *detector, GArray *changes, GArray *findings)
{
    LNT_FOR_EACH (LntChange, change, changes)
        change->finding.cause = cause_of(detector, change);
    g_array_sort(changes, compare_for_groups);
    for (guint i = 1; i < changes->len; i++) {
        LntChange *change = &g_array_index(changes, LntChange, i), *previous = change - 1;
        LntVerdict verdict = change->finding.verdict;
        if (compare_for_groups(change, previous) != 0 || change->finding.test == LNT_NO_ID ||
            verdict == LNT_VERDICT_SUSPECT || verdict == LNT_VERDICT_ENVIRONMENT)
            continue;
        if (previous->finding.group == 0)
            previous->finding.group = ++detector->n_groups;
        change->finding.group = previous->finding.group;
    }
    LNT_FOR_EACH (const LntChange, change, changes) {
        if (!(change->finding.flags & LNT_FLAG_MEMBER))
            lnt_open_findings_add(change, findings);
        if (change->finding.verdict == LNT_VERDICT_ENVIRONMENT && change->finding.test == LNT_NO_ID)
            raise_members(changes, findings);
    }
}

static void judge_metric(LntDetector *detector, const LntMetric *metric, const LntStep *step,
                         const LntSuite *witness, GArray *findings)
{
    g_autoptr(GArray) changes = lnt_array_new(LntChange);
    note_presence(detector, metric->suite);
    g_autoptr(LntPatchCheck) check = step->trial ? lnt_patch_check_begin(metric->suite) : NULL;
    metric->suite->state.is_trial = step->trial;
    lnt_suite_judge(metric->suite, changes);
    if (check)
        lnt_patch_check_apply(check, changes);
    for (size_t i = 0; i < step->n_rerun_results; i++) {
        LntPlace place = lnt_detector_place(detector, step->rerun_results[i].series);
        if (place.suite == metric->suite && !step->rerun_results[i].is_fix)
            lnt_suite_apply_rerun(place.suite, place.track, &step->rerun_results[i], changes);
    }
    if (metric->total)
        lnt_total_judge(metric->total, metric->suite, witness, changes);
    raise_changes(detector, changes, findings);
    for (size_t i = 0; i < step->n_rerun_results; i++) {
        const LntRerunResult *result = &step->rerun_results[i];
        LntPlace place = lnt_detector_place(detector, result->series);
        if (place.suite == metric->suite && result->is_fix)
            lnt_open_findings_close(place.track, result->since, detector->n_runs, findings);
    }
    LNT_FOR_EACH_POINTER (LntTrack, track, metric->suite->tracks) {
        if (track->reported && !track->exactness.exact)
            lnt_open_findings_reconcile(track, detector->n_runs);
    }
}

static void judge_all(LntDetector *detector, const LntStep *step, GArray *findings)
{
    /* Compile time has no unchanged binaries to serve as controls. It is judged after execution
     * time, whose total says whether the machine moved. */
    const LntSuite *witness = NULL;
    for (int follows_hash = 1; follows_hash >= 0; follows_hash--) {
        LNT_FOR_EACH (const LntMetric, metric, detector->metrics) {
            const LntTrack *any = metric->suite->tracks->pdata[0];
            if (any->follows_hash != follows_hash)
                continue;
            judge_metric(detector, metric, step, any->is_time && !follows_hash ? witness : NULL,
                         findings);
            witness = follows_hash && any->is_time && !witness ? metric->total : witness;
        }
    }
}

typedef struct {
    LntDetector *detector;
    const LntStep *step;
    GArray *findings;
} Judging;

/* The first round judges the run, and the second is the caller's other work. */
static void judge_or_serve(gpointer data, size_t first, size_t end)
{
    const Judging *judging = data;
    if (first == 0)
        judge_all(judging->detector, judging->step, judging->findings);
    if (end == 2)
        judging->step->meanwhile(judging->step->data);
}

void lnt_detector_step(LntDetector *detector, const LntStep *step, GArray *findings)
{
    add_new_series(detector, step->results);
    lnt_test_status_step(detector->statuses, detector->catalog, detector->n_runs, step->results,
                         findings);
    for (size_t i = 0; i < step->n_restarts; i++) {
        LntTrack *track = lnt_detector_place(detector, step->restarts[i]).track;
        if (track)
            lnt_track_restart(track);
    }
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics)
        lnt_suite_begin(metric->suite, detector->n_runs);
    observe_all(detector, step->results);
    lnt_parallel_for(step->meanwhile ? 2 : 1, 1, judge_or_serve,
                     &(Judging){detector, step, findings});
    detector->n_runs++;
}
