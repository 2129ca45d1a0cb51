/* What the detector can say about the last run that it stepped. */
#include <gsl/gsl_sort_float.h>
#include <math.h>

#include "analysis/detector/internal.h"
#include "analysis/detector/open_findings.h"
#include "analysis/detector/robust.h"

enum {
    RUNS_TO_KNOW_NOISE = 5,
    ASKED_SERIES = 101, /* from which the detectable slowdown is taken */
};

void lnt_detector_open(const LntDetector *detector, GArray *findings)
{
    lnt_test_status_failures(detector->statuses, detector->catalog, findings);
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics) {
        if (metric->total)
            lnt_open_findings_list(metric->total->tracks->pdata[0], findings);
        LNT_FOR_EACH_POINTER (LntTrack, track, metric->suite->tracks) {
            if (g_array_index(detector->statuses, LntTestStatus, track->test).present)
                lnt_open_findings_list(track, findings);
        }
    }
}

/* The deviation of one run as it is measured, with the machine left in; NAN if unknown. */
static double measured_noise(const LntTrack *track)
{
    float moves[LNT_WINDOW];
    if (track->n_points < RUNS_TO_KNOW_NOISE)
        return NAN;
    for (int i = 1; i < track->n_points; i++)
        moves[i - 1] = track->points[i].median - track->points[i - 1].median;
    return fmax(lnt_robust_deviation(moves, track->n_points - 1) / G_SQRT2, track->deviation);
}

double lnt_detector_noise(const LntDetector *detector, LntId series)
{
    const LntTrack *track = lnt_detector_place(detector, series).track;
    return !track ? NAN : track->exactness.exact ? 0 : measured_noise(track);
}

double lnt_detector_total_noise(const LntDetector *detector, const char *name)
{
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics) {
        if (metric->name != name || !metric->total)
            continue;
        LNT_FOR_EACH_POINTER (const LntTrack, track, metric->suite->tracks) {
            if (track->present && (track->was_present || detector->n_runs == 1) &&
                !track->exactness.exact)
                return G_SQRT2 * measured_noise(metric->total->tracks->pdata[0]);
        }
    }
    return 0;
}

double lnt_detector_median(const LntDetector *detector, LntId series)
{
    const LntTrack *track = lnt_detector_place(detector, series).track;
    g_assert(track);
    return track->median;
}

static bool is_control(const LntSuite *suite, const LntTrack *track)
{
    return lnt_suite_has_measured(suite, track) && track->follows_hash &&
           track->binary == LNT_BINARY_SAME;
}

bool lnt_detector_is_control(const LntDetector *detector, LntId series)
{
    LntPlace place = lnt_detector_place(detector, series);
    return place.track && is_control(place.suite, place.track);
}

/* The slowdown that would have made a series a suspect 9 times in 10 if it had been rebuilt: the
 * least value that does, plus as much as the noise may take away. */
static float detectable_of(const LntSuite *suite, const LntTrack *track)
{
    const float margin = 1.38F; /* the 90% point of Student's t with 9 degrees of freedom */
    LntSeriesModel model;
    if (track->exactness.exact || !lnt_suite_model(suite, track, &model))
        return expm1f(track->min_change);
    lnt_suite_hazards(suite, track, NULL, &model);
    int newest = model.window.count - 1;
    LntHint hint = track->binary == LNT_BINARY_UNKNOWN ? LNT_HINT_UNKNOWN : LNT_HINT_REBUILT;
    model.hazards[newest - model.first] =
        lnt_run_prior_hazard(lnt_suite_prior(suite, suite->state.now), hint, (LntOdds){1, 1});
    return expm1f(lnt_decision_least_slowdown(&model, lnt_suite_stakes(suite, track)) +
                  margin * model.noise.deviation * model.window.noise_ratio[newest]);
}

/* The LntPlace of the series that are present and have a history. */
static GArray *list_known(const LntDetector *detector, bool only_main)
{
    GArray *places = lnt_array_new(LntPlace);
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics) {
        LNT_FOR_EACH_POINTER (LntTrack, track, metric->suite->tracks) {
            LntId main = g_array_index(detector->statuses, LntTestStatus, track->test).main_series;
            if ((main == track->series || (!only_main && !track->exactness.exact)) &&
                track->present && track->n_points > 1)
                g_array_append_val(places, ((LntPlace){metric->suite, track}));
        }
    }
    return places;
}

/* Each test counts with its main series. If all of those are new, as when a history has only one
 * of a harness's clocks, the other noisy series stand in. */
static double median_detectable(const LntDetector *detector)
{
    g_autoptr(GArray) of_main = list_known(detector, true);
    g_autoptr(GArray) places = of_main->len ? g_array_ref(of_main) : list_known(detector, false);
    float sizes[ASKED_SERIES];
    int count = 0;
    for (int i = 0; i < (int)places->len; i += lnt_stride((int)places->len, ASKED_SERIES)) {
        const LntPlace *place = &g_array_index(places, LntPlace, i);
        sizes[count++] = detectable_of(place->suite, place->track);
    }
    /* A test's own figure varies from run to run, and a patch brings noise of its own. The upper
     * quartile therefore holds for the median test, where the median would do so only half the
     * time. */
    gsl_sort_float(sizes, 1, (size_t)count);
    return count ? sizes[count * 3 / 4] : NAN;
}

LntCoverage lnt_detector_coverage(const LntDetector *detector)
{
    LntCoverage coverage = {.detectable = median_detectable(detector)};
    LNT_FOR_EACH (const LntMetric, metric, detector->metrics) {
        LNT_FOR_EACH_POINTER (const LntTrack, track, metric->suite->tracks) {
            bool measured = lnt_suite_has_measured(metric->suite, track);
            bool skipped = track->present && !measured;
            coverage.measured += measured;
            coverage.unchanged += is_control(metric->suite, track);
            coverage.skipped += skipped;
            coverage.compared += skipped || (measured && track->n_points > 1);
        }
    }
    return coverage;
}

static void explain_reference(const LntTrack *track, const LntWindow *window, int end,
                              LntEvidence *evidence)
{
    int first = lnt_window_start(window, end - 1);
    evidence->reference_first = track->points[first].run;
    evidence->reference_last = track->points[end - 1].run;
    evidence->reference_runs = (guint32)(end - first);
    for (int i = first; i < end; i++) {
        evidence->reference_samples += track->points[i].samples;
        evidence->same_binary_runs +=
            track->binary == LNT_BINARY_SAME && track->points[i].run >= track->changeable_run;
    }
    evidence->level = lnt_track_median(track, first, end);
}

/* Describes the likeliest step within the horizon, or else the newest one that is final. */
static void explain_change(const LntSuite *suite, LntTrack *track, LntEvidence *evidence)
{
    const float worth_naming = 0.01F;
    LntSeriesModel model;
    LntAction likeliest = {.probability = 0};
    if (lnt_suite_model(suite, track, &model) && !track->exactness.exact) {
        lnt_suite_hazards(suite, track, NULL, &model);
        LntPosterior posterior = lnt_posterior_compute(&model);
        if (track->watched) {
            lnt_suite_hazards(suite, track, posterior.odds, &model);
            posterior = lnt_posterior_compute(&model);
        }
        likeliest = lnt_decide(&model, &posterior, lnt_suite_stakes(suite, track)).likeliest;
        int index = likeliest.probability >= worth_naming ? likeliest.index : track->n_points - 1;
        evidence->prior = model.hazards[index - model.first].of[LNT_BURST_CODE];
    }
    if (likeliest.probability < worth_naming &&
        model.window.mark[model.first - 1] == LNT_MARK_FINAL)
        likeliest = (LntAction){.index = model.first - 1, .probability = NAN, .confidence = NAN};
    bool named = !(likeliest.probability < worth_naming);
    explain_reference(track, &model.window, named ? likeliest.index : track->n_points - 1,
                      evidence);
    if (!named)
        return;
    LntChange change = lnt_change_at(track, suite->state.now, &model.window, likeliest.index);
    evidence->since = change.finding.since;
    evidence->needed = lnt_decision_threshold(lnt_suite_stakes(suite, track),
                                              track->n_points - likeliest.index, change.size);
    evidence->figures = change.finding.figures;
    evidence->figures.confidence = likeliest.confidence;
    /* A finding of this run is shown with the figures that it was reported with. A calibration
     * since then may have moved the ones that were just computed. */
    for (guint i = 0; track->reported && i < track->reported->len; i++) {
        const LntFinding *finding = &g_array_index(track->reported, LntReportedChange, i).finding;
        if (finding->since == evidence->since &&
            (finding->raised == suite->state.now || finding->verdict == LNT_VERDICT_SUSPECT ||
             isnan(likeliest.probability)))
            evidence->figures = finding->figures;
    }
}

bool lnt_detector_explain(const LntDetector *detector, LntId series, LntEvidence *evidence)
{
    LntPlace place = lnt_detector_place(detector, series);
    LntTrack *track = place.track;
    if (!track || track->n_points == 0)
        return false;
    bool measured = lnt_suite_has_measured(place.suite, track), exact = track->exactness.exact;
    float machines[LNT_WINDOW];
    for (int i = 0; i < track->n_points; i++)
        machines[i] = track->points[i].machine;
    float machine = lnt_track_newest(track)->machine - lnt_medianf(machines, track->n_points);
    *evidence = (LntEvidence){
        .series = series,
        .reference_first = LNT_NO_POSITION,
        .reference_last = LNT_NO_POSITION,
        .binary = track->binary,
        .exact = exact,
        .level = NAN,
        .value = measured ? track->median : NAN,
        .noise = exact                 ? 0
                 : track->n_points > 1 ? track->deviation
                                       : NAN,
        .machine = measured && lnt_track_feels_machine(track) ? expm1f(track->sign * machine) : NAN,
        .prior = NAN,
        .needed = lnt_decision_threshold(lnt_suite_stakes(place.suite, track), 1, INFINITY),
        .since = LNT_NO_POSITION,
        .figures = lnt_figures_none(),
    };
    if (track->n_points > 1)
        explain_change(place.suite, track, evidence);
    return true;
}
