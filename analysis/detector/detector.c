#include <math.h>
#include <string.h>

#include "analysis/detector/ledger.h"
#include "analysis/detector/overall.h"
#include "analysis/detector/settlement.h"
#include "analysis/detector/state.h"

/* A program whose size moves by this share has had more than a touch. */
static const double SIZE_JUMP = 0.01;

static void clear_metric(gpointer data)
{
    LntMetric *metric = data;
    lnt_suite_free(metric->suite);
    lnt_suite_free(metric->overall);
}

LntDetector *lnt_detector_new(const LntCatalog *catalog, const LntSettings *settings)
{
    LntDetector *detector = g_new(LntDetector, 1);
    *detector = (LntDetector){.catalog = catalog,
                              .settings = settings,
                              .roster = g_array_new(FALSE, TRUE, sizeof(LntMember)),
                              .metrics = g_array_new(FALSE, TRUE, sizeof(LntMetric)),
                              .places = g_array_new(FALSE, TRUE, sizeof(LntPlace))};
    g_array_set_clear_func(detector->metrics, clear_metric);
    return detector;
}

void lnt_detector_free(LntDetector *detector)
{
    if (!detector)
        return;
    g_array_unref(detector->roster);
    g_array_unref(detector->metrics);
    g_array_unref(detector->places);
    g_free(detector);
}

void lnt_detector_set_place(LntDetector *detector, LntSuite *suite, guint slot)
{
    const LntTrack *track = lnt_suite_track(suite, slot);
    if (track->series >= detector->places->len)
        g_array_set_size(detector->places, track->series + 1);
    g_array_index(detector->places, LntPlace, track->series) =
        (LntPlace){suite, slot, track->is_size};
}

static LntSuite *suite_for(LntDetector *detector, const LntSeries *series, const LntTraits *traits)
{
    bool is_total = lnt_test_is_total(detector->catalog, series->test);
    guint index = 0;
    for (; index < detector->metrics->len; index++) {
        const LntMetric *metric = lnt_detector_metric(detector, index);
        if (metric->name == series->metric && !metric->overall == is_total)
            return metric->suite;
        if (strcmp(metric->name, series->metric) > 0)
            break;
    }
    LntMetric metric = {series->metric, lnt_suite_new(),
                        is_total ? NULL : lnt_overall_new(series, traits)};
    g_array_insert_val(detector->metrics, index, metric);
    return metric.suite;
}

static void add_new_series(LntDetector *detector, const LntResults *results)
{
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(LntId));
    for (size_t i = 0; i < results->n_cells; i++) {
        if (!lnt_detector_place(detector, results->cells[i].series))
            g_array_append_val(added, results->cells[i].series);
    }
    lnt_series_sort(detector->catalog, added);
    for (guint i = 0; i < added->len; i++) {
        const LntSeries *series =
            lnt_catalog_series(detector->catalog, g_array_index(added, LntId, i));
        LntTraits traits = lnt_series_traits(detector->catalog, series->id, detector->settings);
        LntSuite *suite = suite_for(detector, series, &traits);
        lnt_detector_set_place(detector, suite, lnt_suite_add(suite, series, &traits));
        LntMember *member = lnt_roster_member(detector->roster, series->test);
        member->main_series = lnt_series_main(detector->catalog, member->main_series, series->id);
    }
}

static LntSizeHint size_hint(const LntTrack *size)
{
    if (size->n_runs < 2 || size->n_runs < size->varied_until)
        return LNT_SIZE_UNKNOWN;
    double move = fabs(size->median - size->previous_median);
    return move == 0                                  ? LNT_SIZE_SAME
           : move > SIZE_JUMP * size->previous_median ? LNT_SIZE_JUMPED
                                                      : LNT_SIZE_CHANGED;
}

/* Sizes go first, since they say which programs changed even where there are no hashes. */
static void observe(LntDetector *detector, const LntResults *results, bool sizes)
{
    for (size_t i = 0; i < results->n_cells; i++) {
        const LntCell *cell = &results->cells[i];
        const LntPlace *place = &g_array_index(detector->places, LntPlace, cell->series);
        const LntOutcome *outcome = &results->outcomes[cell->outcome];
        if (place->is_size != sizes || outcome->status != LNT_STATUS_PASS)
            continue;
        LntMember *member = &g_array_index(detector->roster, LntMember, outcome->test);
        LntObservation observation = {results->samples + cell->first, cell->count,
                                      outcome->identity, sizes ? LNT_SIZE_UNKNOWN : member->size};
        lnt_suite_observe(place->suite, place->slot, &observation);
        if (sizes)
            member->size = MAX(member->size, size_hint(lnt_suite_track(place->suite, place->slot)));
    }
}

static void note_presence(const LntDetector *detector, LntSuite *suite)
{
    for (guint slot = 0; slot < suite->tracks->len; slot++) {
        LntTrack *track = lnt_suite_track(suite, slot);
        track->was_present = track->present;
        track->present = track->run == detector->n_runs;
        if (!track->present) {
            const LntMember *member = &g_array_index(detector->roster, LntMember, track->test);
            track->present = member->skipped && !member->failing && track->n_runs > 0;
            if (track->present)
                suite->model.skips_until = detector->n_runs + LNT_HORIZON;
            if (track->present && track->follows_hash &&
                lnt_identity_compare(track->identity, member->identity) == LNT_BINARY_SAME)
                track->carried_run = detector->n_runs;
        }
    }
}

static void judge_series(LntDetector *detector, LntSuite *suite, const LntStep *step,
                         GArray *findings)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(LntChange));
    note_presence(detector, suite);
    lnt_suite_judge(suite, changes);
    for (size_t i = 0; i < step->n_rerun_results; i++) {
        const LntPlace *place = lnt_detector_place(detector, step->rerun_results[i].series);
        if (place && place->suite == suite)
            lnt_settle(suite, place->slot, &step->rerun_results[i], changes);
    }
    lnt_ledger_enter(suite, changes, &detector->n_groups, findings);
}

/* Times of the build have no controls, so they go last and ask the times of the binaries. */
static void judge_totals(LntDetector *detector, GArray *findings)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(LntChange));
    const LntSuite *witness = NULL;
    for (int follows_hash = 1; follows_hash >= 0; follows_hash--) {
        for (guint i = 0; i < detector->metrics->len; i++) {
            const LntMetric *metric = lnt_detector_metric(detector, i);
            const LntTrack *any = lnt_suite_track(metric->suite, 0);
            if (!metric->overall || any->follows_hash != follows_hash)
                continue;
            lnt_overall_judge(metric->overall, metric->suite, any->is_time ? witness : NULL,
                              changes);
            lnt_ledger_enter(metric->overall, changes, &detector->n_groups, findings);
            if (follows_hash && any->is_time && !witness)
                witness = metric->overall;
        }
    }
}

void lnt_detector_step(LntDetector *detector, const LntStep *step, GArray *findings)
{
    add_new_series(detector, step->results);
    lnt_roster_step(detector->roster, detector->catalog, detector->n_runs, step->results, findings);
    for (size_t i = 0; i < step->n_restarts; i++) {
        const LntPlace *place = lnt_detector_place(detector, step->restarts[i]);
        if (place) {
            lnt_track_restart(lnt_suite_track(place->suite, place->slot));
            lnt_ledger_clear(place->suite, place->slot);
        }
    }
    for (guint i = 0; i < detector->metrics->len; i++)
        lnt_suite_begin(lnt_detector_metric(detector, i)->suite, detector->n_runs);
    observe(detector, step->results, true);
    observe(detector, step->results, false);
    for (guint i = 0; i < detector->metrics->len; i++)
        judge_series(detector, lnt_detector_metric(detector, i)->suite, step, findings);
    judge_totals(detector, findings);
    detector->n_runs++;
}
